#include <gmock/gmock.h>

#include <vector>

#include "support/engines.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The numbers from 1 to 9.
Kokkos::View<double*, Shared> one_to_nine() {
  const Kokkos::View<double*, Shared> cells("cells", 9);
  for (int index = 0; index < 9; ++index) cells(index) = index + 1;
  return cells;
}

template <class View>
std::vector<double> entries_of_row(const View& view) {
  Kokkos::fence();
  std::vector<double> entries(view.extent(0));
  for (std::size_t index = 0; index < entries.size(); ++index) entries[index] = view(index);
  return entries;
}

struct NestedPowers {
  KOKKOS_FUNCTION auto operator()(double x) const {
    return bf::Tuple<Kokkos::Array<double, 2>, int>({{x, x * x}}, 1);
  }
};

TEST(ResultRow, TakesSeveralReducers) {
  const auto check = [](const auto& engine) {
    const Kokkos::View<double[3], Shared> row("row");
    bf::reduce_into(engine, row, one_to_nine(), bf::Min{}, bf::Sum{}, bf::Count{});
    EXPECT_THAT(entries_of_row(row), ElementsAre(1, 45, 9));
  };
  check(Host());
  check(bf::Teams(Device()));
}

TEST(ResultRow, SpreadsArraysAndTuplesOverAStridedView) {
  const Kokkos::View<float**, Kokkos::LayoutRight, Shared> history("history", 4, 2);
  const auto column = Kokkos::subview(history, Kokkos::ALL, 1);
  const auto powers = bf::map(NestedPowers{}, one_to_nine());
  bf::start_reduce_into(Device(), bf::Ranks(), column, powers, bf::Sum{}, bf::Count{}).wait();
  EXPECT_THAT(entries_of_row(column), ElementsAre(45, 285, 9, 9));
  EXPECT_THAT(entries_of_row(Kokkos::subview(history, Kokkos::ALL, 0)), ElementsAre(0, 0, 0, 0));
}

TEST(ResultRow, ARootNeedsRanks) {
  const Kokkos::View<double*, Shared> row("row", 1);
  EXPECT_THAT(error_of([&] { bf::reduce_into(Host(), bf::Root{1}, row, one_to_nine(), bf::Count{}); }),
              HasSubstr("there is no rank 1; to cross ranks, also pass mpi_ranks(communicator)"));
  bf::reduce_into(Host(), bf::Root{0}, row, one_to_nine(), bf::Count{});
  EXPECT_THAT(entries_of_row(row), ElementsAre(9));
}

TEST(ResultRow, TakesQuantiles) {
  const Kokkos::View<double*, Shared> row("row", 3);
  bf::reduce_into(Host(), row, one_to_nine(), bf::Quantiles{0.25, 0.75}, bf::Count{});
  EXPECT_THAT(entries_of_row(row), ElementsAre(3, 7, 9));
  EXPECT_THAT(error_of([&] { bf::reduce_into(Host(), row, one_to_nine(), bf::Quantiles{0.25, 0.75}); }),
              HasSubstr("has length 3, but the results need 2"));
}

TEST(ResultRow, RefusesAnotherLength) {
  const auto error_into = [](const Kokkos::View<double*, Shared>& row) {
    return error_of([&] { bf::reduce_into(Host(), row, one_to_nine(), bf::Min{}, bf::Sum{}, bf::Count{}); });
  };
  const Kokkos::View<double*, Shared> row("row", 4);
  EXPECT_EQ(
      error_into(row),
      "blockfold::reduce_into: the output, \"row\", has length 4, but the results need 3; resize it, or "
      "put a grouping after the field if you meant a table");
  EXPECT_THAT(entries_of_row(row), ElementsAre(0, 0, 0, 0));
  EXPECT_THAT(error_into({}), HasSubstr("has length 0"));
}

}  // namespace
}  // namespace test
