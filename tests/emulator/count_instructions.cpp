// Prints the emulator's counts for each cell of some calls, on a field that fills its device many times over.
//
//   blockfold-count [WORD]      only the cases whose names contain WORD

#include <cmath>
#include <cstdio>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include <blockfold/blockfold.hpp>

#include "emulator/counters.hpp"

namespace bf = blockfold;

namespace {

constexpr int side = 128;
constexpr bf::Coordinates<3> sizes{side, side, side};

using Cube = bf::DeviceBlock<double, 3>;
using MeshCube = bf::MeshArray<double, 3, Kokkos::DefaultExecutionSpace::memory_space>;

/// `value` takes the distance from the centre, which is 1 at a corner.
Cube cube_of(const std::function<double(double)>& value) {
  const bf::HostBlock<double, 3> host("cube", sizes);
  std::vector<double> squares(side);
  for (int n = 0; n < side; ++n) squares[n] = std::pow((2.0 * n + 1) / side - 1, 2) / 3;
  double* cell = &host(0, 0, 0);
  for (const double z : squares) {
    for (const double y : squares) {
      for (const double x : squares) *cell++ = value(std::sqrt(z + y + x));
    }
  }
  return host.to_device();
}

template <class Array>
struct Fill {
  Array array;

  template <class... Index>
  KOKKOS_FUNCTION void operator()(Index... index) const {
    array(index...) = 1.5;
  }
};

class Table {
 public:
  explicit Table(std::string word) : word_(std::move(word)) {
    std::printf("For each of %d^3 cells of double:\n%-34s %12s %12s %8s %10s %8s %9s\n", side, "",
                "instructions", "issue slots", "atomics", "colliding", "bytes", "launches");
  }

  void add(const std::string& name, const std::function<void()>& call) const {
    if (name.find(word_) == std::string::npos) return;
    Kokkos::fence();
    emulator::take_counters();
    call();
    Kokkos::fence();
    const emulator::Counters work = emulator::take_counters();
    const auto each = [](std::uint64_t count) { return static_cast<double>(count) / (side * side * side); };
    std::printf("%-34s %12.1f %12.1f %8.3f %10.3f %8.1f %9d\n", name.c_str(), each(work.instructions),
                each(work.issue_slots), each(work.atomics), each(work.colliding_atomics),
                each(32 * work.sectors), static_cast<int>(work.launches));
    std::fflush(stdout);
  }

 private:
  std::string word_;
};

void count(const Table& table) {
  std::mt19937_64 random(1);
  const auto uniform = [&](double /*radius*/) { return static_cast<double>(random() >> 11U) * 0x1p-53; };
  const Cube values = cube_of(uniform);
  table.add("Sum", [&] { bf::reduce(values, bf::Sum{}); });
  table.add("exact Sum", [&] { bf::reduce(values, exact(bf::Sum{})); });
  const Cube gaussian = cube_of([](double radius) { return std::pow(1e-300, radius * radius); });
  table.add("exact Sum of a Gaussian to 1e-300", [&] { bf::reduce(gaussian, exact(bf::Sum{})); });
  table.add("sums of rows", [&] { bf::reduce(values, bf::over_axes(2), bf::Sum{}); });
  table.add("sums of windows of 2^3", [&] { bf::reduce(values, bf::windows(2, 2, 2), bf::Sum{}); });

  const auto edges = bf::Edges::linear(48, 0, 1);
  const auto in_bins = [&](const std::string& kind, const Cube& keys) {
    table.add("sum in 48 bins, " + kind, [&] { bf::reduce(values, bf::bins(keys, edges), bf::Sum{}); });
    table.add("exact sum in 48 bins, " + kind,
              [&] { bf::reduce(values, bf::bins(keys, edges), exact(bf::Sum{})); });
  };
  in_bins("smooth keys", cube_of([](double radius) { return radius; }));
  in_bins("random keys", cube_of(uniform));
  in_bins("one key", cube_of([](double /*radius*/) { return 0.5; }));

  const auto mesh = bf::Mesh<3>::split({{bf::Axis(side), bf::Axis(side), bf::Axis(side)}}, {32, 32, 32});
  const MeshCube array("array", mesh, bf::Ghosts{2});
  table.add("for_each on a box", [&] { bf::for_each(values, Fill<Cube>{values}); });
  table.add("for_each on a mesh", [&] { bf::for_each(array, Fill<MeshCube>{array}); });
  for (const int axis : {0, 2}) {
    table.add("a mesh's keep_axes(" + std::to_string(axis) + ")",
              [&] { bf::reduce(array, bf::keep_axes(axis), bf::Sum{}); });
  }
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const Kokkos::ScopeGuard kokkos(argc, argv);
  count(Table(argc > 1 ? argv[1] : ""));
}
