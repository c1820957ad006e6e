#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <list>
#include <optional>

#include <blockfold/core/ranks.hpp>
#include <blockfold/detail/ranks/rounds.hpp>

namespace blockfold::detail {

/// What a started call has left to do, in order. A stage is a collective, or work that needs the results of
/// those before it. Work may add stages, and those come directly after it. So code that takes a `Stages*`
/// reads as the blocking call does, which passes null and has each stage run at once.
///
/// Work runs inside whichever call of this process is waiting or testing. It must not wait for another rank,
/// refer to the stack of the call that added it, or use the caller's `Workspace`, which that call may hold.
class Stages final : Rounds {
 public:
  Stages() = default;
  Stages(const Stages&) = delete;
  Stages(Stages&&) = delete;
  Stages& operator=(const Stages&) = delete;
  Stages& operator=(Stages&&) = delete;
  ~Stages() override = default;

  /// All of a call's collectives have the same transport. The rounds must last until they have run.
  void add(const Transport& transport, Rounds& rounds);

  /// If the work throws, no later stage runs. So after a collective it must throw on all ranks or on none.
  void add(std::function<void()> work);

  /// Runs the stages before the first collective, and issues that. They must then end before they are
  /// destroyed.
  void start();

  /// Whether the stages have ended. It does not wait.
  bool test();

  /// Waits for the end, and returns what any work threw.
  std::exception_ptr wait();

 private:
  struct Stage {
    Rounds* rounds = nullptr;
    std::function<void()> work;
  };

  std::optional<Round> next() override;
  void merge(const std::byte* earlier, std::byte* later) noexcept override;

  const Transport* transport_ = nullptr;
  std::list<Stage> left_;
  /// New stages go before this one.
  std::list<Stage>::iterator place_ = left_.end();
  bool in_flight_ = false;
  std::exception_ptr error_;
};

/// Runs `work()` after the stages so far, or at once if there are none.
template <class Work>
void then(Stages* stages, const Work& work) {
  stages != nullptr ? stages->add(work) : work();
}

}  // namespace blockfold::detail
