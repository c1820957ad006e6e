#include <algorithm>

#include "jobs.hpp"
#include "rivals.hpp"

namespace bench {
namespace {

/// Mass, momenta, energy and the kinetic energy along each axis.
auto densities_of(const State& state) {
  return [u = state.u](int m, int k, int j, int i) {
    const double rho = u(m, 0, k, j, i);
    const double mx = u(m, 1, k, j, i);
    const double my = u(m, 2, k, j, i);
    const double mz = u(m, 3, k, j, i);
    const double half = 0.5 / rho;
    return Kokkos::Array<double, 8>{
        rho, mx, my, mz, u(m, 4, k, j, i), half * mx * mx, half * my * my, half * mz * mz};
  };
}

auto volumes_of(const State& state) {
  return [volume = state.volume](int m, int /*k*/, int /*j*/, int /*i*/) { return volume(m); };
}

template <class Reducer>
Run integrals(const State& state, const Reducer& reducer) {
  return {"blockfold", "",
          [reducer, box = state.interior, densities = densities_of(state), volumes = volumes_of(state)] {
            const auto totals =
                bf::reduce(bf::weighted(bf::field(box, densities), bf::field(box, volumes)), reducer);
            Results results{};
            std::copy_n(totals.data(), 8, results.begin());
            return results;
          }};
}

Runs with_inexact_rivals(const State& state, const Run& ours) {
  Runs runs{ours};
  using Totals = Sums<double, 8>;
  add_reductions<Totals>(
      runs, state.interior,
      [densities = densities_of(state), volume = state.volume](Totals& totals, int m, int k, int j, int i) {
        const auto values = densities(m, k, j, i);
        const double weight = volume(m);
        for (int n = 0; n < 8; ++n) totals.at[n] += weight * values[n];
      });
  return runs;
}

}  // namespace

Runs volume_sums(const State& state) { return with_inexact_rivals(state, integrals(state, bf::Sum{})); }

Runs exact_volume_sums(const State& state) {
  return with_inexact_rivals(state, integrals(state, bf::exact(bf::Sum{})));
}

}  // namespace bench
