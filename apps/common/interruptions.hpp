#pragma once

#include <Kokkos_Core.hpp>
#include <atomic>
#include <csignal>
#include <utility>

#include <blockfold/blockfold.hpp>

namespace apps {

/// The signals and the clock, which both ask a run to save its state between two steps.
class Interruptions {
 public:
  struct Request {
    /// The signal that stops the run, or 0.
    int signal;
    bool wants_checkpoint;
  };

  /// Catches the signals from now on.
  Interruptions(blockfold::Ranks ranks, double checkpoint_seconds)
      : ranks_(std::move(ranks)), checkpoint_seconds_(checkpoint_seconds) {
    // Batch systems warn with the last four, and SIGPIPE comes when Ctrl-C ends `tee` first.
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU}) {
      const auto before = std::signal(signal, [](int number) {
        int none = 0;
        caught.compare_exchange_strong(none, number);
      });
      if (signal == SIGHUP && before == SIG_IGN) std::signal(signal, SIG_IGN);  // Under nohup.
    }
    // A write past the limit on a file's size is then an error, which leaves no temporary file.
    std::signal(SIGXFSZ, SIG_IGN);
  }

  /// Collective. What any rank has seen is the answer on all, so they save the same step.
  Request poll() const {
    // One maximum finds both: the signal is in the high bits, and the clock's request in the lowest.
    const int own = 2 * caught + (since_saved_.seconds() >= checkpoint_seconds_ ? 1 : 0);
    const int any =
        ranks_.size() == 1
            ? own
            : blockfold::reduce("apps::interruptions", ranks_,
                                Kokkos::View<const int*, Kokkos::HostSpace>(&own, 1), blockfold::Max{});
    return {any / 2, any != 0};
  }

  /// After the state is saved, so that slow writes still leave the run time to work.
  void restart_clock() { since_saved_.reset(); }

 private:
  inline static std::atomic<int> caught = 0;

  blockfold::Ranks ranks_;
  double checkpoint_seconds_;
  Kokkos::Timer since_saved_;
};

}  // namespace apps
