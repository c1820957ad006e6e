#include <algorithm>
#include <cstdint>
#include <string>

#include "device_race.hpp"
#include "device_state.hpp"
#include "jobs/jobs.hpp"

// The jobs of jobs/jobs.hpp, as functors that a device can run. The host's form keeps its own formulas,
// because g++ inlines less of its rivals when they come from a shared header.

namespace bench {

/// The runs of a job, and where they leave their results if it is grouped.
struct DeviceJob {
  Runs runs;
  Line outputs = {};  // NOLINT(readability-redundant-member-init): lets a braced list omit it.
};

namespace {

namespace bf = blockfold;

using Variables = DeviceState::Variables;

bf::Teams<Kokkos::DefaultExecutionSpace> on_device() { return bf::Teams(Kokkos::DefaultExecutionSpace()); }

/// blockfold's run of a job with one result.
template <class Field, class Reducer>
Run ours_alone(const Field& field, const Reducer& reducer) {
  return {"blockfold", "",
          [=] { return Results{static_cast<double>(bf::reduce(on_device(), field, reducer))}; }};
}

template <class T, int Count = 1, class Combine = Adding>
struct Totals {
  T at[Count] = {};

  KOKKOS_FUNCTION void join(const Totals& other) {
    for (int n = 0; n < Count; ++n) at[n] = Combine{}(at[n], other.at[n]);
  }

  Results results() const {
    Results all{};
    std::copy_n(at, Count, all.begin());
    return all;
  }
};

/// A function of a cell, as a rival's total.
template <class Function, class Combine = Adding>
struct AsTotal {
  Function function;

  KOKKOS_FUNCTION auto operator()(int m, int k, int j, int i) const {
    return Totals<decltype(function(m, k, j, i)), 1, Combine>{{function(m, k, j, i)}};
  }
};

struct Variable {
  Variables u;
  int variable;

  KOKKOS_FUNCTION double operator()(int m, int k, int j, int i) const { return u(m, variable, k, j, i); }
};

struct Crossing {
  Variables u;
  Line dx;

  KOKKOS_FUNCTION double operator()(int m, int k, int j, int i) const {
    const double sound = Kokkos::sqrt(1.4 * u(m, 4, k, j, i) / u(m, 0, k, j, i));
    const double flow =
        Kokkos::fabs(u(m, 1, k, j, i)) + Kokkos::fabs(u(m, 2, k, j, i)) + Kokkos::fabs(u(m, 3, k, j, i));
    return dx(m) / (flow + sound);
  }
};

struct Shortest {
  double value = Kokkos::Experimental::infinity_v<double>;
  int index[4] = {};

  KOKKOS_FUNCTION void join(const Shortest& other) {
    if (other.value < value) *this = other;
  }

  Results results() const { return {value, 1.0 * index[0], 1.0 * index[1], 1.0 * index[2], 1.0 * index[3]}; }
};

struct LocatedCrossing {
  Crossing crossing;

  KOKKOS_FUNCTION Shortest operator()(int m, int k, int j, int i) const {
    return {crossing(m, k, j, i), {m, k, j, i}};
  }
};

struct Densities {
  Variables u;

  KOKKOS_FUNCTION Kokkos::Array<double, 8> operator()(int m, int k, int j, int i) const {
    const double rho = u(m, 0, k, j, i);
    const double mx = u(m, 1, k, j, i);
    const double my = u(m, 2, k, j, i);
    const double mz = u(m, 3, k, j, i);
    const double half = 0.5 / rho;
    return {rho, mx, my, mz, u(m, 4, k, j, i), half * mx * mx, half * my * my, half * mz * mz};
  }
};

struct Volume {
  Line volume;

  KOKKOS_FUNCTION double operator()(int m, int /*k*/, int /*j*/, int /*i*/) const { return volume(m); }
};

struct Amounts {
  Densities densities;
  Line volume;

  KOKKOS_FUNCTION Totals<double, 8> operator()(int m, int k, int j, int i) const {
    const auto values = densities(m, k, j, i);
    Totals<double, 8> amounts;
    for (int n = 0; n < 8; ++n) amounts.at[n] = volume(m) * values[n];
    return amounts;
  }
};

template <class Reducer>
DeviceJob integrals(const DeviceState& state, const Reducer& reducer) {
  const auto cells = bf::weighted(bf::field(state.interior(), Densities{state.u}),
                                  bf::field(state.interior(), Volume{state.volume}));
  Runs runs{{"blockfold", "", [=] {
               const auto totals = bf::reduce(on_device(), cells, reducer);
               Results results{};
               std::copy_n(totals.data(), 8, results.begin());
               return results;
             }}};
  add_total_rivals(runs, state, Amounts{{state.u}, state.volume});
  return {runs};
}

struct IsHot {
  Variables u;

  KOKKOS_FUNCTION bool operator()(int m, int k, int j, int i) const { return u(m, 4, k, j, i) > 1; }
};

struct HotDensity {
  Variables u;

  KOKKOS_FUNCTION double operator()(int m, int k, int j, int i) const {
    return u(m, 4, k, j, i) > 1 ? u(m, 0, k, j, i) : 0;
  }
};

struct IsThin {
  KOKKOS_FUNCTION bool operator()(double rho) const { return rho < 0.6; }
};

struct OneIfThin {
  Variables u;

  KOKKOS_FUNCTION std::int64_t operator()(int m, int k, int j, int i) const {
    return IsThin{}(u(m, 0, k, j, i)) ? 1 : 0;
  }
};

struct Product {
  Variables u;

  KOKKOS_FUNCTION double operator()(int m, int k, int j, int i) const {
    return u(m, 1, k, j, i) * u(m, 2, k, j, i);
  }
};

struct Divergence {
  Variables u;
  Line dx;

  KOKKOS_FUNCTION double operator()(int m, int k, int j, int i) const {
    return Kokkos::fabs((u(m, 1, k, j, i + 1) - u(m, 1, k, j, i)) +
                        (u(m, 2, k, j + 1, i) - u(m, 2, k, j, i)) +
                        (u(m, 3, k + 1, j, i) - u(m, 3, k, j, i))) /
           dx(m);
  }
};

/// A rival's segment is a plane of a block, and `planes` of them in a row share an output.
template <class Function>
struct Planes {
  Unravelled<Function> cells;
  unsigned planes;
  unsigned outputs;
  double scale;

  KOKKOS_FUNCTION unsigned output(unsigned plane) const { return plane / planes % outputs; }
  KOKKOS_FUNCTION double value(unsigned plane, unsigned n) const { return cells(plane, n) * scale; }
};

template <class Combine, class Function>
void add_plane_rivals(DeviceJob& job, unsigned blocks, unsigned side, const Function& function,
                      unsigned planes, double scale = 1) {
  add_segment_rivals<Combine>(
      job.runs, job.outputs, blocks * side, side * side,
      Planes<Function>{{function, side}, planes, static_cast<unsigned>(job.outputs.size()), scale});
}

struct Error {
  Variables u;
  Variables solution;

  KOKKOS_FUNCTION double operator()(int m, int v, int k, int j, int i) const {
    return u(m, v, k, j, i) - solution(m, v, k, j, i);
  }
};

/// Its first index numbers the variables of all the blocks.
struct Distance {
  Error error;

  KOKKOS_FUNCTION double operator()(int array, int k, int j, int i) const {
    return Kokkos::fabs(error(array / DeviceState::variables, array % DeviceState::variables, k, j, i));
  }
};

struct Eighths {
  Variables u;
  /// In coarse cells.
  unsigned side;

  KOKKOS_FUNCTION static unsigned output(unsigned coarse) { return coarse; }

  KOKKOS_FUNCTION double value(unsigned coarse, unsigned n) const {
    const auto fine = [&](unsigned index, unsigned half) {
      return DeviceState::ghosts + index % side * 2 + half % 2;
    };
    const unsigned row = coarse / side;
    const unsigned plane = row / side;
    return 0.125 * u(plane / side, 0, fine(plane, n / 4), fine(row, n / 2), fine(coarse, n));
  }
};

struct Mass {
  Variables u;
  Line volume;

  KOKKOS_FUNCTION double operator()(int m, int k, int j, int i) const { return u(m, 0, k, j, i) * volume(m); }
};

struct BinnedMass {
  Mass mass;
  EvenBins bins;

  KOKKOS_FUNCTION KeyedValue operator()(int m, int k, int j, int i) const {
    return {bins(mass.u(m, 4, k, j, i)), mass(m, k, j, i)};
  }
};

struct BinnedCells {
  Unravelled<BinnedMass> cells;

  KOKKOS_FUNCTION KeyedValue keyed(unsigned index) const { return cells(index); }
};

}  // namespace

DeviceJob time_step(const DeviceState& state) {
  const Crossing crossing{state.u, state.spacing};
  const auto times = bf::field(state.interior(), crossing);
  Runs runs{{"blockfold", "", [=] {
               const auto limit = bf::reduce(on_device(), times, bf::ArgMin{});
               Results results{limit.value};
               for (int axis = 0; axis < 4; ++axis)
                 results[1 + axis] = static_cast<double>(limit.index[axis]);
               return results;
             }}};
  add_total_rivals(runs, state, LocatedCrossing{crossing});
  return {runs};
}

DeviceJob volume_sums(const DeviceState& state) { return integrals(state, bf::Sum{}); }

DeviceJob exact_volume_sums(const DeviceState& state) { return integrals(state, bf::exact(bf::Sum{})); }

DeviceJob masked_sum(const DeviceState& state) {
  const bf::Box<4> box = state.interior();
  Runs runs{
      ours_alone(bf::where(bf::field(box, Variable{state.u, 0}), bf::field(box, IsHot{state.u})), bf::Sum{})};
  add_total_rivals(runs, state, AsTotal<HotDensity>{{state.u}});
  return {runs};
}

DeviceJob count(const DeviceState& state) {
  Runs runs{ours_alone(bf::field(state.interior(), Variable{state.u, 0}), bf::count_if(IsThin{}))};
  add_total_rivals(runs, state, AsTotal<OneIfThin>{{state.u}});
  return {runs};
}

DeviceJob dot(const DeviceState& state) {
  Runs runs{ours_alone(bf::field(state.interior(), Product{state.u}), bf::Sum{})};
  add_total_rivals(runs, state, AsTotal<Product>{{state.u}});
  return {runs};
}

DeviceJob div_b(const DeviceState& state) {
  const Divergence divergence{state.u, state.spacing};
  Runs runs{ours_alone(bf::field(state.interior(), divergence), bf::Max{})};
  add_total_rivals(runs, state, AsTotal<Divergence, Maximising>{divergence});
  return {runs};
}

DeviceJob div_b_per_block(const DeviceState& state) {
  const Divergence divergence{state.u, state.spacing};
  const Line maxima("maxima", state.blocks());
  DeviceJob job{{ours_into(maxima, bf::field(state.interior(), divergence), bf::per_block(), bf::Max{})},
                maxima};
  add_plane_rivals<Maximising>(job, state.blocks(), state.side, divergence, state.side);
  return job;
}

DeviceJob l1_errors(const DeviceState& state) {
  constexpr int variables = DeviceState::variables;
  const Error error{state.u, state.solution};
  const bf::Box<4> cells = state.interior();
  const bf::Box<5> box{.begin = {0, 0, cells.begin[1], cells.begin[2], cells.begin[3]},
                       .end = {cells.end[0], variables, cells.end[1], cells.end[2], cells.end[3]}};
  const Line norms("norms", variables);
  DeviceJob job{{ours_into(norms, bf::field(box, error), bf::keep_axes(1), bf::NormL1{})}, norms};
  add_plane_rivals<Adding>(job, state.blocks() * variables, state.side, Distance{error}, state.side);
  return job;
}

DeviceJob horizontal_mean(const DeviceState& state) {
  const Variable density{state.u, 0};
  const Line means("means", state.side);
  DeviceJob job{{ours_into(means, bf::field(state.interior(), density), bf::keep_axes(1), bf::Mean{})},
                means};
  add_plane_rivals<Adding>(job, state.blocks(), state.side, density, 1, 1.0 * state.side / state.cells());
  return job;
}

DeviceJob coarsening(const DeviceState& state) {
  const unsigned side = state.side / 2;
  const Line means("means", state.cells() / 8);
  const Kokkos::View<double****, Kokkos::LayoutRight> coarse(means.data(), state.blocks(), side, side, side);
  DeviceJob job{{ours_into(coarse, bf::field(state.interior(), Variable{state.u, 0}), bf::windows(1, 2, 2, 2),
                           bf::Mean{})},
                means};
  add_segment_rivals(job.runs, means, state.cells() / 8, 8, Eighths{state.u, side});
  return job;
}

DeviceJob histogram(const DeviceState& state) {
  const EvenBins bins{64, 0.52, 1.48};
  const auto edges = bf::Edges::linear(static_cast<int>(bins.count), bins.lower, bins.upper);
  const Mass mass{state.u, state.volume};
  const bf::Box<4> box = state.interior();
  const Line totals("totals", edges.outputs());
  return {{ours_into(totals, bf::field(box, mass), bf::bins(bf::field(box, Variable{state.u, 4}), edges),
                     bf::Sum{}),
           scatter_view_rival(totals, state.cells(), BinnedCells{{{mass, bins}, state.side}})},
          totals};
}

void race_device_jobs(std::int64_t size, const Wanted& wanted, const RaceOptions& options) {
  for (const int side : {16, 32}) {
    const int blocks = std::max(static_cast<int>(size / 16 / side / side / side), 2);
    Line storage;
    DeviceState state{};
    for (const auto& named : all_jobs<DeviceJob, DeviceState>) {
      const std::string title = std::string(named.name) + " " + std::to_string(side) + "^3";
      if (!wanted(title)) continue;
      if (!storage.is_allocated()) state = make_device_state(blocks, side, storage);
      DeviceJob job = named.make(state);
      const std::int64_t values = std::int64_t{state.cells()} * named.arrays;
      add_read(job.runs, storage, values);
      if (job.outputs.is_allocated()) check_outputs(title, job.runs, job.outputs);
      report(title, job.runs, values, options);
    }
  }
}

}  // namespace bench
