#include "support/places.hpp"

#include <limits>

// `Fingerprint`, `Largest` and `Smallest` on every kind of field and grouping.

namespace test {
namespace {

enum class Pattern : std::uint8_t { random, rising, falling, constant, few_values, special };

constexpr std::array patterns{Pattern::random,   Pattern::rising,     Pattern::falling,
                              Pattern::constant, Pattern::few_values, Pattern::special};

/// Each is a `float`.
double value_in_pattern(Pattern pattern, const Index3& index) {
  const auto code = static_cast<double>((index[0] * 64 + index[1]) * 4096 + index[2]);
  const std::uint64_t scrambled = std::bit_cast<std::uint64_t>(code + 0.1) * 0x9e3779b97f4a7c15;
  const std::uint64_t noise = (scrambled ^ scrambled >> 29U) * 0xbf58476d1ce4e5b9 >> 44U;
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  constexpr double unbounded = std::numeric_limits<double>::infinity();
  switch (pattern) {
    case Pattern::random:
      return static_cast<double>(noise) - 500'000;
    case Pattern::rising:
      return code;
    case Pattern::falling:
      return -code;
    case Pattern::constant:
      return -unbounded;
    case Pattern::few_values:
      return noise % 300 == 0 ? 1 : noise % 2 == 0 ? 0.0 : -0.0;
    case Pattern::special:
      break;
  }
  return noise % 400 < 4 ? std::array{nan, -nan, unbounded, -unbounded}[noise % 4]
                         : static_cast<double>(noise);
}

using StridedCube = Kokkos::View<double***, Kokkos::LayoutStride, Shared>;

/// A View in either order with one ghost, and the box of the rest.
struct PlacedCube {
  StridedCube view;
  bf::Box<3> box;
  PlacedCells cells;

  PlacedCube(const Index3& sizes, Pattern pattern, bool left)
      : box{{1, 1, 1}, {sizes[0] + 1, sizes[1] + 1, sizes[2] + 1}} {
    const std::array<int, 3> order = left ? std::array{0, 1, 2} : std::array{2, 1, 0};
    const Index3 extents{sizes[0] + 2, sizes[1] + 2, sizes[2] + 2};
    view = StridedCube("cube", Kokkos::LayoutStride::order_dimensions(3, order.data(), extents.data()));
    for (int k = 1; k <= sizes[0]; ++k) {
      for (int j = 1; j <= sizes[1]; ++j) {
        for (int i = 1; i <= sizes[2]; ++i) {
          view(k, j, i) = value_in_pattern(pattern, {k, j, i});
          cells.push_back({view(k, j, i), {k, j, i}});
        }
      }
    }
  }

  auto field() const { return bf::field(box, view); }
};

TEST(Places, OfAViewOfAnyShapeAndLayout) {
  for (const Index3& sizes :
       {Index3{0, 3, 4}, {1, 1, 1}, {1, 3, 5}, {40, 30, 1}, {5, 17, 16}, {3, 11, 67}, {1, 2, 1500}}) {
    for (const Pattern pattern : patterns) {
      for (const bool left : {false, true}) {
        const PlacedCube cube(sizes, pattern, left);
        SCOPED_TRACE(to_string(cube.box) + " pattern " + std::to_string(static_cast<int>(pattern)));
        for_each_engine([&](const auto& engine) { check_places(cube.cells, engine, cube.field()); });
      }
    }
  }
}

TEST(Places, OfAViewThatIsReadInStreams) {
  const PlacedCube cube({9, 60, 1000}, Pattern::random, false);
  check_places(cube.cells, Host(), cube.field());
}

struct FloatsAnywhere {
  StridedCube view;
  std::int64_t far;

  KOKKOS_FUNCTION float operator()(std::int64_t k, std::int64_t j, std::int64_t i) const {
    return static_cast<float>(view(k + 3, j, i - far));
  }
};

struct OneInPeriod {
  int period;

  KOKKOS_FUNCTION bool operator()(std::int64_t k, std::int64_t j, std::int64_t i) const {
    return (k * k + 3 * j + i) % period == 0;
  }
};

TEST(Places, OfAMaskedFunctionWithNegativeAndLargeIndices) {
  constexpr std::int64_t far = std::int64_t{1} << 40;
  for (const Pattern pattern : patterns) {
    const PlacedCube cube({6, 9, 43}, pattern, false);
    const bf::Box<3, std::int64_t> box{{-2, 1, far + 1}, {4, 10, far + 44}};
    for (const OneInPeriod kept : {OneInPeriod{1}, {2}, {97}}) {
      PlacedCells cells;
      for (const auto& [value, index, level] : cube.cells) {
        if (kept(index[0] - 3, index[1], index[2] + far))
          cells.push_back({value, {index[0] - 3, index[1], index[2] + far}});
      }
      const auto field = bf::where(bf::field(box, FloatsAnywhere{cube.view, far}), bf::field(box, kept));
      for_each_engine([&](const auto& engine) { check_places(cells, engine, field); });
    }
  }
}

TEST(Places, OfARefinedMeshInAnyLayout) {
  const bf::Mesh<3> mesh(refined_grid(), refined_blocks());
  for (const Pattern pattern : patterns) {
    const auto value = [&](const Spot& spot) { return value_in_pattern(pattern, spot.global); };
    for (const bool left : {false, true}) {
      const std::array<int, 4> order = left ? std::array{0, 1, 2, 3} : std::array{3, 2, 1, 0};
      std::vector<StridedCube> views;
      for (int block = 0; block < mesh.block_count(); ++block) {
        const std::array extents{mesh.extent(block, 0), mesh.extent(block, 1), mesh.extent(block, 2)};
        views.emplace_back("block", Kokkos::LayoutStride::order_dimensions(3, order.data() + (left ? 0 : 1),
                                                                           extents.data()));
      }
      const auto array = bf::wrap(mesh, views);
      for (const Spot& spot : spots_of(mesh)) array(spot.local) = value(spot);
      for_each_engine([&](const auto& engine) { check_places(placed_cells(mesh, value), engine, array); });
    }
  }
}

TEST(Places, OfAMeshWhoseBlockNumberIsFastest) {
  const auto mesh = bf::Mesh<3>::split(unit_grid({6, 8, 20}), {2, 4, 5});
  const Kokkos::View<double****, Kokkos::LayoutStride, Shared> view(
      "blocks", Kokkos::LayoutStride(24, 1, 2, 24, 4, 48, 5, 192));
  const auto array = bf::wrap(mesh, view);
  for (const Pattern pattern : patterns) {
    PlacedCells cells;
    for (const Spot& spot : spots_of(mesh)) {
      array(spot.local) = value_in_pattern(pattern, spot.global);
      cells.push_back({array(spot.local), spot.global});
    }
    for_each_engine([&](const auto& engine) { check_places(cells, engine, array); });
  }
}

TEST(Places, ByAxisAndWindow) {
  for (const Pattern pattern : {Pattern::random, Pattern::few_values}) {
    for (const bool left : {false, true}) {
      const PlacedCube cube({4, 10, 70}, pattern, left);
      for (const Index3& widths : {Index3{1, 10, 70}, {4, 1, 70}, {4, 10, 1}, {2, 2, 2}, {2, 5, 35}}) {
        const auto window_of = [&](const PlacedCell& cell) {
          std::int64_t window = 0;
          for (int axis = 0; axis < 3; ++axis)
            window = window * (cube.box.extent(axis) / widths[axis]) + (cell.index[axis] - 1) / widths[axis];
          return window;
        };
        for_each_engine([&](const auto& engine) {
          check_grouped_places(cube.cells, window_of, engine, cube.field(),
                               bf::windows(widths[0], widths[1], widths[2]));
        });
      }
    }
  }
}

struct IsNotSeventh {
  KOKKOS_FUNCTION bool operator()(double value) const { return static_cast<int>(value) % 7 != 0; }
};

TEST(Places, ByBinOfAMaskedMesh) {
  const bf::Mesh<3> mesh(refined_grid(), refined_blocks());
  const auto value = [](const Spot& spot) { return value_in_pattern(Pattern::random, spot.global); };
  const Array<double> array("array", mesh);
  for (const Spot& spot : spots_of(mesh)) array(spot.local) = value(spot);
  PlacedCells cells = placed_cells(mesh, value);
  std::erase_if(cells, [](const PlacedCell& cell) { return !IsNotSeventh{}(cell.value); });
  for_each_engine([&](const auto& engine) {
    check_grouped_places(
        cells, [](const PlacedCell& cell) { return (cell.index[0] >> cell.level) / 3; }, engine,
        bf::where(array, IsNotSeventh{}), bf::bins(bf::coordinate(mesh, 0), bf::Edges::linear(2, 0, 1)));
  });
}

TEST(Places, InAProjectionAreThoseOfTheMeshsOwnCells) {
  const bf::Mesh<3> mesh(refined_grid(), refined_blocks());
  const auto planes = bf::at_level(mesh, 1, bf::keep_axes(0));
  for_each_engine([&](const auto& engine) {
    const auto [digests, ranked] =
        bf::reduce(engine, filled(mesh), planes, bf::Fingerprint{}, bf::Largest<3>{});
    for (int plane = 0; plane < 12; ++plane) {
      PlacedCells cells = placed_cells(mesh, value_at);
      std::erase_if(cells,
                    [&](const PlacedCell& cell) { return cell.index[0] != plane >> (1 - cell.level); });
      EXPECT_EQ(digests(plane), true_digest(cells));
      expect_ranked(ranked(plane), cells, -1);
    }
  });
}

TEST(Largest, RanksIntegersAndKeepsTheWorstValue) {
  constexpr int lowest = std::numeric_limits<int>::min();
  const auto cells = view_of<int>({lowest, 7, -1, 7, lowest});
  for_each_engine([&](const auto& engine) {
    const auto ranked = bf::reduce(engine, cells, bf::Largest<6>{});
    for (int n = 0; n < 5; ++n) {
      EXPECT_EQ(ranked[n].index[0], (std::array{1, 3, 2, 0, 4}[n]));
      EXPECT_EQ(ranked[n].value, cells(ranked[n].index[0]));
    }
    EXPECT_TRUE(ranked[4].found);
    EXPECT_FALSE(ranked[5].found);
  });
}

}  // namespace
}  // namespace test
