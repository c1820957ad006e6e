#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <string>
#include <utility>

#include <blockfold/blockfold.hpp>

#include "race.hpp"
#include "runs.hpp"
#include "scrambled.hpp"

namespace bench {
namespace {

namespace bf = blockfold;

using Line = Kokkos::View<double*, Kokkos::HostSpace>;

Line make_line(std::int64_t count, double (*value_at)(std::int64_t)) {
  const Line line("line", count);
  bf::for_each(Host(), bf::Box<1, std::int64_t>{.end = {count}},
               [=](std::int64_t i) { line(i) = value_at(i); });
  return line;
}

template <class Field>
void race_median(const std::string& title, const Field& field, const RaceOptions& options) {
  const Runs runs{{"Sum", "", [=] { return Results{bf::reduce(field, bf::Sum{})}; }, false},
                  {"Median", "", [=] { return Results{bf::reduce(field, bf::Median{})}; }}};
  auto seconds = race(title, runs, options);
  std::printf("%-31s %10.1f us  %5.2f of a Sum\n", title.c_str(), seconds["Median"] * 1e6,
              seconds["Median"] / seconds["Sum"]);
}

}  // namespace

void race_medians(const Wanted& wanted, const RaceOptions& options) {
  const std::pair<const char*, double (*)(std::int64_t)> patterns[] = {
      {"random", [](std::int64_t i) { return scrambled(i) - 0.25; }},
      {"floored", [](std::int64_t i) { return std::max(scrambled(i), 0.6); }},
      {"constant", [](std::int64_t /*i*/) { return 1.5; }},
      {"sorted", [](std::int64_t i) { return static_cast<double>(i); }}};
  for (const std::int64_t side : {400, 48}) {
    const std::int64_t count = side * side * side;
    const std::string size = " 1x" + std::to_string(side) + "^3";
    for (const auto& [name, value_at] : patterns) {
      const std::string title = std::string("median ") + name + size;
      if (wanted(title)) race_median(title, make_line(count, value_at), options);
    }
    if (!wanted("median weighted" + size)) continue;
    const Line weights = make_line(count, [](std::int64_t i) { return 1 + scrambled(~i); });
    race_median("median weighted" + size, bf::weighted(make_line(count, patterns[0].second), weights),
                options);
  }
}

}  // namespace bench
