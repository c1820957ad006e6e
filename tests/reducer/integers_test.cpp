#include <gmock/gmock.h>

#include <limits>

#include "support/check.hpp"
#include "support/rows.hpp"

// A signed sum or product is right if it fits. Otherwise it throws or, where it cannot, stops at its limit.

namespace test::integers {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using Long = std::int64_t;

constexpr Long most = std::numeric_limits<Long>::max();
constexpr Long least = std::numeric_limits<Long>::min();
constexpr int length = 2100;

/// A row of `others`, with these values spread along it.
std::vector<Long> among(Long others, const std::vector<Long>& values) {
  std::vector<Long> row(length, others);
  for (std::size_t n = 0; n < values.size(); ++n) row[n * length / values.size()] = values[n];
  return row;
}

Rows<Long> near_the_limits() {
  return {among(0, {most, most, least, least, 5}),
          among(0, {most - 1, 1}),
          among(0, {most, 1}),
          among(0, {least + 1, -1}),
          among(0, {least, -1}),
          among(0, {least, most}),
          among(0, {least, least}),
          among(most, {}),
          among(least, {}),
          among(1, {most, most, 0}),
          among(1, {1LL << 32, 1LL << 31}),
          among(1, {1LL << 32, 1LL << 31, -1}),
          among(1, {least, -1, -1}),
          among(1, {3, -(1LL << 62)}),
          among(-1, {1LL << 32, 1LL << 32}),
          among(1, {3'037'000'499, 3'037'000'499})};
}

IntegerTotals totals_of(const std::vector<Long>& row) {
  return limited_totals(Cells<Long>(row.begin(), row.end()));
}

TEST(Integers, ReduceIntoAndATeamReducerStopAtTheLimit) {
  const auto rows = near_the_limits();
  const auto cells = array_of(rows);
  const auto alone = bf::team_reducer<Long>(bf::Sum{}, bf::Prod{}, bf::NormL1{});
  for (int row = 0; row < cells.extent(0); ++row) {
    SCOPED_TRACE(row);
    for_each_engine([&](const auto& engine) {
      EXPECT_EQ(integer_totals(engine, row_of(cells, row)), totals_of(rows[row]));
    });
    const auto [sum, product, l1] = alone(length, CellsOfRow{cells, row});
    EXPECT_EQ(std::tuple(sum, product, l1), totals_of(rows[row]));
  }
}

TEST(Integers, EachGroupStopsAtItsOwnLimit) {
  const auto rows = near_the_limits();
  const auto field = masked(array_of(rows), most);
  for_each_grouping_by_row(field.box(), [&](const auto& grouping, int outputs) {
    for_each_engine([&](const auto& engine) {
      const Kokkos::View<Long*, Shared> sums("sums", outputs);
      const Kokkos::View<Long*, Shared> products("products", outputs);
      const Kokkos::View<std::uint64_t*, Shared> norms("norms", outputs);
      bf::reduce_into(engine, std::tie(sums, products, norms), field, grouping, bf::Sum{}, bf::Prod{},
                      bf::NormL1{});
      Kokkos::fence();
      for (std::size_t row = 0; row < rows.size(); ++row)
        EXPECT_EQ(std::tuple(sums(row), products(row), norms(row)), totals_of(rows[row])) << row;
    });
  });
}

/// `fits` gives `right`, although some partial result need not fit, and `too_large` throws.
template <class Reducer, class Result>
void check_limit(const Reducer& reducer, const std::vector<Long>& fits, Result right,
                 const std::vector<Long>& too_large) {
  const auto cells = array_of<Long>({fits, too_large});
  for_each_engine([&](const auto& engine) {
    EXPECT_EQ(bf::reduce(engine, row_of(cells, 0), reducer), right);
    EXPECT_THAT(error_of([&] { bf::reduce("tally", engine, row_of(cells, 1), reducer); }),
                HasSubstr("in \"tally\", a sum or product of integers does not fit"));
  });
}

TEST(Integers, ReduceThrowsOnlyIfTheResultDoesNotFit) {
  check_limit(bf::Sum{}, among(0, {most, most, least, 1}), most, among(0, {most, 1}));
  check_limit(exact(bf::Sum{}), among(0, {least, least, most, 1}), least, among(0, {least, -1}));
  check_limit(bf::Prod{}, among(1, {1LL << 32, 1LL << 31, -1}), least, among(1, {1LL << 32, 1LL << 31}));
  check_limit(bf::Prod{}, among(10, {10, 0}), 0, among(-10, {}));
  // The last overflows only through the carry from the lower half of the larger factor.
  check_limit(bf::Prod{}, among(1, {-3, 0x2aaaaaaaaaaaaaaa}), -0x7ffffffffffffffe,
              among(1, {3, 0x5555555555555556}));
  check_limit(bf::NormL1{}, among(0, {least, most}), ~std::uint64_t{0}, among(0, {least, least}));
  check_limit(bf::Difference{}, among(0, {most, most, most, 1}), least, among(0, {0, least}));
  check_limit(bf::accumulate_in<std::int16_t>(bf::Sum{}), among(0, {70'000, -37'233}), 32'767, among(16, {}));
}

TEST(Integers, ADifferenceStopsAtItsLimit) {
  const Kokkos::View<Long, Shared> result("result");
  for_each_engine([&](const auto& engine) {
    bf::reduce_into(engine, result, view_of(among(0, {least, 1})), bf::with_identity(bf::Difference{}, 0));
    Kokkos::fence();
    EXPECT_EQ(result(), least);
  });
}

TEST(Integers, ReduceThrowsIfAnyGroupDoesNotFit) {
  const auto cells = array_of<Long>({among(1, {}), among(0, {most, most, least}), among(0, {})});
  for_each_grouping_by_row(cells.box(), [&](const auto& grouping, int /*outputs*/) {
    for_each_engine([&](const auto& engine) {
      cells(1, 1) = 2;
      EXPECT_THAT(error_of([&] { bf::reduce(engine, cells, grouping, bf::Sum{}); }),
                  HasSubstr("does not fit"));
      cells(1, 1) = 1;
      const auto sums = bf::reduce(engine, cells, grouping, bf::Sum{});
      EXPECT_THAT(std::vector(sums.begin(), sums.begin() + 3), ElementsAre(length, most, 0));
    });
  });
}

TEST(Integers, AStateHoldsWhatItCannotYetFinish) {
  const auto state_of = [](const std::vector<Long>& values) {
    return bf::reduce_state(view_of(values), bf::Sum{});
  };
  auto state = state_of({most, most});
  EXPECT_THAT(error_of([&] { static_cast<void>(state.finish()); }), HasSubstr("does not fit"));
  state.merge(state_of({least, least}));
  EXPECT_EQ(state.finish(), -2);
}

TEST(Integers, UnsignedResultsAndPlusWrap) {
  const auto top = static_cast<std::uint64_t>(least);
  for_each_engine([&](const auto& engine) {
    EXPECT_EQ(bf::reduce(engine, view_of<std::uint64_t>({top + 1, top + 3}), bf::Sum{}, bf::Prod{}),
              std::tuple(4U, 3U));
    EXPECT_EQ(bf::reduce(engine, view_of<Long>({most, 1}), bf::op::Plus{}), least);
  });
}

TEST(Integers, AConversionStopsAtTheLimit) {
  const auto converted = [](Long value) {
    return bf::reduce(view_of<Long>({value}), bf::result_as<std::int8_t>(bf::Max{}),
                      bf::result_as<std::uint16_t>(bf::Max{}), bf::result_as<std::uint64_t>(bf::Max{}),
                      bf::result_as<Long>(bf::MaxAbs{}));
  };
  EXPECT_EQ(converted(least), std::tuple(-128, 0, 0U, most));
  EXPECT_EQ(converted(70'000), std::tuple(127, 65'535, 70'000U, 70'000));
  EXPECT_EQ(converted(-5), std::tuple(-5, 0, 0U, 5));
  const Kokkos::View<int, Shared> narrow("narrow");
  bf::reduce_into(narrow, view_of<Long>({1LL << 40, 7}), bf::Sum{});
  Kokkos::fence();
  EXPECT_EQ(narrow(), std::numeric_limits<int>::max());
}

}  // namespace
}  // namespace test::integers
