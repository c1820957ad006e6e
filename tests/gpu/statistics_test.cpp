#include <gmock/gmock.h>

#include <algorithm>
#include <vector>

#include "gpu/twins.hpp"

namespace test {
namespace {

TEST(Gpu, CovariancesAgreeWithTheHost) {
  const auto x = random_block({4, 9, 41}, 3);
  const auto y = random_block({4, 9, 41}, 5);
  const auto both = [](const auto& engine, const auto& first, const auto& second) {
    return bf::reduce(engine, bf::zip(first, second), exact(bf::Covariance{}), bf::Correlation{});
  };
  const auto right = both(Host(), x, y);
  const auto pair = std::pair(x.to_device(), y.to_device());
  for_each_launch([&](const auto& teams) {
    const auto [covariance, correlation] = both(teams, pair.first, pair.second);
    EXPECT_EQ(covariance, std::get<0>(right));
    EXPECT_NEAR(correlation, std::get<1>(right), 1e-13);
  });
}

TEST(Gpu, FingerprintsAndTheLargestCellsAreTheHosts) {
  const auto host = random_block({4, 9, 41}, 3);
  const auto right = bf::reduce(Host(), host, bf::Fingerprint{}, bf::Largest<3>{});
  const auto device = host.to_device();
  for_each_launch([&](const auto& teams) {
    const auto [digest, largest] = bf::reduce(teams, device, bf::Fingerprint{}, bf::Largest<3>{});
    EXPECT_EQ(to_string(digest), to_string(std::get<0>(right)));
    for (int place = 0; place < 3; ++place)
      EXPECT_EQ(to_string(largest[place].index), to_string(std::get<1>(right)[place].index));
  });
}

TEST(Gpu, AMedianIsTheMiddleCell) {
  // More cells than the search would copy whole.
  const auto host = random_block({21, 61, 61}, 30);
  std::vector<double> cells(host.box().size());
  for (std::int64_t place = 0; place < host.box().size(); ++place)
    cells[place] = host(place / 61 / 61, place / 61 % 61, place % 61);
  const auto middle = cells.begin() + std::ssize(cells) / 2;
  std::ranges::nth_element(cells, middle);
  EXPECT_EQ(bf::reduce(bf::Teams(Device()), host.to_device(), bf::Median{}), *middle);
}

TEST(Gpu, AProjectionOfARefinedMeshHasTheHostsBits) {
  const bf::Mesh<2> mesh({{bf::Axis(8), bf::Axis(12)}}, {{{{0, 0}, {8, 12}}, 0}, {{{4, 6}, {12, 16}}, 1}});
  const bf::MeshArray<double, 2, Kokkos::HostSpace> host("host", mesh);
  bf::for_each(host, [&](int block, int j, int i) { host(block, j, i) = 1 / (1.0 + block + 3 * j + i); });
  Kokkos::fence();
  const auto columns = bf::at_level(mesh, 1, bf::keep_axes(1));
  const auto right = bf::reduce(Host(), bf::by_volume(host), columns, exact(bf::Sum{}));
  const auto device = host.to_device();
  for_each_launch([&](const auto& teams) {
    EXPECT_TRUE(
        std::ranges::equal(bf::reduce(teams, bf::by_volume(device), columns, exact(bf::Sum{})), right));
  });
}

}  // namespace
}  // namespace test
