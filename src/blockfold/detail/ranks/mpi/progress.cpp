#include <blockfold/detail/ranks/mpi/progress.hpp>

#include <algorithm>
#include <exception>
#include <list>
#include <mutex>
#include <optional>
#include <utility>

#include <blockfold/detail/ranks/mpi/calls.hpp>
#include <blockfold/detail/ranks/mpi/reduction.hpp>

namespace blockfold::detail::mpi {
namespace {

struct Flight {
  Rounds* rounds = nullptr;
  /// The round that is under way, or if the request is null, waits for its turn.
  std::optional<Reduction> reduction;
  MPI_Request request = MPI_REQUEST_NULL;
  bool in_first_round = true;

  void take_next_round() {
    in_first_round = false;
    reduction.reset();
    if (const std::optional<Round> round = rounds->next()) reduction.emplace(*rounds, *round);
  }
};

/// What has been started on one communicator, in order.
struct Queue {
  /// Null once the caller has freed it. The queue then lasts until it is empty.
  MPI_Comm communicator = MPI_COMM_NULL;
  MPI_Comm duplicate = MPI_COMM_NULL;
  std::list<Flight> flights;

  void advance() {
    for (auto flight = flights.begin(); flight != flights.end();) {
      if (flight->request != MPI_REQUEST_NULL) {
        int ended = 0;
        check_reduction(duplicate, MPI_Test(&flight->request, &ended, MPI_STATUS_IGNORE), "MPI_Test");
        if (ended != 0) flight->take_next_round();
      }
      if (!flight->reduction) {
        flight = flights.erase(flight);
        continue;
      }
      if (flight->request == MPI_REQUEST_NULL && flight == flights.begin())
        flight->reduction->start(duplicate, flight->request);
      ++flight;
    }
  }
};

struct Queues {
  /// Recursive, because MPI may call `close_queue` from within `advance`.
  std::recursive_mutex mutex;
  bool advancing = false;
  std::list<Queue> list;

  /// Null if nothing was ever started on it.
  Queue* of(MPI_Comm communicator) {
    const std::scoped_lock lock(mutex);
    const auto found = std::ranges::find(list, communicator, &Queue::communicator);
    return found == list.end() ? nullptr : &*found;
  }
};

Queues& queues() {
  // Never destroyed, because MPI may be finalised from an atexit handler that outlives statics.
  static auto* const instance = new Queues;
  return *instance;
}

/// Open MPI calls this as the caller frees the communicator, which first rounds may still be using. MPICH
/// calls it when the last of those has ended, and so perhaps from `MPI_Test`. It does not wait for later
/// rounds, since another rank may have gone on to a blocking call of the caller's.
int close_queue(MPI_Comm communicator, int /*key*/, void* /*attribute*/, void* /*context*/) {
  Queue* const queue = queues().of(communicator);
  if (queue == nullptr) return MPI_SUCCESS;
  const auto detach = [&] {
    const std::scoped_lock lock(queues().mutex);
    if (!queues().advancing && std::ranges::any_of(queue->flights, &Flight::in_first_round)) return false;
    queue->communicator = MPI_COMM_NULL;
    return true;
  };
  while (!detach()) advance();
  // This frees the duplicate, if nothing is left in flight on it.
  advance();
  return MPI_SUCCESS;
}

int close_all_queues(MPI_Comm /*self*/, int /*key*/, void* /*attribute*/, void* /*context*/) {
  while (advance()) {
  }
  for (Queue& queue : queues().list) MPI_Comm_free(&queue.duplicate);
  queues().list.clear();
  return MPI_SUCCESS;
}

/// `MPI_Comm_idup` would not wait. But Open MPI issues that function's own collectives on the original as it
/// makes progress, where they are mistaken for others that are in flight, with wrong results (open-mpi/ompi
/// 2025, still so in 4.1.4).
Queue& open_queue(MPI_Comm communicator) {
  if (Queue* const queue = queues().of(communicator)) return *queue;
  static std::once_flag hooked;
  std::call_once(hooked, when_freed, MPI_COMM_SELF, close_all_queues);
  // Started calls go on until every rank is here.
  MPI_Request arrival = MPI_REQUEST_NULL;
  check(MPI_Ibarrier(communicator, &arrival), "MPI_Ibarrier");
  check(wait_for(arrival), "MPI_Wait");
  MPI_Comm duplicate = MPI_COMM_NULL;
  check(MPI_Comm_dup(communicator, &duplicate), "MPI_Comm_dup");
  when_freed(communicator, close_queue);
  const std::scoped_lock lock(queues().mutex);
  Queue& queue = queues().list.emplace_back();
  queue.communicator = communicator;
  queue.duplicate = duplicate;
  return queue;
}

}  // namespace

void start(MPI_Comm communicator, Rounds& rounds, const Round& first) {
  Queue& queue = open_queue(communicator);
  std::list<Flight> started(1);
  Flight& flight = started.front();
  flight.rounds = &rounds;
  flight.reduction.emplace(rounds, first).start(communicator, flight.request);
  const std::scoped_lock lock(queues().mutex);
  queue.flights.splice(queue.flights.end(), started);
}

bool advance() {
  const std::scoped_lock lock(queues().mutex);
  if (std::exchange(queues().advancing, true)) return true;
  bool any_left = false;
  for (Queue& queue : queues().list) {
    try {
      queue.advance();
    } catch (const std::exception& error) {
      // The other ranks wait for a round that this one can no longer issue.
      end_the_job(queue.duplicate, "ranks", error.what());
    }
    any_left = any_left || !queue.flights.empty();
  }
  queues().list.remove_if([](Queue& queue) {
    if (queue.communicator != MPI_COMM_NULL || !queue.flights.empty()) return false;
    MPI_Comm_free(&queue.duplicate);
    return true;
  });
  queues().advancing = false;
  return any_left;
}

bool is_in_flight(const Rounds& rounds) {
  const std::scoped_lock lock(queues().mutex);
  return std::ranges::any_of(queues().list, [&](const Queue& queue) {
    return std::ranges::find(queue.flights, &rounds, &Flight::rounds) != queue.flights.end();
  });
}

int wait_for_any(std::span<MPI_Request> requests, MPI_Status& status) {
  const auto count = static_cast<int>(requests.size());
  int index = 0;
  while (advance()) {
    int ended = 0;
    const int code = MPI_Testany(count, requests.data(), &index, &ended, &status);
    if (code != MPI_SUCCESS || ended != 0) return code;
  }
  return MPI_Waitany(count, requests.data(), &index, &status);
}

int wait_for(MPI_Request& request) {
  MPI_Status status;
  return wait_for_any({&request, 1}, status);
}

void complete(MPI_Comm communicator) {
  const Queue* const queue = queues().of(communicator);
  const auto is_busy = [&] {
    const std::scoped_lock lock(queues().mutex);
    return !queue->flights.empty();
  };
  while (queue != nullptr && is_busy()) advance();
}

}  // namespace blockfold::detail::mpi
