#pragma once

namespace blockfold::detail {

/// An exception's message as plain data, which can cross ranks inside a state.
class Trouble {
 public:
  static constexpr int unknown_rank = -1;

  explicit operator bool() const { return message_[0] != 0; }

  /// Runs `work()`, and keeps what it throws.
  template <class Work>
  void attempt(int rank, const Work& work) {
    try {
      work();
    } catch (...) {
      keep_current_exception(rank);
    }
  }

  void merge(const Trouble& later) {
    if (!*this) *this = later;
  }

  void throw_if_any() const;

 private:
  void keep_current_exception(int rank) noexcept;

  char message_[320] = {};
};

}  // namespace blockfold::detail
