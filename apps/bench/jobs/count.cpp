#include <cstdint>

#include "jobs.hpp"
#include "rivals.hpp"

namespace bench {

Runs count(const State& state) {
  const auto density = [u = state.u](int m, int k, int j, int i) { return u(m, 0, k, j, i); };
  const auto thin = [](double rho) { return rho < 0.6; };
  Runs runs{{"blockfold", "", [=, box = state.interior] {
               return Results{static_cast<double>(bf::reduce(bf::field(box, density), bf::count_if(thin)))};
             }}};
  using Count = Sums<std::int64_t>;
  add_reductions<Count>(runs, state.interior, [=](Count& cells, int m, int k, int j, int i) {
    cells.at[0] += thin(density(m, k, j, i)) ? 1 : 0;
  });
  return runs;
}

}  // namespace bench
