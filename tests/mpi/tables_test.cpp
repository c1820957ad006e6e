#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "mpi/splits.hpp"
#include "mpi/traffic.hpp"
#include "support/exact_oracle.hpp"
#include "support/groups.hpp"

// What a call sends, and that exact tables stay exact in the digits that are sent.

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Cell i goes to bin i modulo their number.
auto bins_in_turn(std::size_t cells, int bins) {
  std::vector<double> keys(cells);
  for (std::size_t cell = 0; cell < cells; ++cell) keys[cell] = static_cast<double>(cell % bins) + 0.5;
  return bf::bins(view_of(keys), bf::Edges::linear(bins, 0, bins));
}

TEST(Traffic, AMinimumSendsAtMost64Bytes) {
  const bf::Ranks ranks = bf::mpi_ranks(MPI_COMM_WORLD);
  const auto cells = view_of<double>({5.0 - ranks.rank()});
  const auto few = testing::AllOf(testing::Ge(8), testing::Le(64));
  EXPECT_THAT(cost_of([&] { EXPECT_EQ(bf::reduce(ranks, cells, bf::Min{}), 2); }).bytes, few);
  EXPECT_THAT(cost_of([&] { EXPECT_EQ(bf::start_reduce(ranks, cells, bf::Min{}).wait(), 2); }).bytes, few);
}

TEST(Traffic, AnExactTableOfOrdinaryDataIsAtMostFiveTimesAPlainOne) {
  const bf::Ranks ranks = bf::mpi_ranks(MPI_COMM_WORLD);
  std::mt19937_64 random(ranks.rank());
  const int count = 32 * 32;
  for (const int binades : {1, 30, 100}) {
    const auto cells = view_of(spread_values<double>(2 * count, -binades / 2, binades / 2, random));
    const auto bins = bins_in_turn(cells.size(), count);
    const auto bytes = [&](const auto&... reducers) {
      return cost_of([&] { bf::reduce(ranks, cells, bins, reducers...); }).bytes;
    };
    EXPECT_LE(bytes(exact(bf::Sum{})), 5 * bytes(bf::Sum{})) << binades;
    EXPECT_LE(bytes(exact(bf::Sum{}), exact(bf::Variance{})), 5 * bytes(bf::Sum{}, bf::Variance{}))
        << binades;
  }
}

TEST(Traffic, ARepeatedCallMakesNoOperationTypeOrCommunicator) {
  const auto cells = view_of<double>({1, 2, 3});
  const auto bins = bins_in_turn(3, 77);
  MPI_Comm fresh = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &fresh);
  const auto calls = [&] {
    const bf::Ranks ranks = bf::mpi_ranks(fresh);
    bf::reduce(ranks, cells, bf::Min{});
    bf::reduce(ranks, cells, bins, exact(bf::Sum{}));
    auto first = bf::start_reduce(ranks, cells, bf::Min{});
    EXPECT_EQ(bf::start_reduce(ranks, view_of<double>({7}), bf::Min{}).wait(), 7);
    EXPECT_EQ(first.wait(), 1);
  };
  EXPECT_GT(cost_of(calls).objects_made, 0);
  EXPECT_EQ(cost_of(calls).objects_made, 0);
  MPI_Comm_free(&fresh);
}

TEST(ExactTables, AreExactWhateverDigitsEachRankUses) {
  constexpr int count = 6;
  constexpr int cells = 4 * count;
  // Of each rank's exponents.
  const std::vector<std::array<std::pair<int, int>, 4>> ranges{
      {{{0, 0}, {0, 0}, {0, 0}, {0, 0}}},
      {{{-1060, -1000}, {400, 500}, {0, 3}, {-40, 40}}},
      {{{1015, 1022}, {1020, 1022}, {1022, 1022}, {-1070, 1022}}},
      {{{29, 31}, {30, 31}, {31, 31}, {28, 31}}}};
  on_each_split([&](MPI_Comm /*communicator*/, const bf::Ranks& ranks, const auto& engine) {
    std::mt19937_64 random(4);
    for (const auto& range : ranges) {
      std::vector<double> own;
      std::vector<std::vector<double>> groups(count);
      for (int rank = 0; rank < ranks.size(); ++rank) {
        auto values = spread_values<double>(cells, range[rank].first, range[rank].second, random);
        for (int cell = 0; cell < cells; cell += count) {
          values[cell] = std::abs(values[cell]);
          values[cell + 1] = -std::abs(values[cell + 1]);
          // Each rank cancels the one before.
          if (rank % 2 == 1) values[cell + 2] = -groups[2][(rank - 1) * 4 + cell / count];
        }
        if (rank == 1) values[3] = HUGE_VAL;
        if (rank > 1) values[3] = values[4] = -HUGE_VAL;
        for (int cell = 0; cell < cells; ++cell) groups[cell % count].push_back(values[cell]);
        if (rank == ranks.rank()) own = values;
      }
      const auto [sum, variance] = bf::reduce(engine, ranks, view_of(own), bins_in_turn(cells, count),
                                              exact(bf::Sum{}), exact(bf::Variance{}));
      for (int bin = 0; bin < count; ++bin) {
        const auto right = exact_oracle(groups[bin]);
        EXPECT_TRUE(within_ulps(sum(bin), right.sum, 0)) << bin;
        EXPECT_TRUE(within_ulps(variance(bin), right.variance, 1)) << bin;
      }
    }
  });
}

TEST(ExactTables, ALongOneCrossesInSeveralMessages) {
  const bf::Ranks ranks = bf::mpi_ranks(MPI_COMM_WORLD);
  std::vector<double> values(70000);
  std::iota(values.begin(), values.end(), ranks.rank());
  values[0] = 0x1p-1074;
  values[1] = 0x1p1020;
  const auto cells = view_of(values);
  std::optional<bf::Table<double, 1>> sums;
  EXPECT_THAT(
      traffic(MPI_COMM_WORLD,
              [&] { sums = bf::reduce(ranks, bf::Root{3}, cells, bf::windows(1), exact(bf::Sum{})); }),
      ElementsAre("Iallreduce", "Allreduce", "Reduce", "Reduce", "Allreduce"));
  std::vector<double> right{0x1p-1072, 0x1p1022};
  while (right.size() < values.size()) right.push_back(4.0 * static_cast<double>(right.size()) + 6);
  EXPECT_TRUE(ranks.rank() != 3 || values_of(sums.value()) == right);
  EXPECT_TRUE(values_of(bf::start_reduce(ranks, cells, bf::windows(1), exact(bf::Sum{})).wait()) == right);
}

TEST(GroupedStates, AccumulateOnEachRankAndThenCross) {
  const bf::Ranks ranks = bf::mpi_ranks(MPI_COMM_WORLD);
  const auto state_of = [&](const std::vector<double>& values, int count = 2) {
    return bf::reduce_state(ranks, view_of(values), bins_in_turn(values.size(), count), exact(bf::Sum{}),
                            bf::ArgMax{});
  };
  auto state = state_of({});
  for (int step = 0; step < ranks.rank(); ++step) state.merge(state_of({1e30, 1.0 + step}));
  if (ranks.rank() == 0) state.merge(state_of({-1e30, 0, -1e30, 0, -4 * 1e30, 0, 0.25}));
  const auto expect_right = [](const auto& tables) {
    const auto& [sums, peaks] = tables;
    EXPECT_THAT(values_of(sums), ElementsAre(0.25, 10, 0, 0, 0));
    EXPECT_EQ(std::pair(peaks(0).owner, peaks(1).owner), std::pair(1, 3));
  };
  expect_right(state.finish(ranks));
  const auto on_root = state.finish(ranks, bf::Root{1});
  EXPECT_EQ(on_root.has_value(), ranks.rank() == 1);
  if (on_root) expect_right(*on_root);

  auto request = state.start_finish(ranks);
  auto rooted = state.start_finish(ranks, bf::Root{2});
  state = ranks.rank() == 2 ? decltype(state)() : state_of({1});
  expect_right(request.wait());
  EXPECT_EQ(rooted.wait().has_value(), ranks.rank() == 2);
  EXPECT_THAT(error_of([&] { state.finish(ranks); }),
              HasSubstr("merge the reduce_state of an empty field (on rank 2)"));
  EXPECT_THAT(error_of([&] { state_of({1}, ranks.rank() == 2 ? 3 : 2).finish(ranks); }),
              HasSubstr("the ranks were given different"));
}

}  // namespace
}  // namespace test
