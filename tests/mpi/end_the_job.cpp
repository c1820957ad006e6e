// Disagreements that perhaps only some ranks can see, and that must then end the job with a message. The
// middle one of three ranks differs, in the way that the argument names. No rank may get a number, or wait
// for ever.

#include <cstdio>
#include <string>

#include <blockfold/blockfold.hpp>
#include <blockfold/mpi.hpp>

namespace bf = blockfold;

namespace {

double unequal_calls(const std::string& name, const bf::Ranks& ranks) {
  const bf::HostBlock<double, 1> cells("cells", {4});
  // This leaves matching headers in any buffer that MPI uses again.
  bf::reduce(ranks, cells, bf::Sum{});
  if (name == "started") {
    return (ranks.rank() != 1 ? bf::start_reduce(ranks, cells, bf::Sum{})
                              : bf::start_reduce(ranks, cells, bf::exact(bf::Sum{})))
        .wait();
  }
  if (ranks.rank() != 1) return bf::reduce(ranks, cells, bf::Sum{});
  if (name == "longer_state") return bf::reduce(ranks, cells, bf::exact(bf::Sum{}));
  if (name == "grouping") return bf::reduce(ranks, cells, bf::windows(2), bf::Sum{})(0);
  // MPI would choose another algorithm for a message as long as this state.
  return bf::reduce(ranks, bf::HostBlock<Kokkos::Array<double, 200>, 1>("wide", {4}),
                    bf::each(bf::exact(bf::Sum{})))[0];
}

double unequal_ghosts(const std::string& name, const bf::Ranks& ranks) {
  const auto mesh = bf::Mesh<2>::split({{bf::Axis(4), bf::Axis(12)}}, {4, 4}, ranks);
  const auto exchange = [&](int rows, int columns) {
    const bf::MeshArray<double, 2, Kokkos::HostSpace> array("array", mesh, bf::Ghosts{rows, columns});
    bf::exchange_ghosts(array);
    return array(0, 0, 0);
  };
  // The first exchange would throw on all ranks.
  exchange(2, 1);
  if (ranks.rank() != 1) return exchange(2, 1);
  return name == "no_ghosts" ? exchange(0, 0) : name == "wider_ghosts" ? exchange(2, 2) : exchange(1, 1);
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  MPI_Init(&argc, &argv);
  MPI_Comm apart = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &apart);
  // Otherwise MPI ends the job first, in words of its own.
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  {
    const Kokkos::ScopeGuard kokkos;
    const std::string name = argv[1];
    const bf::Ranks ranks = bf::mpi_ranks(MPI_COMM_WORLD);
    try {
      std::printf("got the number %g\n",
                  name.ends_with("ghosts") ? unequal_ghosts(name, ranks) : unequal_calls(name, ranks));
    } catch (const bf::Error& error) {
      std::printf("threw %s\n", error.what());
    }
    std::fflush(stdout);
  }
  // Open MPI 4.1's launcher may crash if one rank finalises while another aborts.
  MPI_Barrier(apart);
  MPI_Finalize();
}
