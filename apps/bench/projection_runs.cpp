#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <blockfold/blockfold.hpp>

#include "group_runs.hpp"
#include "scrambled.hpp"

namespace bench {
namespace {

namespace bf = blockfold;

using Gas = bf::MeshArray<double, 3, Kokkos::HostSpace>;
using Image = Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace>;

constexpr int block_side = 16;
constexpr int finest = 2;

/// The leaves of an octree in which each level refines the middle half of the one before.
Gas nested_gas(int blocks_across) {
  std::vector<bf::MeshBlock<3>> blocks;
  const bf::Box<3> middle{{blocks_across / 4, blocks_across / 4, blocks_across / 4},
                          {3 * blocks_across / 4, 3 * blocks_across / 4, 3 * blocks_across / 4}};
  for (int level = 0; level <= finest; ++level) {
    const int first = ((blocks_across << level) - blocks_across) / 2 * block_side;
    for (int place = 0; place < blocks_across * blocks_across * blocks_across; ++place) {
      const bf::Coordinates<3> at{place / blocks_across / blocks_across,
                                  place / blocks_across % blocks_across, place % blocks_across};
      if (level < finest && middle.contains(at)) continue;
      bf::MeshBlock<3>& block = blocks.emplace_back();
      block.level = level;
      for (int axis = 0; axis < 3; ++axis) {
        block.box.begin[axis] = first + at[axis] * block_side;
        block.box.end[axis] = block.box.begin[axis] + block_side;
      }
    }
  }
  const bf::Axis axis(std::int64_t{blocks_across} * block_side);
  const Gas gas("gas", bf::Mesh<3>({{axis, axis, axis}}, blocks), bf::Ghosts{2});
  bf::for_each(gas, [=](int block, int k, int j, int i) {
    gas(block, k, j, i) = 1 + scrambled(((block * block_side + k) * block_side + j) * block_side + i);
  });
  return gas;
}

/// Each block adds up its own columns, and then adds each of those to the pixels that it covers.
void project_blocks(const Image& image, const Gas& gas, int level) {
  const bf::Mesh<3>& mesh = gas.mesh();
  Kokkos::deep_copy(image, 0);
  Kokkos::parallel_for(
      "rival", Kokkos::RangePolicy<Host, Kokkos::IndexType<int>>(0, mesh.block_count()), [&](int block) {
        double columns[block_side][block_side] = {};
        for (int k = 0; k < block_side; ++k) {
          for (int j = 0; j < block_side; ++j) {
            for (int i = 0; i < block_side; ++i) columns[j][i] += gas(block, k, j, i);
          }
        }
        const int coarser = std::max(level - mesh.level(block), 0);
        const int finer = std::max(mesh.level(block) - level, 0);
        const double width = mesh.width(block, 0, 0);
        const double volume = width * width * width / (1 << 2 * coarser);
        const auto& first = mesh.box(block).begin;
        for (int j = 0; j < block_side << coarser; ++j) {
          for (int i = 0; i < block_side << coarser; ++i) {
            Kokkos::atomic_add(
                &image(((first[1] << coarser) + j) >> finer, ((first[2] << coarser) + i) >> finer),
                volume * columns[j >> coarser][i >> coarser]);
          }
        }
      });
}

}  // namespace

void add_projection(Runs& runs, int blocks_across, int level) {
  const Gas gas = nested_gas(blocks_across);
  const int pixels = blocks_across * block_side << level;
  const Image image("image", pixels, pixels);
  const std::span outputs(image.data(), image.size());
  runs.push_back(
      {"blockfold", "",
       [=, mass = bf::by_volume(gas), along_z = bf::at_level(gas.mesh(), level, bf::over_axes(0))] {
         bf::reduce_into(image, mass, along_z, bf::Sum{});
         return Results{};
       },
       true, outputs});
  runs.push_back({"block by block", "",
                  [=] {
                    project_blocks(image, gas, level);
                    return Results{};
                  },
                  true, outputs});
}

void add_mesh_coarsening(Runs& runs, int blocks_across) {
  const Gas gas = nested_gas(blocks_across);
  const Gas coarse("coarse", gas.mesh().coarsened({2, 2, 2}));
  const std::span outputs(&coarse(0, 0, 0, 0), static_cast<std::size_t>(coarse.mesh().size()));
  runs.push_back({"blockfold", "",
                  [=] {
                    bf::reduce_into(coarse, gas, bf::per_block(bf::windows(2, 2, 2)), bf::Mean{});
                    return Results{};
                  },
                  true, outputs});
  const auto average = [=](int block, int k, int j, int i) {
    double sum = 0;
    for (int corner = 0; corner < 8; ++corner)
      sum += gas(block, 2 * k + corner / 4, 2 * j + corner / 2 % 2, 2 * i + corner % 2);
    coarse(block, k, j, i) = sum / 8;
  };
  runs.push_back({"for_each", "",
                  [=] {
                    bf::for_each(coarse, average);
                    return Results{};
                  },
                  true, outputs});
}

}  // namespace bench
