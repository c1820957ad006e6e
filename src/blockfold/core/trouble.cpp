#include <blockfold/core/trouble.hpp>

#include <cstdio>
#include <cstring>
#include <exception>

#include <blockfold/core/error.hpp>

namespace blockfold::detail {

void Trouble::throw_if_any() const {
  if (*this) throw Error(message_);
}

void Trouble::keep_current_exception(int rank) noexcept {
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
