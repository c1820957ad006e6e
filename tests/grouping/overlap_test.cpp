#include <gmock/gmock.h>

#include <random>
#include <set>

#include <blockfold/detail/grouping/strided_memory.hpp>

#include "support/engines.hpp"

namespace test {
namespace {

using bf::detail::StridedMemory;
using testing::HasSubstr;

std::set<const char*> bytes_of(const StridedMemory& memory) {
  std::set<const char*> bytes;
  for (int byte = 0; byte < memory.cell_bytes; ++byte)
    bytes.insert(static_cast<const char*>(memory.first) + byte);
  for (int axis = 0; axis < memory.rank; ++axis) {
    std::set<const char*> more;
    for (const char* const byte : bytes) {
      for (int step = 0; step < memory.axes[axis].extent; ++step)
        more.insert(byte + step * memory.axes[axis].stride);
    }
    bytes = more;
  }
  return bytes;
}

TEST(Overlap, IsSharingAByte) {
  std::mt19937_64 random(1);
  const auto below = [&](int end) { return static_cast<std::int64_t>(random() % end); };
  const std::vector<char> buffer(1000);
  const auto some_memory = [&] {
    StridedMemory memory{&buffer[below(40)], 1 + below(4)};
    for (auto axes = below(4); axes > 0; --axes) memory.add_axis(below(40), below(5));
    return memory;
  };
  int overlaps = 0;
  for (int round = 0; round < 20'000; ++round) {
    const StridedMemory a = some_memory();
    const StridedMemory b = some_memory();
    const auto bytes = bytes_of(a);
    const bool shared =
        std::ranges::any_of(bytes_of(b), [&](const char* byte) { return bytes.contains(byte); });
    ASSERT_EQ(overlap(a, b), shared) << round;
    overlaps += shared ? 1 : 0;
  }
  EXPECT_GT(overlaps, 1000);
}

/// `u(j, i, variable)`, whose variables interleave.
struct Variables {
  Kokkos::View<double***, Kokkos::LayoutRight, Shared> u{"u", 8, 8, 2};

  Variables() {
    for (std::size_t at = 0; at < u.size(); ++at) u.data()[at] = static_cast<double>(at);
  }

  auto square(int variable, int begin, int end) const {
    return Kokkos::subview(u, std::pair(begin, end), std::pair(begin, end), variable);
  }

  auto line(int variable) const { return Kokkos::subview(u, 0, std::pair(0, 4), variable); }
};

TEST(Overlap, AnOutputAmongTheCellsIsRefusedUnlessTheyOnlyInterleave) {
  for_each_engine([](const auto& engine) {
    const Variables all;
    const auto coarsen = [&](const auto& output, const auto& cells) {
      bf::reduce_into(engine, output, cells, bf::windows(2, 2), bf::Max{});
      Kokkos::fence();
    };
    EXPECT_EQ(
        error_of([&] { coarsen(all.square(0, 4, 8), all.square(0, 0, 8)); }),
        "blockfold::reduce_into: an output overlaps \"u\", which the call reads; write to another array");
    EXPECT_EQ(all.u(4, 4, 0), 72);
    coarsen(all.square(1, 4, 8), all.square(0, 0, 8));
    // Only the cells of the box are read.
    coarsen(all.square(0, 4, 6), bf::field(bf::Box<2>{.end = {4, 4}}, all.square(0, 0, 8)));
    for (int j = 0; j < 4; ++j) {
      for (int i = 0; i < 4; ++i) EXPECT_EQ(all.u(4 + j, 4 + i, 1), 32 * j + 4 * i + 18);
    }
    EXPECT_EQ(all.u(5, 5, 0), 54);
  });
}

TEST(Overlap, MasksKeysAndOtherOutputsCountToo) {
  const Variables all;
  const auto cells = all.square(0, 0, 4);
  const auto others = all.square(1, 0, 4);
  const auto output = all.line(1);
  EXPECT_THAT(
      error_of([&] { bf::reduce_into(output, bf::where(cells, others), bf::keep_axes(0), bf::Max{}); }),
      HasSubstr("an output overlaps"));
  EXPECT_THAT(error_of([&] {
                bf::reduce_into(output, cells, bf::bins(others, bf::Edges::linear(1, 0, 1)), bf::Max{});
              }),
              HasSubstr("an output overlaps"));
  EXPECT_THAT(error_of([&] {
                bf::reduce_into(std::tie(output, output), cells, bf::keep_axes(0), bf::Max{}, bf::Min{});
              }),
              HasSubstr("two of the outputs overlap"));
}

TEST(Overlap, AMeshArrayIsItsInteriors) {
  const bf::MeshArray<double, 1, Shared> array("array", bf::Mesh<1>::split({{bf::Axis(8)}}, {4}),
                                               bf::Ghosts{2});
  array.fill(1);
  const auto sum_into = [&](int i) {
    bf::reduce_into(Kokkos::View<double*, Shared>(&array(1, i), 2), array, bf::per_block(), bf::Sum{});
    Kokkos::fence();
  };
  EXPECT_THAT(error_of([&] { sum_into(3); }), HasSubstr("an output overlaps \"array\""));
  sum_into(4);
  EXPECT_EQ(std::pair(array(1, 4), array(1, 5)), std::pair(4.0, 4.0));
}

TEST(Overlap, AnUngroupedResultMayReplaceACell) {
  for_each_engine([](const auto& engine) {
    const auto cells = view_of(std::vector(5000, 1.0));
    bf::reduce_into(engine, Kokkos::subview(cells, 4999), cells, bf::Sum{});
    Kokkos::fence();
    EXPECT_EQ(cells(4999), 5000);
  });
}

}  // namespace
}  // namespace test
