#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "mpi/splits.hpp"
#include "mpi/traffic.hpp"
#include "support/lattice.hpp"
#include "support/mesh_groups.hpp"

// Calls that do not block, and calls with a root.

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Requests : public testing::Test {
 protected:
  /// The first on a communicator waits for all its ranks.
  Requests() { start_sum(1).wait(); }

  using Line = Kokkos::View<double*, Shared>;

  bf::Request<double> start_sum(double scale) const {
    return bf::start_reduce(ranks, view_of<double>({scale * (ranks.rank() + 1)}), bf::Sum{});
  }

  /// Each rank has a cell in the first bin, and the last rank one in the second too.
  Line cells(double scale) const { return view_of<double>({scale, ranks.rank() == 3 ? 2 * scale : 0}); }
  auto bins(double upper = 2) const {
    return bf::bins(view_of<double>({0.5, 1.5}), bf::Edges::linear(2, 0, upper));
  }

  bf::Request<bf::Table<double, 1>> start_histogram(double scale, double upper = 2) const {
    return bf::start_reduce(ranks, cells(scale), bins(upper), exact(bf::Sum{}));
  }

  static std::vector<double> histogram(double scale) { return {4 * scale, 2 * scale, 0, 0, 0}; }

  bf::Request<double> start_failing(int culprit) const {
    const auto make = [&] {
      if (ranks.rank() >= culprit) throw bf::Error("no field " + std::to_string(culprit));
      return cells(1);
    };
    return bf::start_reduce(ranks, make, bf::Sum{});
  }

  bf::Ranks ranks = bf::mpi_ranks(MPI_COMM_WORLD);
  bool odd_one = ranks.rank() == 2;
};

TEST_F(Requests, NeitherStartingNorTestingWaitsForOtherRanks) {
  // Each rank starts only once the one before it has.
  if (ranks.rank() > 0)
    MPI_Recv(nullptr, 0, MPI_BYTE, ranks.rank() - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  auto sum = start_sum(1);
  auto table = start_histogram(3);
  if (ranks.rank() < 3) {
    EXPECT_FALSE(sum.test());
    EXPECT_FALSE(table.test());
    MPI_Send(nullptr, 0, MPI_BYTE, ranks.rank() + 1, 0, MPI_COMM_WORLD);
  }
  while (!table.test()) {
  }
  EXPECT_EQ(values_of(table.wait()), histogram(3));
  EXPECT_EQ(sum.wait(), 10);
  EXPECT_TRUE(sum.test());
  EXPECT_EQ(sum.wait(), 10);
}

TEST_F(Requests, OnlyTheFirstRoundIsOnTheCallersCommunicator) {
  EXPECT_THAT(traffic(MPI_COMM_WORLD, [&] { start_sum(1).wait(); }), ElementsAre("Iallreduce"));
  EXPECT_THAT(traffic(MPI_COMM_WORLD, [&] { start_histogram(1).wait(); }),
              ElementsAre("Iallreduce", "Iallreduce elsewhere"));
}

TEST_F(Requests, ManyMayBeInFlightAndEachRankMayTakeThemInItsOwnOrder) {
  std::mt19937_64 random(ranks.rank());
  for (int trial = 0; trial < 10; ++trial) {
    std::vector<bf::Request<double>> sums;
    std::vector<bf::Request<bf::Table<double, 1>>> tables;
    for (int call = 0; call < 12; ++call) {
      sums.push_back(call % 3 == 1 ? start_failing(call % 4) : start_sum(call));
      tables.push_back(start_histogram(std::ldexp(1, 20 * call)));
      for (auto tests = random() % 40; tests > 0; --tests) tables[random() % tables.size()].test();
      // The caller's own collectives come between.
      int count = 1;
      MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
      EXPECT_EQ(count, 4);
    }
    std::vector<int> order(sums.size());
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random);
    for (const int call : order) {
      EXPECT_EQ(values_of(tables[call].wait()), histogram(std::ldexp(1, 20 * call)));
      EXPECT_THAT(error_of([&] { EXPECT_EQ(sums[call].wait(), 10 * call); }),
                  HasSubstr(call % 3 == 1 ? "no field " + std::to_string(call % 4) : "nothing was thrown"));
    }
  }
}

TEST_F(Requests, GoOnWithinBlockingCallsAndWaitsOnOtherCommunicators) {
  auto table = start_histogram(1);
  if (odd_one) table.wait();
  EXPECT_EQ(bf::reduce(ranks, cells(1), bf::Sum{}), 6);

  table = start_histogram(1);
  if (odd_one) table.wait();
  const bf::MeshArray<double, 1> array("array", bf::Mesh<1>::split({{bf::Axis(16)}}, {4}, ranks),
                                       bf::Ghosts{1});
  bf::exchange_ghosts(array);
  table = start_histogram(2);
  if (odd_one) table.wait();
  bf::exchange_ghosts(array);
  EXPECT_EQ(values_of(table.wait()), histogram(2));

  MPI_Comm other = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &other);
  auto elsewhere = bf::start_reduce(bf::mpi_ranks(other), cells(5), bins(), exact(bf::Sum{}));
  table = start_histogram(3);
  EXPECT_EQ(values_of((odd_one ? table : elsewhere).wait()), histogram(odd_one ? 3 : 5));
  EXPECT_EQ(values_of((odd_one ? elsewhere : table).wait()), histogram(odd_one ? 5 : 3));
  MPI_Comm_free(&other);
}

TEST_F(Requests, OutliveTheirCommunicators) {
  for (int turn = 1; turn <= 8; ++turn) {
    MPI_Comm other = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &other);
    auto request = bf::start_reduce(bf::mpi_ranks(other), cells(turn), bins(), exact(bf::Sum{}));
    // This puts one rank ahead of the others.
    for (int poll = 0; odd_one && poll < 1000 * (turn % 2); ++poll) static_cast<void>(request.test());
    MPI_Comm_free(&other);
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT_EQ(values_of(request.wait()), histogram(turn));
  }
}

TEST_F(Requests, OneThatIsDroppedStillServesTheOtherRanksAndWritesItsOutputs) {
  auto table = start_histogram(1);
  auto failing = start_failing(1);
  if (odd_one) {
    failing = {};
    table = {};
  } else {
    EXPECT_EQ(values_of(table.wait()), histogram(1));
    EXPECT_THAT(error_of([&] { failing.wait(); }), HasSubstr("no field 1"));
  }
  const Line out("out", 5);
  static_cast<void>(bf::start_reduce_into(ranks, out, cells(2), bins(), exact(bf::Sum{})));
  EXPECT_EQ(std::vector(out.data(), out.data() + 5), histogram(2));
}

TEST_F(Requests, OneThatIsMovedGoesOn) {
  auto first = start_sum(2);
  auto second = std::move(first);
  EXPECT_EQ(second.wait(), 20);
  // NOLINTBEGIN(bugprone-use-after-move)
  EXPECT_FALSE(first.valid());
  EXPECT_THAT(error_of([&] { first.wait(); }), HasSubstr("holds no call"));
  EXPECT_THAT(error_of([&] { first.test(); }), HasSubstr("holds no call"));
  // NOLINTEND(bugprone-use-after-move)
}

TEST_F(Requests, TheCellsMayChangeOnceACallHasStartedAndOutputsChangeOnlyAsItCompletes) {
  on_each_split([&](MPI_Comm /*communicator*/, const bf::Ranks& some, const auto& engine) {
    const Line values = view_of<double>({1, 2});
    const Kokkos::View<double, Shared> total("total");
    const Line pair("pair", 2);
    auto whole = bf::start_reduce_into(engine, some, total, values, bf::Sum{});
    auto parts = bf::start_reduce_into(engine, some, std::tuple(pair), values, bf::windows(1), bf::Sum{});
    values(0) = values(1) = 100;
    EXPECT_EQ(total() + pair(0), 0);
    parts.wait();
    whole.wait();
    EXPECT_EQ(std::tuple(total(), pair(0), pair(1)),
              std::tuple(3 * some.size(), some.size(), 2 * some.size()));
  });
}

TEST_F(Requests, KeepTheOrderOfTheRanksOnAMeshForAnyRoot) {
  const bf::Mesh<3> whole(refined_grid(), refined_blocks());
  const Groups planes = mesh_groups(whole, 8, [](const Spot& spot) { return coarse(spot, 1); });
  const Groups all = mesh_groups(whole, 1, [](const Spot& /*spot*/) { return 0; });
  const auto expect_planes = [&](const bf::Table<Matrix, 1>& products) {
    for (int plane = 0; plane < 8; ++plane) expect_product(planes[plane], products(plane));
  };
  on_each_split([&](MPI_Comm communicator, const bf::Ranks& some, const auto& engine) {
    const Array<double> array = filled(bf::Mesh<3>(refined_grid(), share_of(refined_blocks(), some), some));
    expect_product(all[0], bf::start_reduce(engine, array, Multiply{}).wait());
    expect_planes(bf::start_reduce(engine, array, bf::keep_axes(1), Multiply{}).wait());
    for (int rank = 0; rank < some.size(); ++rank) {
      const bf::Root root{rank};
      auto request = bf::start_reduce(engine, root, array, bf::keep_axes(1), Multiply{});
      const auto later = request.wait();
      const auto product = bf::reduce(root, engine, array, Multiply{});
      std::optional<bf::Table<Matrix, 1>> now;
      EXPECT_THAT(
          traffic(communicator, [&] { now = bf::reduce(engine, root, array, bf::keep_axes(1), Multiply{}); }),
          ElementsAre("Iallreduce", "Reduce", "Allreduce"));
      EXPECT_THAT((std::array{later.has_value(), now.has_value(), product.has_value()}),
                  testing::Each(rank == some.rank()));
      if (!later || !now || !product) continue;
      expect_planes(*later);
      expect_planes(*now);
      expect_product(all[0], *product);
    }
  });
}

TEST_F(Requests, OutliveTheirMeshesAndGroupings) {
  const auto make_mesh = [&](int cells) {
    return bf::Mesh<3>::split(unit_grid({2, 2, 6 * cells}), {2, 2, cells}, ranks);
  };
  const Array<double> coarse("coarse", make_mesh(1));
  bf::Request<void> coarsening;
  bf::Request<bf::Table<double, 1>> profile;
  {
    const Array<double> fine = filled(make_mesh(2));
    coarsening =
        bf::start_reduce_into(Host(), ranks, coarse, fine, bf::per_block(bf::windows(1, 1, 2)), bf::Max{});
    profile = bf::start_reduce(Host(), bf::volumes(fine.mesh()),
                               bf::at_level(fine.mesh(), 1, bf::keep_axes(0)), bf::Max{});
  }
  coarsening.wait();
  for (const Spot& spot : spots_of(coarse.mesh())) {
    const auto [k, j, i] = spot.global;
    EXPECT_EQ(coarse(spot.local),
              std::max(value_at({{}, {k, j, 2 * i}, 0}), value_at({{}, {k, j, 2 * i + 1}, 0})));
  }
  EXPECT_THAT(values_of(profile.wait()),
              testing::Pointwise(testing::DoubleNear(1e-15), std::vector(4, 1.0 / 48)));
}

TEST_F(Requests, OnlyTheRootNeedsAnOutput) {
  const bf::Root root{2};
  const Line out = odd_one ? Line("out", 5) : Line();
  bf::reduce_into(ranks, root, out, cells(3), bins(), exact(bf::Sum{}));
  EXPECT_EQ(std::vector(out.data(), out.data() + out.size()), odd_one ? histogram(3) : std::vector<double>());
  const Kokkos::View<double, Shared> total("total");
  bf::start_reduce_into(root, ranks, ranks.rank() == 0 ? decltype(total)() : total, cells(1), bf::Sum{})
      .wait();
  EXPECT_EQ(total(), odd_one ? 6 : 0);
}

/// It throws only as ranks merge, if each has one cell.
struct RefusesToMerge {
  static constexpr bool commutative = true;

  KOKKOS_FUNCTION static int identity() { return 0; }
  KOKKOS_FUNCTION static void add(int& count, double /*cell*/) { ++count; }
  KOKKOS_FUNCTION static void merge(int& count, int later) {
    KOKKOS_IF_ON_HOST((if (count > 0 && later > 0) throw bf::Error("two counts met");))
    count += later;
  }
  KOKKOS_FUNCTION static int finish(int count) { return count; }
};

TEST_F(Requests, EveryErrorReachesAllRanksAsTheCallCompletes) {
  const auto expect_error = [&](auto request, const char* problem) {
    EXPECT_THAT(error_of([&] {
                  while (!request.test()) {
                  }
                }),
                HasSubstr(problem));
    EXPECT_THAT(error_of([&] { request.wait(); }), HasSubstr(problem));
    EXPECT_EQ(start_sum(1).wait(), 10);
  };
  const char* const unequal = "the ranks were given different";
  const auto start_windows = [&](int width) {
    return bf::start_reduce(ranks, cells(1), bf::windows(width), exact(bf::Sum{}));
  };
  expect_error(odd_one ? bf::start_reduce(ranks, cells(1), bf::Min{}) : start_sum(1), unequal);
  expect_error(start_histogram(1, odd_one ? 3 : 2), unequal);
  expect_error(start_windows(odd_one ? 1 : 2), unequal);
  expect_error(odd_one ? start_windows(1) : start_histogram(1), unequal);
  expect_error(bf::start_reduce_into(ranks, Line("out", odd_one ? 4 : 5), cells(1), bins(), exact(bf::Sum{})),
               "is 4 but the grouping gives 5 results (on rank 2)");

  for (const bool grouped : {false, true}) {
    const auto expect_with_root = [&](int root, const auto& values, const auto& reducer,
                                      const char* problem) {
      if (grouped) {
        expect_error(bf::start_reduce(Host(), ranks, bf::Root{root}, values, bf::windows(1), reducer),
                     problem);
      } else {
        expect_error(bf::start_reduce(Host(), ranks, bf::Root{root}, values, reducer), problem);
      }
    };
    const auto finite = bf::require_finite(bf::Sum{});
    expect_with_root(odd_one ? 0 : 1, cells(1), finite, unequal);
    expect_with_root(odd_one ? 4 : 1, cells(1), finite, "there is no rank 4 (on rank 2)");
    expect_with_root(1, view_of<double>({1, odd_one ? NAN : 0}), finite, "cell (1) has NaN (on rank 2)");
    expect_with_root(1, view_of<std::int64_t>({std::numeric_limits<std::int64_t>::max() / 3}), bf::Sum{},
                     "does not fit");
    expect_with_root(1, view_of<double>({1}), RefusesToMerge{}, "two counts met");
  }
}

TEST_F(Requests, AMedianCanBeStartedOrHaveARoot) {
  const auto values = view_of<double>({1.0 + ranks.rank()});
  auto request = bf::start_reduce(Host(), ranks, values, bf::Median{});
  while (!request.test()) {
  }
  EXPECT_EQ(request.wait(), 2.5);
  const Kokkos::View<double, Shared> out("out");
  bf::start_reduce_into(Host(), ranks, out, values, bf::Median{}).wait();
  EXPECT_EQ(out(), 2.5);
  const auto on_root = [&](int root) {
    return bf::reduce(Host(), ranks, bf::Root{root}, values, bf::Median{});
  };
  EXPECT_EQ(on_root(2), odd_one ? std::optional(2.5) : std::nullopt);
  EXPECT_THAT(error_of([&] { on_root(odd_one ? 0 : 1); }), HasSubstr("the ranks were given different"));
}

TEST_F(Requests, ARootTakesNoResultFromARankThatKeepsItsOwn) {
  const bf::MeshArray<double, 1> array("array", bf::Mesh<1>::split({{bf::Axis(16)}}, {4}, ranks));
  EXPECT_THAT(error_of([&] { bf::reduce(bf::Root{1}, array, bf::per_block(), bf::Median{}); }),
              HasSubstr("ranks 0 to 0"));
}

TEST_F(Requests, AProcessAloneGetsOneThatIsComplete) {
  auto sum = bf::start_reduce(bf::Ranks(), view_of<double>({1, 2}), bf::Sum{});
  EXPECT_TRUE(sum.test());
  EXPECT_EQ(sum.wait(), 3);
  auto table = bf::start_reduce(bf::Ranks(), view_of<double>({1}), bins(), exact(bf::Sum{}));
  EXPECT_THAT(error_of([&] { table.wait(); }), HasSubstr("blockfold::bins"));
}

}  // namespace
}  // namespace test
