#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "mpi/splits.hpp"
#include "support/lattice.hpp"
#include "support/quantile_oracle.hpp"

// Started calls never wait as they start, and go on wherever a rank waits in blockfold. Most of these tests
// hang if that is not so.

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Progress : public testing::Test {
 protected:
  using Line = Kokkos::View<double*, Shared>;

  Progress() { prepare(ranks); }

  /// The first start on a communicator waits for all its ranks.
  static void prepare(const bf::Ranks& some) {
    bf::start_reduce(some, view_of<double>({1}), bf::Sum{}).wait();
  }

  /// Each rank starts only once the one before it has started and tested.
  template <class Start>
  auto in_turn(const Start& start) const {
    if (rank > 0) MPI_Recv(nullptr, 0, MPI_BYTE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    auto request = start();
    if (rank < 3) {
      EXPECT_FALSE(request.test());
      MPI_Send(nullptr, 0, MPI_BYTE, rank + 1, 0, MPI_COMM_WORLD);
    }
    return request;
  }

  /// The median of 1, 2, 3 and 4, which takes many collectives.
  bf::Request<double> start_median(const bf::Ranks& some) const {
    return bf::start_reduce(Host(), some, view_of<double>({1.0 + rank}), bf::Median{});
  }

  static std::vector<double> contents(const Line& line) { return {line.data(), line.data() + line.size()}; }

  bf::Ranks ranks = bf::mpi_ranks(MPI_COMM_WORLD);
  int rank = ranks.rank();
};

TEST_F(Progress, CallsGoOnWithinBlockingCallsOnOtherCommunicators) {
  MPI_Comm other = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &other);
  const bf::Ranks others = bf::mpi_ranks(other);
  const std::function<void()> blocking_calls[] = {
      [&] { prepare(others); }, [&] { EXPECT_EQ(bf::reduce(others, view_of<double>({1}), bf::Sum{}), 4); },
      [&] { EXPECT_EQ(bf::reduce(Host(), others, view_of<double>({1}), bf::Median{}), 1); },
      [&] { others.together([] {}); }, [&] { bf::Mesh<1>::split({{bf::Axis(16)}}, {4}, others); }};
  for (const auto& block : blocking_calls) {
    auto median = start_median(ranks);
    if (rank == 2) median.wait();
    block();
    EXPECT_EQ(median.wait(), 2.5);

    // Nor may the blocking call finish the started one first.
    if (rank == 2) block();
    median = start_median(ranks);
    if (rank != 2) block();
    EXPECT_EQ(median.wait(), 2.5);
  }
  MPI_Comm_free(&other);
}

TEST_F(Progress, OneCollectiveNeedsNoRankToComeBack) {
  MPI_Comm fresh = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &fresh);
  // Naming the ranks is not collective.
  if (rank == 1) {
    EXPECT_EQ(bf::mpi_ranks(fresh).size(), 4);
  }
  MPI_Barrier(fresh);
  const bf::Ranks some = bf::mpi_ranks(fresh);
  prepare(some);
  auto median = in_turn([&] { return start_median(some); });
  auto sum = in_turn([&] { return bf::start_reduce(some, view_of<double>({1}), bf::Sum{}); });
  // One collective ends within the caller's own, even behind a call that cannot.
  if (rank == 2) sum.wait();
  MPI_Barrier(fresh);
  EXPECT_EQ(sum.wait(), 4);
  EXPECT_EQ(median.wait(), 2.5);
  MPI_Comm_free(&fresh);
}

TEST_F(Progress, AxesAndWindowsOfBoxesStartAlone) {
  // They overlap and leave gaps, and rank 1 has no cells.
  const std::array<bf::Box<2>, 4> boxes{
      {{{4, 2}, {7, 9}}, {{-20, 30}, {-15, 30}}, {{-3, 5}, {5, 7}}, {{9, 1}, {11, 4}}}};
  const auto value = [](int row, int column) { return std::ldexp(100 * row + column, 4 * column); };
  const Kokkos::View<double, Shared> scale("scale");
  const auto cells =
      bf::field(boxes[rank], [=](int row, int column) { return scale() * value(row, column); });
  const auto sums = [&](int outputs, const std::function<int(int, int)>& output_of) {
    std::vector<double> totals(outputs);
    for (const auto& box : boxes) {
      for (int row = box.begin[0]; row < box.end[0]; ++row) {
        for (int column = box.begin[1]; column < box.end[1]; ++column)
          totals[output_of(row + 3, column - 1)] += value(row, column);
      }
    }
    return totals;
  };
  const auto start_windows = [&](int rows, int columns) {
    return in_turn(
        [&] { return bf::start_reduce(Host(), ranks, cells, bf::windows(rows, columns), exact(bf::Sum{})); });
  };
  const auto start_axis = [&](const Line& out, int axis) {
    return in_turn([&] {
      return bf::start_reduce_into(Host(), ranks, out, cells, bf::keep_axes(axis), exact(bf::Sum{}));
    });
  };

  scale() = 1;
  EXPECT_EQ(values_of(start_windows(4, 3).wait()),
            sums(4 * 3, [](int row, int column) { return row / 4 * 3 + column / 3; }));
  const Line by_row("by_row", 14);
  const Line by_column("by_column", 8);
  auto rows = start_axis(by_row, 0);
  auto misfit = start_axis(Line("out", rank == 3 ? 2 : 14), 0);
  auto columns = start_axis(by_column, 1);
  auto each = start_windows(1, 1);
  // These have read the cells.
  scale() = 0;
  EXPECT_EQ(values_of(each.wait()), sums(14 * 8, [](int row, int column) { return row * 8 + column; }));
  rows.wait();
  columns.wait();
  EXPECT_EQ(contents(by_row), sums(14, [](int row, int /*column*/) { return row; }));
  EXPECT_EQ(contents(by_column), sums(8, [](int /*row*/, int column) { return column; }));
  EXPECT_THAT(error_of([&] { misfit.wait(); }),
              HasSubstr("is 2 but the grouping gives 14 results (on rank 3)"));
}

TEST_F(Progress, BlocksOfUnequalSizesStartAlone) {
  // The last rank's block has 2 cells.
  const auto mesh = bf::Mesh<1>::split({{bf::Axis(17)}}, {5}, ranks);
  auto counts = in_turn([&] {
    return bf::start_reduce(Host(), ranks, bf::volumes(mesh), bf::per_block(bf::windows(3)), bf::Count{});
  });
  const auto table = counts.wait();
  EXPECT_THAT(std::vector(table.data(), table.data() + table.size()), ElementsAre(3, 2, 3, 2, 3, 2, 2, 0));
}

TEST_F(Progress, QuantilesStartAloneAndKeepTheirArguments) {
  bf::Workspace workspace;
  for (const auto& [pattern, weighting, count] :
       {std::tuple{"random", "one heavy", 150'000}, {"floored", "wide", 5000}, {"random", "random", 2}}) {
    const std::vector<double> values = patterned(pattern, count);
    const std::vector<double> weights = patterned_weights(weighting, count);
    auto request = in_turn([&] {
      return bf::start_reduce(
          bf::Teams(Device()), workspace, bf::mpi_ranks(MPI_COMM_WORLD),
          bf::weighted(view_of(share_of(values, ranks)), view_of(share_of(weights, ranks))),
          bf::unweighted(bf::Median{}), bf::Count{}, bf::Quantiles{0.25, 0.9});
    });
    // The passes run within a call that holds the same workspace.
    EXPECT_EQ(bf::reduce(Host(), workspace, ranks, view_of<double>({1}), bf::Median{}), 1);
    const auto [median, cells, quantiles] = request.wait();
    EXPECT_EQ(median, sorted_median(values));
    EXPECT_EQ(cells, count);
    EXPECT_EQ((std::vector{quantiles[0], quantiles[1]}), weighted_quantiles(values, weights, {0.25, 0.9}));
  }
}

TEST_F(Progress, QuantilesGoIntoTheOutputsOfARootAlone) {
  const auto output = [&](int size) { return rank == 2 ? Line("out", size) : Line(); };
  const auto start = [&](const Line& medians, const Line& sums, double last, int root = 2) {
    return in_turn([&] {
      return bf::start_reduce_into(Host(), ranks, bf::Root{root}, std::tuple(medians, sums),
                                   view_of<double>({1.0 + rank, last}), bf::windows(1),
                                   bf::require_finite(bf::Median{}), bf::Sum{});
    });
  };
  const auto expect_on_root = [&](const Line& out, const std::vector<double>& right) {
    EXPECT_EQ(contents(out), rank == 2 ? right : std::vector<double>());
  };
  const Line medians = output(2);
  const Line sums = output(2);
  start(medians, sums, rank * rank).wait();
  const auto error = [](bf::Request<void> request) { return error_of([&] { request.wait(); }); };
  EXPECT_THAT(error(start(medians, sums, rank == 1 ? NAN : 0)), HasSubstr("has NaN (on rank 1)"));
  EXPECT_THAT(error(start(output(3), sums, 0)), HasSubstr("gives 2 results (on rank 2)"));
  EXPECT_THAT(error(start(medians, output(3), 0)), HasSubstr("gives 2 results (on rank 2)"));
  EXPECT_THAT(error(start(medians, sums, 0, rank == 1 ? 0 : 2)), HasSubstr("the ranks were given different"));
  expect_on_root(medians, {2.5, 2.5});
  expect_on_root(sums, {10, 14});

  const Kokkos::View<double, Shared> median("median");
  bf::reduce_into(Host(), ranks, bf::Root{2}, rank == 0 ? decltype(median)() : median,
                  view_of<double>({1.0 + rank}), bf::Median{});
  EXPECT_EQ(median(), rank == 2 ? 2.5 : 0);
  const auto all = bf::reduce(Host(), ranks, bf::Root{2}, view_of<double>({1.0 + rank}), bf::Min{},
                              bf::Median{}, bf::Sum{});
  EXPECT_EQ(all, rank == 2 ? std::optional(std::tuple(1.0, 2.5, 10.0)) : std::nullopt);

  const auto start_row = [&](const Line& row) {
    return bf::start_reduce_into(Host(), ranks, bf::Root{2}, row, view_of<double>({1.0 + rank}), bf::Min{},
                                 bf::Median{}, bf::Sum{});
  };
  const Line row = output(3);
  start_row(row).wait();
  expect_on_root(row, {1, 2.5, 10});
  EXPECT_THAT(error(start_row(output(2))), HasSubstr("the results need 3"));
}

}  // namespace
}  // namespace test
