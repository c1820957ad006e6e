#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string>
#include <utility>

#include <blockfold/core/workspace.hpp>
#include <blockfold/detail/host/fold/aggregators.hpp>
#include <blockfold/detail/host/load/stored_tiles.hpp>
#include <blockfold/detail/host/load/tiles.hpp>
#include <blockfold/detail/host/schedule.hpp>

namespace blockfold::detail::host {

/// One pass over a field that is not empty, for some `Leaves` of a fused reducer.
template <Traversal Order, class F, class Fusion, class Leaves>
class Pass {
  using T = typename F::value_type;
  using Walk = decltype(walk_of<Order>(domain_of(std::declval<const F&>())));

  /// The compiled kernels can read several places of a stored field at once.
  static constexpr int most_streams = ReadInPlace<F> && Aggregators<Leaves>::wanted != 0 ? streams : 1;

  struct Share {
    Aggregators<Leaves> aggregators;
    alignas(128) alignas(TileBuffer<T>) TileBuffer<T> buffer;
  };

 public:
  Pass(const F& field, const Fusion& fused, int threads)
      : field_(&field),
        fused_(&fused),
        walk_(walk_of<Order>(domain_of(field))),
        cells_(domain_of(field).size()),
        threads_(threads),
        schedule_(divide_up(cells_, tile_cells<T>), threads, streams_for(field, walk_)) {}

  template <class Execution>
  void run(const std::string& label, const Execution& execution, Arena<Kokkos::HostSpace>& arena,
           typename Fusion::state_type& state) {
    shares_ = arena.reserve<Share>(execution, most_streams * threads_);
    on_workers(label, execution, schedule_.workers(), [this](int worker) { work(worker); });
    for (int later = 1; later < schedule_.shares(); ++later)
      shares_[0].aggregators.append(*fused_, shares_[later].aggregators);
    shares_[0].aggregators.store(*fused_, state);
  }

 private:
  static int streams_for([[maybe_unused]] const F& field, [[maybe_unused]] const Walk& walk) {
    if constexpr (most_streams > 1) {
      if (streams_pay<Order>(field, walk)) return most_streams;
    }
    return 1;
  }

  void work(int worker) const {
    if constexpr (most_streams > 1) {
      if (schedule_.streams() > 1)
        return work_in_streams(worker * most_streams, std::make_index_sequence<most_streams>{});
    }
    Tiles<F, Order> tiles = start(worker);
    fold_rest(worker, tiles, schedule_.first_tile(worker));
  }

  template <std::size_t... Stream>
  void work_in_streams(int first, std::index_sequence<Stream...> /*streams*/) const {
    Tiles<F, Order> sources[] = {start(first + static_cast<int>(Stream))...};
    const std::int64_t steps = schedule_.common_tiles();
    for (std::int64_t step = 0; step < steps; ++step) {
      const Tile<T> tiles[] = {sources[Stream].next_in_stream(tile_cells<T>)...};
      const RawTile raw[] = {tiles[Stream]...};
      simd::Summary summaries[most_streams];
      simd::kernels<T>().summarise_streams(raw, Aggregators<Leaves>::wanted, summaries);
      for (int stream = 0; stream < most_streams; ++stream)
        shares_[first + stream].aggregators.add(*fused_, tiles[stream], walk_, &summaries[stream]);
    }
    for (int stream = 0; stream < most_streams; ++stream)
      fold_rest(first + stream, sources[stream], schedule_.first_tile(first + stream) + steps);
  }

  Tiles<F, Order> start(int share) const {
    const std::int64_t first = schedule_.first_tile(share);
    new (&shares_[share].aggregators) Aggregators<Leaves>(*fused_, first);
    return Tiles<F, Order>(*field_, walk_, first * tile_cells<T>, shares_[share].buffer);
  }

  /// Folds the tiles of a share from `index` on.
  void fold_rest(int share, Tiles<F, Order>& tiles, std::int64_t index) const {
    Aggregators<Leaves>& aggregators = shares_[share].aggregators;
    const std::int64_t end = std::min(schedule_.first_tile(share + 1) * tile_cells<T>, cells_);
    const auto for_each_tile = [&](const auto& fold) {
      for (std::int64_t place = index * tile_cells<T>; place < end; place += tile_cells<T>)
        fold(static_cast<int>(std::min<std::int64_t>(tile_cells<T>, end - place)));
    };
    if constexpr (!Accumulates<F>) {
      for_each_tile([&](int count) { aggregators.add(*fused_, tiles.next(count), walk_); });
    } else {
      Accumulators<Leaves, T> sums(*fused_);
      for_each_tile([&](int count) { tiles.fold_next(count, *fused_, sums, aggregators, walk_); });
    }
    aggregators.close();
  }

  const F* field_;
  const Fusion* fused_;
  Walk walk_;
  std::int64_t cells_;
  int threads_;
  Schedule schedule_;
  Share* shares_ = nullptr;
};

}  // namespace blockfold::detail::host
