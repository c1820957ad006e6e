#include <CLI/CLI.hpp>
#include <cinttypes>
#include <cstdio>
#include <string>

#include "common/program.hpp"
#include "heat/settings.hpp"
#include "heat/solver.hpp"

namespace {

void print_header(const heat::Settings& settings) {
  using Space = heat::Field::execution_space;
  const bool host_engine = std::is_same_v<Space, Kokkos::DefaultHostExecutionSpace>;
  std::printf(
      "# %d x %d x %d cells, time step %.4e; %s, concurrency %d, %s\n", settings.cells[0], settings.cells[1],
      settings.cells[2], settings.time_step(), Space::name(), Space().concurrency(),
      (host_engine ? std::string("SIMD folds: ") + blockfold::instruction_set() : "team engine").c_str());
  std::printf("%6s %11s %11s %11s %4s %4s %4s %11s %11s %11s %11s\n", "step", "time", "min", "max", "i", "j",
              "k", "mean", "L1_error", "L2_error", "Linf_error");
}

void print_row(int step, const heat::Diagnostics& row) {
  const auto& at = row.peak.index;
  std::printf("%6d %11.4e %11.4e %11.4e %4" PRId64 " %4" PRId64 " %4" PRId64 " %11.4e %11.4e %11.4e %11.4e\n",
              step, row.time, row.least, row.peak.value, at[2], at[1], at[0], row.mean, row.l1, row.l2,
              row.linf);
  std::fflush(stdout);
}

int run(int argc, char** argv) {
  CLI::App app("Solves the 3-D heat equation, and prints its extrema and its errors.", "blockfold-heat");
  std::string deck;
  app.add_option("deck", deck, "A TOML file, such as inputs/heat3d.toml")->required();
  app.set_version_flag("--version", BLOCKFOLD_VERSION);
  CLI11_PARSE(app, argc, argv);

  const heat::Settings settings = heat::read_settings(deck);
  const Kokkos::ScopeGuard kokkos(Kokkos::InitializationSettings().set_disable_warnings(true));
  heat::Solver solver(settings);
  print_header(settings);
  for (int step = 0; step < settings.steps; ++step) {
    if (step % settings.every == 0) print_row(step, solver.diagnose());
    solver.step();
  }
  print_row(settings.steps, solver.diagnose());
  return 0;
}

}  // namespace

int main(int argc, char** argv) { return apps::run_program("blockfold-heat", run, argc, argv); }
