#include "common/parallel.hpp"

#include <algorithm>
#include <chrono>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#ifdef APPS_HAVE_MPI
#include <blockfold/mpi.hpp>
#endif

#include "common/launcher.hpp"
#include "common/program.hpp"

namespace apps {

namespace {

std::optional<long> threads_set() { return number_in({"KOKKOS_NUM_THREADS", "OMP_NUM_THREADS"}); }

/// Otherwise each task would do the whole job.
void check_joined(const Launch& launch, const World& world) {
  if (launch.tasks == 1 || world.ranks.size() > 1) return;
  throw std::runtime_error("a launcher started " + std::to_string(launch.tasks) + " tasks, but " +
                           (has_mpi() ? "this build's MPI cannot join them; use that MPI's own launcher"
                                      : "this build has no MPI; start one task") +
                           ", or pass --no-mpi for each to work by itself");
}

}  // namespace

int World::threads() const { return static_cast<int>(std::clamp(threads_set().value_or(cores), 1L, 4096L)); }

Kokkos::InitializationSettings World::kokkos_settings() const {
  Kokkos::InitializationSettings settings;
  settings.set_disable_warnings(true);
  if (ranks_here > 1 && !threads_set()) settings.set_num_threads(threads());
  return settings;
}

#ifdef APPS_HAVE_MPI
namespace {

/// Each core is divided among the ranks that may run on it. A launcher may give each rank its own cores, or
/// several ranks a socket, or the whole job a part of the machine.
int share_of_cores(MPI_Comm here) {
  const std::vector<int> own = usable_core_numbers();
  int count = own.back() + 1;
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_MAX, here);
  std::vector<int> users(count);
  for (const int core : own) users[core] = 1;
  MPI_Allreduce(MPI_IN_PLACE, users.data(), count, MPI_INT, MPI_SUM, here);
  double share = 1e-6;  // So that six thirds are not rounded down to 1.
  for (const int core : own) share += 1.0 / users[core];
  return std::max(static_cast<int>(share), 1);
}

/// Whether every rank arrives here soon.
bool all_arrive(MPI_Comm communicator) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(communicator, &request);
  int done = 0;
  for (int waited = 0; done == 0 && waited < 500; ++waited) {
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done == 0) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return done != 0;
}

int run_with_mpi(const char* name, const Body& body, int argc, char** argv, int failure) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  World world{blockfold::mpi_ranks(MPI_COMM_WORLD)};
  MPI_Comm here = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &here);
  MPI_Comm_size(here, &world.ranks_here);
  world.cores = share_of_cores(here);
  MPI_Comm_free(&here);
  MPI_Comm failed = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &failed);

  bool alone = false;
  const int status = run_program(
      name,
      [&] {
        try {
          return body(world, argc, argv);
        } catch (const std::exception&) {
          alone = !all_arrive(failed);
          if (alone || world.is_first()) throw;
          return failure;
        }
      },
      failure);
  if (alone) MPI_Abort(MPI_COMM_WORLD, status);
  MPI_Comm_free(&failed);
  MPI_Finalize();
  return status;
}

}  // namespace

bool has_mpi() { return true; }
#else
bool has_mpi() { return false; }
#endif

int run_parallel_program(const char* name, const Body& body, int argc, char** argv, int failure) {
  const Launch launch = Launch::find();
  const auto checked = [&](const World& world, int count, char** words) {
    check_joined(launch, world);
    return body(world, count, words);
  };
#ifdef APPS_HAVE_MPI
  // Starting MPI is slow, and lone processes of Open MPI can delete each other's temporary folder.
  if (launch.is_shared) return run_with_mpi(name, checked, argc, argv, failure);
#endif
  return run_program(name, [&] { return checked(World{}, argc, argv); }, failure);
}

}  // namespace apps
