#include <blockfold/detail/ranks/failure.hpp>

#include <atomic>
#include <cstdio>
#include <cstring>
#include <exception>
#include <mutex>
#include <set>
#include <string>

#include <blockfold/core/error.hpp>

namespace blockfold::detail {
namespace {

std::atomic<bool> several_ranks = false;
thread_local int attempts = 0;

}  // namespace

void note_several_ranks() { several_ranks = true; }

const char* postpone(const std::exception& error) {
  if (!several_ranks || attempts > 0) throw;
  // A field is copied to kernels, so it cannot own the text.
  static std::mutex mutex;
  static std::set<std::string> messages;
  const std::scoped_lock lock(mutex);
  return messages.emplace(error.what()).first->c_str();
}

Failure::Attempt::Attempt() { ++attempts; }
Failure::Attempt::~Attempt() { --attempts; }

void Failure::throw_if_any() const {
  if (*this) throw Error(message_);
}

void Failure::keep_current_exception(int rank) noexcept {
  const char* what = "";
  try {
    throw;
  } catch (const std::exception& error) {
    what = error.what();
  } catch (...) {  // NOLINT(bugprone-empty-catch): it has no message.
  }
  if (*what == 0) what = "an exception with no message";

  char suffix[32] = {};
  if (rank != unknown_rank) std::snprintf(suffix, sizeof suffix, " (on rank %d)", rank);
  std::size_t length = std::strlen(what);
  const bool cut = length > sizeof message_ - sizeof suffix;
  if (cut) {
    length = sizeof message_ - sizeof suffix;
    // Not in the middle of a UTF-8 character.
    while (length > 0 && (static_cast<unsigned char>(what[length]) & 0xc0U) == 0x80) --length;
  }
  std::memcpy(message_, what, length);
  std::snprintf(message_ + length, sizeof message_ - length, "%s%.24s", cut ? "..." : "", suffix);
}

}  // namespace blockfold::detail
