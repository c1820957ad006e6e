#include "support/check.hpp"

namespace test {
namespace {

// Packets have 16 cells, sections 128 and tiles 1024.
TEST(Shapes, LengthsAroundEveryBoundary) {
  for (const int boundary : {1, 4, 16, 32, 128, 256, 1024, 2048, 3072, 7168}) {
    for (const int length : {boundary - 1, boundary, boundary + 1})
      check_block<float, 1>({length}, {length % 7});
  }
}

TEST(Shapes, RowsAroundEveryBoundary) {
  for (const int row : {1, 2, 3, 4, 8, 15, 16, 17, 32, 47, 48, 49, 100, 1023, 1024, 1040, 3072, 3088}) {
    check_block<double, 3>({2, 1 + 1500 / row, row}, {1, 1, 1 + row % 3});
  }
}

template <class T>
void check_every_short_row() {
  std::mt19937_64 random(10);
  for (int row = 1; row <= 50; ++row) {
    // The second box ends with the array, so a sanitizer sees any read past its last row.
    const Kokkos::View<T***, Kokkos::HostSpace> padded("padded", 1 + 300 / row, 7, row + 1);
    for (const int first : {0, 1}) {
      const bf::Box<3> box{{0, 0, first}, {padded.extent(0), 7, first + row}};
      const auto right = oracle(scatter<T>(padded, box, Data::spread, random)).hash;
      for_each_instruction_set([&] {
        EXPECT_EQ(bf::reduce(host_instances().front(), bf::field(box, padded), OrderedHash{}), right)
            << "rows of " << row;
      });
    }
  }
}

TEST(Shapes, EveryShortRowOfEachSizeOfCell) {
  check_every_short_row<std::int8_t>();
  check_every_short_row<float>();
  check_every_short_row<double>();
}

// Addresses repeat with a period of at most 192 packets, which may be a row, a plane or neither.
TEST(Shapes, PlanesAroundTheLongestPeriod) {
  for (const int rows : {1, 5, 64, 191, 192, 193}) check_block<double, 3>({4, rows, 16}, {0, 1, 2});
}

TEST(Shapes, SeededSizesAndGhosts) {
  std::mt19937 random(7);
  const auto below = [&](unsigned limit) { return random() % limit; };
  for (int trial = 0; trial < 12; ++trial) {
    const unsigned row = trial % 2 == 0 ? 16 * (1 + below(4)) : 1 + below(70);
    check_block<double, 3>({1 + below(12), 1 + below(12), row}, {below(3), below(2), below(2)});
  }
}

// From 4 MiB on, each thread reads several runs of tiles at once.
TEST(Shapes, TooLargeForTheCache) {
  std::mt19937_64 random(9);
  for (const int row : {96, 100}) {
    const bf::HostBlock<double, 3> block("block", {63, 87, row}, bf::Ghosts{1});
    const auto indices = indices_of(block.box());
    for (const Data data : {Data::spread, Data::ties, Data::special}) {
      const auto cells = scatter<double>(block, block.box(), data, random);
      const auto right = oracle(cells);
      for_each_host_instance([&](const Host& host) {
        const auto [count, sum, peak] = bf::reduce(host, block, bf::Count{}, bf::Sum{}, bf::ArgMax{});
        EXPECT_EQ(count, right.count);
        EXPECT_TRUE(close(sum, right.sum, right.magnitudes));
        expect_located(peak, right.greatest, cells, indices);
        EXPECT_TRUE(
            close(bf::reduce(host, block, bf::NormL2{}), std::sqrt(right.squares), std::sqrt(right.squares)));
      });
    }
  }
}

TEST(Shapes, Empty) {
  check_block<double, 3>({0, 4, 4}, {1, 1, 1});
  check_block<double, 3>({4, 4, 0}, {0, 0, 0});
}

}  // namespace
}  // namespace test
