#include <CLI/CLI.hpp>
#include <cinttypes>
#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "common/history.hpp"
#include "common/parallel.hpp"
#include "heat/settings.hpp"
#include "heat/solver.hpp"

namespace {

/// The table on standard output, and the history file.
class Report {
 public:
  Report(const heat::Settings& settings, const heat::Solver& solver)
      : history_(settings.directory, {"step", "time", "min", "max", "max_i", "max_j", "max_k", "mean",
                                      "l1_error", "l2_error", "linf_error"}) {
    using Space = heat::Field::execution_space;
    const auto& mesh = solver.temperature().mesh();
    const bool host_engine =
        std::is_same_v<Space, Kokkos::DefaultHostExecutionSpace> && !settings.team_engine;
    std::printf(
        "# %d x %d x %d cells, blocks %d, time step %.4e; ranks %d, %s, concurrency %d, %s\n",
        settings.cells[0], settings.cells[1], settings.cells[2], mesh.total_block_count(),
        settings.time_step(), mesh.ranks().size(), Space::name(), Space().concurrency(),
        (host_engine ? std::string("SIMD folds: ") + blockfold::instruction_set() : "team engine").c_str());
    std::printf("%6s %11s %11s %11s %4s %4s %4s %11s %11s %11s %11s\n", "step", "time", "min", "max", "i",
                "j", "k", "mean", "L1_error", "L2_error", "Linf_error");
  }

  void add(int step, const heat::Diagnostics& row) {
    const auto& at = row.peak.index;
    history_.add({static_cast<double>(step), row.time, row.least, row.peak.value, static_cast<double>(at[2]),
                  static_cast<double>(at[1]), static_cast<double>(at[0]), row.mean, row.l1, row.l2,
                  row.linf});
    std::printf(
        "%6d %11.4e %11.4e %11.4e %4" PRId64 " %4" PRId64 " %4" PRId64 " %11.4e %11.4e %11.4e %11.4e\n", step,
        row.time, row.least, row.peak.value, at[2], at[1], at[0], row.mean, row.l1, row.l2, row.linf);
    std::fflush(stdout);
  }

 private:
  apps::History history_;
};

int run(const apps::World& world, int argc, char** argv) {
  CLI::App app("Solves the 3-D heat equation, and reports its extrema and its errors.", "blockfold-heat");
  std::string deck;
  std::vector<std::string> overrides;
  bool team_engine = false;
  app.add_option("deck", deck, "A TOML file, such as inputs/heat3d.toml")->required();
  app.add_option("--set", overrides, "Override a key of the deck, as in --set 'mesh.block=[16,16,16]'")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  app.add_flag("--team-engine", team_engine, "Reduce with the GPU's engine, even on a host");
  app.set_version_flag("--version", BLOCKFOLD_VERSION);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return world.is_first() ? app.exit(error) : error.get_exit_code();
  }

  heat::Settings settings = heat::read_settings(deck, overrides, 1.0 * world.ranks_here / world.ranks.size());
  settings.team_engine = team_engine;
  const Kokkos::ScopeGuard kokkos(world.kokkos_settings());
  heat::Solver solver(settings, world.ranks);
  std::optional<Report> report;
  world.ranks.together([&] {
    if (world.is_first()) report.emplace(settings, solver);
  });
  for (int step = 0;; ++step) {
    if (step % settings.every == 0 || step == settings.steps) {
      const heat::Diagnostics row = solver.diagnose();
      if (report) report->add(step, row);
    }
    if (step == settings.steps) return 0;
    solver.step();
  }
}

}  // namespace

int main(int argc, char** argv) { return apps::run_parallel_program("blockfold-heat", run, argc, argv); }
