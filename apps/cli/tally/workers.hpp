#pragma once

#include <Kokkos_Core.hpp>

#include <blockfold/core/workspace.hpp>

#include "cli/stream/run.hpp"

namespace cli {

struct Workers::Room {
  /// Of one thread.
  Kokkos::DefaultHostExecutionSpace instance;
  blockfold::Workspace workspace;
};

}  // namespace cli
