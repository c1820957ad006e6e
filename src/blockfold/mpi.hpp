#pragma once

// This is the public header of the MPI component, blockfold::mpi.

#include <blockfold/detail/support/standard.hpp>
#ifdef BLOCKFOLD_HAS_CXX20

#include <mpi.h>

#include <blockfold/core/ranks.hpp>

namespace blockfold {

/// Returns the ranks of `communicator`, to pass to a call or a mesh. The communicator must not be freed while
/// they are in use. The function does not communicate. It throws if MPI is not running, or if the
/// communicator is `MPI_COMM_NULL` or an intercommunicator.
Ranks mpi_ranks(MPI_Comm communicator);

}  // namespace blockfold

#endif
