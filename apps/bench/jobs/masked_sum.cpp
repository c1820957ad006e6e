#include "jobs.hpp"
#include "rivals.hpp"

namespace bench {

Runs masked_sum(const State& state) {
  const auto density = [u = state.u](int m, int k, int j, int i) { return u(m, 0, k, j, i); };
  const auto hot = [u = state.u](int m, int k, int j, int i) { return u(m, 4, k, j, i) > 1; };
  Runs runs{{"blockfold", "", [=, box = state.interior] {
               return Results{bf::reduce(bf::where(bf::field(box, density), bf::field(box, hot)), bf::Sum{})};
             }}};
  add_reductions<Sums<double>>(runs, state.interior,
                               [u = state.u](Sums<double>& sum, int m, int k, int j, int i) {
                                 if (u(m, 4, k, j, i) > 1) sum.at[0] += u(m, 0, k, j, i);
                               });
  return runs;
}

}  // namespace bench
