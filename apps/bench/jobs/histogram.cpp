#include <Kokkos_ScatterView.hpp>
#include <algorithm>

#include "jobs.hpp"
#include "rivals.hpp"

namespace bench {

Runs histogram(const State& state) {
  constexpr int bins = 64;
  constexpr double lower = 0.52;
  constexpr double upper = 1.48;
  const auto mass = [u = state.u, volume = state.volume](int m, int k, int j, int i) {
    return u(m, 0, k, j, i) * volume(m);
  };
  const auto key = [u = state.u](int m, int k, int j, int i) { return u(m, 4, k, j, i); };
  const auto edges = bf::Edges::linear(bins, lower, upper);
  const Values totals("totals", edges.outputs());
  Runs runs{run_into("blockfold", "", totals, [=, box = state.interior] {
    bf::reduce_into(totals, bf::field(box, mass), bf::bins(bf::field(box, key), edges), bf::Sum{});
  })};

  const Kokkos::Experimental::ScatterView<double*, Values::array_layout, Kokkos::DefaultExecutionSpace>
      scatter("copies", totals.size());
  const auto row = [=, u = state.u, volume = state.volume](int m, int k, int j, int begin, int end) {
    auto own = scatter.access();
    const double weight = volume(m);
    for (int i = begin; i < end; ++i) {
      const double x = u(m, 4, k, j, i);
      const int bin = x < lower    ? bins
                      : x >= upper ? bins + 1
                                   : static_cast<int>((x - lower) * (bins / (upper - lower)));
      own(bin) += u(m, 0, k, j, i) * weight;
    }
  };
  const auto launch = [=](const auto& policy, const auto& functor) {
    auto copies = scatter;
    copies.reset();
    Kokkos::parallel_for("rival", policy, functor);
    std::ranges::fill(span_of(totals), 0);
    copies.contribute_into(totals);
    Kokkos::fence("rival");
    return Results{};
  };
  add_policies(runs, state.interior, Loop<decltype(row)>{row}, launch, span_of(totals));
  return runs;
}

}  // namespace bench
