#pragma once

#include <string>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/support/spaces.hpp>
#include <blockfold/reduce/call_options.hpp>

namespace blockfold {

/// Upper limits on a launch of the GPU's kernels. A limit of zero leaves the choice to the library.
struct TeamLimits {
  /// The most threads in a team.
  int team_size = 0;
  /// The most teams in a launch.
  int teams = 0;
};

/// Goes in place of an instance, and makes a call use the kernels that every call on a GPU uses. On a host
/// backend it runs those kernels on the CPU, which is for testing and not for speed.
template <detail::ExecutionSpace Execution>
struct Teams {
  Execution execution;
  TeamLimits limits;

  /// Runs on `instance`, within the limits `at_most`. It throws if a limit is negative.
  explicit Teams(const Execution& instance, const TeamLimits& at_most = {})
      : execution(instance), limits(at_most) {
    if (limits.team_size < 0 || limits.teams < 0) {
      detail::fail("Teams", "the limits cannot be negative, but team_size is " +
                                std::to_string(limits.team_size) + " and teams is " +
                                std::to_string(limits.teams));
    }
  }
};

template <class Execution>
inline constexpr bool detail::is_instance<Teams<Execution>> = true;

}  // namespace blockfold
