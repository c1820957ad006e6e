#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <random>
#include <vector>

#include "support/meshes.hpp"

namespace test {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

template <int Rank>
double volume_of(const bf::Mesh<Rank>& mesh) {
  return bf::reduce(bf::volumes(mesh), exact(bf::Sum{}));
}

TEST(Axis, Faces) {
  EXPECT_EQ(bf::Axis(4, -1, 1).face(3, 1), -0.25);
  EXPECT_EQ(bf::Axis(1).cells(5), 1);
  EXPECT_EQ(bf::Axis(3).refined_by(4).cells(2), 48);
  EXPECT_EQ(bf::Axis::listed({0, 1, 5}).face(5, 2), 2);
  EXPECT_EQ(bf::Axis::mapped(2, [](double share) { return share * share; }).face(1, 1), 1.0 / 16);
  const auto stretched = bf::Axis::geometric(3, 1, 14, 3);
  EXPECT_NEAR(stretched.face(2), 5, 1e-14);
  EXPECT_EQ(stretched.face(2), stretched.face(8, 2));
  EXPECT_NEAR(stretched.width(1, 1) / stretched.width(0, 1), std::sqrt(3), 1e-14);
  EXPECT_EQ(stretched.face(3), 14);
}

TEST(Volumes, InEachGeometry) {
  const auto radius = bf::Axis::geometric(12, 1, 2, 1.2);
  const auto polar = bf::Axis::listed({0, 0.1, 1, pi / 2});
  const bf::Axis length(5, -1, 2);
  const bf::Axis azimuth(6, 0, 0.5);
  using enum bf::Geometry;
  const auto in_3d = [](const bf::Grid<3>& grid) { return volume_of(bf::Mesh<3>::split(grid, {2, 2, 5})); };
  const auto in_2d = [](const bf::Grid<2>& grid) { return volume_of(bf::Mesh<2>::split(grid, {2, 5})); };
  const auto in_1d = [](const bf::Grid<1>& grid) { return volume_of(bf::Mesh<1>::split(grid, {5})); };
  EXPECT_NEAR(in_3d({{length, azimuth, radius}}), 1.5, 1e-14);
  EXPECT_NEAR(in_3d({{length, azimuth, radius}, cylindrical}), 2.25, 1e-14);
  EXPECT_NEAR(in_3d({{azimuth, length, radius}, cylindrical_rz}), 2.25, 1e-14);
  EXPECT_NEAR(in_3d({{azimuth, polar, radius}, spherical}), 7.0 / 6, 1e-14);
  EXPECT_NEAR(in_2d({{azimuth, radius}, cylindrical}), 0.75, 1e-14);
  EXPECT_NEAR(in_2d({{length, radius}, cylindrical_rz}), 9 * pi, 1e-14);
  EXPECT_NEAR(in_2d({{polar, radius}, spherical}), 14 * pi / 3, 1e-14);
  EXPECT_NEAR(in_1d({{radius}, cylindrical}), 3 * pi, 1e-14);
  EXPECT_NEAR(in_1d({{radius}, spherical}), 28 * pi / 3, 1e-14);
}

TEST(Volumes, RefiningOrStaggeringKeepsTheTotal) {
  const bf::Grid<3> grid{
      {bf::Axis(4, 0, 2 * pi).periodic(), bf::Axis(6, 0, pi), bf::Axis::geometric(8, 0, 1, 1.3)},
      bf::Geometry::spherical};
  const bf::Mesh<3> refined(
      grid, Blocks{{{.end = {4, 6, 8}}}, {{{0, 2, 4}, {6, 8, 10}}, 1}, {{{4, 6, 10}, {8, 8, 14}}, 2}});
  EXPECT_NEAR(volume_of(refined), 4 * pi / 3, 1e-14);
  const auto split = bf::Mesh<3>::split(grid, {2, 4, 3});
  EXPECT_NEAR(volume_of(split.on_nodes()), 4 * pi / 3, 1e-14);
  EXPECT_NEAR(volume_of(split.on_faces(2)), 4 * pi / 3, 1e-14);
  EXPECT_THAT(error_of([&] { bf::volumes(refined.on_faces(0)); }),
              HasSubstr("staggered (1, 0, 0) has no volumes"));
}

TEST(Volumes, ABlockMayHaveItsOwnFaces) {
  const bf::Mesh<1> mesh({{bf::Axis(4)}}, {{{{0}, {2}}}, {{{2}, {4}}, 0, {{{3, 4, 8}}}}});
  const auto [total, largest] = bf::reduce(bf::volumes(mesh), bf::Sum{}, bf::ArgMax{});
  EXPECT_EQ(std::tuple(total, largest.index[0], largest.position[0]), std::tuple(5.5, 3, 6.0));
  EXPECT_EQ(mesh.on_nodes().position(1, 0, 2), 8);
}

struct Height {
  bf::Mesh<3> mesh;

  KOKKOS_FUNCTION double operator()(int block, int /*k*/, int j, int i) const {
    return mesh.position(block, 2, i) * (1 - mesh.position(block, 1, j));
  }
};

TEST(Volumes, IntegralsHaveTheSameBitsOnAnySplit) {
  const bf::Grid<3> grid{
      {bf::Axis(3, 0, 2), bf::Axis::geometric(20, 0, 3, 0.9), bf::Axis::geometric(48, 1, 2, 1.02)}};
  const auto integrals = [&](const auto& engine, const bf::Mesh<3>& mesh) {
    return bf::reduce(engine, by_volume(bf::field(mesh, Height{mesh})), exact(bf::Sum{}), exact(bf::Mean{}),
                      exact(bf::Rms{}));
  };
  const auto whole = integrals(Host(), bf::Mesh<3>::split(grid, {3, 20, 48}));
  // The midpoint rule is exact for a function that is linear along each axis.
  EXPECT_NEAR(std::get<0>(whole), -4.5, 1e-14);
  EXPECT_NEAR(std::get<1>(whole), -0.75, 1e-14);
  std::mt19937_64 random(1);
  for_each_engine([&](const auto& engine) {
    EXPECT_EQ(integrals(engine, bf::Mesh<3>(grid, cut_up({.end = {3, 20, 48}}, 0, 20, random))), whole);
  });
}

TEST(Mesh, GhostsHavePositionsAndWidths) {
  const auto axis = bf::Axis::listed({0, 1, 3, 7});
  const auto along = [](const bf::Mesh<1>& mesh, int block) {
    std::vector<double> positions;
    for (int i = -5; i < 5; ++i) positions.push_back(mesh.position(block, 0, i));
    return positions;
  };
  const auto walled = bf::Mesh<1>::split({{axis}}, {1});
  EXPECT_THAT(along(walled, 1), testing::ElementsAre(-9, -5, -2, -0.5, 0.5, 2, 5, 9, 12, 13.5));
  EXPECT_THAT(along(walled.on_nodes(), 1), testing::ElementsAre(-11, -7, -3, -1, 0, 1, 3, 7, 11, 13));
  const auto joined = bf::Mesh<1>::split({{axis.periodic()}}, {1});
  EXPECT_THAT(along(joined, 1), testing::ElementsAre(-9, -6.5, -5, -2, 0.5, 2, 5, 7.5, 9, 12));
  EXPECT_EQ(std::tuple(walled.width(0, 0, -1), joined.width(0, 0, -1), walled.width(2, 0, 0)),
            std::tuple(1.0, 4.0, 4.0));
#if BLOCKFOLD_CHECK_BOUNDS
  EXPECT_THAT(error_of([&] { walled.position(0, 0, 9); }),
              HasSubstr("index 9 is more than eight cells outside block 0"));
  EXPECT_THAT(error_of([&] { walled.width(0, 1, 0); }), HasSubstr("has no axis 1"));
  EXPECT_THAT(error_of([&] { walled.level(3); }), HasSubstr("there is no block 3"));
#endif
}

TEST(Mesh, ForEachVisitsEveryCellOnce) {
  std::mt19937_64 random(2);
  Blocks blocks = cut_up({.end = {20, 21, 22}}, 0, 30, random);
  blocks.push_back({{.end = {4, 4, 4}}, 1});
  const bf::Mesh<3> mesh(unit_grid({20, 21, 22}), blocks);
  const Array<int> visits("visits", mesh, bf::Ghosts{1});
  visits.fill(4);
  bf::for_each(Host(), mesh, [&](int block, int k, int j, int i) { ++visits(block, k, j, i); });
  for (const Spot& spot : spots_of(mesh, {1, 1, 1}))
    ASSERT_EQ(visits(spot.local), is_interior(mesh, spot) ? 5 : 0);
}

namespace layout = bf::detail::layout;

/// The indices of some regions, in turn.
std::vector<Index3> each_index(const std::vector<layout::Region>& regions) {
  std::vector<Index3> indices;
  for (const auto& [begin, end] : regions) {
    for (std::int64_t k = begin[0]; k < end[0]; ++k) {
      for (std::int64_t j = begin[1]; j < end[1]; ++j) {
        for (std::int64_t i = begin[2]; i < end[2]; ++i) indices.push_back({k, j, i});
      }
    }
  }
  return indices;
}

TEST(Nesting, HolesOfAnyShapeLeaveTheOtherCellsInOrder) {
  std::mt19937_64 random(5);
  const auto below = [&](std::int64_t count) { return static_cast<std::int64_t>(random() % count); };
  const std::vector<Index3> shapes{{1, 1, 900}, {1, 300, 40}, {300, 6, 6}, {6, 200, 9}, {14, 15, 16}};
  for (int trial = 0; trial < 30; ++trial) {
    const Index3& cells = shapes[trial % shapes.size()];
    const auto longest = static_cast<int>(std::ranges::max_element(cells) - cells.begin());
    // They overlap and reach outside. Half are rods, which are merged where many span a slab.
    std::vector<layout::Region> holes(1 + 10 * trial);
    for (auto& [begin, end] : holes) {
      const bool is_rod = below(2) == 0 && longest < 2;
      for (int axis = 0; axis < 3; ++axis) {
        begin[axis] = below(cells[axis] + 1) - 1;
        end[axis] = begin[axis] + 1 + below(is_rod && axis == longest ? cells[axis] : 2);
      }
    }
    std::vector<Index3> taken = each_index(holes);
    std::ranges::sort(taken);
    std::vector<Index3> left = each_index({{.end = cells}});
    std::erase_if(left, [&](const Index3& index) { return std::ranges::binary_search(taken, index); });
    ASSERT_EQ(each_index(subtract({.end = cells}, holes)), left) << "in trial " << trial;
    std::vector<Index3> unordered = each_index(subtract({.end = cells}, holes, layout::Order::any));
    std::ranges::sort(unordered);
    ASSERT_EQ(unordered, left) << "in trial " << trial;
  }
}

/// What a reduction takes of one block of a mesh with levels 0 to 2 and no periodic axis, worked out on each
/// cell of level 2. Nothing if finer blocks cover only part of a value. Axes before `first` have one cell.
std::optional<std::vector<Index3>> taken_of(const std::vector<layout::Block>& blocks,
                                            const layout::Block& own, const Index3& staggered, int first) {
  const auto on_level_2 = [&](layout::Region values, int level) {
    for (int axis = first; axis < 3; ++axis) {
      values.begin[axis] <<= 2 - level;
      values.end[axis] = ((values.end[axis] - staggered[axis]) << (2 - level)) + staggered[axis];
    }
    return values;
  };
  std::vector<layout::Region> winners;
  for (const auto& [box, level] : blocks) {
    if (level > own.level || (level == own.level && box.begin > own.box.begin))
      winners.push_back(on_level_2(box.grown({}, staggered), level));
  }
  std::vector<Index3> taken;
  for (const Index3& index : each_index({own.box.grown({}, staggered)})) {
    const auto places = each_index({on_level_2(layout::Region().shifted(index), own.level)});
    const auto lost = std::ranges::count_if(places, [&](const Index3& place) {
      const layout::Region cell = layout::Region().shifted(place);
      return std::ranges::any_of(winners, [&](const layout::Region& winner) { return winner.meets(cell); });
    });
    if (lost > 0 && lost < std::ssize(places)) return std::nullopt;
    if (lost == 0) taken.push_back(layout::Region{index}.shifted(own.box.begin, -1).begin);
  }
  return taken;
}

TEST(Nesting, ScatteredAndUnalignedPatchesOnSeveralLevels) {
  std::mt19937_64 random(6);
  int refusals = 0;
  int nests = 0;
  for (int trial = 0; trial < 90; ++trial) {
    const int first = trial % 3;
    const std::int64_t cells = std::array{3, 6, 24}[first];
    layout::Domain domain{3 - first, {}, bf::Geometry::cartesian};
    Index3 staggered{};
    for (int axis = first; axis < 3; ++axis) {
      domain.along[axis] = bf::Axis(cells);
      staggered[axis] = trial % 2 == 0 ? 0 : static_cast<std::int64_t>(random() % 2);
    }
    // Each level has some pieces of the domain, and each piece is cut at random on that level.
    const auto refined = [&](bf::Box<3, std::int64_t> box, int levels) {
      for (int axis = first; axis < 3; ++axis) {
        box.begin[axis] <<= levels;
        box.end[axis] <<= levels;
      }
      return box;
    };
    const bf::Box<3, std::int64_t> whole{.end = {domain.along[0].cells(), domain.along[1].cells(), cells}};
    std::vector<layout::Block> blocks;
    for (int level = 0; level < 3; ++level) {
      for (const auto& piece : cut_up(whole, 0, 1 + 5 * level, random)) {
        if (level > 0 && random() % 2 == 0) continue;
        for (const auto& [box, same, faces] : cut_up(refined(piece.box, level), level, 4, random))
          blocks.push_back({{bf::detail::to_point(box.begin), bf::detail::to_point(box.end)}, level});
      }
    }
    if (trial % 5 < 2 && blocks.size() > 1) blocks.pop_back();

    const layout::Layout mesh(domain, blocks, {0, static_cast<int>(blocks.size())}, 0, {}, {});
    for (int block = 0; block < std::ssize(blocks); ++block) {
      SCOPED_TRACE("trial " + std::to_string(trial) + ", " + mesh.describe(block));
      if (const auto taken = taken_of(blocks, blocks[block], staggered, first)) {
        ASSERT_EQ(each_index(counted_regions(mesh, block, staggered)), *taken);
        nests += !taken->empty() && std::ssize(*taken) < blocks[block].box.size() ? 1 : 0;
      } else {
        ASSERT_THAT(error_of([&] { counted_regions(mesh, block, staggered); }),
                    HasSubstr("covers only part of"));
        ++refusals;
      }
    }
  }
  EXPECT_GT(refusals, 10);
  EXPECT_GT(nests, 100);
}

TEST(Nesting, ManyPatchesOverOneBlock) {
  constexpr std::int64_t along = 30;
  Blocks blocks{{{.end = {2 * along, 2 * along, 2 * along}}}};
  for (const auto& [k, j, i] : each_index({{.end = {along, along, along}}}))
    blocks.push_back({{{4 * k, 4 * j, 4 * i}, {4 * k + 2, 4 * j + 2, 4 * i + 2}}, 1});
  EXPECT_EQ(bf::Mesh<3>(unit_grid({2 * along, 2 * along, 2 * along}), blocks).size(),
            (7 + 8) * along * along * along);
}

TEST(MeshArray, TransfersCopyTheGhostsToo) {
  const auto mesh = bf::Mesh<2>::split({{bf::Axis(3), bf::Axis(5)}}, {3, 3});
  const Kokkos::View<float***, Kokkos::LayoutLeft, Shared> cells("cells", 2, 5, 5);
  cells(1, 0, 3) = 7;
  const auto wrapped = bf::wrap(mesh, decltype(cells)::const_type(cells), bf::Ghosts{1});
  const auto copy = wrapped.to_device().to_host();
  cells(1, 0, 3) = 8;
  EXPECT_EQ(std::tuple(copy(1, -1, 2), copy.view(1)(0, 3), wrapped.view(1)(0, 3)),
            std::tuple(7.0F, 7.0F, 8.0F));
  EXPECT_EQ(std::tuple(copy.label(), copy.view(1).extent(1)), std::tuple("cells", 4U));
}

TEST(Mesh, RefusesBlocksThatWouldGiveWrongNumbers) {
  const auto error = [](const std::vector<bf::MeshBlock<2>>& blocks) {
    return error_of([&] { bf::Mesh<2>({{bf::Axis(4), bf::Axis(8)}}, blocks); });
  };
  const bf::MeshBlock<2> left{{.end = {4, 4}}};
  EXPECT_EQ(error({left, {{{0, 3}, {4, 8}}}}),
            "blockfold::Mesh: block 0, 4×4 on level 0, overlaps block 1, [0, 4)×[3, 8) on level 0");
  EXPECT_THAT(error({left, left}), HasSubstr("overlaps"));
  const bf::Mesh<2> beside({{bf::Axis(4), bf::Axis(8)}}, {left, {{{0, 8}, {3, 10}}, 1}});
  EXPECT_THAT(error_of([&] { beside.on_faces(1); }),
              HasSubstr("covers only part of a face or an edge of block 0"));
  EXPECT_THAT(error({left, {{.end = {2, 3}}, 1}}),
              HasSubstr("block 1, 2×3 on level 1, covers only part of a cell of block 0"));
  EXPECT_THAT(error({{{.end = {9, 4}}, 1}}), HasSubstr("reaches outside that level, which is 8×16"));
  EXPECT_THAT(error({{{.end = {0, 4}}}}), HasSubstr("has no cells"));
  EXPECT_THAT(error({{left.box, -1}}), HasSubstr("needs a level from 0 to 63"));
  EXPECT_THAT(error({{left.box, 60}}), HasSubstr("level 60 would have more than 2^52 cells"));
  EXPECT_THAT(error({{left.box, 0, {{{}, {0, 1}}}}}),
              HasSubstr("axis 1 of block 0, 4×4 on level 0, needs 5 faces, not 2"));
  EXPECT_THAT(error({{left.box, 0, {{{0, 1, 0.5, 2, 3}, {}}}}}),
              HasSubstr("from 1 to 0.5, but faces must be finite and increase"));
}

TEST(Mesh, RefusesABadGrid) {
  const auto spherical = [](const bf::Axis& polar, const bf::Axis& radius) {
    return error_of([&] { bf::Mesh<2>::split({{polar, radius}, bf::Geometry::spherical}, {1, 1}); });
  };
  EXPECT_THAT(spherical(bf::Axis(2), bf::Axis(2, -1, 1)), HasSubstr("a radius cannot be negative"));
  EXPECT_THAT(spherical(bf::Axis(2, 0, 180), bf::Axis(2)), HasSubstr("the polar angle is from 0 to π"));
  EXPECT_THAT(error_of([] {
                bf::Mesh<2>::split({{bf::Axis(4, 0, 360), bf::Axis(2)}, bf::Geometry::cylindrical}, {4, 2});
              }),
              HasSubstr("the azimuth is in radians"));
  EXPECT_THAT(error_of([] { bf::Axis(0); }), HasSubstr("from 1 to 2^52 cells, not 0"));
  EXPECT_THAT(error_of([] { bf::Axis(2, 1, 0.5); }), HasSubstr("they are 1 and 0.5"));
  EXPECT_THAT(error_of([] { bf::Axis::listed({0, 2, 2}); }), HasSubstr("face 2 is 2, after 2"));
  EXPECT_THAT(error_of([] { bf::Axis::geometric(4, 0, 1, -2); }), HasSubstr("it is -2 over 4 cells"));
  EXPECT_THAT(error_of([] { bf::Mesh<3>::split(unit_grid({4, 4, 4}), {2, 0, 2}); }),
              HasSubstr("not (2, 0, 2)"));
  EXPECT_THAT(error_of([] { bf::Mesh<3>::split(unit_grid({4000, 4000, 4000}), {1, 1, 1}); }),
              HasSubstr("6.4e+10 blocks"));
  for (const int axis : {-1, 3})
    EXPECT_THAT(error_of([=] { bf::Mesh<3>().on_faces(axis); }),
                HasSubstr("has no axis " + std::to_string(axis)));
  EXPECT_THAT(error_of([] { bf::Mesh<3>({}, {}, bf::OwnBlocks{0, 1}); }), HasSubstr("because there are 0"));
}

TEST(Mesh, RefusesArraysThatDoNotFit) {
  const auto mesh = bf::Mesh<1>::split({{bf::Axis(8)}}, {4});
  const Kokkos::View<double***> u("u", 2, 5, 8);
  EXPECT_EQ(error_of([&] { bf::wrap(mesh, u, 0, bf::Ghosts{1}); }),
            "blockfold::wrap: \"u\" has 8 cells a block, but the largest block with ghosts (1) is 6");
  EXPECT_THAT(error_of([&] { bf::wrap(mesh, u, 5, bf::Ghosts{2}); }), HasSubstr("there is no variable 5"));
  EXPECT_THAT(error_of([&] { bf::wrap(mesh, Kokkos::View<double**>("u", 1, 4)); }),
              HasSubstr("room for 1 blocks"));
  using List = std::vector<Kokkos::View<double*>>;
  EXPECT_THAT(error_of([&] { bf::wrap(mesh, List(3)); }),
              HasSubstr("the list has 3 arrays, but the mesh has 2"));
  EXPECT_THAT(error_of([&] { bf::wrap(mesh, List(2)); }), HasSubstr("but block 0 with ghosts (0) is 4"));
  EXPECT_THAT(error_of([&] { bf::wrap(mesh, List(2), bf::Ghosts{-1}); }), HasSubstr("not (-1)"));
  EXPECT_EQ(error_of([&] { bf::products(Array<int, 1>("a", mesh), Array<int, 1>("b", mesh.on_nodes())); }),
            "blockfold::products: \"a\" is on a mesh of 2 blocks but \"b\" is on a mesh of 2 blocks "
            "staggered (1); both must be on one Mesh or its copies, staggered alike");
  const bf::HostBlock<double, 1> block("block", {4});
  EXPECT_THAT(error_of([&] { bf::wrap(mesh, std::vector{block, block.sub({{1}, {3}})}); }),
              HasSubstr("block 1 must be whole, but is the part [1, 3)"));
  EXPECT_EQ(mesh.on_nodes(), mesh.on_faces(0));
}

}  // namespace
}  // namespace test
