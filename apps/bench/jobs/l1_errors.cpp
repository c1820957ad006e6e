#include <functional>

#include "jobs.hpp"
#include "rivals.hpp"

namespace bench {

Runs l1_errors(const State& state) {
  const auto error = [u = state.u, solution = state.solution](int m, int v, int k, int j, int i) {
    return u(m, v, k, j, i) - solution(m, v, k, j, i);
  };
  const bf::Box<4> cells = state.interior;
  const bf::Box<5> box{.begin = {0, 0, cells.begin[1], cells.begin[2], cells.begin[3]},
                       .end = {cells.end[0], variables, cells.end[1], cells.end[2], cells.end[3]}};
  const Values norms("norms", variables);
  Runs runs{run_into("blockfold", "", norms,
                     [=] { bf::reduce_into(norms, bf::field(box, error), bf::keep_axes(1), bf::NormL1{}); })};

  // A rival may take all the variables of a cell at once, or go through memory in order.
  using Totals = Sums<double, variables>;
  const auto add = [=](Totals& totals, int m, int k, int j, int i) {
    for (int v = 0; v < variables; ++v) totals.at[v] += Kokkos::fabs(error(m, v, k, j, i));
  };
  const auto launch = [=](const auto& policy, const auto& functor) {
    Totals totals;
    Kokkos::parallel_reduce("rival", policy, functor, totals);
    for (int v = 0; v < variables; ++v) norms(v) = totals.at[v];
    return Results{};
  };
  add_policies(runs, cells, Reduction<Totals, decltype(add)>{add}, launch, span_of(norms));

  bf::Box<4> arrays = cells;
  arrays.end[0] *= variables;
  Runs in_order;
  add_array_reductions(
      in_order, arrays, norms, [](int array, int /*k*/, int /*j*/) { return array % variables; },
      [=](int array, int k, int j, int i) {
        return Kokkos::fabs(error(array / variables, array % variables, k, j, i));
      },
      std::plus<>());
  for (Run& run : in_order) {
    if (run.variant != "rows") continue;
    run.variant = "rows of one variable";
    runs.push_back(run);
  }
  return runs;
}

}  // namespace bench
