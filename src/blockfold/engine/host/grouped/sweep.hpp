#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <blockfold/engine/host/grouped/cutters.hpp>
#include <blockfold/engine/host/grouped/readers.hpp>

namespace blockfold::detail::host {

/// Adds the cells of some spans to a panel's states.
template <Traversal Order, class F, class Fusion, class Partition>
class Sweep {
  using T = typename F::value_type;
  using State = typename Fusion::state_type;
  using Cells = BoxOf<typename F::domain_type>;
  using Walk = decltype(walk_of<Order>(domain_of(std::declval<const F&>())));
  using OwnTally = Tally<Fusion, T, Walk, F::masked>;
  using Leaves = LeavesOf<Fusion>;

  static constexpr Hazard hazard = hazard_of<Fusion>;

  /// From so many cells in a row for one output, accumulators repay their collapse.
  static constexpr int long_stretch = 24;

 public:
  /// What one worker needs.
  struct Room {
    TileBuffer<T> buffer;
    alignas(Folders<Leaves>) std::byte folders[sizeof(Folders<Leaves>)];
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
    Cutter<Order, Partition> cutter(partition, box, walk, start);
    if constexpr (!Partition::scatters && !ReadInPlace<F> && !Accumulators<Leaves, T>::needs.tile) {
      if (cutter.stretch_cells() >= long_stretch) {
        for (constexpr int most = 1 << 30; count > 0; count -= most)
          tiles.fold_stretches(static_cast<int>(std::min<std::int64_t>(count, most)), fused, cutter, states);
        // Nothing has looked at these cells.
        moderate = false;
        return;
      }
    }
    OwnTally tally(fused, states, walk, room.folders);
    for (; count > 0; count -= tile_cells<T>) {
      const auto cells = static_cast<int>(std::min<std::int64_t>(count, tile_cells<T>));
      const Tile<T> tile = tiles.next(cells);
      if constexpr (hazard != Hazard::none) moderate = moderate && all_in_range<Moderate<hazard>>(tile);
      const bool unchecked = hazard == Hazard::none || moderate;
      if constexpr (Partition::scatters) {
        cutter.scatter(tile, cells, tally, unchecked);
      } else if (unchecked) {
        cutter.feed(cells, TileReader(tally, tile));
      } else if constexpr (hazard != Hazard::none) {
        cutter.feed(cells, CarefulReader<OwnTally>{&tally, &tile});
      }
    }
    tally.close();
  }
};

}  // namespace blockfold::detail::host
