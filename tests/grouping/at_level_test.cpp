#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "support/projections.hpp"
#include "support/tools.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class AtLevel : public testing::Test {
 protected:
  bf::Mesh<3> mesh{refined_grid(), three_levels()};
  Array<double> array = filled(mesh);

  template <class Grouping>
  void check(const Image& image, const Grouping& grouping) const {
    check_groups(image_groups(mesh, image), array, grouping);
  }
};

TEST_F(AtLevel, EachResultGetsEveryCellThatReachesItOnce) {
  check({{0, 0, 0}, {false, true, true}, {.end = {6, 8, 20}}}, bf::at_level(mesh, 0, bf::keep_axes(1, 2)));
  check({{1, 1, 1}, {true, true, false}, {.end = {12, 16, 40}}}, bf::at_level(mesh, 1, bf::over_axes(2)));
  check({{2, 0, 1}, {true, false, true}, {.end = {24, 8, 40}}},
        bf::at_level(mesh, {2, 0, 1}, bf::keep_axes(0, 2)));
  check({{3, 3, 3}, {false, false, true}, {.end = {48, 64, 160}}}, bf::at_level(mesh, 3, bf::keep_axes(2)));
}

TEST_F(AtLevel, ABoxMayCutCellsOnAnyAxis) {
  const Ruled box{{13, 21, 29}, {26, 38, 45}};
  check({{3, 3, 3}, {false, true, true}, box}, bf::at_level(mesh, 3, bf::keep_axes(1, 2), box));
  check({{1, 1, 1}, {true, false, true}, {{3, 5, 7}, {6, 8, 13}}},
        bf::at_level(mesh, 1, bf::keep_axes(0, 2), {{3, 5, 7}, {6, 8, 13}}));
}

TEST_F(AtLevel, ASliceTakesTheCellsAtAPosition) {
  check({{2, 1, 1}, {false, true, true}, {{11, 0, 0}, {12, 16, 40}}}, bf::slice(mesh, 1, 0, 0.49));
  check({{0, 2, 0}, {true, false, true}, {{0, 16, 0}, {6, 17, 20}}}, bf::slice(mesh, 0, 1, 0.5));
  check({{1, 1, 2}, {true, true, false}, {{0, 0, 79}, {12, 16, 80}}}, bf::slice(mesh, 1, 2, 1));
}

struct NoisyGas {
  Array<double> noise;

  KOKKOS_FUNCTION double operator()(int block, int k, int j, int i) const { return noise(block, k, j, i); }
};

struct NotVeryLow {
  KOKKOS_FUNCTION bool operator()(double value) const { return value > -50; }
};

/// The true volume of a region of a grid.
long double ruled_volume(const bf::Grid<3>& grid, const Ruled& region) {
  const auto rise = [&](int axis, auto of) {
    const auto face = [&](std::int64_t index) -> long double {
      return grid.axes[axis].face(index, ruler_level);
    };
    return of(face(region.end[axis])) - of(face(region.begin[axis]));
  };
  const auto length = [&](int axis) { return rise(axis, [](long double x) { return x; }); };
  if (grid.geometry == bf::Geometry::cartesian) return length(0) * length(1) * length(2);
  if (grid.geometry != bf::Geometry::spherical)
    return length(0) * length(1) * rise(2, [](long double r) { return r * r / 2; });
  return length(0) * rise(1, [](long double theta) { return -std::cos(theta); }) *
         rise(2, [](long double r) { return r * r * r / 3; });
}

/// Of a masked function. `grid` is the mesh's, or what the blocks' own faces describe.
void check_shares(const bf::Mesh<3>& mesh, const bf::Grid<3>& grid, const Image& image,
                  const bf::AtLevel<3, 2>& grouping) {
  std::vector<long double> masses(image.outputs());
  std::vector<long double> volumes(image.outputs());
  std::vector<double> peaks(image.outputs(), -HUGE_VAL);
  for_each_overlap(mesh, image, [&](std::int64_t output, const Spot& spot, const Ruled& overlap) {
    const double value = value_at(spot);
    if (value <= -50) return;
    volumes[output] += ruled_volume(grid, overlap);
    masses[output] += value * ruled_volume(grid, overlap);
    peaks[output] = std::max(peaks[output], value);
  });
  const auto gas = bf::by_volume(bf::where(bf::field(mesh, NoisyGas{filled(mesh)}), NotVeryLow{}));
  std::vector<double> first_bits;
  for_each_engine([&](const auto& engine) {
    const auto [mass, exact_mass, mean, peak] =
        bf::reduce(engine, gas, grouping, bf::Sum{}, exact(bf::Sum{}), bf::Mean{}, bf::Max{});
    ASSERT_EQ(values_of(peak), peaks);
    if (first_bits.empty()) first_bits = values_of(exact_mass);
    ASSERT_EQ(values_of(exact_mass), first_bits);
    for (std::size_t at = 0; at < masses.size(); ++at) {
      const auto tolerance = static_cast<double>(volumes[at]) * 64e-12;
      ASSERT_NEAR(mass.data()[at], static_cast<double>(masses[at]), tolerance) << at;
      ASSERT_NEAR(exact_mass.data()[at], static_cast<double>(masses[at]), tolerance) << at;
      if (volumes[at] == 0) continue;
      ASSERT_NEAR(mean.data()[at], static_cast<double>(masses[at] / volumes[at]), 64e-12) << at;
    }
  });
}

void check_some_shares(const bf::Mesh<3>& mesh, const bf::Grid<3>& grid) {
  const Ruled box{{3, 1, 1}, {14, 18, 23}};
  check_shares(mesh, grid, {{2, 2, 2}, {false, true, true}, box},
               bf::at_level(mesh, 2, bf::over_axes(0), box));
  check_shares(mesh, grid, {{2, 2, 2}, {true, true, false}, box},
               bf::at_level(mesh, 2, bf::over_axes(2), box));
  check_shares(mesh, grid, {{1, 1, 1}, {true, false, true}, {.end = {12, 16, 40}}},
               bf::at_level(mesh, 1, bf::over_axes(1)));
}

TEST(AtLevelWeights, AreSharedByVolumeInEveryGeometry) {
  const bf::Axis stretched = bf::Axis::geometric(20, 0.5, 3, 1.1);
  const bf::Axis listed = bf::Axis::listed({0, 0.1, 0.5, 0.6, 1.3, 2, 2.1});
  for (const bf::Grid<3>& grid :
       {bf::Grid<3>{{listed, bf::Axis(8, -0.3, 0.4), stretched}},
        bf::Grid<3>{{bf::Axis(6), bf::Axis(8, 0, 6), bf::Axis(20, 0, 2)}, bf::Geometry::cylindrical},
        bf::Grid<3>{{listed, bf::Axis(8, 0, std::numbers::pi), stretched}, bf::Geometry::spherical}}) {
    check_some_shares(bf::Mesh<3>(grid, three_levels()), grid);
  }
}

TEST(AtLevelWeights, FollowABlocksOwnFaces) {
  std::vector<double> radii;
  for (int face = 0; face <= 20; ++face) radii.push_back(1 + face * face);
  const bf::Grid<3> truth{{bf::Axis(6), bf::Axis(8, 0, 3), bf::Axis::listed(radii)}, bf::Geometry::spherical};
  Blocks blocks = three_levels();
  for (auto& [box, level, faces] : blocks) {
    for (std::int64_t face = box.begin[2]; face <= box.end[2]; ++face)
      faces[2].push_back(truth.axes[2].face(face, level));
  }
  const bf::Mesh<3> mesh({{truth.axes[0], truth.axes[1], bf::Axis(20)}, truth.geometry}, blocks);
  check_some_shares(mesh, truth);
  EXPECT_THAT(error_of([&] { bf::slice(mesh, 0, 2, 0.5); }), HasSubstr("blocks with their own faces"));
}

struct FirstIndexPlusOne {
  KOKKOS_FUNCTION double operator()(int /*block*/, int i) const { return i + 1; }
};

TEST(AtLevelWeights, AreCutIntoExactPartsOnAnEvenAxis) {
  const bf::Mesh<1> mesh({{bf::Axis(3, 0.1, 1.1).refined_by(4)}}, {{{{1}, {3}}, 0}, {{{8}, {12}}, 1}});
  const auto cells = bf::field(mesh, FirstIndexPlusOne{});
  const auto mass = bf::weighted(cells, cells);
  const auto line = bf::at_level(mesh, 1, bf::keep_axes(0));
  EXPECT_THAT(values_of(bf::reduce(Host(), mass, line, bf::Sum{})),
              ElementsAre(0, 0, 0, 0, 0.25, 0.25, 0.25, 0.25, 1, 4, 9, 16));
  EXPECT_EQ(
      bf::reduce(Host(), mass, bf::at_level(mesh, 1, bf::keep_axes(), {{5}, {10}}), bf::Sum{}).data()[0],
      0.75 + 1 + 4);
  EXPECT_EQ(bf::reduce(Host(), mass, bf::slice(mesh, 0, 0, 0.5), bf::Sum{}).data()[0], 0.25);
}

TEST_F(AtLevel, ALocatedCellIsTheMeshsOwn) {
  const auto peaks = bf::reduce(Host(), array, bf::slice(mesh, 3, 0, 0.49), bf::ArgMax{});
  ASSERT_EQ(std::pair(peaks.extent(0), peaks.extent(1)), (std::pair<std::int64_t, std::int64_t>(64, 160)));
  for (const auto& peak : peaks) {
    ASSERT_EQ(array(peak.local), peak.value);
    ASSERT_EQ(std::pair(peak.block, peak.level), std::pair(peak.local[0], mesh.level(peak.local[0])));
    ASSERT_EQ(peak.position[2], mesh.position(peak.block, 2, peak.local[3]));
  }
}

TEST_F(AtLevel, FollowsMemoryInWhichTheBlockIsFastest) {
  const Kokkos::View<double****, Kokkos::LayoutLeft, Shared> view("left", mesh.block_count(), 6, 8, 24);
  const auto left = bf::wrap(mesh, view);
  for (const Spot& spot : spots_of(mesh)) left(spot.local) = value_at(spot);
  const auto sums = bf::reduce(Host(), left, bf::at_level(mesh, 1, bf::over_axes(1)), bf::Sum{});
  expect_sums(image_groups(mesh, {{1, 1, 1}, {true, false, true}, {.end = {12, 16, 40}}}), sums.data());
}

TEST_F(AtLevel, KeepsItsMannersAndLeavesEmptyOutputs) {
  const bf::Mesh<3> part(refined_grid(), {{{{0, 0, 0}, {1, 1, 1}}, 0}});
  const Array<double> five("five", part);
  five.fill(5);
  const auto out = view_of(std::vector(12, 9.0));
  const auto line = bf::when_empty(bf::at_level(part, 1, bf::keep_axes(0)), bf::Empty::keep);
  const auto call = [&] { bf::reduce_into(Device(), out, five, line, bf::Max{}); };
  call();
  const Events events = watch(call);
  Kokkos::fence();
  EXPECT_THAT(std::vector(out.data(), out.data() + 4), ElementsAre(5, 5, 9, 9));
  EXPECT_THAT(events.allocations, IsEmpty());
  EXPECT_THAT(events.instance_fences, IsEmpty());
  EXPECT_THAT(events.global_fences, IsEmpty());

  const Kokkos::View<double*, Shared> own_cell(&five(0, 0, 0, 0), 1);
  const auto first =
      bf::when_empty(bf::at_level(part, 1, bf::keep_axes(0), {.end = {1, 1, 1}}), bf::Empty::keep);
  EXPECT_THAT(error_of([&] { bf::reduce_into(Device(), own_cell, five, first, bf::Max{}); }),
              HasSubstr("an output overlaps \"five\""));
}

TEST_F(AtLevel, RefusesWhatDoesNotFit) {
  const auto axes = bf::keep_axes(1, 2);
  EXPECT_EQ(error_of([&] { bf::at_level(mesh, -1, axes); }), "blockfold::at_level: there is no level -1");
  EXPECT_THAT(error_of([&] { bf::at_level(mesh, 0, bf::keep_axes(3)); }), HasSubstr("there is no axis 3"));
  EXPECT_THAT(error_of([&] { bf::at_level(mesh, 12, axes); }), HasSubstr("are more than 2^31"));
  EXPECT_EQ(error_of([&] { bf::at_level(mesh, 1, axes, {.end = {12, 17, 40}}); }),
            "blockfold::at_level: the box 12×17×40 reaches outside that level, which is 12×16×40");
  EXPECT_EQ(error_of([&] { bf::at_level(mesh, 1, axes, {.end = {0, 1, 1}}); }),
            "blockfold::at_level: the box 0×1×1 has no cells");
  EXPECT_THAT(error_of([&] { bf::at_level(mesh.on_nodes(), 1, axes); }),
              HasSubstr("has no cells to share out"));
  EXPECT_THAT(error_of([&] { bf::at_level(bf::Mesh<3>(), 1, axes); }), HasSubstr("default-constructed"));
  EXPECT_EQ(error_of([&] { bf::slice(mesh, 0, 3, 0); }), "blockfold::slice: a mesh of rank 3 has no axis 3");
  EXPECT_EQ(error_of([&] { bf::slice(mesh, 0, 1, 1.5); }),
            "blockfold::slice: axis 1 runs from 0 to 1, so it has no position 1.5");
  EXPECT_THAT(error_of([&] { bf::slice(mesh, 0, 1, NAN); }), HasSubstr("so it has no position"));

  const auto refusal = [&](const bf::AtLevel<3, 2>& grouping) {
    return error_of([&] { bf::reduce(Host(), array, grouping, bf::ArgMax{}); });
  };
  EXPECT_THAT(refusal({}), HasSubstr("the AtLevel is default-constructed"));
  EXPECT_THAT(refusal(bf::at_level(bf::Mesh<3>(refined_grid(), three_levels()), 1, axes)),
              testing::AllOf(HasSubstr("but at_level or slice was given another"),
                             HasSubstr("after a regrid, call it again")));
}

}  // namespace
}  // namespace test
