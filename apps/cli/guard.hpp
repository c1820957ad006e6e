#pragma once

#include <string>

// Some damaged files crash HDF5, or send it round a loop for ever, and some libraries end a program with a
// status of their own. These make each a failure like any other, with one line that names the cause.

namespace cli {

inline constexpr int failure_status = 2;

/// While it lives, a library that calls `exit` gives `failure_status`. OpenMP's would give 1 if it cannot
/// start a thread, and from `diff` that means that the files differ.
class ExitGuard {
 public:
  ExitGuard();
  ExitGuard(const ExitGuard&) = delete;
  ExitGuard(ExitGuard&&) = delete;
  ExitGuard& operator=(const ExitGuard&) = delete;
  ExitGuard& operator=(ExitGuard&&) = delete;
  ~ExitGuard();
};

/// Before any other use of HDF5. `argv` is null if the program must not start again, as under MPI.
void start_guard(char** argv);

/// Names the file that is being read from now on.
void blame(const std::string& path);

/// While it is on, it blames a file, and limits this thread's processor time: to 5 s, and 1 s for each
/// megabyte.
void set_deadline(const std::string& path, bool is_on);

/// A part of the work that the rest can do without. Nothing can be trusted after a fault, so one within a
/// step starts the program again, which then leaves that step out.
class Step {
 public:
  /// `key` tells it from the other steps.
  explicit Step(const std::string& key);
  Step(const Step&) = delete;
  Step(Step&&) = delete;
  Step& operator=(const Step&) = delete;
  Step& operator=(Step&&) = delete;
  ~Step();

  bool has_faulted() const { return has_faulted_; }

 private:
  std::string outer_;
  bool has_faulted_;
};

/// Whether the program is doing again what it did before a fault, and so has printed its notes already.
bool is_repeating();

}  // namespace cli
