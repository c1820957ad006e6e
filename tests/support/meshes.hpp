#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <vector>

#include "support/engines.hpp"

// Meshes to test on, and what they should hold, worked out cell by cell.

namespace test {

using Blocks = std::vector<bf::MeshBlock<3>>;
using Index3 = std::array<std::int64_t, 3>;

template <class T, int Rank = 3>
using Array = bf::MeshArray<T, Rank, Shared>;

inline bf::Grid<3> unit_grid(const Index3& cells, const std::array<bool, 3>& periodic = {}) {
  bf::Grid<3> grid;
  for (int axis = 0; axis < 3; ++axis)
    grid.axes[axis] = bf::Axis(cells[axis]).periodic(periodic[axis]).refined_by(2);
  return grid;
}

/// Cuts a box into about `count` blocks at random places, and shuffles them.
inline Blocks cut_up(const bf::Box<3, std::int64_t>& box, int level, int count, std::mt19937_64& random) {
  Blocks blocks{{box, level}};
  for (int cut = 1; cut < count; ++cut) {
    bf::MeshBlock<3>& lower = blocks[random() % blocks.size()];
    const auto axis = static_cast<int>(random() % 3);
    if (lower.box.extent(axis) < 2) continue;
    bf::MeshBlock<3> upper = lower;
    upper.box.begin[axis] += 1 + static_cast<std::int64_t>(random() % (lower.box.extent(axis) - 1));
    lower.box.end[axis] = upper.box.begin[axis];
    blocks.push_back(upper);
  }
  std::ranges::shuffle(blocks, random);
  return blocks;
}

/// One value of a mesh.
struct Spot {
  bf::Coordinates<4> local;
  Index3 global;
  int level;
};

/// Every value of this process's blocks, and `ghosts` more on each side, by block and then by index.
inline std::vector<Spot> spots_of(const bf::Mesh<3>& mesh, const std::array<int, 3>& ghosts = {}) {
  std::vector<Spot> spots;
  for (int block = 0; block < mesh.block_count(); ++block) {
    const auto& first = mesh.box(block).begin;
    for (int k = -ghosts[0]; k < mesh.extent(block, 0) + ghosts[0]; ++k) {
      for (int j = -ghosts[1]; j < mesh.extent(block, 1) + ghosts[1]; ++j) {
        for (int i = -ghosts[2]; i < mesh.extent(block, 2) + ghosts[2]; ++i)
          spots.push_back({{block, k, j, i}, {first[0] + k, first[1] + j, first[2] + i}, mesh.level(block)});
      }
    }
  }
  return spots;
}

inline bool is_interior(const bf::Mesh<3>& mesh, const Spot& spot) {
  return mesh.box(spot.local[0]).contains(spot.global);
}

/// A different number for each global index.
inline double code_of(const Index3& index) {
  return static_cast<double>(1 + index[0] * 10'000 + index[1] * 100 + index[2]);
}

/// The global index that a periodic axis makes of one, or false if it is beyond a wall.
inline bool wrap_into(const bf::Mesh<3>& mesh, int level, Index3& index) {
  const bf::Grid<3> grid = mesh.grid();
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t cells = grid.axes[axis].cells(level);
    if (grid.axes[axis].is_periodic()) index[axis] = (index[axis] % cells + cells) % cells;
    if (index[axis] < 0 || index[axis] >= cells + (mesh.is_staggered(axis) ? 1 : 0)) return false;
  }
  return true;
}

/// On a mesh of one level that fills its grid, every ghost within the domain must get its own index's value.
template <class Writable>
void check_exchange(const Writable& array) {
  const bf::Mesh<3>& mesh = array.mesh();
  auto spots = spots_of(mesh, {array.ghosts(0), array.ghosts(1), array.ghosts(2)});
  std::vector<double> expected;
  for (const Spot& spot : spots) {
    Index3 index = spot.global;
    expected.push_back(wrap_into(mesh, spot.level, index) ? code_of(index) : -1);
    array(spot.local) = is_interior(mesh, spot) ? expected.back() : -1;
  }
  bf::exchange_ghosts(Device(), array);
  Device().fence();
  for (std::size_t at = 0; at < spots.size(); ++at)
    ASSERT_EQ(array(spots[at].local), expected[at]) << "at " << to_string(spots[at].local);
}

}  // namespace test
