#include "race.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <limits>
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

struct Timing {
  benchmark::IterationCount iterations = 0;
  std::vector<double> times;
  double fastest = std::numeric_limits<double>::infinity();
  bool dropped = false;
};

/// Throws if the runs disagree. The calls are timed too, which spares a long one its calibration.
std::vector<Timing> check_agreement(const std::string& title, const Runs& runs, const RaceOptions& options) {
  std::vector<Timing> timings(runs.size());
  std::vector<double> expected;
  std::vector<double> found;
  for (std::size_t number = 0; number < runs.size(); ++number) {
    const Run& run = runs[number];
    if (!run.comparable) continue;
    // Runs share their outputs, so one that wrote nothing would otherwise pass.
    std::ranges::fill(run.outputs, std::numeric_limits<double>::quiet_NaN());
    const auto start = std::chrono::steady_clock::now();
    const Results results = run.call();
    timings[number].fastest = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (options.drop_slow && timings[number].fastest >= options.seconds) timings[number].iterations = 1;

    found.assign(results.begin(), results.end());
    found.insert(found.end(), run.outputs.begin(), run.outputs.end());
    check_results(title, run, found, expected);
  }
  return timings;
}

/// Drops each calibrated variant whose fastest time is over `factor` times that of another in its column.
void drop_slow(const Runs& runs, std::vector<Timing>& timings, double factor) {
  for (std::size_t slow = 0; slow < runs.size(); ++slow) {
    if (timings[slow].iterations == 0) continue;
    for (std::size_t other = 0; other < runs.size(); ++other) {
      if (runs[other].column == runs[slow].column && timings[slow].fastest > factor * timings[other].fastest)
        timings[slow].dropped = true;
    }
  }
}

}  // namespace

void check_results(const std::string& title, const Run& run, std::span<const double> found,
                   std::vector<double>& expected) {
  if (expected.empty()) expected.assign(found.begin(), found.end());
  const std::string gives = title + ": " + run.column + " " + run.variant + " gives ";
  if (found.size() != expected.size()) throw std::runtime_error(gives + "another number of results");
  for (std::size_t index = 0; index < expected.size(); ++index) {
    if (found[index] == expected[index]) continue;
    if (std::isfinite(expected[index]) &&
        std::fabs(found[index] - expected[index]) <= 1e-9 * std::fabs(expected[index]))
      continue;
    throw std::runtime_error(gives + std::to_string(found[index]) + " as result " + std::to_string(index) +
                             ", not " + std::to_string(expected[index]));
  }
}

std::map<std::string, double> race(const std::string& title, const Runs& runs, const RaceOptions& options) {
  std::vector<Timing> timings = check_agreement(title, runs, options);
  std::vector<std::size_t> order(runs.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 random(std::random_device{}());
  // Every run is timed once in each round, so that a slow spell of the machine falls on them all.
  for (int round = 0; round < options.repetitions; ++round) {
    // One timing can be unlucky, so the margin narrows only as they add up.
    if (options.drop_slow) drop_slow(runs, timings, round == 0 ? 4 : round == 1 ? 2 : 1.3);
    std::ranges::shuffle(order, random);
    for (const std::size_t index : order) {
      Timing& timing = timings[index];
      if (timing.dropped) continue;
      const Collector result = measure(runs[index], timing.iterations, options.seconds);
      timing.iterations = result.iterations;
      timing.times.push_back(result.seconds);
      timing.fastest = std::min(timing.fastest, result.seconds);
    }
  }

  std::map<std::string, double> best;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    Timing& timing = timings[index];
    std::ranges::sort(timing.times);
    const double median = timing.times.empty() ? timing.fastest : timing.times[timing.times.size() / 2];
    double& column = best.try_emplace(runs[index].column, median).first->second;
    column = std::min(column, median);
    if (options.verbose) {
      std::printf("    %-16s %-24s %12.2f us%s\n", runs[index].column.c_str(), runs[index].variant.c_str(),
                  median * 1e6, timing.dropped ? " (dropped)" : "");
    }
  }
  return best;
}

}  // namespace bench
