#include "support/engines.hpp"

// The spellings of a user's code, with KOKKOS_LAMBDA on the default execution space. nvcc allows no such
// lambda in the body of a test, so each is in a function.

namespace test {

// NOLINTBEGIN(misc-use-internal-linkage)
void blocks_and_fields() {
  const bf::HostBlock<double, 3> host("rho", {4, 5, 6}, bf::Ghosts{2});
  host(1, 2, 3) = 3;
  host(3, 0, 0) = -4;
  host(-1, 0, 0) = 100;
  const bf::DeviceBlock<double, 3> rho = host.to_device();
  const bf::DeviceBlock<double, 3> reference("reference", {4, 5, 6});
  bf::for_each(reference, KOKKOS_LAMBDA(int k, int j, int i) { reference(k, j, i) = 1; });

  EXPECT_EQ(bf::reduce(rho, bf::Sum{}), -1);
  EXPECT_EQ(bf::reduce(rho, KOKKOS_LAMBDA(double a, double b) { return a > b ? a : b; }), 3);
  const auto [low, peak, norm] = bf::reduce(rho, bf::Min{}, bf::ArgMax{}, bf::NormL2{});
  EXPECT_EQ(low, -4);
  EXPECT_EQ(to_string(peak.index), "(1, 2, 3)");
  EXPECT_EQ(norm, 5);

  const auto wet = bf::where(rho, KOKKOS_LAMBDA(double x) { return x > 0; });
  const auto error = bf::map(KOKKOS_LAMBDA(double a, double b) { return a - b; }, rho, reference);
  EXPECT_EQ(bf::reduce("wet", Device(), wet, bf::Count{}), 1);
  EXPECT_EQ(bf::reduce(error, bf::NormLinf{}), 5);
}

void a_codes_own_array() {
  const Kokkos::View<double*****> u("u", 3, 5, 36, 36, 36);
  Kokkos::deep_copy(u, 2);
  const auto energy = bf::field(
      bf::Box<4>{.begin = {0, 2, 2, 2}, .end = {u.extent(0), 34, 34, 34}},
      KOKKOS_LAMBDA(int m, int k, int j, int i) { return u(m, 4, k, j, i); });
  const Kokkos::View<double> total("total");
  bf::reduce_into(total, energy, bf::with_identity(KOKKOS_LAMBDA(double a, double b) { return a + b; }, 0.0));
  EXPECT_EQ(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), total)(), 196'608);

  const auto [sum, returned] = bf::reduce(energy, bf::Sum{}, Kokkos::Max<double, Device>(total));
  EXPECT_EQ(sum, 196'608);
  EXPECT_EQ(returned, 2);
  EXPECT_EQ(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), total)(), 2);
}
// NOLINTEND(misc-use-internal-linkage)

namespace {

TEST(Device, BlocksAndFields) { blocks_and_fields(); }
TEST(Device, ACodesOwnArray) { a_codes_own_array(); }

TEST(Device, PlainLambdasStillRunOnTheHost) {
  const std::vector<double> table{1, -2, 3};
  const auto values = bf::field<Kokkos::HostSpace>(bf::Box<1>{.end = 3}, [table](int i) { return table[i]; });
  const auto squares =
      bf::map([](double x) { return x * x; }, bf::where(values, [](double x) { return x > 0; }));
  EXPECT_EQ(bf::reduce(squares, [](double a, double b) { return a + b; }), 10);
}

}  // namespace
}  // namespace test
