#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <blockfold/detail/host/grouped/mappers.hpp>
#include <blockfold/detail/host/grouped/panel_states.hpp>
#include <blockfold/detail/host/grouped/readers.hpp>
#include <blockfold/detail/host/grouped/tile_outputs.hpp>

namespace blockfold::detail::host {

/// Adds the cells of some spans to a panel's states.
template <Traversal Order, class F, class Fusion, class Partition>
class Sweep {
  using T = typename F::value_type;
  using Parts = Split<Fusion>;
  using Rest = RestOf<Fusion>;
  using Cells = BoxOf<typename F::domain_type>;
  using Walk = decltype(walk_of<Order>(domain_of(std::declval<const F&>())));
  using OwnMapper = Mapper<Order, Partition>;
  using OwnTable = GroupTable<Rest, T, Walk, F::masked>;
  using Leaves = LeavesOf<Rest>;

  static constexpr Hazard hazard = hazard_of<Rest>;

  /// A stretch of this many cells repays the cost of merging the accumulators' lanes at its end.
  static constexpr int long_stretch = 24;

 public:
  /// What one worker needs.
  struct Room {
    TileBuffer<T> buffer;
    alignas(Aggregators<Leaves>) std::byte aggregators[sizeof(Aggregators<Leaves>)];
  };

  const F& field;
  const Fusion& fused;
  const Rest& rest;
  const Partition& partition;
  Room& room;
  PanelStates<Fusion>& panel;
  /// Whether all the cells in the states are known to be moderate.
  bool moderate = true;

  void run(const Cells& box, const SpanStart& start, std::int64_t count) {
    with_walk_of<Order>(field, box, [&](const Walk& walk) { run(box, walk, start, count); });
  }

 private:
  void run(const Cells& box, const Walk& walk, const SpanStart& start, std::int64_t count) {
    Tiles<F, Order> tiles(field, walk, start.place, room.buffer);
    OwnMapper mapper(partition, box, walk, start);
    if constexpr (!Partition::scatters && Parts::tables == 0 && Accumulates<F> &&
                  !Accumulators<Leaves, T>::needs.tile) {
      if (mapper.stretch_cells() >= long_stretch) {
        for (constexpr int most = 1 << 30; count > 0; count -= most) {
          tiles.fold_stretches(static_cast<int>(std::min<std::int64_t>(count, most)), rest, mapper,
                               panel.states);
        }
        // Nothing has looked at these cells.
        moderate = false;
        return;
      }
    }
    OwnTable table(rest, panel.states, walk, room.aggregators);
    for (; count > 0; count -= tile_cells<T>) {
      const auto cells = static_cast<int>(std::min<std::int64_t>(count, tile_cells<T>));
      const Tile<T> tile = tiles.next(cells);
      if constexpr (hazard != Hazard::none) moderate = moderate && all_in_range<Moderate<hazard>>(tile);
      if constexpr (Partition::scatters) {
        scatter(tile, cells, mapper, table, start.pitch);
      } else {
        feed(tile, cells, mapper, table);
      }
    }
    if constexpr (Parts::has_rest) table.close();
  }

  [[gnu::always_inline]] void scatter(const Tile<T>& tile, int cells, OwnMapper& mapper,
                                      [[maybe_unused]] OwnTable& table,
                                      [[maybe_unused]] std::ptrdiff_t pitch) {
    TileBuffer<int> buffer;
    mapper.find(tile, cells, buffer);
    const int* const outputs = buffer.cursor();
    if constexpr (Parts::tables > 0)
      Parts::add(fused, tile, {outputs, {}, mapper.key_tiles()}, panel.totals.data());
    if constexpr (Parts::has_rest) {
      if (hazard == Hazard::none || moderate) {
        table.scatter(tile, outputs, pitch, [&mapper](int packet) { mapper.prefetch(packet); });
      } else {
        for (int index = 0; index < tile.size; ++index) table.add_carefully(outputs[index], tile, index);
      }
    }
  }

  [[gnu::always_inline]] void feed(const Tile<T>& tile, int cells, OwnMapper& mapper,
                                   [[maybe_unused]] OwnTable& table) {
    if constexpr (!Parts::has_rest) {
      feed_totals(tile, cells, mapper);
    } else {
      if constexpr (Parts::tables > 0) {
        OwnMapper twin = mapper;
        feed_totals(tile, cells, twin);
      }
      if (hazard == Hazard::none || moderate) {
        mapper.feed(cells, TileReader(table, tile));
      } else if constexpr (hazard != Hazard::none) {
        mapper.feed(cells, CarefulReader<OwnTable>{&table, &tile});
      }
    }
  }

  void feed_totals(const Tile<T>& tile, int cells, OwnMapper& mapper) {
    RunList runs;
    mapper.feed(cells, runs.reader());
    if constexpr (F::masked) {
      TileBuffer<int> each;
      runs.outputs().listed(each.cursor());
      drop_masked(tile, each.cursor());
      Parts::add(fused, tile, {each.cursor(), {}, {}}, panel.totals.data());
    } else {
      Parts::add(fused, tile, runs.outputs(), panel.totals.data());
    }
  }
};

}  // namespace blockfold::detail::host
