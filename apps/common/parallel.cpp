#include "common/parallel.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <thread>

#ifdef APPS_HAVE_MPI
#include <blockfold/mpi.hpp>
#endif

#include "common/program.hpp"

namespace apps {

Kokkos::InitializationSettings World::kokkos_settings() const {
  Kokkos::InitializationSettings settings;
  settings.set_disable_warnings(true);
  if (ranks_here > 1 && std::getenv("OMP_NUM_THREADS") == nullptr &&
      std::getenv("KOKKOS_NUM_THREADS") == nullptr) {
    const int share = static_cast<int>(std::thread::hardware_concurrency()) / ranks_here;
    settings.set_num_threads(std::clamp(share, 1, usable_cores()));
  }
  return settings;
}

#ifdef APPS_HAVE_MPI
namespace {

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

}  // namespace

int run_parallel_program(const char* name, int (*body)(const World&, int, char**), int argc, char** argv) {
  // Without a launcher, Open MPI would start a daemon that only MPI_Comm_spawn needs.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  World world{blockfold::mpi_ranks(MPI_COMM_WORLD)};
  MPI_Comm here = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &here);
  MPI_Comm_size(here, &world.ranks_here);
  MPI_Comm_free(&here);
  MPI_Comm failed = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &failed);

  bool alone = false;
  const int status = run_program(name, [&] {
    try {
      return body(world, argc, argv);
    } catch (const std::exception&) {
      alone = !all_arrive(failed);
      if (alone || world.is_first()) throw;
      return 1;
    }
  });
  if (alone) MPI_Abort(MPI_COMM_WORLD, status);
  MPI_Comm_free(&failed);
  MPI_Finalize();
  return status;
}
#else
int run_parallel_program(const char* name, int (*body)(const World&, int, char**), int argc, char** argv) {
  return run_program(name, [&] { return body(World{}, argc, argv); });
}
#endif

}  // namespace apps
