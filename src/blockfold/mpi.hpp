#pragma once

// The public header of the MPI component, blockfold::mpi.

#include <blockfold/detail/support/standard.hpp>
#ifdef BLOCKFOLD_HAS_CXX20

#include <mpi.h>

#include <blockfold/core/ranks.hpp>

namespace blockfold {

/// The ranks of a communicator, which must outlive their use. This does not communicate.
Ranks mpi_ranks(MPI_Comm communicator);

}  // namespace blockfold

#endif
