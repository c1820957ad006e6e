#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string>
#include <utility>

#include <blockfold/engine/host/compound_folder.hpp>
#include <blockfold/engine/host/exact_folder.hpp>
#include <blockfold/engine/host/schedule.hpp>
#include <blockfold/engine/host/stored_tiles.hpp>
#include <blockfold/engine/host/tiles.hpp>
#include <blockfold/engine/simd/inline_summary.hpp>
#include <blockfold/engine/workspace.hpp>
#include <blockfold/reducer/predicate.hpp>

namespace blockfold::detail::host {

template <class Reducer>
inline constexpr bool is_chained_predicate = false;

template <class Runs, class Begin>
inline constexpr bool is_chained_predicate<PredicateReducer<Runs, Begin>> =
    !Runs::commutative && FoldsByGroups<Runs>;

/// One pass over a field that is not empty, for the reducers at the places `I` of a fused reducer. It chooses
/// how the tiles of each run are loaded and folded.
template <Traversal Order, class F, class Reducers, std::size_t... I>
class Pass {
  using T = typename F::value_type;
  using Walk = decltype(walk_of<Order>(domain_of(std::declval<const F&>())));
  using AllFolders = Folders<Reducers, std::index_sequence<I...>>;

  static constexpr unsigned wanted = AllFolders::wanted;
  static constexpr bool reads_tile = !(simd::NeedsOnlySummary<PartOf<Reducers, I>> && ...);
  static constexpr bool stored = is_array_field<F> || StoredByBlock<F>;
  /// Whether a fold can run inside the loop that evaluates the field.
  static constexpr bool folds_inline = !stored && !F::masked;
  static constexpr int most_streams = stored && wanted != 0 && simd::is_light(wanted) ? simd::streams : 1;
  static constexpr bool lone_predicate =
      sizeof...(I) == 1 && (is_chained_predicate<PartOf<Reducers, I>> && ...);

  struct Run {
    AllFolders folders;
    alignas(128) alignas(T) std::byte buffer[tile_cells<T> * sizeof(T)];
  };

 public:
  Pass(const F& field, const Reducers& reducers, int threads)
      : field_(&field),
        reducers_(&reducers),
        walk_(walk_of<Order>(domain_of(field))),
        cells_(domain_of(field).size()),
        threads_(threads),
        schedule_(divide_up(cells_, tile_cells<T>), threads,
                  is_uncached(cells_, sizeof(T)) ? most_streams : 1) {}

  template <class Execution>
  void run(const std::string& label, const Execution& execution, Arena<Kokkos::HostSpace>& arena,
           typename Reducers::state_type& state) {
    runs_ = arena.reserve<Run>(execution, most_streams * threads_);
    launch(label, execution, schedule_.workers(),
           Job{[](const void* pass, int worker) { static_cast<const Pass*>(pass)->work(worker); }, this});
    for (int later = 1; later < schedule_.runs(); ++later)
      runs_[0].folders.append(*reducers_, runs_[later].folders);
    runs_[0].folders.store(*reducers_, state);
  }

 private:
  void work(int worker) const {
    if constexpr (most_streams > 1) {
      if (schedule_.streams() > 1)
        return work_in_streams(worker * most_streams, std::make_index_sequence<most_streams>{});
    }
    Tiles<F, Order> tiles = start(worker);
    fold_rest(worker, tiles, schedule_.first_tile(worker));
  }

  template <std::size_t... Stream>
  void work_in_streams(int first_run, std::index_sequence<Stream...> /*streams*/) const {
    Tiles<F, Order> sources[] = {start(first_run + static_cast<int>(Stream))...};
    const std::int64_t steps = schedule_.common_tiles();
    simd::Summary summaries[most_streams];
    for (std::int64_t step = 0; step < steps; ++step) {
      const Tile<T> tiles[] = {sources[Stream].next(tile_cells<T>)...};
      const RawTile raw[] = {tiles[Stream]...};
      simd::kernels<T>().summarise_streams(raw, wanted, summaries);
      for (int stream = 0; stream < most_streams; ++stream)
        fold(first_run + stream, tiles[stream], summaries[stream]);
    }
    for (int stream = 0; stream < most_streams; ++stream) {
      fold_rest(first_run + stream, sources[stream], schedule_.first_tile(first_run + stream) + steps);
    }
  }

  Tiles<F, Order> start(int run) const {
    const std::int64_t first = schedule_.first_tile(run);
    new (&runs_[run].folders) AllFolders(*reducers_, first);
    return Tiles<F, Order>(*field_, walk_, first * tile_cells<T>, reinterpret_cast<T*>(runs_[run].buffer));
  }

  void fold(int run, const Tile<T>& tile, const simd::Summary& summary) const {
    runs_[run].folders.add(*reducers_, Step<T, Walk>{tile, summary, walk_});
  }

  /// Folds the tiles of a run from `index` on, one at a time.
  void fold_rest(int run, Tiles<F, Order>& tiles, std::int64_t index) const {
    simd::Summary summary;
    for (const std::int64_t end = schedule_.first_tile(run + 1); index < end; ++index) {
      const auto count =
          static_cast<int>(std::min<std::int64_t>(tile_cells<T>, cells_ - index * tile_cells<T>));
      if constexpr (folds_inline && lone_predicate) {
        if (walk_.rows_are_whole_groups()) {
          (fold_while_loading(tiles, count, item<I>(reducers_->parts), item<I>(runs_[run].folders)), ...);
          continue;
        }
      }
      fold(run, load_and_summarise(tiles, count, summary), summary);
    }
    runs_[run].folders.close();
  }

  Tile<T> load_and_summarise(Tiles<F, Order>& tiles, int count,
                             [[maybe_unused]] simd::Summary& summary) const {
    if constexpr (folds_inline && wanted != 0 && BLOCKFOLD_INLINE_SUMMARY == 1) {
      if (walk_.rows_are_whole_groups()) {
        using Inline = simd::InlineSummary<T, wanted, reads_tile>;
        const Tile<T> tile = tiles.next(count, Inline(summary));
        if constexpr (Inline::unfinished != 0) simd::kernels<T>().conclude(tile, Inline::unfinished, summary);
        return tile;
      }
    }
    const Tile<T> tile = tiles.next(count);
    if constexpr (wanted != 0) {
      if (tile.size > 0) simd::kernels<T>().summarise(&tile, wanted, &summary);
    }
    return tile;
  }

  template <class Reducer>
  static void fold_while_loading(Tiles<F, Order>& tiles, int count, const Reducer& reducer,
                                 Folder<Reducer>& folder) {
    typename Reducer::state_type state{.value = {}, .present = true};
    tiles.next(count, Chains<decltype(reducer.runs), T>(reducer.runs, state.value));
    folder.add_state(reducer, state);
  }

  const F* field_;
  const Reducers* reducers_;
  Walk walk_;
  std::int64_t cells_;
  int threads_;
  Schedule schedule_;
  Run* runs_ = nullptr;
};

}  // namespace blockfold::detail::host
