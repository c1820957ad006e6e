#include <blockfold/detail/diagnostics/host/geometry.hpp>

#include <algorithm>
#include <utility>

#include <blockfold/core/config.hpp>
#include <blockfold/detail/host/dispatch.hpp>
#include <blockfold/detail/partition/keyed.hpp>

namespace blockfold::detail::diagnostics {
namespace {

/// A stretch's positions along one axis. Each lasts for the line's stride, and they repeat with its cells.
struct PositionLoop {
  [[gnu::always_inline]] static void run(int count, const Line& line, const std::int64_t& offset,
                                         double& first) {
    double* const column = &first;
    std::int64_t index = line.index_at(offset);
    if (line.stride == 1) {
      for (std::int64_t at = 0; at < count; index = 0) {
        const std::int64_t length = std::min(line.cells - index, count - at);
        for (std::int64_t step = 0; step < length; ++step) column[at + step] = line.position(index + step);
        at += length;
      }
      return;
    }
    std::int64_t end = line.stride - offset % line.stride;
    for (std::int64_t at = 0; at < count; at = std::exchange(end, end + line.stride)) {
      std::fill(column + at, column + std::min<std::int64_t>(end, count), line.position(index));
      index = index + 1 < line.cells ? index + 1 : 0;
    }
  }
};

}  // namespace

void find_positions(const Tile& tile, int axis, double* column) {
  for (const Stretch& stretch : tile.stretches) {
    host::dispatch<PositionLoop>(stretch.count, stretch.patch->lines[axis], stretch.offset, *column);
    column += stretch.count;
  }
}

void find_volumes(const Tile& tile, double* column) {
  tile.for_each_row([&](const Row& row) {
    const Line* const lines = row.patch.lines;
    const int fastest = row.patch.axis_by_speed(0);
    double* const volumes = column + row.at;
    double product = 1;
    for (int axis = 0; axis < fastest; ++axis) product *= lines[axis].factors[row.indices[axis]];
    const double* const factors = lines[fastest].factors + row.indices[fastest];
    for (int index = 0; index < row.count; ++index) volumes[index] = product * factors[index];
    for (int axis = fastest + 1; axis < row.patch.rank; ++axis) {
      const double factor = lines[axis].factors[row.indices[axis]];
      for (int index = 0; index < row.count; ++index) volumes[index] *= factor;
    }
  });
}

void add_bins(const Known& known, int scale, const double* keys, int count, int* outputs) {
  const EdgeTable table{{known.edges[scale].data()}, known.grids[scale]};
  alignas(64) int bins[tile_cells];
  int found = 0;
#if BLOCKFOLD_HAS_HIGHWAY
  if (table.grid.even) {
    found = count / host::packet_cells * host::packet_cells;
    if (simd::BinKernel<double>::find(Packets(keys, count).tile(), table.grid, bins)) {
      for (int index = 0; index < found; ++index) {
        if (bins[index] < 0) bins[index] = table.find(keys[index]);
      }
    }
  }
#endif
  const LogGuide& guide = known.guides[scale];
  const double* const edges = table.edges.host;
  for (int index = found; index < count; ++index) {
    const double key = keys[index];
    const bool is_guided = !guide.empty() && key >= table.grid.lower && key < table.grid.upper;
    bins[index] = is_guided ? guide.find(key, edges) : table.find(key);
  }
  const int entries = table.size();
  for (int index = 0; index < count; ++index) outputs[index] = outputs[index] * entries + bins[index];
}

void add_cells(const Plan& plan, int scale, std::int64_t part, const Tile& tile, int* outputs) {
  const Scale& cells = plan.scales[scale];
  const auto entries = static_cast<int>(cells.bins);
  const Parts parts(plan, cells, tile.stretches[0].patch->lines[cells.axis]);
  tile.for_each_row([&](const Row& row) {
    const std::int64_t first = row.patch.lines[cells.axis].first + row.indices[cells.axis];
    int* const own = outputs + row.at;
    const int count = row.count;
    int output = parts.output_of(first, part);
    if (!row.runs_along(cells.axis) || parts.joined == 1) {
      const auto step = static_cast<int>(row.runs_along(cells.axis) ? parts.split : 0);
      for (int index = 0; index < count; ++index) own[index] = own[index] * entries + output + index * step;
      return;
    }
    std::int64_t within = (first - parts.origin) % parts.joined;
    for (int index = 0; index < count; ++index) {
      own[index] = own[index] * entries + output;
      output += ++within == parts.joined ? 1 : 0;
      within = within == parts.joined ? 0 : within;
    }
  });
  if (!plan.layout.coordinates[cells.axis].is_reversed) return;
  for (int index = 0; index < tile.count; ++index)
    outputs[index] += entries - 1 - 2 * (outputs[index] % entries);
}

void apply_shares(const Plan& plan, int scale, std::int64_t part, const Tile& tile, Shares& shares,
                  double* column) {
  const int axis = plan.scales[scale].axis;
  const std::int64_t split = Parts(plan, plan.scales[scale], tile.stretches[0].patch->lines[axis]).split;
  if (split == 1) return;
  const Patch* patch = nullptr;
  const double* table = nullptr;
  tile.for_each_row([&](const Row& row) {
    if (patch != &row.patch) table = shares.of(plan, scale, row.patch.lines[axis]).data();
    patch = &row.patch;
    const double* const first = table + row.indices[axis] * split + part;
    const std::int64_t step = row.runs_along(axis) ? split : 0;
    for (int index = 0; index < row.count; ++index) column[row.at + index] *= first[index * step];
  });
}

}  // namespace blockfold::detail::diagnostics
