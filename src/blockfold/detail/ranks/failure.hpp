#pragma once

#include <exception>

namespace blockfold::detail {

/// An exception's message as plain data, which can cross ranks inside a state.
class Failure {
 public:
  static constexpr int unknown_rank = -1;

  explicit operator bool() const { return message_[0] != 0; }

  /// Runs `work()`, and keeps what it throws.
  template <class Work>
  void attempt(int rank, const Work& work) {
    const Attempt mark;
    try {
      work();
    } catch (...) {
      keep_current_exception(rank);
    }
  }

  void merge(const Failure& later) {
    if (!*this) *this = later;
  }

  void throw_if_any() const;

 private:
  /// While one exists, what this thread throws will reach the other ranks.
  struct Attempt {
    Attempt();
    Attempt(const Attempt&) = delete;
    Attempt& operator=(const Attempt&) = delete;
    ~Attempt();
  };

  void keep_current_exception(int rank) noexcept;

  char message_[320] = {};
};

/// Says that this process is one of several ranks, for the rest of its life.
void note_several_ranks();

/// For an error in making a field, from its handler. Thrown at once, it would keep this rank from the call
/// that the others are about to wait in. So if there are others, and nothing will tell them, this returns the
/// message for the field to keep. Otherwise it rethrows.
const char* postpone(const std::exception& error);

}  // namespace blockfold::detail
