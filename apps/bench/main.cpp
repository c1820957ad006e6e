#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <map>
#include <optional>
#include <regex>
#include <stdexcept>
#include <string>
#include <vector>

#include <blockfold/core/for_each.hpp>
#include <blockfold/engine/instruction_set.hpp>

#include "common/program.hpp"
#include "race.hpp"
#include "runs.hpp"

namespace bench {
namespace {

struct Shape {
  int blocks;
  int side;
  int ghosts;
  std::vector<Job> jobs;
};

std::vector<Shape> shapes() {
  const std::vector<Job> ghosted{Job::sum, Job::max, Job::five, Job::predicate, Job::argmax};
  const std::vector<Job> contiguous{Job::sum, Job::max, Job::norm};
  return {{1, 512, 2, ghosted},    {4096, 32, 2, ghosted}, {16384, 16, 2, ghosted},
          {1, 48, 2, ghosted},     {16, 16, 2, ghosted},   {1, 8, 2, {Job::sum, Job::five}},
          {1, 512, 0, contiguous}, {1, 48, 0, contiguous}};
}

std::string title_of(const Shape& shape, Job job) {
  const std::map<Job, std::string> names{{Job::sum, "sum"},       {Job::max, "max"},
                                         {Job::five, "five"},     {Job::norm, "norm"},
                                         {Job::argmax, "argmax"}, {Job::predicate, "predicate"}};
  return names.at(job) + " " + std::to_string(shape.blocks) + "x" + std::to_string(shape.side) + "^3" +
         (shape.ghosts == 0 ? " contiguous" : "");
}

/// Values that rise from cell to cell, or else pseudo-random ones from -0.25 to 0.75.
Cells make_cells(const Shape& shape, bool rising) {
  const int n = shape.side;
  const int g = shape.ghosts;
  Cells cells("cells", {shape.blocks, n, n, n}, blockfold::Ghosts{0, g, g, g});
  blockfold::for_each(cells, [=](int m, int k, int j, int i) {
    const auto position = static_cast<std::uint64_t>(((std::int64_t{m} * n + k) * n + j) * n + i);
    std::uint64_t bits = (position + 1) * 0x9e3779b97f4a7c15U;
    for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 31U) * 0xd6e8feb86659fd93U;
    cells(m, k, j, i) =
        rising ? static_cast<double>(position) : static_cast<double>(bits >> 11U) * 0x1p-53 - 0.25;
  });
  return cells;
}

Runs runs_for(const Shape& shape, Job job, const Cells& cells) {
  Runs runs;
  add_blockfold(runs, job, cells);
  if (job == Job::argmax) {
    Runs rising;
    add_blockfold(rising, job, make_cells(shape, true));
    for (Run& run : rising) runs.push_back({run.column + " rising", "", run.call, false});
    return runs;
  }
  add_limit(runs, cells);
  add_kokkos(runs, job, cells);
  if (shape.ghosts == 0) add_libraries(runs, job, cells);
  return runs;
}

void print_ratios(const std::string& title, std::map<std::string, double> seconds) {
  if (seconds.contains("Range")) seconds["Kokkos"] = std::min(seconds["Range"], seconds["MDRange"]);
  for (const std::string ours : {"block", "lambda"}) {
    const double time = seconds.at(ours);
    std::printf("%-24s %-6s %10.1f us", title.c_str(), ours.c_str(), time * 1e6);
    if (seconds.contains("limit")) {
      std::printf("  %5.2f of limit, %5.2f of 4 streams; speed-up over", time / seconds["limit"],
                  time / seconds["streams"]);
    }
    for (const char* rival : {"Kokkos", "MDRange", "omp simd", "Kokkos Kernels", "Eigen", "OpenBLAS"}) {
      if (seconds.contains(rival)) std::printf("  %s %5.2f", rival, seconds[rival] / time);
    }
    if (seconds.contains(ours + " rising"))
      std::printf("  %5.2f of that on rising data", seconds[ours + " rising"] / time);
    std::printf("\n");
  }
  std::fflush(stdout);
}

int run(int argc, char** argv) {
  CLI::App app("Times blockfold beside its rivals on the host, and prints ratios of medians.",
               "blockfold-bench");
  std::string filter;
  RaceOptions options;
  app.add_option("filter", filter, "Run the cases that match this regular expression, such as 'five|48'");
  app.add_option("--repetitions", options.repetitions, "Rounds in which every rival is timed once")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_option("--seconds", options.seconds, "The least time for one rival in one round")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_flag("--verbose", options.verbose, "Also print the time of every variant of every rival");
  const Kokkos::ScopeGuard kokkos(argc, argv);
  CLI11_PARSE(app, argc, argv);

  const std::regex wanted(filter);
  bool matched = false;
  std::printf("%s, %d threads, %s; medians of %d rounds\n", Host::name(), Host().concurrency(),
              blockfold::instruction_set(), options.repetitions);
  for (const Shape& shape : shapes()) {
    std::optional<Cells> cells;
    for (const Job job : shape.jobs) {
      const std::string title = title_of(shape, job);
      if (!std::regex_search(title, wanted)) continue;
      matched = true;
      if (!cells) cells = make_cells(shape, false);
      print_ratios(title, race(title, runs_for(shape, job, *cells), options));
    }
  }
  if (!matched) throw std::runtime_error("no case matches '" + filter + "'");
  return 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return apps::run_program("blockfold-bench", bench::run, argc, argv); }
