#pragma once

#include <mpi.h>

#include <span>

#include <blockfold/detail/ranks/rounds.hpp>

// The collectives that are in flight in this process.
//
// Every rank must issue a communicator's collectives in the same order, but each learns at a different moment
// that a round has ended. So only a first round, which is issued as the call starts, is on the caller's
// communicator. Later ones are on a duplicate, and wait until all that started before them have ended.

namespace blockfold::detail::mpi {

/// Issues the first round. The first call for a communicator duplicates it, and so waits for all its ranks.
void start(MPI_Comm communicator, Rounds& rounds, const Round& first);

/// Moves every collective on as far as it can go without waiting, and returns whether any is left.
bool advance();

bool is_in_flight(const Rounds& rounds);

/// `MPI_Waitany`, during which every collective goes on.
int wait_for_any(std::span<MPI_Request> requests, MPI_Status& status);

/// The same for `MPI_Wait`.
int wait_for(MPI_Request& request);

/// Waits for all that were started on a communicator.
void complete(MPI_Comm communicator);

}  // namespace blockfold::detail::mpi
