#pragma once

#include <Kokkos_Core.hpp>
#include <functional>

#include <blockfold/core/ranks.hpp>

#include "common/cores.hpp"
#include "common/program.hpp"

namespace apps {

/// The processes of one run of a program.
struct World {
  blockfold::Ranks ranks;
  /// How many of them are on this machine.
  int ranks_here = 1;
  /// This rank's share of the cores that it may run on, where others may run on them too.
  int cores = usable_cores();

  bool is_first() const { return ranks.rank() == 0; }

  /// The number that the user has set, or else `cores`.
  int threads() const;

  Kokkos::InitializationSettings kokkos_settings() const;
};

bool has_mpi();

using Body = std::function<int(const World&, int, char**)>;

/// `run_program` on every rank, with MPI running if a launcher started several. It is an error if MPI cannot
/// join them. If all the ranks throw, only the first says so. If some do not, the run is aborted.
int run_parallel_program(const char* name, const Body& body, int argc, char** argv, int failure = 1);

}  // namespace apps
