#include <limits>

#include "jobs.hpp"
#include "rivals.hpp"

namespace bench {
namespace {

struct Shortest {
  double value = std::numeric_limits<double>::infinity();
  Kokkos::Array<int, 4> index = {};

  void join(const Shortest& other) {
    if (other.value < value) *this = other;
  }

  Results results() const { return {value, 1.0 * index[0], 1.0 * index[1], 1.0 * index[2], 1.0 * index[3]}; }
};

}  // namespace

/// The variables are density, velocity and pressure.
Runs time_step(const State& state) {
  const auto crossing = [u = state.u, dx = state.spacing](int m, int k, int j, int i) {
    const double sound = Kokkos::sqrt(1.4 * u(m, 4, k, j, i) / u(m, 0, k, j, i));
    const double flow =
        Kokkos::fabs(u(m, 1, k, j, i)) + Kokkos::fabs(u(m, 2, k, j, i)) + Kokkos::fabs(u(m, 3, k, j, i));
    return dx(m) / (flow + sound);
  };
  Runs runs{{"blockfold", "", [=, box = state.interior] {
               const auto limit = bf::reduce(bf::field(box, crossing), bf::ArgMin{});
               Results results{limit.value};
               for (int axis = 0; axis < 4; ++axis)
                 results[1 + axis] = static_cast<double>(limit.index[axis]);
               return results;
             }}};
  add_reductions<Shortest>(runs, state.interior, [=](Shortest& least, int m, int k, int j, int i) {
    const double time = crossing(m, k, j, i);
    if (time < least.value) least = {time, {m, k, j, i}};
  });
  return runs;
}

}  // namespace bench
