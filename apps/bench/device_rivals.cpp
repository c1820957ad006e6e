#include "device_rivals.hpp"

#include <algorithm>
#include <string>

#include "device_cub.hpp"

namespace bench {
namespace {

struct SumOfLine {
  Line line;

  KOKKOS_FUNCTION void operator()(int index, double& sum) const { sum += line(index); }
};

/// The sizes are known only at run time, as they are to blockfold.
struct SumOfCells {
  DeviceCells::view_type u;
  unsigned side;
  int ghosts;

  KOKKOS_FUNCTION void operator()(int m, int k, int j, int i, double& sum) const {
    sum += u(m, k + ghosts, j + ghosts, i + ghosts);
  }
  KOKKOS_FUNCTION void operator()(unsigned index, double& sum) const {
    const unsigned row = index / side;
    const unsigned plane = row / side;
    sum += u(plane / side, plane % side + ghosts, row % side + ghosts, index % side + ghosts);
  }
};

template <class Policy, class Functor>
Run kokkos_sum(const std::string& variant, const Policy& policy, const Functor& functor) {
  return {"Kokkos", variant, [=] {
            double sum = 0;
            Kokkos::parallel_reduce("rival", policy, functor, sum);
            return Results{sum};
          }};
}

#ifdef KOKKOS_ENABLE_CUDA
Run cub_sum(const Line& line) {
  const Kokkos::View<double, Kokkos::SharedHostPinnedSpace> sum("sum");
  const auto reduce = with_cub_scratch([=](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceReduce::Sum(scratch, bytes, line.data(), sum.data(), line.extent_int(0), stream);
  });
  return {"CUB", "", [=] {
            reduce();
            Kokkos::Cuda().fence("rival");
            return Results{sum()};
          }};
}
#endif

}  // namespace

void add_device_rivals(Runs& runs, const Line& line) {
  runs.push_back(
      kokkos_sum("", Kokkos::RangePolicy<Kokkos::IndexType<int>>(0, line.extent_int(0)), SumOfLine{line}));
#ifdef KOKKOS_ENABLE_CUDA
  runs.push_back(cub_sum(line));
#endif
}

void add_device_rivals(Runs& runs, const DeviceCells& cells) {
  const int side = cells.extent(3);
  const SumOfCells sum{cells.view(), static_cast<unsigned>(side), cells.ghosts(3)};
  runs.push_back(kokkos_sum("flat", Kokkos::RangePolicy<Kokkos::IndexType<unsigned>>(0, cells.size()), sum));
  using Range = Kokkos::MDRangePolicy<Kokkos::Rank<4, Kokkos::Iterate::Right, Kokkos::Iterate::Right>,
                                      Kokkos::IndexType<int>>;
  // A tile of zeros is Kokkos's own choice.
  for (const int rows : {0, 4, 8}) {
    const int one = std::min(rows, 1);
    runs.push_back(kokkos_sum(
        "MDRange " + std::to_string(rows),
        Range({0, 0, 0, 0}, {cells.extent(0), side, side, side}, {one, one, rows, one * side}), sum));
  }
}

}  // namespace bench
