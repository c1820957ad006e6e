#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <blockfold/engine/host/grouped/cutters.hpp>
#include <blockfold/engine/host/grouped/readers.hpp>

namespace blockfold::detail::host {

template <Hazard Kind>
struct Risks {
  template <class Leaf>
  using Test = std::bool_constant<requires { requires Leaf::hazard == Kind; }>;
};

/// Adds the cells of some spans to a panel's states.
template <Traversal Order, class F, class Fusion, class Partition>
class Sweep {
  using T = typename F::value_type;
  using State = typename Fusion::state_type;
  using Cells = BoxOf<typename F::domain_type>;
  using Walk = decltype(walk_of<Order>(domain_of(std::declval<const F&>())));
  using OwnTally = Tally<Fusion, T, Walk, F::masked>;
  using Leaves = LeavesOf<Fusion>;

  static constexpr Hazard hazard =
      any_leaf<Risks<Hazard::overflow_and_underflow>::Test, Fusion>() ? Hazard::overflow_and_underflow
      : any_leaf<Risks<Hazard::overflow>::Test, Fusion>()             ? Hazard::overflow
                                                                      : Hazard::none;

  /// From so many cells in a row for one output, accumulators repay their collapse.
  static constexpr int long_stretch = 64;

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
      const Piece<F::rank> pieces[] = {{box, 0}, {{}, box.size()}};
      run(box, Walk{{{pieces}, 1, box.size(), static_cast<int>(box.extent(F::rank - 1))}}, start, count);
    } else {
      run(box, walk_of<Order>(field.box(), box), start, count);
    }
  }

 private:
  void run(const Cells& box, const Walk& walk, const SpanStart& start, std::int64_t count) {
    Tiles<F, Order> tiles(field, walk, start.place, room.buffer);
    Cutter<Order, Partition> cutter(partition, box, walk, start);
    OwnTally tally(fused, states, walk, room.folders);
    if constexpr (!Partition::scatters && !ReadInPlace<F> && !Accumulators<Leaves, T>::needs.tile) {
      if (cutter.stretch_cells() >= long_stretch) return accumulate(tiles, cutter, tally, walk, count);
    }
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

  void accumulate(Tiles<F, Order>& tiles, Cutter<Order, Partition>& cutter, OwnTally& tally, const Walk& walk,
                  std::int64_t count) {
    Accumulators<Leaves, T> sums(fused);
    const auto fold = [&](int cells, int output) {
      for (; cells > 0; cells -= tile_cells<T>)
        tiles.fold_next(std::min(cells, tile_cells<T>), fused, sums, tally.open(output), walk);
    };
    for (constexpr int most = 1 << 30; count > 0; count -= most)
      cutter.feed(static_cast<int>(std::min<std::int64_t>(count, most)), StretchReader<decltype(fold)>{fold});
    tally.close();
    // Nothing has looked at these cells.
    moderate = false;
  }
};

}  // namespace blockfold::detail::host
