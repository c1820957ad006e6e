#include <cstdint>
#include <vector>

#include <blockfold/blockfold.hpp>

#include "runs.hpp"
#include "scrambled.hpp"

namespace bench {
namespace {

namespace bf = blockfold;

template <class Array>
Run on_wrapped(const char* column, const Array& array, int side, bool summing) {
  bf::for_each(array, [=](int m, int k, int j, int i) {
    array(m, k, j, i) = scrambled(((std::int64_t{m} * side + k) * side + j) * side + i);
  });
  Kokkos::fence("fill");
  if (summing) return {column, "", [=] { return Results{bf::reduce(array, bf::Sum{})}; }};
  return {column, "", [=] {
            bf::for_each(array, [=](int m, int k, int j, int i) { array(m, k, j, i) += 1; });
            Kokkos::fence("for_each");
            return Results{array(0, 0, 0, 0), array(1, 1, 2, 3)};
          }};
}

}  // namespace

void add_layouts(Runs& runs, int blocks, int side, bool summing) {
  const bf::Grid<3> column{{bf::Axis(std::int64_t{blocks} * side), bf::Axis(side), bf::Axis(side)}};
  const auto mesh = bf::Mesh<3>::split(column, {side, side, side});
  const int n = side + 4;
  const Kokkos::View<double****, Kokkos::LayoutRight, Kokkos::HostSpace> right("right", blocks, n, n, n);
  const Kokkos::View<double****, Kokkos::LayoutLeft, Kokkos::HostSpace> left("left", blocks, n, n, n);
  std::vector<Kokkos::View<double***, Kokkos::LayoutLeft, Kokkos::HostSpace>> list;
  list.reserve(blocks);
  for (int block = 0; block < blocks; ++block) list.emplace_back("block", n, n, n);
  runs.push_back(on_wrapped("right", bf::wrap(mesh, right, bf::Ghosts{2}), side, summing));
  runs.push_back(on_wrapped("left", bf::wrap(mesh, left, bf::Ghosts{2}), side, summing));
  runs.push_back(on_wrapped("left blocks", bf::wrap(mesh, list, bf::Ghosts{2}), side, summing));
}

}  // namespace bench
