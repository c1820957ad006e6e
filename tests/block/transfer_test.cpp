#include <gmock/gmock.h>

#include <algorithm>

#include "support/engines.hpp"
#include "support/tools.hpp"

// A transfer with no instance waits for every instance, and one with an instance for none.

namespace test {
namespace {

std::ptrdiff_t waits_in(const std::function<void()>& call) {
  return std::ranges::count_if(watch(call).global_fences,
                               [](const std::string& label) { return label.starts_with("blockfold::"); });
}

TEST(Transfer, OfABlockWaitsForEveryInstanceUnlessItNamesOne) {
  bf::DeviceBlock<double, 1> block("block", {8});
  const bf::HostBlock<double, 1> host("host", {8});
  const bf::ComponentBlock<double, 2, 1> pairs("pairs", {8});
  EXPECT_EQ(waits_in([&] { block.fill(1); }), 1);
  EXPECT_EQ(waits_in([&] { block.copy_from(host); }), 1);
  EXPECT_EQ(waits_in([&] { static_cast<void>(block.to_host()); }), 1);
  EXPECT_EQ(waits_in([&] { static_cast<void>(host.to_device()); }), 1);
  EXPECT_EQ(waits_in([&] { pairs.fill(1); }), 1);
  EXPECT_EQ(waits_in([&] { static_cast<void>(pairs.to_host()); }), 1);
  EXPECT_EQ(waits_in([&] {
              block.fill(Device(), 1);
              block.copy_from(Device(), host);
              pairs.fill(Device(), 1);
              static_cast<void>(block.to_host(Device()));
            }),
            0);
  EXPECT_EQ(waits_in([&] { block.resize({9}); }), 1);
}

TEST(Transfer, OfAMeshArrayDoesToo) {
  const bf::MeshArray<double, 1> array("array", bf::Mesh<1>::split({{bf::Axis(8)}}, {4}));
  const auto host = array.to_host();
  EXPECT_EQ(waits_in([&] { array.fill(1); }), 1);
  EXPECT_EQ(waits_in([&] { array.copy_from(host); }), 1);
  EXPECT_EQ(waits_in([&] { static_cast<void>(array.to_host()); }), 1);
  EXPECT_EQ(waits_in([&] { array.fill(Device(), 1); }), 0);
}

}  // namespace
}  // namespace test
