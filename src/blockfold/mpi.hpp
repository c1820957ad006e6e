#pragma once

// The public header of the MPI component, blockfold::mpi.

#include <mpi.h>

#include <blockfold/core/ranks.hpp>

namespace blockfold {

/// The ranks of a communicator, which must outlive their use. This does not communicate.
Ranks mpi_ranks(MPI_Comm communicator);

}  // namespace blockfold
