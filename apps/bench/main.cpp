#include <CLI/CLI.hpp>
#include <Kokkos_Core.hpp>
#include <cstdio>
#include <regex>
#include <stdexcept>
#include <string>

#include <blockfold/blockfold.hpp>

#include "common/program.hpp"
#include "race.hpp"
#include "race_options.hpp"

namespace bench {
namespace {

int run(int argc, char** argv) {
  CLI::App app("Times blockfold beside its rivals, and prints ratios of medians.", "blockfold-bench");
  std::string filter;
  RaceOptions options;
  app.add_option("filter", filter, "Run the cases that match this regular expression, such as 'five|48'");
  add_race_options(app, options);
#if !BENCH_ON_HOST
  int power = 28;
  app.add_option("--device", power,
                 "Run the GPU's cases, on up to 2^N cells. On a host that only checks them.")
      ->type_name("N")
      ->check(CLI::Range(15, 30));
#endif
  const Kokkos::ScopeGuard kokkos(argc, argv);
  CLI11_PARSE(app, argc, argv);

  const std::regex pattern(filter);
  bool matched = false;
  const Wanted wanted = [&](const std::string& title) {
    const bool found = std::regex_search(title, pattern);
    matched = matched || found;
    return found;
  };
  using Space = Kokkos::DefaultExecutionSpace;
  std::printf("%s, %d threads, %s; medians of %d rounds\n", Space::name(), Space().concurrency(),
              blockfold::instruction_set(), options.repetitions);
#if BENCH_ON_HOST
  race_host(wanted, options);
  race_exact(wanted, options);
  race_diagnostics(wanted, options);
  race_medians(wanted, options);
#else
  race_device(power, wanted, options);
#endif
  if (!matched) throw std::runtime_error("no case matches '" + filter + "'");
  return 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  return apps::run_program("blockfold-bench", [&] { return bench::run(argc, argv); });
}
