#pragma once

#include <string>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/support/spaces.hpp>
#include <blockfold/reduce/call_options.hpp>

namespace blockfold {

/// Upper limits on a launch of the team engine. Zero leaves the choice to the library.
struct TeamLimits {
  int team_size = 0;
  int teams = 0;
};

/// Passed in place of an instance, makes a call use the team engine, as every call on a GPU does. On a host
/// backend that runs the GPU's kernels on the CPU, which is for testing and not for speed.
template <detail::ExecutionSpace Execution>
struct Teams {
  Execution execution;
  TeamLimits limits;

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
