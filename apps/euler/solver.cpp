#include "euler/solver.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <utility>

#include <blockfold/blockfold.hpp>

#include "euler/problems.hpp"

namespace euler {
namespace {

namespace bf = blockfold;

/// How soon a signal crosses a cell. For an unphysical cell it is minus the number of the fault, so the
/// same `ArgMin` finds those too.
struct CrossingTime {
  State u;
  Gas gas;
  /// One over the width along each axis, or 0 if it is not in use.
  Kokkos::Array<double, 3> rates;

  KOKKOS_FUNCTION double operator()(int b, int k, int j, int i) const {
    const Primitive w = gas.primitive(u(b, k, j, i));
    if (w[0] <= 0) return -3;
    if (w[4] <= 0) return -2;
    const double sound = gas.sound_speed(w);
    double rate = 0;
    for (int along = 0; along < 3; ++along) rate += (Kokkos::fabs(w[1 + along]) + sound) * rates[along];
    return Kokkos::isfinite(rate) && Kokkos::isfinite(w[0]) ? 1 / rate : -1;
  }
};

/// What the history has of a cell.
struct Diagnostics {
  State u;
  Gas gas;

  KOKKOS_FUNCTION Kokkos::Array<double, 8> operator()(int b, int k, int j, int i) const {
    const Conserved cell = u(b, k, j, i);
    const Primitive w = gas.primitive(cell);
    return {cell[0], cell[1], cell[2], cell[3],
            cell[4], w[0],    w[4],    Kokkos::sqrt(Gas::speed_squared(w)) / gas.sound_speed(w)};
  }
};

void find_pressure(const bf::MeshArray<double, 3>& pressure, const State& u, Gas gas) {
  bf::for_each(
      "euler::pressure", pressure,
      KOKKOS_LAMBDA(int b, int k, int j, int i) { pressure(b, k, j, i) = gas.primitive(u(b, k, j, i))[4]; });
}

void start(const State& u, const Settings& settings) {
  const InitialState initial(settings);
  const bf::Mesh<3>& mesh = u.parts[0].mesh();
  std::vector<bf::MeshArray<double, 3, Kokkos::HostSpace>> host;
  host.reserve(5);
  for (int n = 0; n < 5; ++n) host.emplace_back("start", mesh);
  bf::for_each("euler::start", host[0], [&](int b, int k, int j, int i) {
    const auto& corner = mesh.box(b).begin;
    const Conserved cell = initial({corner[2] + i, corner[1] + j, corner[0] + k});
    for (int n = 0; n < 5; ++n) host[n](b, k, j, i) = cell[n];
  });
  Kokkos::fence("euler::start");
  for (int n = 0; n < 5; ++n) u.parts[n].copy_from(host[n]);
}

void read(const bf::Snapshot& snapshot, const State& u) {
  for (int n = 0; n < 5; ++n) snapshot.read_into(u.parts[n].label(), u.parts[n]);
}

/// Whether an array differs from the snapshot's field of the same name.
bool differs(const bf::MeshArray<double, 3>& array, const bf::Snapshot& snapshot) {
  const auto stored = snapshot.read<double>(array.label(), array.mesh());
  return bf::reduce("euler::restart", bf::map(bf::op::NotEqual{}, array, stored), bf::LogicalOr{});
}

}  // namespace

Solver::Solver(const Settings& settings, const bf::Ranks& ranks)
    : settings_(settings),
      mesh_(apps::make_mesh(settings.mesh, ranks, settings.lower, settings.upper,
                            settings.boundary == Boundary::periodic)),
      scheme_(settings, mesh_),
      now_(mesh_),
      next_(mesh_) {
  start(now_, settings);
  if (const std::string fault = inspect(now_); !fault.empty())
    throw std::runtime_error("the initial state has " + fault);
}

double Solver::progress() const {
  return step >= settings_.most_steps
             ? 1
             : std::max(time / settings_.end, static_cast<double>(step) / settings_.most_steps);
}

std::string Solver::inspect(const State& state) {
  CrossingTime crossing{state, {settings_.gamma}, {}};
  for (int along = 0; along < 3; ++along)
    crossing.rates[along] = settings_.mesh.cells[along] > 1 ? 1 / settings_.width(along) : 0;
  const auto least =
      timed([&] { return bf::reduce("euler::time_step", bf::field(mesh_, crossing), bf::ArgMin{}); });
  if (least.value > 0) {
    limit_ = least;
    return "";
  }
  const char* const faults[] = {"NaN or infinity", "a pressure that is not positive",
                                "a density that is not positive"};
  char text[200];
  std::snprintf(text, sizeof text, "%s in block %d, at x = %g, y = %g, z = %g",
                faults[static_cast<int>(-least.value) - 1], least.block, least.position[2], least.position[1],
                least.position[0]);
  return text;
}

void Solver::advance() {
  const std::string name = "step " + std::to_string(step + 1);
  // `inspect` leaves no NaN in the limit for `std::min` to drop.
  const double stable = time + settings_.cfl * limit_.value;
  const double later = std::min(stable, settings_.end);
  if (later == time)
    throw apps::Breakdown(name + " is too short to change the time, because of cell " +
                          to_string(limit_.index));
  scheme_.step(now_, next_, later - time);
  if (const std::string fault = inspect(next_); !fault.empty())
    throw apps::Breakdown(name + " gives " + fault);
  std::swap(now_, next_);
  if (later < stable) short_step_start_ = time;
  time = later;
  ++step;
}

std::vector<apps::Entry> Solver::diagnose() {
  const auto total = bf::exact(bf::Sum{});
  const auto [mass, x, y, z, energy, density, pressure, mach] = timed([&] {
    return bf::reduce("euler::history", bf::by_volume(bf::field(mesh_, Diagnostics{now_, {settings_.gamma}})),
                      bf::each(total, total, total, total, total, bf::MinMax{}, bf::MinMax{}, bf::Max{}));
  });
  constexpr auto hidden = apps::Entry::Shown::hidden;
  return {{"time", time},
          {"dt", settings_.cfl * limit_.value},
          apps::whole("dt_i", limit_.index[2]),
          apps::whole("dt_j", limit_.index[1]),
          apps::whole("dt_k", limit_.index[0]),
          {"mass", mass},
          {"momentum_x", x, hidden},
          {"momentum_y", y, hidden},
          {"momentum_z", z, hidden},
          {"energy", energy},
          {"density_min", density.min},
          {"density_max", density.max},
          {"pressure_min", pressure.min, hidden},
          {"pressure_max", pressure.max, hidden},
          {"mach_max", mach}};
}

std::vector<apps::Field> Solver::fields() {
  const bf::MeshArray<double, 3> pressure("pressure", mesh_);
  find_pressure(pressure, now_, {settings_.gamma});
  const auto& u = now_.parts;
  return {u[0], u[1], u[2], u[3], u[4], pressure};
}

std::string Solver::restore(const bf::Snapshot& snapshot) {
  read(snapshot, now_);
  const bf::Grid<3> grid = snapshot.mesh<3>().grid();
  for (int along = 0; along < 3; ++along) {
    const bf::Axis& axis = grid.axes[2 - along];
    if (axis.face(0) != settings_.lower[along] || axis.face(axis.cells()) != settings_.upper[along])
      return "has another domain than the deck";
  }
  if (time > settings_.end || step > settings_.most_steps) return "is past the deck's end";
  if (const std::string fault = inspect(now_); !fault.empty()) return "has " + fault;
  const bf::MeshArray<double, 3> pressure("pressure", mesh_);
  find_pressure(pressure, now_, {settings_.gamma});
  return differs(pressure, snapshot) ? "has another gas.gamma than the deck" : "";
}

std::optional<Solver::Earlier> Solver::before_short_step() {
  if (!short_step_start_) return std::nullopt;
  const auto& u = next_.parts;
  return Earlier{*short_step_start_, {u[0], u[1], u[2], u[3], u[4]}};
}

bool Solver::retake_short_step(const bf::Snapshot& earlier, const bf::Snapshot& snapshot) {
  // The snapshot may have been edited or replaced since, and then it is what the user means.
  read(earlier, now_);
  scheme_.step(now_, next_, time - earlier.time());
  bool leads_to_it = true;
  for (int n = 0; n < 5; ++n) leads_to_it = leads_to_it && !differs(next_.parts[n], snapshot);
  if (!leads_to_it || !inspect(now_).empty()) {
    read(snapshot, now_);
    return false;
  }
  time = earlier.time();
  --step;
  advance();
  return true;
}

}  // namespace euler
