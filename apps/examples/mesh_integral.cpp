#include <cstdio>
#include <numbers>

#include <blockfold/blockfold.hpp>
#include <blockfold/mpi.hpp>

namespace bf = blockfold;

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    constexpr double pi = std::numbers::pi;

    // A ball in (φ, θ, r), cut into blocks that the ranks share.
    const bf::Grid<3> ball{{bf::Axis(32, 0, 2 * pi).periodic(), bf::Axis(16, 0, pi), bf::Axis(64, 0, 1)},
                           bf::Geometry::spherical};
    const auto mesh = bf::Mesh<3>::split(ball, {16, 16, 16}, bf::mpi_ranks(MPI_COMM_WORLD));
    const auto rho = bf::field(
        mesh, KOKKOS_LAMBDA(int b, int /*k*/, int /*j*/, int i) { return 1 / mesh.position(b, 2, i); });

    // One launch and one collective, with the same bits on any number of ranks.
    const auto [mass, peak] = bf::reduce(bf::by_volume(rho), bf::exact(bf::Sum{}), bf::ArgMax{});
    if (mesh.ranks().rank() == 0) std::printf("mass %.17g, densest at r = %g\n", mass, peak.position[2]);
  }
  MPI_Finalize();
}
