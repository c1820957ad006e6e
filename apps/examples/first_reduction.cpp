#include <cstdio>

#include <blockfold/blockfold.hpp>

namespace bf = blockfold;

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const Kokkos::ScopeGuard kokkos(argc, argv);

  const bf::DeviceBlock<double, 3> rho("rho", {32, 32, 32}, bf::Ghosts{2});
  bf::for_each(rho, KOKKOS_LAMBDA(int k, int j, int i) { rho(k, j, i) = k + j - i; });

  const auto [mass, peak, norm] = bf::reduce(rho, bf::Sum{}, bf::ArgMax{}, bf::NormL2{});  // one pass
  std::printf("mass %g, peak %g at %s, norm %g\n", mass, peak.value, to_string(peak.index).c_str(), norm);
}
