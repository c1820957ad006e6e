#include <gmock/gmock.h>

#include <functional>
#include <thread>

#include "support/engines.hpp"

// Calls from inside a parallel region, or from inside another call.

namespace test {
namespace {

using testing::HasSubstr;

/// Far more cells than one thread would be given.
void expect_calls_stay_on_this_thread() {
  constexpr int side = 150;
  const auto caller = std::this_thread::get_id();
  const bf::Box<2> box{.end = {side, side}};
  std::vector<int> marks(box.size());
  bf::for_each(Host(), box,
               [&](int j, int i) { marks[j * side + i] = std::this_thread::get_id() == caller ? 1 : 0; });
  const auto cells = bf::field<Host>(box, [&](int j, int i) {
    return std::this_thread::get_id() == caller ? 1.0 * j * marks[j * side + i] : NAN;
  });
  EXPECT_EQ(bf::reduce(cells, bf::Sum{}), side * side * (side - 1) / 2);
  EXPECT_EQ(bf::reduce(cells, bf::keep_axes(0), bf::Sum{})(7), 7 * side);
  EXPECT_EQ(bf::reduce(cells, bf::bins(cells, bf::Edges::listed({0, 1.5, 2.5})), bf::Sum{})(1), 2 * side);
  EXPECT_EQ(bf::reduce(cells, bf::runs(cells), bf::Sum{})(9), 9 * side);
}

TEST(Nested, InsideForEach) {
  bf::for_each(Host(), bf::Box<2>{.end = {4, 1}},
               [](int /*j*/, int /*i*/) { expect_calls_stay_on_this_thread(); });
}

TEST(Nested, InsideAKernelOfTheUsersOwn) {
  for (const Host& host : host_instances()) {
    Kokkos::parallel_for(Kokkos::RangePolicy<Host>(host, 0, 4),
                         [](int /*n*/) { expect_calls_stay_on_this_thread(); });
    host.fence();
  }
}

TEST(Nested, InsideAFieldsFunction) {
  const auto ones = bf::field<Host>(bf::Box<1>{.end = 5000}, [](int /*i*/) { return 1.0; });
  const auto totals =
      bf::field<Host>(ones.box(), [&](int i) { return i % 1000 == 0 ? bf::reduce(ones, bf::Sum{}) : 0; });
  for_each_host_engine([&](const auto& engine) { EXPECT_EQ(bf::reduce(engine, totals, bf::Sum{}), 25'000); });
}

#ifdef KOKKOS_ENABLE_OPENMP
TEST(Nested, InsideOpenMP) {
  const bf::HostBlock<double, 2> block("block", {2, 5000});
#pragma omp parallel for num_threads(2)
  for (int row = 0; row < 2; ++row) {
    expect_calls_stay_on_this_thread();
    const auto own = block.sub({{row, 0}, {row + 1, 5000}});
    own.fill(row + 1);
    EXPECT_EQ(bf::reduce(own, bf::Sum{}), 5000 * (row + 1));
    EXPECT_THAT(error_of([&] { bf::reduce(bf::Teams(Host()), own, bf::Sum{}); }),
                HasSubstr("cannot run inside a parallel region"));
  }
}
#endif

TEST(Nested, AWorkspaceMayLiveInsideForEach) {
  const auto ones = view_of(std::vector(5000, 1.0));
  bf::for_each(Host(), bf::Box<2>{.end = {4, 1}}, [&](int /*j*/, int /*i*/) {
    bf::Workspace workspace;
    EXPECT_EQ(bf::reduce(Host(), workspace, ones, bf::Sum{}), 5000);
  });
}

TEST(Nested, AWorkspaceThatIsInUseIsRefused) {
  bf::Workspace workspace;
  const auto sum = [&](const std::function<double(int)>& cell) {
    return bf::reduce(workspace, bf::field<Host>(bf::Box<1>{.end = 3}, [&](int i) { return cell(i); }),
                      bf::Sum{});
  };
  const auto one = [](int /*i*/) { return 1.0; };
  EXPECT_THAT(error_of([&] { sum([&](int /*i*/) { return sum(one); }); }),
              HasSubstr("another call is using it"));
  EXPECT_EQ(sum(one), 3);
}

}  // namespace
}  // namespace test
