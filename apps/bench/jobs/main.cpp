#include <algorithm>
#include <cmath>
#include <cstdio>
#include <regex>
#include <stdexcept>
#include <string>
#include <vector>

#include "../race_options.hpp"
#include "common/program.hpp"
#include "jobs.hpp"
#include "state.hpp"

namespace bench {
namespace {

struct Case {
  const NamedJob<Runs, State>* job;
  /// Its line of the table, such as "dot 3D out".
  std::string line;
  bool in_cache;
  Shape shape;
  double speed_up = 0;

  std::string title() const { return line + " " + std::to_string(shape.side); }
  std::size_t stored() const { return shape.stored() * (job->arrays > variables ? 2 : 1); }
};

std::vector<Case> cases_matching(const std::string& filter) {
  const std::regex pattern(filter);
  std::vector<Case> cases;
  for (const auto& job : all_jobs<Runs, State>) {
    for (const bool in_cache : {true, false}) {
      for (const int dimensions : {2, 3}) {
        const std::string line =
            std::string(job.name) + (dimensions == 2 ? " 2D" : " 3D") + (in_cache ? " in" : " out");
        for (const int side : row_lengths) {
          const Case one{&job, line, in_cache, shape_for(dimensions, side, in_cache, job.arrays)};
          if (std::regex_search(one.title(), pattern)) cases.push_back(one);
        }
      }
    }
  }
  if (cases.empty()) throw std::runtime_error("no case matches '" + filter + "'");
  return cases;
}

void print_heading() {
  std::printf("%-20s", "cells in a row");
  for (const int side : row_lengths) std::printf("%6d", side);
  std::printf("\n");
}

void print_line(const std::vector<Case>& cases, const std::string& line) {
  std::printf("%-20s", line.c_str());
  for (const int side : row_lengths) {
    const auto found = std::ranges::find_if(
        cases, [&](const Case& one) { return one.line == line && one.shape.side == side; });
    if (found == cases.end()) {
      std::printf("%6s", "-");
    } else {
      std::printf("%6.2f", found->speed_up);
    }
  }
  std::printf("\n");
  std::fflush(stdout);
}

/// The launcher knows these lines by their first word.
void print_summary(const std::vector<Case>& cases) {
  constexpr Runs (*exact)(const State&) = exact_volume_sums;
  double logarithms = 0;
  const Case* worst[2] = {};
  for (const Case& one : cases) {
    logarithms += std::log(one.speed_up);
    const Case*& slot = worst[one.job->make == exact ? 1 : 0];
    if (slot == nullptr || one.speed_up < slot->speed_up) slot = &one;
  }
  std::printf("summary, %s flags: geometric mean %.2f of %zu cases", BENCH_FLAGS,
              std::exp(logarithms / static_cast<double>(cases.size())), cases.size());
  if (worst[0] != nullptr) std::printf("; worst %.2f (%s)", worst[0]->speed_up, worst[0]->title().c_str());
  if (worst[1] != nullptr)
    std::printf("; worst exact %.2f (%s)", worst[1]->speed_up, worst[1]->title().c_str());
  std::printf("\n");
}

void race_jobs(std::vector<Case> cases, RaceOptions options) {
  const Values storage = make_storage(std::ranges::max_element(cases, {}, &Case::stored)->stored());
  std::printf("Speed-up over the best plain Kokkos: %s flags, %s, %d threads, %s; medians of %d rounds\n",
              BENCH_FLAGS, Kokkos::DefaultExecutionSpace::name(),
              Kokkos::DefaultExecutionSpace().concurrency(), bf::instruction_set(), options.repetitions);
  print_heading();
  for (Case& one : cases) {
    const Shape& shape = one.shape;
    if (options.verbose)
      std::printf("  %s: %d blocks of %dx%dx%d\n", one.title().c_str(), shape.blocks, shape.planes,
                  shape.side, shape.side);
    // Dropping saves little in cache, where one interruption can also make the best rival look slow.
    options.drop_slow = !one.in_cache;
    const auto seconds = race(one.title(), one.job->make(make_state(storage, shape)), options);
    one.speed_up = seconds.at("Kokkos") / seconds.at("blockfold");
    if (&one == &cases.back() || (&one + 1)->line != one.line) print_line(cases, one.line);
  }
  std::printf("\n");
  print_summary(cases);
}

int run(int argc, char** argv) {
  CLI::App app(
      "Times the jobs that codes run, in blockfold and in plain Kokkos, and prints ratios of medians.",
      "blockfold-bench");
  app.footer(
      "blockfold-bench runs blockfold-bench-release and then blockfold-bench-native, which also run alone.\n"
      "With --more it runs blockfold-bench-more: stored fields, meshes, layouts and segments.\n"
      "With --device N it runs blockfold-bench-device, which checks a GPU's cases on 2^N cells.");
  std::string filter;
  RaceOptions options{.repetitions = 5, .seconds = 0.001};
  app.add_option("filter", filter,
                 "Run the cases whose titles, such as 'dot 3D out 16', match this regular expression");
  add_race_options(app, options);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  CLI11_PARSE(app, argc, argv);
  race_jobs(cases_matching(filter), options);
  return 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  return apps::run_program("blockfold-bench", [&] { return bench::run(argc, argv); });
}
