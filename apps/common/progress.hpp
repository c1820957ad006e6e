#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <string>

#include "common/program.hpp"

namespace apps {

/// A line on standard error that shows how far long work has come, if that is a terminal. It ends by erasing
/// it.
class Progress {
  using Clock = std::chrono::steady_clock;

 public:
  Progress(bool wanted, const std::string& label)
      : is_on_(wanted && isatty(STDERR_FILENO) != 0), label_(printable(label)) {}
  Progress(const Progress&) = delete;
  Progress(Progress&&) = delete;
  Progress& operator=(const Progress&) = delete;
  Progress& operator=(Progress&&) = delete;
  ~Progress() { erase(); }

  /// Before anything else is printed.
  void erase() {
    if (is_shown_) std::fputs("\r\033[K", stderr);
    is_shown_ = false;
  }

  /// `share` is from 0 to 1.
  void show(double share) {
    if (!is_on_ || Clock::now() < next_) return;
    next_ = Clock::now() + std::chrono::milliseconds(100);
    is_shown_ = true;
    // Wrapping is off for the line, so that a long name cannot scroll.
    std::fprintf(stderr, "\r\033[?7l%3.0f%% %s\033[K\033[?7h", 100 * share, label_.c_str());
  }

 private:
  bool is_on_;
  bool is_shown_ = false;
  std::string label_;
  /// The delay counts from the program's start, so that many short pieces of work still show a line.
  inline static const Clock::time_point start = Clock::now();
  Clock::time_point next_ = start + std::chrono::milliseconds(500);
};

}  // namespace apps
