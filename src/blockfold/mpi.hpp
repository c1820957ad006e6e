#pragma once

// The public header of the MPI component, blockfold::mpi.

#include <mpi.h>

#include <blockfold/core/ranks.hpp>

namespace blockfold {

/// The ranks of a communicator, which must outlive their use. The first call for a communicator is
/// collective, because it makes a duplicate that lasts as long as the original. Later ones do not
/// communicate.
Ranks mpi_ranks(MPI_Comm communicator);

}  // namespace blockfold
