#include "jobs.hpp"
#include "rivals.hpp"

namespace bench {
namespace {

using Coarse = Kokkos::View<double****, Kokkos::LayoutRight, Kokkos::HostSpace>;

template <int Dimensions>
void add_coarsening_loops(Runs& runs, const Variables& u, const Coarse& coarse) {
  const auto row = [=](int m, int k, int j, int begin, int end) {
    const auto square = [&](int fine_k, int i) {
      const int fine_j = ghosts + 2 * j;
      const int fine_i = ghosts + 2 * i;
      return (u(m, 0, fine_k, fine_j, fine_i) + u(m, 0, fine_k, fine_j, fine_i + 1)) +
             (u(m, 0, fine_k, fine_j + 1, fine_i) + u(m, 0, fine_k, fine_j + 1, fine_i + 1));
    };
    for (int i = begin; i < end; ++i) {
      coarse(m, k, j, i) = Dimensions == 2
                               ? 0.25 * square(0, i)
                               : 0.125 * (square(ghosts + 2 * k, i) + square(ghosts + 2 * k + 1, i));
    }
  };
  const auto launch = [](const auto& policy, const auto& functor) {
    Kokkos::parallel_for("rival", policy, functor);
    Kokkos::fence("rival");
    return Results{};
  };
  const bf::Box<4> box{.end = {coarse.extent(0), coarse.extent(1), coarse.extent(2), coarse.extent(3)}};
  add_policies(runs, box, Loop<decltype(row)>{row}, launch, span_of(coarse));
}

}  // namespace

Runs coarsening(const State& state) {
  const auto density = [u = state.u](int m, int k, int j, int i) { return u(m, 0, k, j, i); };
  const Shape& shape = state.shape;
  const int depth = shape.dimensions == 3 ? 2 : 1;
  const Coarse coarse("coarse", shape.blocks, shape.planes / depth, shape.side / 2, shape.side / 2);
  Runs runs{run_into("blockfold", "", coarse, [=, box = state.interior] {
    bf::reduce_into(coarse, bf::field(box, density), bf::windows(1, depth, 2, 2), bf::Mean{});
  })};
  if (shape.dimensions == 3) {
    add_coarsening_loops<3>(runs, state.u, coarse);
  } else {
    add_coarsening_loops<2>(runs, state.u, coarse);
  }
  return runs;
}

}  // namespace bench
