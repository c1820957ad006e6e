#include "jobs.hpp"
#include "rivals.hpp"

namespace bench {

Runs dot(const State& state) {
  const auto product = [u = state.u](int m, int k, int j, int i) {
    return u(m, 1, k, j, i) * u(m, 2, k, j, i);
  };
  Runs runs{{"blockfold", "",
             [=, box = state.interior] { return Results{bf::reduce(bf::field(box, product), bf::Sum{})}; }}};
  add_reductions<Sums<double>>(runs, state.interior, [=](Sums<double>& sum, int m, int k, int j, int i) {
    sum.at[0] += product(m, k, j, i);
  });
  return runs;
}

}  // namespace bench
