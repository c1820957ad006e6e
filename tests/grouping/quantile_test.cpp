#include <gmock/gmock.h>

#include <cmath>
#include <cstdint>
#include <functional>
#include <vector>

#include "support/projections.hpp"
#include "support/quantile_oracle.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;

using LeftCube = Kokkos::View<double***, Kokkos::LayoutLeft, Shared>;

/// Values and weights in index order, and the same in Views.
struct QuantileCube {
  std::vector<double> values;
  std::vector<double> weights;
  LeftCube view;
  LeftCube weight_view;

  QuantileCube(int nz, int ny, int nx, const std::string& pattern, const std::string& weighting)
      : values(patterned(pattern, static_cast<std::size_t>(nz) * ny * nx)),
        weights(patterned_weights(weighting, values.size())),
        view("values", nz, ny, nx),
        weight_view("weights", nz, ny, nx) {
    for (int cell = 0; cell < nz * ny * nx; ++cell) {
      view(cell / nx / ny, cell / nx % ny, cell % nx) = values[cell];
      weight_view(cell / nx / ny, cell / nx % ny, cell % nx) = weights[cell];
    }
  }

  /// `group_of(cell)` is negative for a cell in no group.
  template <class Grouping>
  void check(const Grouping& grouping, int groups, const std::function<std::int64_t(int)>& group_of) const {
    std::vector<std::vector<double>> members(groups);
    std::vector<std::vector<double>> member_weights(groups);
    for (int cell = 0; cell < std::ssize(values); ++cell) {
      if (group_of(cell) < 0) continue;
      members[group_of(cell)].push_back(values[cell]);
      member_weights[group_of(cell)].push_back(weights[cell]);
    }
    std::vector<double> medians;
    std::vector<double> deciles;
    for (int group = 0; group < groups; ++group) {
      medians.push_back(sorted_median(members[group]));
      deciles.push_back(weighted_quantiles(members[group], member_weights[group], {0.9})[0]);
    }
    const auto on = [&](const auto& engine) {
      const auto [median, decile] = bf::reduce(engine, bf::weighted(view, weight_view), grouping,
                                               bf::unweighted(bf::Median{}), bf::Quantile{0.9});
      EXPECT_EQ(bit_patterns(median), bit_patterns(medians));
      EXPECT_EQ(bit_patterns(decile), bit_patterns(deciles));
    };
    on(host_instances().back());
    on(bf::Teams(Device()));
  }
};

TEST(GroupedQuantiles, OfWindowsLargeAndSmall) {
  for (const auto& [pattern, weighting] : {std::pair{"random", "wide"}, {"floored", "equal"}}) {
    const QuantileCube cube(12, 70, 130, pattern, weighting);
    for (const auto& widths : {std::array{12, 70, 130}, {5, 70, 130}, {12, 1, 130}, {2, 3, 2}}) {
      const auto [nz, ny, nx] = widths;
      SCOPED_TRACE(std::string(pattern) + " in " + std::to_string(nz * ny * nx));
      const auto count = [&](int axis) { return (cube.view.extent_int(axis) - 1) / widths[axis] + 1; };
      cube.check(bf::windows(nz, ny, nx), count(0) * count(1) * count(2), [&](int cell) {
        return (cell / 130 / 70 / widths[0] * count(1) + cell / 130 % 70 / widths[1]) * count(2) +
               cell % 130 / widths[2];
      });
    }
  }
}

TEST(GroupedQuantiles, OfSegmentsAndBins) {
  const QuantileCube cube(9, 50, 200, "random", "one heavy");
  for (const std::vector<int>& offsets : {std::vector{3, 3, 10, 10, 11, 900}, {0, 1, 1, 80'000, 89'999}}) {
    cube.check(bf::segments(offsets), static_cast<int>(offsets.size()) - 1, [&](int cell) -> std::int64_t {
      return cell >= offsets.back() ? -1 : std::ranges::upper_bound(offsets, cell) - offsets.begin() - 1;
    });
  }
  const auto edges = bf::Edges::listed({0.001, 0.002, 0.9});
  cube.check(bf::bins(cube.weight_view, edges), edges.outputs(),
             [&](int cell) { return edges.find(cube.weights[cell]); });
}

std::vector<double> medians_of(const Groups& groups) {
  std::vector<double> medians;
  for (const auto& members : groups) {
    std::vector<double> values;
    values.reserve(members.size());
    for (const Member& member : members) values.push_back(member.value);
    medians.push_back(sorted_median(values));
  }
  return medians;
}

TEST(GroupedQuantiles, OfAMeshLeaveOutCoveredCells) {
  const bf::Mesh<3> mesh(refined_grid(), refined_blocks());
  const Array<double> array = filled(mesh);
  const Groups all = mesh_groups(mesh, 1, [](const Spot& /*spot*/) { return 0; });
  const auto planes = medians_of(mesh_groups(mesh, 8, [](const Spot& spot) { return coarse(spot, 1); }));
  const Groups blocks = mesh_groups(mesh, mesh.block_count(), [](const Spot& spot) { return spot.local[0]; });
  std::vector<std::int64_t> offsets{0};
  for (const auto& members : blocks) offsets.push_back(offsets.back() + std::ssize(members));

  const auto on = [&](const auto& engine) {
    EXPECT_EQ(bf::reduce(engine, array, bf::Median{}), medians_of(all)[0]);
    EXPECT_EQ(bit_patterns(bf::reduce(engine, array, bf::keep_axes(1), bf::Median{})), bit_patterns(planes));
    const auto expected = bit_patterns(medians_of(blocks));
    EXPECT_EQ(bit_patterns(bf::reduce(engine, array, bf::per_block(), bf::Median{})), expected);
    EXPECT_EQ(bit_patterns(bf::reduce(engine, array, bf::segments(offsets), bf::Median{})), expected);
  };
  on(Host());
  on(bf::Teams(Device()));
}

TEST(GroupedQuantiles, ProjectAMeshAndFilterIt) {
  const bf::Mesh<3> mesh(refined_grid(), refined_blocks());
  const Array<double> array = filled(mesh);
  const Groups image = image_groups(mesh, {{1, 1, 1}, {false, true, false}, {.end = {12, 16, 40}}});
  EXPECT_EQ(bit_patterns(bf::reduce(Host(), array, bf::at_level(mesh, 1, bf::keep_axes(1)), bf::Median{})),
            bit_patterns(medians_of(image)));

  const Array<double> copy("copy", mesh, bf::Ghosts{1});
  bf::reduce_into(Host(), copy, array, bf::per_block(bf::windows(1, 1, 1)), bf::Median{});
  for (const Spot& spot : spots_of(mesh)) {
    if (spot.level == 0) continue;
    ASSERT_EQ(copy(spot.local), value_at(spot));
  }
}

TEST(GroupedQuantiles, KeepToTheirGroupsAndOutputs) {
  const auto cells = view_of<double>({5, 1, 3, std::nan(""), 2, 8, 6});
  const auto groups = bf::segments({0, 3, 3, 5, 7});
  const auto on = [&](const auto& engine) {
    const auto [counts, medians] =
        bf::reduce(engine, cells, bf::when_empty(groups, bf::Empty::zero), bf::Count{}, bf::Median{});
    EXPECT_THAT(std::vector(medians.begin(), medians.end()), ElementsAre(3, 0, IsNan(), 7));
    EXPECT_THAT(std::vector(counts.begin(), counts.end()), ElementsAre(3, 0, 2, 2));

    const auto output = view_of<int>({-1, -1, -1, -1});
    bf::reduce_into(engine, output, cells, bf::when_empty(groups, bf::Empty::keep), bf::Median{});
    EXPECT_THAT(std::vector(output.data(), output.data() + 4), ElementsAre(3, -1, 0, 7));
    EXPECT_THAT(error_of([&] {
                  bf::reduce_into(engine, view_of<int>({0}), cells, bf::when_empty(groups, bf::Empty::keep),
                                  bf::Median{});
                }),
                HasSubstr("the grouping gives 4 results"));
  };
  on(Host());
  on(bf::Teams(Device()));

  QuantileCube cube(2, 2, 2, "random", "equal");
  cube.weight_view(1, 1, 0) = -3;
  EXPECT_THAT(error_of([&] { cube.check(bf::windows(1, 2, 2), 2, [](int cell) { return cell / 4; }); }),
              HasSubstr("negative weight, but one is -3"));
}

}  // namespace
}  // namespace test
