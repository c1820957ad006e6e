#include "device_race.hpp"

#include <cstdio>
#include <limits>
#include <utility>

#include "scrambled.hpp"

namespace bench {
namespace {

struct FillAtRandom {
  Line values;
  double least;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const { values(index) = least + scrambled(index); }
};

}  // namespace

void randomise(const Line& values, double least) {
  Kokkos::parallel_for("fill", values.size(), FillAtRandom{values, least});
  Kokkos::fence("fill");
}

void add_read(Runs& runs, const Line& values, std::int64_t count) {
  Runs sums;
  add_device_rivals(sums, Line(values, std::pair<std::int64_t, std::int64_t>(0, count)));
  for (const Run& sum : sums) runs.push_back({"read", sum.column, sum.call, false});
}

void check_outputs(const std::string& title, const Runs& runs, const Line& outputs) {
  const auto found = Kokkos::create_mirror_view(outputs);
  std::vector<double> expected;
  for (const Run& run : runs) {
    if (!run.comparable) continue;
    // Runs share their outputs, so one that wrote nothing would otherwise pass.
    Kokkos::deep_copy(outputs, std::numeric_limits<double>::quiet_NaN());
    run.call();
    Kokkos::deep_copy(found, outputs);
    check_results(title, run, {found.data(), found.size()}, expected);
  }
}

void report(const std::string& title, const Runs& runs, std::int64_t values, const RaceOptions& options,
            const std::vector<Target>& targets) {
  const auto seconds = race(title, runs, options);
  for (const auto& [column, rival, speed_up] : targets) {
    const double time = seconds.at(column);
    std::printf("%-22s %-11s %10.1f us %7.1f GB/s  speed-up over", title.c_str(), column, time * 1e6,
                8e-9 * static_cast<double>(values) / time);
    for (const char* other : {"Kokkos", "ScatterView", "CUB", "read"}) {
      if (seconds.contains(other)) std::printf("  %s %5.2f", other, seconds.at(other) / time);
    }
    if (rival != nullptr) std::printf("  (the aim on an H100 is %.2f over %s)", speed_up, rival);
    std::printf("\n");
  }
}

}  // namespace bench
