#include <algorithm>

#include "support/engines.hpp"
#include "support/tools.hpp"

// How much the engines allocate for large tables, on more threads than the other tests have.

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

/// Checks a call that writes to a View, and one that keeps its states. Each output has `each` cells of its
/// own number over 10.
template <class Sums, class Field, class Grouping>
void check_team_scratch(const Sums& sums, const Field& field, const Grouping& grouping, int outputs,
                        int each) {
  const auto expect_sums = [&](const double* results) {
    int wrong = 0;
    for (int output = 0; output < outputs; ++output)
      wrong += results[output] == each * (output / 10.0) ? 0 : 1;
    EXPECT_EQ(wrong, 0);
  };
  const bf::Teams teams(host_instances().back());
  const auto into = [&](const Host& /*host*/, bf::Workspace& workspace) {
    bf::reduce_into(teams, workspace, sums, field, grouping, exact(bf::Sum{}));
  };
  EXPECT_LT(scratch_of(into), 44 * outputs);
  expect_sums(sums.data());
  decltype(bf::reduce_state(teams, field, grouping, exact(bf::Sum{}))) state;
  const auto kept = [&](const Host& /*host*/, bf::Workspace& workspace) {
    state = bf::reduce_state(teams, workspace, field, grouping, exact(bf::Sum{}));
  };
  EXPECT_LT(scratch_of(kept), 64 * outputs);
  expect_sums(state.finish().data());
}

TEST(GroupScratch, TeamsTakeTensOfBytesForAnExactBin) {
  constexpr int bins = 1 << 17;
  const Kokkos::View<int*, Kokkos::HostSpace> keys("keys", 2 * bins);
  const Kokkos::View<double*, Kokkos::HostSpace> cells("cells", 2 * bins);
  for (int i = 0; i < 2 * bins; ++i) {
    keys(i) = static_cast<int>(i * 40503U % bins);
    cells(i) = keys(i) / 10.0;
  }
  check_team_scratch(Kokkos::View<double*, Kokkos::HostSpace>("sums", bins + 3), cells,
                     bf::bins(keys, bf::Edges::linear(bins, 0, bins)), bins, 2);
}

// Saving scratch on these values would take several passes, in which the function would find zeros.
TEST(GroupScratch, TeamsCallAFunctionOnceForEachCellOfALargeTable) {
  constexpr int bins = 1 << 13;
  const Kokkos::View<int*, Kokkos::HostSpace> keys("keys", 3 * bins);
  const Kokkos::View<double*, Kokkos::HostSpace> cells("cells", 3 * bins);
  for (int i = 0; i < 3 * bins; ++i) {
    keys(i) = i / 3;
    cells(i) = i % 3 == 1 ? 1e-200 : (1 - i % 3) * 1e200;
  }
  const auto take = [=](int i) { return std::exchange(cells(i), 0); };
  const auto sums =
      bf::reduce(bf::Teams(host_instances().back()), bf::field<Host>(bf::Box<1>{.end = {3 * bins}}, take),
                 bf::bins(keys, bf::Edges::linear(bins, 0, bins)), exact(bf::Sum{}));
  EXPECT_EQ(std::count(sums.begin(), sums.end(), 1e-200), bins);
}

TEST(GroupScratch, TeamsTakeTensOfBytesForAnExactColumnOfAMesh) {
  constexpr int n = 256;
  const auto mesh = bf::Mesh<3>::split({{bf::Axis(2), bf::Axis(n), bf::Axis(n)}}, {1, 64, 64});
  const bf::MeshArray<double, 3, Kokkos::HostSpace> rho("rho", mesh);
  bf::for_each(rho, [&](int b, int k, int j, int i) {
    const auto& corner = mesh.box(b).begin;
    rho(b, k, j, i) = static_cast<double>((corner[1] + j) * n + corner[2] + i) / 10;
  });
  check_team_scratch(Kokkos::View<double**, Kokkos::HostSpace>("sums", n, n), rho, bf::keep_axes(1, 2), n * n,
                     2);
}

}  // namespace
}  // namespace test
