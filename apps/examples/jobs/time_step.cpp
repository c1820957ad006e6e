#include <cstdio>

#include <blockfold/blockfold.hpp>

namespace bf = blockfold;

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::View<double***> velocity("velocity", 16, 16, 16);
  const Kokkos::View<double***> sound("sound speed", 16, 16, 16);
  const double dx = 0.1;
  Kokkos::deep_copy(sound, 1);
  Kokkos::deep_copy(Kokkos::subview(velocity, 3, 4, 5), -3);

  // The job.
  const auto crossing =
      bf::map(KOKKOS_LAMBDA(double v, double c) { return dx / (Kokkos::fabs(v) + c); }, velocity, sound);
  const auto limit = bf::reduce(crossing, bf::require_finite(bf::ArgMin{}));
  std::printf("dt %g, set by cell %s\n", 0.4 * limit.value, to_string(limit.index).c_str());
}
