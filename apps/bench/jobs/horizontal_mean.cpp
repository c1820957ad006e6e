#include <functional>

#include "jobs.hpp"
#include "rivals.hpp"

namespace bench {

/// The height is k in 3-D, and j in 2-D.
Runs horizontal_mean(const State& state) {
  const auto density = [u = state.u](int m, int k, int j, int i) { return u(m, 0, k, j, i); };
  const bf::Box<4> box = state.interior;
  const int axis = state.shape.dimensions == 3 ? 1 : 2;
  const auto heights = static_cast<int>(box.extent(axis));
  const Values means("means", heights);
  Runs runs{run_into("blockfold", "", means, [=] {
    bf::reduce_into(means, bf::field(box, density), bf::keep_axes(axis), bf::Mean{});
  })};

  const double scale = heights / static_cast<double>(box.size());
  const auto height_of = [axis](int /*m*/, int k, int j) { return (axis == 1 ? k : j) - ghosts; };
  add_array_reductions(runs, box, means, height_of, density, std::plus<>(), scale);
  runs.push_back(run_into("Kokkos", "rows, by height", means, [=] {
    Kokkos::parallel_for("rival", IntRange(0, heights), [=](int height) __attribute__((flatten)) {
      const int k = axis == 1 ? ghosts + height : 0;
      const int first = axis == 1 ? box.begin[2] : ghosts + height;
      const int last = axis == 1 ? box.end[2] : first + 1;
      double total = 0;
      for (int m = 0; m < box.end[0]; ++m) {
        for (int j = first; j < last; ++j) {
          double row = 0;
          for (int i = box.begin[3]; i < box.end[3]; ++i) row += density(m, k, j, i);
          total += row;
        }
      }
      means(height) = total * scale;
    });
  }));
  return runs;
}

}  // namespace bench
