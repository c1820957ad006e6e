// Prints how many threads a program would take, in a process that links Kokkos's OpenMP if it has one.

#include <Kokkos_Core.hpp>
#include <cstdio>

#include "common/parallel.hpp"

int main() {
  const apps::World world;
  const Kokkos::ScopeGuard kokkos(world.kokkos_settings());
  std::printf("%d\n", world.threads());
}
