#include <gmock/gmock.h>

#include <vector>

#include "mpi/splits.hpp"

namespace test {
namespace {

using testing::HasSubstr;

TEST(TreeOnRanks, SharesItsLeavesAndItsErrors) {
  const bf::Grid<2> grid{{bf::Axis(4, 0, 2), bf::Axis(12, 0, 3)}};
  const std::vector<bf::LogicalLocation> leaves{{2, 0}, {3, 2, 0}, {3, 3, 0}, {3, 2, 1}, {3, 3, 1}, {2, 2}};
  on_each_split([&](MPI_Comm /*communicator*/, const bf::Ranks& ranks, const auto& /*engine*/) {
    auto own = share_of(leaves, ranks);
    const auto build = [&] { return bf::Mesh<2>::from_tree(grid, {4, 4}, 2, own, ranks); };
    const auto mesh = build();
    EXPECT_EQ(mesh.block_count(), std::ssize(own));
    EXPECT_EQ(bf::reduce(bf::volumes(mesh), bf::Sum{}), 6);

    const bool last = ranks.rank() == ranks.size() - 1;
    const Kokkos::View<double*, Shared> row("row", last ? 2 : 1);
    EXPECT_THAT(error_of([&] { bf::reduce_into(row, bf::volumes(mesh), bf::Sum{}); }),
                HasSubstr("has length 2, but the results need 1"));

    if (last) own.push_back({2, 3});
    EXPECT_THAT(error_of(build), HasSubstr("has lx1 = 3"));
    if (last) own.back() = {2, 1};
    EXPECT_THAT(error_of(build), HasSubstr("leave out the blocks that have been refined"));
  });
}

}  // namespace
}  // namespace test
