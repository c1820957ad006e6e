#pragma once

#include <vector>

#include "code.hpp"

// The code's reductions as it had them: a kernel over a flat range, and then a call of MPI.

namespace amr::before {

struct Cell {
  int m, k, j, i;
};

/// Turns a place in the flat range into a block and the indices of one of its interior cells.
struct FlatRange {
  int size, nx1, nx2, nx3, is, js, ks;

  explicit FlatRange(const Code& code)
      : size(code.blocks * code.nx3 * code.nx2 * code.nx1),
        nx1(code.nx1),
        nx2(code.nx2),
        nx3(code.nx3),
        is(code.is),
        js(code.js),
        ks(code.ks) {}

  KOKKOS_FUNCTION Cell operator()(int place) const {
    return {place / (nx3 * nx2 * nx1), ks + place / (nx2 * nx1) % nx3, js + place / nx1 % nx2,
            is + place % nx1};
  }
};

/// Its size is fixed when the code is compiled, so it limits the number of scalars.
struct Sums {
  static constexpr int room = 16;
  double values[room] = {};

  KOKKOS_FUNCTION Sums& operator+=(const Sums& other) {
    for (int n = 0; n < room; ++n) values[n] += other.values[n];
    return *this;
  }
};

constexpr int most_scalars = Sums::room - 3;

/// The total mass, energy and kinetic energy, and then the mass of each scalar.
inline std::vector<double> history(const Code& code) {
  const Gas gas(code);
  const FlatRange cells(code);
  const int scalars = code.scalars;

  Sums sums;
  Kokkos::parallel_reduce(
      "history", cells.size,
      KOKKOS_LAMBDA(int place, Sums& total) {
        const auto [m, k, j, i] = cells(place);
        const double volume = gas.volume(m);
        total.values[0] += volume * gas.u(m, density, k, j, i);
        total.values[1] += volume * gas.u(m, energy, k, j, i);
        total.values[2] += volume * gas.kinetic_energy(m, k, j, i);
        for (int n = 0; n < scalars; ++n) total.values[3 + n] += volume * gas.u(m, first_scalar + n, k, j, i);
      },
      sums);
  MPI_Allreduce(MPI_IN_PLACE, sums.values, 3 + scalars, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);

  return {sums.values, sums.values + 3 + scalars};
}

inline double time_step(const Code& code) {
  const Gas gas(code);
  const FlatRange cells(code);

  double dt = 0;
  Kokkos::parallel_reduce(
      "time step", cells.size,
      KOKKOS_LAMBDA(int place, double& least) {
        const auto [m, k, j, i] = cells(place);
        least = Kokkos::min(least, gas.crossing_time(m, k, j, i));
      },
      Kokkos::Min<double>(dt));
  MPI_Allreduce(MPI_IN_PLACE, &dt, 1, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);

  return dt;
}

/// The mass in each bin of density.
inline std::vector<double> histogram(const Code& code) {
  const Gas gas(code);
  const FlatRange cells(code);

  const Kokkos::View<double*> bins("bins", bin_count);
  Kokkos::parallel_for(
      "histogram", cells.size, KOKKOS_LAMBDA(int place) {
        const auto [m, k, j, i] = cells(place);
        const double rho = gas.u(m, density, k, j, i);
        const double bin = bin_count * (rho - least_density) / (greatest_density - least_density);
        if (bin >= 0 && bin < bin_count)
          Kokkos::atomic_add(&bins(static_cast<int>(bin)), rho * gas.volume(m));
      });
  const auto mass = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), bins);
  MPI_Allreduce(MPI_IN_PLACE, mass.data(), bin_count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);

  return {mass.data(), mass.data() + bin_count};
}

/// What one user wanted to know: the mass of the dense gas, and its mean temperature by mass.
inline std::vector<double> dense_gas(const Code& code) {
  const Gas gas(code);
  const FlatRange cells(code);
  Sums sums;
  Kokkos::parallel_reduce(
      "dense gas", cells.size,
      KOKKOS_LAMBDA(int place, Sums& total) {
        const auto [m, k, j, i] = cells(place);
        if (gas.u(m, density, k, j, i) <= 2) return;
        total.values[0] += gas.volume(m) * gas.u(m, density, k, j, i);
        total.values[1] += gas.volume(m) * gas.pressure(m, k, j, i);
      },
      sums);
  MPI_Allreduce(MPI_IN_PLACE, sums.values, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return {sums.values[0], sums.values[1] / sums.values[0]};
}

}  // namespace amr::before
