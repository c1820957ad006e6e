#include "race.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <random>
#include <stdexcept>

namespace bench {
namespace {

class Collector : public benchmark::BenchmarkReporter {
 public:
  double seconds = 0;
  benchmark::IterationCount iterations = 0;

  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& reports) override {
    iterations = reports.front().iterations;
    seconds = reports.front().real_accumulated_time / static_cast<double>(iterations);
  }
};

/// One repetition: of `iterations` calls or, if that is zero, of as many as take `seconds`.
Collector measure(const Run& run, benchmark::IterationCount iterations, double seconds) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): Google Benchmark owns it.
  auto* const registered = benchmark::RegisterBenchmark("run", [&run](benchmark::State& state) {
    for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(run.call());
  });
  registered->UseRealTime();
  if (iterations > 0) {
    registered->Iterations(iterations);
  } else {
    registered->MinTime(seconds);
  }
  Collector collector;
  benchmark::RunSpecifiedBenchmarks(&collector);
  benchmark::ClearRegisteredBenchmarks();
  return collector;
}

void check_agreement(const std::string& title, const Runs& runs) {
  const auto first = std::ranges::find_if(runs, &Run::comparable);
  if (first == runs.end()) return;
  const Results expected = first->call();
  for (const Run& run : runs) {
    if (!run.comparable) continue;
    const Results results = run.call();
    for (std::size_t index = 0; index < results.size(); ++index) {
      if (std::fabs(results[index] - expected[index]) <= 1e-9 * std::fabs(expected[index])) continue;
      throw std::runtime_error(title + ": " + run.column + " " + run.variant + " gives " +
                               std::to_string(results[index]) + " as result " + std::to_string(index) +
                               ", not " + std::to_string(expected[index]));
    }
  }
}

}  // namespace

std::map<std::string, double> race(const std::string& title, const Runs& runs, const RaceOptions& options) {
  check_agreement(title, runs);
  std::vector<benchmark::IterationCount> iterations(runs.size());
  std::vector<std::vector<double>> times(runs.size());
  std::vector<std::size_t> order(runs.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 random(std::random_device{}());
  // Every run is timed once in each round, so that a slow spell of the machine falls on them all.
  for (int round = 0; round < options.repetitions; ++round) {
    std::ranges::shuffle(order, random);
    for (const std::size_t index : order) {
      const Collector result = measure(runs[index], iterations[index], options.seconds);
      iterations[index] = result.iterations;
      times[index].push_back(result.seconds);
    }
  }

  std::map<std::string, double> best;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    std::ranges::sort(times[index]);
    const double median = times[index][times[index].size() / 2];
    double& column = best.try_emplace(runs[index].column, median).first->second;
    column = std::min(column, median);
    if (options.verbose) {
      std::printf("    %-16s %-16s %12.2f us\n", runs[index].column.c_str(), runs[index].variant.c_str(),
                  median * 1e6);
    }
  }
  return best;
}

}  // namespace bench
