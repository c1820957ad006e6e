#include "heat/solver.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

namespace heat {
namespace {

namespace bf = blockfold;
using std::numbers::pi;

struct Mode {
  double amplitude;
  /// Half-waves along x, y and z.
  std::array<int, 3> waves;
};

// The second mode moves the peak off the centre, to which it then drifts.
constexpr std::array<Mode, 2> modes{{{1.0, {1, 1, 1}}, {0.5, {2, 2, 1}}}};

Field make_sines(const std::array<int, 3>& cells) {
  const bf::HostBlock<double, 3> sines("sines", {modes.size(), 3, std::ranges::max(cells)});
  for (std::size_t mode = 0; mode < modes.size(); ++mode) {
    for (int axis = 0; axis < 3; ++axis) {
      for (int i = 0; i < cells[axis]; ++i) {
        sines(mode, axis, i) = std::sin(pi * modes[mode].waves[axis] * (i + 0.5) / cells[axis]);
      }
    }
  }
  return sines.to_device();
}

/// The analytic solution at one time.
struct Analytic {
  Field sines;
  double first;
  double second;

  Analytic(Field tables, double diffusion_time)
      : sines(std::move(tables)),
        first(amplitude(modes[0], diffusion_time)),
        second(amplitude(modes[1], diffusion_time)) {}

  static double amplitude(const Mode& mode, double diffusion_time) {
    const auto [x, y, z] = mode.waves;
    return mode.amplitude * std::exp(-pi * pi * (x * x + y * y + z * z) * diffusion_time);
  }

  KOKKOS_FUNCTION double operator()(int k, int j, int i) const {
    return first * sines(0, 2, k) * sines(0, 1, j) * sines(0, 0, i) +
           second * sines(1, 2, k) * sines(1, 1, j) * sines(1, 0, i);
  }
};

void assign(const Field& u, const Analytic& values) {
  bf::for_each("heat::start", u, KOKKOS_LAMBDA(int k, int j, int i) { u(k, j, i) = values(k, j, i); });
}

/// A ghost that is minus its neighbour puts zero on the wall between them.
void fill_walls(const Field& u) {
  for (int axis = 0; axis < 3; ++axis) {
    bf::Box<3> wall = u.box();
    wall.end[axis] = 1;
    const int dk = axis == 0 ? 1 : 0;
    const int dj = axis == 1 ? 1 : 0;
    const int di = axis == 2 ? 1 : 0;
    const int n = u.extent(axis);
    bf::for_each(
        "heat::walls", wall, KOKKOS_LAMBDA(int k, int j, int i) {
          u(k - dk, j - dj, i - di) = -u(k, j, i);
          u(k + n * dk, j + n * dj, i + n * di) = -u(k + (n - 1) * dk, j + (n - 1) * dj, i + (n - 1) * di);
        });
  }
}

void diffuse(const Field& next, const Field& u, double diffusion_time) {
  const auto weight = [&](int axis) { return diffusion_time * u.extent(axis) * u.extent(axis); };
  const double wz = weight(0);
  const double wy = weight(1);
  const double wx = weight(2);
  bf::for_each(
      "heat::diffuse", u, KOKKOS_LAMBDA(int k, int j, int i) {
        const double twice = 2 * u(k, j, i);
        next(k, j, i) = u(k, j, i) + wx * (u(k, j, i - 1) - twice + u(k, j, i + 1)) +
                        wy * (u(k, j - 1, i) - twice + u(k, j + 1, i)) +
                        wz * (u(k - 1, j, i) - twice + u(k + 1, j, i));
      });
}

Field make_field(const char* label, const std::array<int, 3>& cells) {
  return {label, {cells[2], cells[1], cells[0]}, bf::Ghosts{1}};
}

}  // namespace

Solver::Solver(const Settings& settings)
    : settings_(settings),
      sines_(make_sines(settings.cells)),
      temperature_(make_field("temperature", settings.cells)),
      next_(make_field("next", settings.cells)) {
  assign(temperature_, Analytic(sines_, 0));
}

void Solver::step() {
  fill_walls(temperature_);
  diffuse(next_, temperature_, settings_.diffusivity * settings_.time_step());
  std::swap(temperature_, next_);
  ++steps_taken_;
}

Diagnostics Solver::diagnose() const {
  const double time = steps_taken_ * settings_.time_step();
  const auto [least, peak, mean] =
      bf::reduce("heat::range", temperature_, bf::Min{}, bf::ArgMax{}, bf::Mean{});

  const auto analytic = bf::field(temperature_.box(), Analytic(sines_, settings_.diffusivity * time));
  const auto error = bf::map(KOKKOS_LAMBDA(double a, double b) { return a - b; }, temperature_, analytic);
  const auto [l1, l2, linf] = bf::reduce("heat::error", error, bf::NormL1{}, bf::Rms{}, bf::NormLinf{});
  return {time, least, peak, mean, l1 / static_cast<double>(temperature_.size()), l2, linf};
}

}  // namespace heat
