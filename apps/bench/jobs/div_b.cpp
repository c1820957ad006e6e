#include "jobs.hpp"
#include "rivals.hpp"

namespace bench {
namespace {

/// Variables 1 to 3 are the field on a cell's lower faces. In 2-D the step along k is zero.
auto divergence_of(const State& state) {
  return [u = state.u, dx = state.spacing, step = state.shape.dimensions - 2](int m, int k, int j, int i) {
    return Kokkos::fabs((u(m, 1, k, j, i + 1) - u(m, 1, k, j, i)) +
                        (u(m, 2, k, j + 1, i) - u(m, 2, k, j, i)) +
                        (u(m, 3, k + step, j, i) - u(m, 3, k, j, i))) /
           dx(m);
  };
}

constexpr auto larger = [](double a, double b) { return a > b ? a : b; };

struct Largest {
  double value = 0;

  void join(const Largest& other) { value = larger(value, other.value); }
  Results results() const { return {value}; }
};

}  // namespace

Runs div_b(const State& state) {
  const auto divergence = divergence_of(state);
  Runs runs{{"blockfold", "", [=, box = state.interior] {
               return Results{bf::reduce(bf::field(box, divergence), bf::Max{})};
             }}};
  add_reductions<Largest>(runs, state.interior, [=](Largest& largest, int m, int k, int j, int i) {
    largest.join({divergence(m, k, j, i)});
  });
  return runs;
}

Runs div_b_per_block(const State& state) {
  const auto divergence = divergence_of(state);
  const bf::Box<4> box = state.interior;
  const Values maxima("maxima", state.shape.blocks);
  Runs runs{run_into("blockfold", "", maxima, [=] {
    bf::reduce_into(maxima, bf::field(box, divergence), bf::per_block(), bf::Max{});
  })};
  add_array_reductions(runs, box, maxima, [](int m, int /*k*/, int /*j*/) { return m; }, divergence, larger);
  runs.push_back(run_into("Kokkos", "rows, by block", maxima, [=] {
    Kokkos::parallel_for("rival", IntRange(0, box.end[0]), [=](int m) __attribute__((flatten)) {
      double largest = 0;
      for (int k = box.begin[1]; k < box.end[1]; ++k) {
        for (int j = box.begin[2]; j < box.end[2]; ++j) {
          for (int i = box.begin[3]; i < box.end[3]; ++i) largest = larger(largest, divergence(m, k, j, i));
        }
      }
      maxima(m) = largest;
    });
  }));
  return runs;
}

}  // namespace bench
