#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <blockfold/blockfold.hpp>
#include <blockfold/diagnostics.hpp>

#include "race.hpp"
#include "scrambled.hpp"

namespace bench {
namespace {

namespace bf = blockfold;

using Conserved = Kokkos::View<double*****, Kokkos::LayoutRight, Kokkos::HostSpace>;

constexpr int history_columns = 20;

constexpr const char* history_text = R"(
  vx = mx / rho
  vy = my / rho
  vz = mz / rho
  kinetic = 0.5 * (mx * vx + my * vy + mz * vz)
  p = 0.4 * (e - kinetic)
  mass = integral(rho)
  momentum_x = integral(mx)
  momentum_y = integral(my)
  momentum_z = integral(mz)
  energy = integral(e)
  stress_xx = integral(mx * vx)
  stress_yy = integral(my * vy)
  stress_zz = integral(mz * vz)
  stress_xy = integral(mx * vy)
  stress_xz = integral(mx * vz)
  stress_yz = integral(my * vz)
  kinetic_energy = integral(kinetic)
  pressure = integral(p)
  temperature = integral(p / rho)
  sound_speed = integral(sqrt(1.4 * (p / rho)))
  clumping = integral(rho^2)
  flux_x = integral((e + p) * vx)
  flux_y = integral((e + p) * vy)
  flux_z = integral((e + p) * vz)
  dense_mass = integral(rho, where = rho > 1.5))";

/// The same columns, compiled.
auto history_of(const bf::Mesh<3>& mesh, const Conserved& u) {
  return bf::field<Kokkos::HostSpace>(mesh, [u](int b, int k, int j, int i) {
    const auto at = [&](int variable) { return u(b, variable, k + 2, j + 2, i + 2); };
    const double rho = at(0);
    const double mx = at(1);
    const double my = at(2);
    const double mz = at(3);
    const double e = at(4);
    const double vx = mx / rho;
    const double vy = my / rho;
    const double vz = mz / rho;
    const double kinetic = 0.5 * (mx * vx + my * vy + mz * vz);
    const double p = 0.4 * (e - kinetic);
    return Kokkos::Array<double, history_columns>{rho,
                                                  mx,
                                                  my,
                                                  mz,
                                                  e,
                                                  mx * vx,
                                                  my * vy,
                                                  mz * vz,
                                                  mx * vy,
                                                  mx * vz,
                                                  my * vz,
                                                  kinetic,
                                                  p,
                                                  p / rho,
                                                  Kokkos::sqrt(1.4 * (p / rho)),
                                                  rho * rho,
                                                  (e + p) * vx,
                                                  (e + p) * vy,
                                                  (e + p) * vz,
                                                  rho > 1.5 ? rho : 0};
  });
}

Runs history_runs(int blocks, int side) {
  const auto mesh = bf::Mesh<3>::split(
      {{bf::Axis(std::int64_t{blocks} * side), bf::Axis(side), bf::Axis(side)}}, {side, side, side});
  const Conserved u("u", blocks, 5, side + 4, side + 4, side + 4);
  const auto diagnostics = std::make_shared<bf::Diagnostics>(history_text);
  int variable = 0;
  for (const char* name : {"rho", "mx", "my", "mz", "e"}) {
    const auto array = bf::wrap(mesh, u, variable, bf::Ghosts{2});
    bf::for_each(array, [=](int b, int k, int j, int i) {
      array(b, k, j, i) = (variable == 4 ? 9 : 1) +
                          scrambled((((std::int64_t{b} * 5 + variable) * side + k) * side + j) * side + i);
    });
    diagnostics->bind(name, array);
    ++variable;
  }
  const auto row = std::make_shared<std::array<double, history_columns>>();
  return {{"text", "",
           [=] {
             std::ranges::transform(diagnostics->evaluate(), row->begin(),
                                    [](const bf::Diagnostic& one) { return one.value(); });
             return Results{};
           },
           true, *row},
          {"compiled", "",
           [row, history = bf::by_volume(history_of(mesh, u))] {
             std::copy_n(bf::reduce(history, bf::exact(bf::Sum{})).data(), history_columns, row->begin());
             return Results{};
           },
           true, *row}};
}

}  // namespace

void race_diagnostics(const Wanted& wanted, const RaceOptions& options) {
  for (const auto& [blocks, side] : {std::pair{1, 32}, {8, 16}, {64, 8}, {32, 64}, {256, 32}, {2048, 16}}) {
    const std::string title = "diagnostics " + std::to_string(blocks) + "x" + std::to_string(side) + "^3";
    if (!wanted(title)) continue;
    auto seconds = race(title, history_runs(blocks, side), options);
    std::printf("%-31s %10.1f us  %5.2f of the compiled exact call\n", title.c_str(), seconds["text"] * 1e6,
                seconds["text"] / seconds["compiled"]);
  }
}

}  // namespace bench
