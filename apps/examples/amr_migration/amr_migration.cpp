// Runs an AMR code's reductions before and after their move to blockfold, in 2-D and in 3-D, and prints each
// result both ways.
//
//   mpirun -n 3 amr_migration [SCALARS]

#include <cstddef>
#include <cstdio>
#include <string>
#include <vector>

#include "after.hpp"
#include "before.hpp"

namespace amr {
namespace {

void compare(bool three_d, int scalars) {
  Code code{.three_d = three_d, .scalars = scalars};
  place_blocks(code);
  fill_blocks(code);

  const blockfold::Ranks ranks = blockfold::mpi_ranks(MPI_COMM_WORLD);
  const char* const run = three_d ? "3-D" : "2-D";
  const auto print = [&](const char* job, const std::vector<double>& was, const std::vector<double>& is) {
    for (std::size_t n = 0; n < is.size() && ranks.rank() == 0; ++n)
      std::printf("%s %s[%zu] before %.17g after %.17g\n", run, job, n, was.at(n), is[n]);
  };

  const auto mesh = after::make_mesh(code, ranks);
  const auto limit = after::time_step(code, mesh);
  print("history", before::history(code), after::history(code, ranks));
  print("time_step", {before::time_step(code)}, {limit.value});
  print("histogram", before::histogram(code), after::histogram(code, mesh));
  print("dense_gas", before::dense_gas(code), after::dense_gas(code, mesh));
  if (ranks.rank() == 0) {
    std::printf("%s time step is set on level %d at x = %g, y = %g\n", run, limit.level, limit.position[2],
                limit.position[1]);
  }
}

}  // namespace
}  // namespace amr

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    const int scalars = argc > 1 ? std::stoi(argv[1]) : 2;
    if (scalars < 0 || scalars > amr::before::most_scalars) {
      std::fprintf(stderr, "The old history takes from 0 to %d scalars.\n", amr::before::most_scalars);
      MPI_Abort(MPI_COMM_WORLD, 1);
    }
    for (const bool three_d : {false, true}) amr::compare(three_d, scalars);
  }
  MPI_Finalize();
}
