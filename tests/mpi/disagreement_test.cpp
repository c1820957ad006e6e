#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <limits>

#include "mpi/splits.hpp"

// One rank differs from the others, and they all throw. end_the_job.cpp has the cases where they cannot.

namespace test {
namespace {

using testing::HasSubstr;

class Disagreement : public testing::Test {
 protected:
  /// Afterwards the ranks must still be in step.
  void expect_refused(const std::function<void()>& call,
                      const char* problem = "the ranks were given different") const {
    EXPECT_THAT(error_of(call), HasSubstr(problem));
    EXPECT_EQ(bf::reduce(ranks, cells, bf::Sum{}), 24);
  }

  bf::Ranks ranks = bf::mpi_ranks(MPI_COMM_WORLD);
  bool odd_one = ranks.rank() == 2;
  Kokkos::View<double*, Shared> cells = view_of<double>({1, 2, 3});
};

/// It has padding, whose bytes may differ.
struct CountAbove {
  bool strictly;
  double threshold;

  KOKKOS_FUNCTION static int identity() { return 0; }
  KOKKOS_FUNCTION void add(int& count, double x) const {
    count += x > threshold || (!strictly && x == threshold) ? 1 : 0;
  }
  KOKKOS_FUNCTION static void merge(int& count, int later) { count += later; }
  KOKKOS_FUNCTION static int finish(int count) { return count; }
};

TEST_F(Disagreement, OnAParameter) {
  expect_refused([&] { bf::reduce(ranks, cells, bf::NormLp{odd_one ? 1.0 : 3.0}); });
  expect_refused([&] { bf::reduce(ranks, cells, bf::Variance{.sample = odd_one}); });
  expect_refused([&] { bf::reduce(ranks, cells, exact(bf::Variance{.sample = odd_one})); });
  expect_refused([&] { bf::reduce(ranks, cells, bf::with_initial(bf::op::Plus{}, odd_one ? 1.0 : 0.0)); });
  expect_refused([&] { bf::reduce(ranks, cells, CountAbove{true, odd_one ? 1.0 : 2.0}); });
  expect_refused([&] { bf::reduce(ranks, cells, bf::NormLp{odd_one ? -1.0 : 3.0}); },
                 "p must be positive, but is -1 (on rank 2)");
}

TEST_F(Disagreement, PaddingIsNotAParameter) {
  CountAbove reducer{};
  std::memset(&reducer, ranks.rank(), sizeof reducer);
  reducer.strictly = true;
  reducer.threshold = 1;
  EXPECT_EQ(bf::reduce(ranks, cells, reducer), 8);
}

TEST_F(Disagreement, OnAReducerOrACellWhoseStateHasTheSameSize) {
  expect_refused(
      [&] { odd_one ? bf::reduce(ranks, cells, bf::Min{}) : bf::reduce(ranks, cells, bf::Sum{}); });
  expect_refused([&] {
    odd_one ? bf::reduce(ranks, view_of<float>({1}), bf::Sum{}) : bf::reduce(ranks, cells, bf::Sum{});
  });
}

TEST_F(Disagreement, InAGroupedCall) {
  const auto norms = [&](const auto& grouping, double p) {
    bf::reduce(ranks, cells, grouping, bf::NormLp{p});
  };
  expect_refused([&] { norms(bf::windows(2), odd_one ? 1 : 3); });
  expect_refused([&] { norms(bf::windows(odd_one ? 1 : 2), 3); });
  expect_refused(
      [&] { norms(bf::when_empty(bf::windows(2), odd_one ? bf::Empty::zero : bf::Empty::result), 3); });
  expect_refused([&] { norms(bf::bins(cells, bf::Edges::linear(2, 0, odd_one ? 3 : 4)), 3); });
  expect_refused(
      [&] { odd_one ? norms(bf::bins(cells, bf::Edges::linear(2, 0, 4)), 3) : norms(bf::windows(2), 3); });
  expect_refused([&] {
    odd_one ? static_cast<void>(bf::reduce(ranks, cells, bf::windows(2), bf::Max{}))
            : norms(bf::windows(2), 3);
  });
}

TEST_F(Disagreement, AFieldThatOneRankCannotMake) {
  const auto part = bf::field(bf::Box<1>{.end = odd_one ? 4 : 3}, cells);
  const auto other = view_of(std::vector(odd_one ? 4 : 3, 1.0));
  expect_refused([&] { bf::reduce(ranks, part, bf::Sum{}); }, "(on rank 2)");
  expect_refused([&] { bf::reduce(ranks, bf::products(part, cells), bf::Sum{}); }, "blockfold::field");
  expect_refused([&] { bf::reduce(ranks, bf::products(cells, other), bf::Sum{}); }, "is 4 (on rank 2)");
  expect_refused([&] { bf::reduce(ranks, part, bf::windows(2), bf::Max{}); }, "(on rank 2)");
  expect_refused([&] { bf::reduce(ranks, cells, bf::bins(part, bf::Edges::linear(2, 0, 4)), bf::NormLp{3}); },
                 "(on rank 2)");
  // A call that stays on its rank throws there.
  EXPECT_THAT(error_of([&] { bf::reduce(part, bf::Sum{}); }),
              HasSubstr(odd_one ? "blockfold::field" : "nothing was thrown"));
}

TEST_F(Disagreement, OnTheGhostsOfAFirstExchange) {
  for (const int width : {0, 1}) {
    const auto mesh = bf::Mesh<1>::split({{bf::Axis(16)}}, {4}, bf::mpi_ranks(MPI_COMM_WORLD));
    const bf::MeshArray<double, 1> array("array", mesh, bf::Ghosts{odd_one ? width : 2});
    expect_refused([&] { bf::exchange_ghosts(array); }, "differ in their ghost widths");
  }
}

TEST_F(Disagreement, StatesWithDifferentParametersDoNotMerge) {
  auto state = bf::reduce_state(cells, bf::NormLp{1});
  EXPECT_THAT(error_of([&] { state.merge(bf::reduce_state(cells, bf::NormLp{3})); }),
              HasSubstr("different parameters"));
  EXPECT_DOUBLE_EQ(state.finish(), 6);
}

TEST_F(Disagreement, OneRanksNanOrOverflowIsEveryRanks) {
  expect_refused(
      [&] { bf::reduce(ranks, view_of<double>({1, odd_one ? NAN : 0}), bf::require_finite(bf::Min{})); },
      "cell (1) has NaN (on rank 2)");
  const std::int64_t most = std::numeric_limits<std::int64_t>::max();
  expect_refused([&] { bf::reduce(ranks, view_of<std::int64_t>({most / 3}), bf::Sum{}); }, "does not fit");
  EXPECT_EQ(bf::reduce(ranks, view_of(std::vector(2, ranks.rank() < 2 ? most : -most)), bf::Sum{}), 0);
}

}  // namespace
}  // namespace test
