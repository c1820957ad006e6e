#pragma once

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <vector>

// A stand-in for an AMR code that keeps a tree of equal blocks. It knows nothing of blockfold.

namespace amr {

enum Variable : std::uint8_t { density, momentum1, momentum2, momentum3, energy, first_scalar };

constexpr double adiabatic_index = 1.4;

/// The histogram of mass by density.
constexpr int bin_count = 8;
constexpr double least_density = 0.9;
constexpr double greatest_density = 5.3;

struct Location {
  int lx1, lx2, lx3, level;
};

/// A block's lower corner, and the widths of its cells.
struct Spacing {
  double x1, x2, x3, dx1, dx2, dx3;
};

struct Code {
  /// The root grid is 3 by 2 by 2 blocks, or 3 by 2 by 1, so it fits in level 2 of a tree.
  static constexpr int root_level = 2;
  static constexpr double length1 = 1.8, length2 = 1.4, length3 = 0.7;

  bool three_d;
  int scalars;

  /// The cells of a block and of the root grid. A 2-D run has one cell along k, and no ghosts there.
  int nx1 = 6, nx2 = 4, nx3 = three_d ? 5 : 1;
  int root_nx1 = 3 * nx1, root_nx2 = 2 * nx2, root_nx3 = three_d ? 2 * nx3 : 1;

  /// The first and the last interior index of a block.
  int is = 2, ie = is + nx1 - 1;
  int js = 2, je = js + nx2 - 1;
  int ks = three_d ? 2 : 0, ke = ks + nx3 - 1;

  /// This rank's blocks.
  int blocks = 0;
  std::vector<Location> locations{};
  Kokkos::View<Spacing*> spacing{};
  /// Indexed (m, variable, k, j, i), where m is the block.
  Kokkos::View<double*****, Kokkos::LayoutRight> u{};
};

/// The blocks of all ranks. Two levels are refined, towards the corner at the origin.
inline std::vector<Location> all_leaves(bool three_d) {
  std::vector<Location> waiting(three_d ? 12 : 6);
  for (int root = 0; root < std::ssize(waiting); ++root)
    waiting[root] = {root % 3, root / 3 % 2, root / 6, Code::root_level};
  std::vector<Location> leaves;
  while (!waiting.empty()) {
    const auto [lx1, lx2, lx3, level] = waiting.back();
    waiting.pop_back();
    const bool refined = lx1 + lx2 + lx3 + level < Code::root_level + 2;
    if (!refined) leaves.push_back({lx1, lx2, lx3, level});
    for (int child = 0; refined && child < (three_d ? 8 : 4); ++child)
      waiting.push_back({2 * lx1 + child % 2, 2 * lx2 + child / 2 % 2, 2 * lx3 + child / 4, level + 1});
  }
  return leaves;
}

/// Gives this rank its share of the leaves.
inline void place_blocks(Code& code) {
  const std::vector<Location> leaves = all_leaves(code.three_d);
  int rank = 0;
  int size = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  code.locations.assign(leaves.begin() + std::ssize(leaves) * rank / size,
                        leaves.begin() + std::ssize(leaves) * (rank + 1) / size);
  code.blocks = static_cast<int>(code.locations.size());

  code.spacing = Kokkos::View<Spacing*>("spacing", code.blocks);
  const auto spacing = Kokkos::create_mirror_view(code.spacing);
  for (int m = 0; m < code.blocks; ++m) {
    const auto [lx1, lx2, lx3, level] = code.locations[m];
    const int finer = 1 << (level - Code::root_level);
    const double dx1 = Code::length1 / (code.root_nx1 * finer);
    const double dx2 = Code::length2 / (code.root_nx2 * finer);
    const double dx3 = Code::length3 / (code.three_d ? code.root_nx3 * finer : 1);
    spacing(m) = {dx1 * (lx1 * code.nx1), dx2 * (lx2 * code.nx2), dx3 * (lx3 * code.nx3), dx1, dx2, dx3};
  }
  Kokkos::deep_copy(code.spacing, spacing);
}

/// Sets the interior cells. The ghosts are NaN, so that a reduction which read one would show it.
inline void fill_blocks(Code& code) {
  code.u = decltype(code.u)("u", code.blocks, first_scalar + code.scalars, code.nx3 + 2 * code.ks,
                            code.nx2 + 2 * code.js, code.nx1 + 2 * code.is);
  const auto u = Kokkos::create_mirror_view(code.u);
  const auto spacing = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), code.spacing);
  Kokkos::deep_copy(u, std::numeric_limits<double>::quiet_NaN());
  for (int m = 0; m < code.blocks; ++m) {
    for (int k = code.ks; k <= code.ke; ++k) {
      for (int j = code.js; j <= code.je; ++j) {
        for (int i = code.is; i <= code.ie; ++i) {
          const double x = spacing(m).x1 + (i - code.is + 0.5) * spacing(m).dx1;
          const double y = spacing(m).x2 + (j - code.js + 0.5) * spacing(m).dx2;
          const double z = spacing(m).x3 + (k - code.ks + 0.5) * spacing(m).dx3;
          const double rho = 1 + 1.137 * x + 0.871 * y + 0.613 * z;
          u(m, density, k, j, i) = rho;
          u(m, momentum1, k, j, i) = rho * y;
          u(m, momentum2, k, j, i) = -rho * x;
          u(m, momentum3, k, j, i) = rho * z;
          u(m, energy, k, j, i) = 3 + x * y + 0.5 * rho * (x * x + y * y + z * z);
          for (int n = 0; n < code.scalars; ++n) u(m, first_scalar + n, k, j, i) = rho / (n + 2);
        }
      }
    }
  }
  Kokkos::deep_copy(code.u, u);
}

/// The physics of one cell, which the reductions call both before and after the migration.
struct Gas {
  decltype(Code::u) u;
  decltype(Code::spacing) spacing;
  bool three_d;

  explicit Gas(const Code& code) : u(code.u), spacing(code.spacing), three_d(code.three_d) {}

  KOKKOS_FUNCTION double volume(int m) const { return spacing(m).dx1 * spacing(m).dx2 * spacing(m).dx3; }

  KOKKOS_FUNCTION double kinetic_energy(int m, int k, int j, int i) const {
    double squares = 0;
    for (int n = momentum1; n <= momentum3; ++n) squares += u(m, n, k, j, i) * u(m, n, k, j, i);
    return 0.5 * squares / u(m, density, k, j, i);
  }

  KOKKOS_FUNCTION double pressure(int m, int k, int j, int i) const {
    return (adiabatic_index - 1) * (u(m, energy, k, j, i) - kinetic_energy(m, k, j, i));
  }

  /// The least time in which a signal crosses the cell.
  KOKKOS_FUNCTION double crossing_time(int m, int k, int j, int i) const {
    const double rho = u(m, density, k, j, i);
    const double sound = Kokkos::sqrt(adiabatic_index * pressure(m, k, j, i) / rho);
    const double t1 = spacing(m).dx1 / (sound + Kokkos::abs(u(m, momentum1, k, j, i)) / rho);
    const double t2 = spacing(m).dx2 / (sound + Kokkos::abs(u(m, momentum2, k, j, i)) / rho);
    const double t3 = spacing(m).dx3 / (sound + Kokkos::abs(u(m, momentum3, k, j, i)) / rho);
    return Kokkos::min(Kokkos::min(t1, t2), three_d ? t3 : t1);
  }
};

}  // namespace amr
