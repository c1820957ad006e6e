#include <cstdio>

#include <blockfold/blockfold.hpp>
#include <blockfold/diagnostics.hpp>

namespace bf = blockfold;

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  // The code's own state: (block, variable, k, j, i), with two ghosts on each side.
  const Kokkos::View<double*****> u("u", 8, 2, 20, 20, 20);
  Kokkos::deep_copy(u, 3);
  const auto mesh = bf::Mesh<3>::split({{bf::Axis(32), bf::Axis(32), bf::Axis(32)}}, {16, 16, 16});
  const auto energy = bf::wrap(mesh, u, 1, bf::Ghosts{2});

  bf::Diagnostics diagnostics(R"(
    mass   = integral(rho)
    shells = mean(p / rho, weight = rho * volume, by = bins(radius(0.5, 0.5, 0.5), 8, 0, 0.5)))");
  diagnostics.bind("rho", bf::wrap(mesh, u, 0, bf::Ghosts{2}));
  diagnostics.bind(
      "p", bf::field(mesh, KOKKOS_LAMBDA(int b, int k, int j, int i) { return 0.4 * energy(b, k, j, i); }));

  const bf::DiagnosticResults results = diagnostics.evaluate();
  std::printf("mass %g, central temperature %g\n", results["mass"].value(), results["shells"].value(0));
}
