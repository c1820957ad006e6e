#include <algorithm>
#include <string>

#include <blockfold/blockfold.hpp>

#include "device_race.hpp"

namespace bench {
namespace {

namespace bf = blockfold;

/// Only the first result is compared with the rivals'.
template <class Field, class... Reducers>
Run ours(const std::string& column, const Field& field, const Reducers&... reducers) {
  return {column, "", [=] {
            const bf::Teams device{Kokkos::DefaultExecutionSpace()};
            return Results{std::get<0>(std::tuple(bf::reduce(device, field, reducers...)))};
          }};
}

}  // namespace

void race_device(int power, const Wanted& wanted, const RaceOptions& options) {
  const std::int64_t size = std::int64_t{1} << power;
  if (const std::string title = "line 2^" + std::to_string(power); wanted(title)) {
    const Line line("line", size);
    randomise(line, -0.25);
    Runs runs{ours("Sum", line, bf::Sum{}), ours("exact(Sum)", line, bf::exact(bf::Sum{})),
              ours("five", line, bf::Sum{}, bf::NormL1{}, bf::NormL2{}, bf::ArgMin{}, bf::ArgMax{})};
    add_device_rivals(runs, line);
    report(title, runs, size, options,
           {{"Sum", "CUB", 0.95}, {"five", "CUB", 0.85}, {"exact(Sum)", "CUB", 0.85}});
  }
  const int blocks = std::max(static_cast<int>(size >> 16), 1);
  if (const std::string title = "ghosts " + std::to_string(blocks) + "x32^3"; wanted(title)) {
    const DeviceCells cells("cells", {blocks, 32, 32, 32}, bf::Ghosts{0, 2, 2, 2});
    randomise(Line(cells.view().data(), cells.view().span()), -0.25);
    const auto mesh = bf::Mesh<3>::split({{bf::Axis(32 * blocks), bf::Axis(32), bf::Axis(32)}}, {32, 32, 32});
    Runs runs{ours("block", cells, bf::Sum{}),
              ours("mesh", bf::wrap(mesh, cells.view(), bf::Ghosts{2}), bf::Sum{})};
    add_device_rivals(runs, cells);
    report(title, runs, cells.size(), options, {{"block", "Kokkos", 1.2}, {"mesh", "Kokkos", 1.2}});
  }
  if (const std::string title = "line 10^4"; wanted(title)) {
    const Line line("line", 10'000);
    randomise(line, -0.25);
    Runs runs{ours("Sum", line, bf::Sum{})};
    add_device_rivals(runs, line);
    report(title, runs, 10'000, options, {{"Sum", "Kokkos", 1}});
  }
  race_device_jobs(size, wanted, options);
  race_device_groupings(size, wanted, options);
}

}  // namespace bench
