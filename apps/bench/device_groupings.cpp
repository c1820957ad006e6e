#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include "device_group_rivals.hpp"
#include "device_race.hpp"
#include "scrambled.hpp"

// Each kind of grouping, on stored values.

namespace bench {
namespace {

namespace bf = blockfold;

template <class Data>
using Shaped = Kokkos::View<Data, Kokkos::LayoutRight>;

struct CellsOfRows {
  Shaped<double**> cells;

  KOKKOS_FUNCTION static unsigned output(unsigned row) { return row; }
  KOKKOS_FUNCTION double value(unsigned row, unsigned i) const { return cells(row, i); }
};

void race_rows(const std::string& title, const Line& values, int length, const RaceOptions& options) {
  const Shaped<double**> cells(values.data(), values.size() / length, length);
  const Line sums("sums", cells.extent(0));
  Runs runs{ours_into(sums, cells, bf::keep_axes(0), bf::Sum{})};
  add_segment_rivals(runs, sums, cells.extent_int(0), length, CellsOfRows{cells});
  add_read(runs, values, std::ssize(cells));
  check_outputs(title, runs, sums);
  report(title, runs, std::ssize(cells), options, {{"blockfold", "read", 0.8}});
}

struct CellsOfWindows {
  Shaped<double***> cells;
  /// In windows.
  unsigned side;

  KOKKOS_FUNCTION static unsigned output(unsigned window) { return window; }
  KOKKOS_FUNCTION double value(unsigned window, unsigned n) const {
    const unsigned row = window / side;
    return cells(row / side * 2 + n / 4, row % side * 2 + n / 2 % 2, window % side * 2 + n % 2);
  }
};

void race_windows(const std::string& title, const Line& values, const RaceOptions& options) {
  constexpr int side = 128;
  const Shaped<double***> cells(values.data(), values.size() / side / side, side, side);
  const Line sums("sums", cells.size() / 8);
  const Shaped<double***> coarse(sums.data(), cells.extent(0) / 2, side / 2, side / 2);
  Runs runs{ours_into(coarse, cells, bf::windows(2, 2, 2), bf::Sum{})};
  add_segment_rivals(runs, sums, sums.extent_int(0), 8, CellsOfWindows{cells, side / 2});
  add_read(runs, values, std::ssize(cells));
  check_outputs(title, runs, sums);
  report(title, runs, std::ssize(cells), options);
}

/// The blocks lie along k, and a segment is the cells of one block at one j.
struct CellsOfSlices {
  Shaped<double****> cells;
  unsigned side;
  unsigned ghosts;

  KOKKOS_FUNCTION unsigned output(unsigned slice) const { return slice % side; }
  KOKKOS_FUNCTION double value(unsigned slice, unsigned n) const {
    return cells(slice / side, ghosts + n / side, ghosts + slice % side, ghosts + n % side);
  }
};

void race_mesh_axis(const std::string& title, std::int64_t size, const RaceOptions& options) {
  constexpr int side = 32;
  constexpr int stored = side + 4;
  const int blocks = std::max(static_cast<int>(size >> 16), 2);
  const Line values("values", std::int64_t{blocks} * stored * stored * stored);
  randomise(values, 0.5);
  const Shaped<double****> cells(values.data(), blocks, stored, stored, stored);
  const auto mesh =
      bf::Mesh<3>::split({{bf::Axis(side * blocks), bf::Axis(side), bf::Axis(side)}}, {side, side, side});
  const Line sums("sums", side);
  Runs runs{ours_into(sums, bf::wrap(mesh, cells, bf::Ghosts{2}), bf::keep_axes(1), bf::Sum{})};
  add_segment_rivals(runs, sums, blocks * side, side * side, CellsOfSlices{cells, side, 2});
  add_read(runs, values, mesh.size());
  check_outputs(title, runs, sums);
  report(title, runs, mesh.size(), options, {{"blockfold", "read", 0.8}});
}

/// Atomics contend more as neighbouring cells share a bin.
enum class Keys : std::uint8_t { random, smooth, single };

struct FillKeys {
  Line keys;
  Keys kind;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    const double wave = 0.5 + 0.49 * Kokkos::sin(1e-3 * static_cast<double>(index) + 0.1);
    keys(index) = kind == Keys::random ? scrambled(~index) : kind == Keys::smooth ? wave : 0.51;
  }
};

struct CellsWithKeys {
  Line weights;
  Line keys;
  EvenBins bins;

  KOKKOS_FUNCTION KeyedValue keyed(unsigned index) const { return {bins(keys(index)), weights(index)}; }
};

void race_bins(const std::string& title, const Line& values, Keys kind, const RaceOptions& options) {
  const std::size_t count = values.size() / 2;
  const Line weights(values, std::pair<std::size_t, std::size_t>(0, count));
  const Line keys("keys", count);
  Kokkos::parallel_for("fill", count, FillKeys{keys, kind});
  const auto edges = bf::Edges::linear(48, 0, 1);
  const Line sums("sums", edges.outputs());
  Runs runs{ours_into(sums, weights, bf::bins(keys, edges), bf::Sum{}, "Sum"),
            ours_into(sums, weights, bf::bins(keys, edges), bf::exact(bf::Sum{}), "exact(Sum)"),
            scatter_view_rival(sums, weights.extent_int(0), CellsWithKeys{weights, keys, {48, 0, 1}})};
  add_read(runs, values, std::ssize(values));
  check_outputs(title, runs, sums);
  report(title, runs, std::ssize(values), options, {{"Sum", "ScatterView", 1}, {"exact(Sum)", "read", 0.5}});
}

}  // namespace

void race_device_groupings(std::int64_t size, const Wanted& wanted, const RaceOptions& options) {
  const auto values = [size] {
    const Line line("values", size);
    randomise(line, 0.5);
    return line;
  };
  for (const int length : {32, 1024}) {
    if (const std::string title = "rows of " + std::to_string(length); wanted(title))
      race_rows(title, values(), length, options);
  }
  if (const std::string title = "windows of 2^3"; wanted(title)) race_windows(title, values(), options);
  if (const std::string title = "axis of a mesh"; wanted(title)) race_mesh_axis(title, size, options);
  for (const auto& [title, kind] : {std::pair{"48 bins, random keys", Keys::random},
                                    {"48 bins, smooth keys", Keys::smooth},
                                    {"48 bins, one key", Keys::single}}) {
    if (wanted(title)) race_bins(title, values(), kind, options);
  }
}

}  // namespace bench
