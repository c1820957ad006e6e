#include <algorithm>

#include "support/engines.hpp"
#include "support/tools.hpp"

// How much the host engine allocates for large tables, on more threads than the other tests have.

namespace test {
namespace {

Host sixteen_threads() {
#ifdef KOKKOS_ENABLE_OPENMP
  return Host(16);
#else
  return {};
#endif
}

/// The bytes that a call allocates in a new workspace. It must allocate none when it is repeated.
std::uint64_t scratch_of(const std::function<void(const Host&, bf::Workspace&)>& call) {
  const Host host = sixteen_threads();
  bf::Workspace workspace;
  const std::uint64_t bytes = watch([&] { call(host, workspace); }).allocated_bytes;
  EXPECT_EQ(watch([&] { call(host, workspace); }).allocated_bytes, 0);
  return bytes;
}

TEST(GroupScratch, ExactColumnSumsOfAMeshTakeLessThanTheMesh) {
  constexpr int n = 512;
  // Each thread's blocks cover many of the columns.
  const auto mesh = bf::Mesh<3>::split({{bf::Axis(16), bf::Axis(n), bf::Axis(n)}}, {4, 32, 32});
  const bf::MeshArray<double, 3, Kokkos::HostSpace> rho("rho", mesh);
  rho.fill(0.1);
  const Kokkos::View<double**, Kokkos::HostSpace> sums("sums", n, n);
  const std::uint64_t bytes = scratch_of([&](const Host& host, bf::Workspace& workspace) {
    bf::reduce_into(host, workspace, sums, rho, bf::keep_axes(1, 2), exact(bf::Sum{}));
  });
  EXPECT_LT(bytes, 16'000'000);
  EXPECT_EQ(std::count(sums.data(), sums.data() + sums.size(), 16 * 0.1), n * n);
}

TEST(GroupScratch, ThreadsShareALargeTableOfBins) {
  constexpr int bins = 1 << 19;
  constexpr int each = 4;
  const bf::Box<1> box{.end = {each * bins}};
  // An odd factor permutes the bins.
  const auto keys = bf::field<Host>(box, [](int i) { return static_cast<int>(i * 40503U % bins); });
  const auto grouping = bf::bins(keys, bf::Edges::linear(bins, 0, bins));
  const Kokkos::View<int*, Kokkos::HostSpace> peaks("peaks", bins + 3);
  const Kokkos::View<std::int64_t*, Kokkos::HostSpace> sums("sums", bins + 3);
  const std::uint64_t bytes = scratch_of([&](const Host& host, bf::Workspace& workspace) {
    bf::reduce_into(host, workspace, std::tie(sums, peaks), keys, grouping, bf::Sum{}, bf::Max{});
  });
  EXPECT_LT(bytes, 40 * bins);
  int wrong = 0;
  for (int bin = 0; bin < bins; ++bin) wrong += sums(bin) == each * bin && peaks(bin) == bin ? 0 : 1;
  EXPECT_EQ(wrong, 0);
}

}  // namespace
}  // namespace test
