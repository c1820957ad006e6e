#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <blockfold/detail/host/grouped/mappers.hpp>
#include <blockfold/detail/host/grouped/readers.hpp>

namespace blockfold::detail::host {

/// Adds the cells of some spans to a panel's states.
template <Traversal Order, class F, class Fusion, class Partition>
class Sweep {
  using T = typename F::value_type;
  using State = typename Fusion::state_type;
  using Cells = BoxOf<typename F::domain_type>;
  using Walk = decltype(walk_of<Order>(domain_of(std::declval<const F&>())));
  using OwnTable = GroupTable<Fusion, T, Walk, F::masked>;
  using Leaves = LeavesOf<Fusion>;

  static constexpr Hazard hazard = hazard_of<Fusion>;

  /// From so many cells in a row for one output, accumulators repay their collapse.
  static constexpr int long_stretch = 24;

 public:
  /// What one worker needs.
  struct Room {
    TileBuffer<T> buffer;
    alignas(Aggregators<Leaves>) std::byte aggregators[sizeof(Aggregators<Leaves>)];
  };

  const F& field;
  const Fusion& fused;
  const Partition& partition;
  Room& room;
  State* states;
  /// Whether all the cells in the states are known to be moderate.
  bool moderate = true;

  void run(const Cells& box, const SpanStart& start, std::int64_t count) {
    if constexpr (PiecewiseField<F>) {
      const Piece<F::rank> pieces[] = {{arrange<Order>(box), 0}, {{}, box.size()}};
      run(box, Walk{{{pieces}, 1, box.size(), static_cast<int>(box.extent(F::rank - 1))}}, start, count);
    } else {
      run(box, walk_of<Order>(field.box(), box), start, count);
    }
  }

 private:
  void run(const Cells& box, const Walk& walk, const SpanStart& start, std::int64_t count) {
    Tiles<F, Order> tiles(field, walk, start.place, room.buffer);
    Mapper<Order, Partition> mapper(partition, box, walk, start);
    if constexpr (!Partition::scatters && Accumulates<F> && !Accumulators<Leaves, T>::needs.tile) {
      if (mapper.stretch_cells() >= long_stretch) {
        for (constexpr int most = 1 << 30; count > 0; count -= most)
          tiles.fold_stretches(static_cast<int>(std::min<std::int64_t>(count, most)), fused, mapper, states);
        // Nothing has looked at these cells.
        moderate = false;
        return;
      }
    }
    OwnTable table(fused, states, walk, room.aggregators);
    for (; count > 0; count -= tile_cells<T>) {
      const auto cells = static_cast<int>(std::min<std::int64_t>(count, tile_cells<T>));
      const Tile<T> tile = tiles.next(cells);
      if constexpr (hazard != Hazard::none) moderate = moderate && all_in_range<Moderate<hazard>>(tile);
      const bool unchecked = hazard == Hazard::none || moderate;
      if constexpr (Partition::scatters) {
        mapper.scatter(tile, cells, table, unchecked);
      } else if (unchecked) {
        mapper.feed(cells, TileReader(table, tile));
      } else if constexpr (hazard != Hazard::none) {
        mapper.feed(cells, CarefulReader<OwnTable>{&table, &tile});
      }
    }
    table.close();
  }
};

}  // namespace blockfold::detail::host
