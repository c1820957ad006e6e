#include <gmock/gmock.h>

#include <cmath>

#include "support/rows.hpp"

// `skip_nan` and `require_finite`.

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Each cell of row j is j + 1.
RowArray<double> three_rows() {
  return array_of<double>({std::vector(1500, 1.0), std::vector(1500, 2.0), std::vector(1500, 3.0)});
}

TEST(SkipNan, LeavesOutOnlyNan) {
  const auto cells = three_rows();
  cells(0, 0) = cells(0, 1499) = cells(1, 1030) = NAN;
  cells(1, 5) = HUGE_VAL;
  std::fill_n(&cells(2, 0), 1500, -NAN);
  const auto expect = [](int row, std::int64_t count, double sum) {
    EXPECT_EQ(count, (std::array{1498, 1499, 0}[row]));
    EXPECT_EQ(sum, (std::array{1498.0, HUGE_VAL, 0.0}[row]));
  };
  check_each_row(bf::skip_nan(cells), expect, bf::Count{}, bf::Sum{});
  check_grouped_rows(bf::skip_nan(masked(cells, 7.0)), expect, bf::Count{}, bf::Sum{});
}

TEST(SkipNan, OneValueOrTheWeightRejectsTheWholeCell) {
  using Cell = Kokkos::Array<float, 2>;
  const auto cells =
      bf::weighted(view_of<Cell>({{1, 2}, {INFINITY, NAN}, {5, 5}, {3, 4}}), view_of<double>({1, 1, NAN, 2}));
  for_each_engine([&](const auto& engine) {
    const auto sums = bf::reduce(engine, bf::skip_nan(cells), bf::Sum{});
    EXPECT_EQ(std::pair(sums[0], sums[1]), std::pair(7.0F, 10.0F));
  });
}

TEST(RequireFinite, NamesTheFirstCell) {
  const auto cells = three_rows();
  for_each_engine([&](const auto& engine) {
    const auto step = [&] {
      return bf::reduce("step", engine, cells, bf::require_finite(bf::Min{}), bf::Count{});
    };
    // The sum of these overflows, which is no flaw.
    cells(2, 0) = cells(2, 1) = cells(1, 1400) = cells(0, 1499) = 1e308;
    EXPECT_EQ(step(), std::tuple(1.0, 4500));
    cells(2, 1) = NAN;
    EXPECT_EQ(error_of(step), "blockfold::require_finite: in \"step\", cell (2, 1) has NaN");
    cells(1, 1400) = HUGE_VAL;
    EXPECT_THAT(error_of(step), HasSubstr("cell (1, 1400) has inf"));
    cells(0, 1499) = -HUGE_VAL;
    EXPECT_THAT(error_of(step), HasSubstr("cell (0, 1499) has -inf"));
  });
}

TEST(RequireFinite, NamesTheFirstCellOfAllGroupsAndWritesNothing) {
  const auto cells = three_rows();
  const auto field = masked(cells, static_cast<double>(NAN));
  for_each_grouping_by_row(field.box(), [&](const auto& grouping, int outputs) {
    for_each_engine([&](const auto& engine) {
      const auto out = view_of(std::vector(outputs, 9.0));
      const auto call = [&] { bf::reduce_into(engine, out, field, grouping, bf::require_finite(bf::Max{})); };
      cells(1, 700) = cells(2, 3) = NAN;
      EXPECT_THAT(error_of(call), HasSubstr("cell (1, 1400) has NaN"));
      EXPECT_EQ(out(0), 9);
      cells(1, 700) = cells(2, 3) = 0;
      call();
      EXPECT_THAT(std::vector(out.data(), out.data() + 3), ElementsAre(1, 2, 3));
    });
  });
}

TEST(RequireFinite, TheFirstCellNeedNotBeInTheFirstGroupOrValue) {
  const auto cells = three_rows();
  cells(0, 9) = cells(2, 3) = NAN;
  EXPECT_THAT(error_of([&] { bf::reduce(cells, bf::keep_axes(1), bf::require_finite(bf::Max{})); }),
              HasSubstr("cell (0, 9)"));
  const auto pairs = view_of<Kokkos::Array<double, 2>>({{1, 2}, {3, NAN}, {NAN, 6}});
  EXPECT_THAT(error_of([&] { bf::reduce(pairs, bf::each(bf::require_finite(bf::Max{}))); }),
              HasSubstr("cell (1) has NaN"));
}

TEST(RequireFinite, ThrowsFromReduceIntoAndFromAState) {
  const auto cells = view_of<double>({1, 2, NAN});
  const Kokkos::View<double, Shared> out("out");
  for_each_engine([&](const auto& engine) {
    out() = 9;
    const auto call = [&](int end) {
      bf::reduce_into(engine, out, bf::field(bf::Box<1>{.end = end}, cells), bf::require_finite(bf::Sum{}));
    };
    EXPECT_THAT(error_of([&] { call(3); }), HasSubstr("cell (2) has NaN"));
    EXPECT_EQ(out(), 9);
    call(2);
    EXPECT_EQ(out(), 3);
  });
  auto state = bf::reduce_state(view_of<double>({4}), bf::require_finite(bf::Sum{}));
  EXPECT_EQ(state.finish(), 4);
  state.merge(bf::reduce_state(cells, bf::require_finite(bf::Sum{})));
  EXPECT_THAT(error_of([&] { static_cast<void>(state.finish()); }), HasSubstr("cell (2) has NaN"));
}

TEST(RequireFinite, SeesTheWeightsAndNamesTheBlock) {
  const auto mesh = bf::Mesh<1>::split({{bf::Axis(8)}}, {4});
  const bf::MeshArray<double, 1, Shared> weights("weights", mesh);
  weights.fill(1);
  const auto mean = [&] {
    return bf::reduce(bf::weighted(bf::coordinate(mesh, 0), weights), bf::require_finite(bf::Mean{}));
  };
  EXPECT_EQ(mean(), 0.5);
  weights(1, 2) = HUGE_VAL;
  EXPECT_THAT(error_of(mean), HasSubstr("cell (6) of level 0, in block 1, has inf"));
}

}  // namespace
}  // namespace test
