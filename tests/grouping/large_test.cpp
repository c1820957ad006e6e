#include <atomic>

#include "support/lattice.hpp"

// Groupings of computed fields of many tiles.

namespace test {
namespace {

struct Lattice {
  bf::Coordinates<3> sizes;
  Widths widths;

  auto grouping() const { return bf::windows(widths[0], widths[1], widths[2]); }
};

/// Across the outputs: runs that share them, that do not, and that are longer than a tile. Along: a row, part
/// of one, a plane of short rows, and many tiles.
constexpr std::array<Lattice, 8> lattices{{{{3, 700, 400}, {1, 700, 1}},
                                           {{300, 7, 400}, {300, 1, 1}},
                                           {{2, 200, 2560}, {2, 200, 1}},
                                           {{4, 500, 400}, {2, 3, 1}},
                                           {{3, 700, 400}, {1, 1, 400}},
                                           {{2, 200, 2560}, {2, 2, 1024}},
                                           {{2000, 13, 32}, {1, 13, 32}},
                                           {{3, 700, 400}, {1, 700, 400}}}};

TEST(LargeGroups, HaveThePlainLoopsSums) {
  // Its product with a cell rounds, unless the compiler fuses it with the sum.
  constexpr double factor = 0.1;
  std::mt19937_64 random(16);
  std::uniform_real_distribution<double> values(1, 2);
  for (const Lattice& lattice : lattices) {
    SCOPED_TRACE(to_string(lattice.sizes) + " in " + testing::PrintToString(lattice.widths));
    const Cube cube("cube", lattice.sizes, bf::Ghosts{1});
    const auto output_on = [&](int axis, auto index) { return index / lattice.widths[axis]; };
    const auto outputs_on = [&](int axis) { return output_on(axis, lattice.sizes[axis] - 1) + 1; };
    const bf::HostBlock<double, 3> right("right", {outputs_on(0), outputs_on(1), outputs_on(2)});
    for (const auto& [k, j, i] : indices_of(cube.box())) {
      cube(k, j, i) = values(random);
      const volatile double rounded = factor * cube(k, j, i);
      right(output_on(0, k), output_on(1, j), output_on(2, i)) += rounded;
    }
    const auto field =
        bf::field<Host>(cube.box(), [cube](int k, int j, int i) { return factor * cube(k, j, i); });
    for (const Host& host : host_instances()) {
      const auto sums = bf::reduce(host, field, lattice.grouping(), bf::Sum{});
      // One thread adds each output's cells in turn.
      const double tolerance = host.concurrency() == 1 && lattice.widths[2] == 1 ? 0 : 1e-12;
      int wrong = 0;
      for (std::int64_t output = 0; output < right.size(); ++output) {
        const double sum = right.view().data()[output];
        wrong += std::abs(sums.data()[output] - sum) <= tolerance * sum ? 0 : 1;
      }
      EXPECT_EQ(wrong, 0) << "on " << host.concurrency() << " threads";
    }
  }
}

TEST(LargeGroups, RunAFunctionOnceACell) {
  const Host host = host_instances().front();
  for (const Lattice& lattice : {lattices[0], lattices[4]}) {
    const bf::Box<3> box{.end = lattice.sizes};
    std::vector<int> turns(box.size());
    std::atomic<int> calls = 0;
    const auto field = bf::field<Host>(box, [&](int k, int j, int i) {
      turns[(k * box.end[1] + j) * box.end[2] + i] = ++calls;
      return static_cast<float>(lattice.widths[1] == 1 ? -i : -j);
    });
    const auto [counts, least] = bf::reduce(host, field, lattice.grouping(), bf::Count{}, bf::Min{});
    const int each = lattice.widths[1] * lattice.widths[2];
    EXPECT_EQ(std::count(counts.data(), counts.data() + counts.size(), each), box.size() / each);
    EXPECT_EQ(std::count(least.data(), least.data() + least.size(), 1 - each), box.size() / each);
    EXPECT_EQ(std::ranges::count(turns, 0), 0);
    EXPECT_EQ(calls, box.size());
  }
}

}  // namespace
}  // namespace test
