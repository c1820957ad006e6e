#include <atomic>

#include "support/check.hpp"
#include "support/exact_oracle.hpp"
#include "support/meshes.hpp"

// Computed fields of many tiles, in loops that are vectorised when these are built with optimisation.

namespace test {
namespace {

constexpr int many_cells = 120 * 1024 + 4800;

/// The sums may be added in another order, but nothing else may differ.
template <class Stored>
void expect_stored_results(const Stored& stored) {
  const auto all_folds = [](const Host& host, const auto& field) {
    const auto [sum, l1, l2, low, peak] =
        bf::reduce(host, field, bf::Sum{}, bf::NormL1{}, bf::NormL2{}, bf::ArgMin{}, bf::ArgMax{});
    const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
    return std::tuple(sum, l1,
                      std::tuple(bits(l2), to_string(low.index), to_string(peak.index),
                                 bits(bf::reduce(host, field, bf::Max{})),
                                 bits(bf::reduce(host, field, exact(bf::Sum{})))));
  };
  const auto right = all_folds(Host(), stored);
  for_each_host_instance([&](const Host& host) {
    const auto [sum, l1, rest] = all_folds(host, bf::map([](auto cell) { return cell; }, stored));
    EXPECT_TRUE(close(sum, std::get<0>(right), std::get<1>(right)));
    EXPECT_TRUE(close(l1, std::get<1>(right), std::get<1>(right)));
    EXPECT_EQ(rest, std::get<2>(right));
  });
}

TEST(LargeFunction, HasTheResultsOfTheStoredField) {
  std::mt19937_64 random(11);
  // Rows end in every way, and tiles end within rows and planes.
  for (const auto& [rows, length] : {std::pair{16, 16}, {7, 3}, {33, 32}, {5, 12}, {3, 1045}, {9, 90}}) {
    SCOPED_TRACE(std::to_string(rows) + " rows of " + std::to_string(length));
    const bf::HostBlock<double, 3> block("block", {many_cells / (rows * length) + 1, rows, length},
                                         bf::Ghosts{1});
    for (const Data data : {Data::spread, length == 32 ? Data::special : Data::ties}) {
      scatter<double>(block, block.box(), data, random);
      expect_stored_results(block);
    }
  }
}

TEST(LargeFunction, WithTheFirstIndexFastest) {
  std::mt19937_64 random(14);
  const bf::Box<2> box{.end = {160, many_cells / 160}};
  const Kokkos::View<double**, Kokkos::LayoutLeft, Kokkos::HostSpace> left("left", box.end[0], box.end[1]);
  scatter<double>(left, box, Data::ties, random);
  expect_stored_results(left);
}

TEST(LargeFunction, HasTheSameBitsOnAnyThreadsAndInstructionSet) {
  std::mt19937_64 random(15);
  const bf::HostBlock<double, 2> u("u", {204, 141}, bf::Ghosts{1});
  scatter<double>(u, u.with_ghosts().box(), Data::spread, random);
  const auto field = bf::field<Host>(
      u.box(), [u](int j, int i) { return 0.1 * j + u(j, i) * u(j - 1, i) - 0.3 * u(j, i + 1); });
  const auto results = [&](const Host& host) {
    return std::tuple(bf::reduce(host, field, exact(bf::Sum{})), bf::reduce(host, field, bf::Sum{}),
                      bf::reduce(host, field, std::plus<>()));
  };
  const auto right = results(Host());
  for_each_host_instance([&](const Host& host) { EXPECT_EQ(results(host), right); });
}

TEST(LargeFunction, OnAMeshWithRowsOfSeveralLengths) {
  std::mt19937_64 random(12);
  Blocks blocks;
  std::int64_t end = 0;
  while (end * 5 * 7 < many_cells) {
    const std::int64_t begin = std::exchange(end, end + 16 * static_cast<std::int64_t>(1 + random() % 4));
    blocks.push_back({{{0, 0, begin}, {5, 7, end}}, 0});
  }
  const Array<float> array("array", bf::Mesh<3>(unit_grid({5, 7, end}), blocks), bf::Ghosts{1});
  std::uniform_real_distribution<float> values(-1, 1);
  for (const Spot& spot : spots_of(array.mesh())) array(spot.local) = values(random);
  expect_stored_results(array);
}

TEST(LargeFunction, AnExactSumFollowsAScaleThatChangesWithEveryTile) {
  std::mt19937_64 random(13);
  std::vector<double> values;
  while (std::ssize(values) < many_cells / 2) {
    const int lowest = static_cast<int>(random() % 40);
    for (const double value : spread_values<double>(1024, lowest, lowest + 3, random))
      values.push_back(value);
  }
  // Their negatives follow a few cells on, so that every bit matters.
  const std::vector<double> first = values;
  values.insert(values.end(), 48, 0x1p-900);
  for (const double value : first) values.push_back(-value);
  const auto field = bf::field<Host>(bf::Box<1>{.end = values.size()}, [&](int i) { return values[i]; });
  for (const Host& host : host_instances())
    EXPECT_EQ(bf::reduce(host, field, exact(bf::Sum{})), 48 * 0x1p-900);
}

TEST(LargeFunction, RunsOnceACell) {
  constexpr int length = 141;
  for (const Host& host : host_instances()) {
    std::vector<int> turns(std::size_t{many_cells / length} * length);
    std::atomic<int> calls = 0;
    const auto field = bf::field<Host>(bf::Box<2>{.end = {many_cells / length, length}}, [&](int j, int i) {
      turns[j * length + i] = ++calls;
      return 1.0;
    });
    EXPECT_EQ(bf::reduce(host, field, bf::Sum{}), std::ssize(turns));
    EXPECT_EQ(std::ranges::count(turns, 0), 0);
    EXPECT_EQ(calls, std::ssize(turns));
  }
}

}  // namespace
}  // namespace test
