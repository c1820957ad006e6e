#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string>
#include <utility>

#include <blockfold/core/pack.hpp>
#include <blockfold/core/traversal.hpp>
#include <blockfold/engine/host/folder.hpp>
#include <blockfold/engine/host/tiles.hpp>
#include <blockfold/engine/simd/inline_summary.hpp>
#include <blockfold/engine/workspace.hpp>

namespace blockfold::detail::host {

/// A task with its type erased, so that Kokkos's launch is compiled once and not for every call.
struct Job {
  void (*run)(const void* task, int worker);
  const void* task;

  void operator()(int worker) const { run(task, worker); }
};

template <class Execution>
void launch(const std::string& label, const Execution& execution, int workers, const Job& job) {
  Kokkos::parallel_for(label, Kokkos::RangePolicy<Execution>(execution, 0, workers).set_chunk_size(1), job);
}

template <class Reducer>
concept ChainedPredicate = !Reducer::commutative && FoldsByGroups<decltype(Reducer::runs)>;

/// One pass over a field that is not empty, for the reducers at the places `I` of a fused reducer. The tiles
/// are split into runs: one for each thread or, for a large stored field, several that the thread reads side
/// by side.
template <Traversal Order, class F, class Reducers, std::size_t... I>
class Pass {
  using T = typename F::value_type;

  template <std::size_t Part>
  using ReducerOf = std::remove_cvref_t<decltype(item<Part>(std::declval<Reducers>().parts))>;

  template <std::size_t Part>
  using FolderOf = Folder<ReducerOf<Part>>;

  static constexpr unsigned wanted = (FolderOf<I>::wanted | ...);
  static constexpr bool reads_tile = !(simd::NeedsOnlySummary<ReducerOf<I>> && ...);
  /// Whether a fold can run inside the loop that evaluates the field.
  static constexpr bool folds_inline = !is_array_field<F> && !F::masked;
  static constexpr int most_streams =
      is_array_field<F> && wanted != 0 && simd::is_light(wanted) ? simd::streams : 1;
  static constexpr bool lone_predicate = sizeof...(I) == 1 && (ChainedPredicate<ReducerOf<I>> && ...);

  struct Folders : Slot<I, FolderOf<I>>... {};

  struct Run {
    Folders folders;
    alignas(128) alignas(T) std::byte buffer[tile_cells<T> * sizeof(T)];
  };

 public:
  Pass(const F& field, const Reducers& reducers)
      : field_(&field),
        reducers_(&reducers),
        shape_(shape_of<Order>(field.box())),
        cells_(field.box().size()),
        tiles_(divide_up(cells_, tile_cells<T>)) {}

  template <class Execution>
  void run(const std::string& label, const Execution& execution, Arena<Kokkos::HostSpace>& arena,
           typename Reducers::state_type& state) {
    const int threads = execution.concurrency();
    const bool uncached = cells_ >= uncached_bytes / static_cast<std::int64_t>(sizeof(T));
    streams_ = uncached && tiles_ >= 2 * most_streams * stagger * most_streams * threads ? most_streams : 1;
    run_count_ = static_cast<int>(std::min<std::int64_t>(streams_ * threads, tiles_));
    runs_ = arena.reserve<Run>(execution, most_streams * threads);
    launch(label, execution, run_count_ / streams_,
           Job{[](const void* pass, int worker) { static_cast<const Pass*>(pass)->work(worker); }, this});

    Folders& folders = runs_[0].folders;
    for (int later = 1; later < run_count_; ++later) {
      (item<I>(folders).append(item<I>(reducers_->parts), item<I>(runs_[later].folders)), ...);
    }
    ((item<I>(state) = item<I>(folders).total(item<I>(reducers_->parts))), ...);
  }

 private:
  /// Streams that were a large power of two apart would compete for the same cache sets and memory banks.
  static constexpr int stagger = 3;

  std::int64_t first_tile(int run) const {
    return share_begin(tiles_, run_count_, run) + run % streams_ * stagger;
  }

  void work(int worker) const {
    if constexpr (most_streams > 1) {
      if (streams_ > 1) return work_in_streams(worker * streams_, std::make_index_sequence<most_streams>{});
    }
    Tiles<F, Order> tiles = start(worker);
    fold_rest(worker, tiles, first_tile(worker));
  }

  template <std::size_t... Stream>
  void work_in_streams(int first_run, std::index_sequence<Stream...> /*streams*/) const {
    Tiles<F, Order> sources[] = {start(first_run + static_cast<int>(Stream))...};
    // Runs differ in length, and the last tile of all may be short.
    const std::int64_t steps = tiles_ / run_count_ - most_streams * stagger;
    simd::Summary summaries[most_streams];
    for (std::int64_t step = 0; step < steps; ++step) {
      const Tile<T> tiles[] = {sources[Stream].next(tile_cells<T>)...};
      const RawTile raw[] = {tiles[Stream]...};
      simd::kernels<T>().summarise_streams(raw, wanted, summaries);
      for (int stream = 0; stream < most_streams; ++stream)
        fold(first_run + stream, tiles[stream], summaries[stream]);
    }
    for (int stream = 0; stream < most_streams; ++stream) {
      fold_rest(first_run + stream, sources[stream], first_tile(first_run + stream) + steps);
    }
  }

  Tiles<F, Order> start(int run) const {
    const std::int64_t first = first_tile(run);
    (new (&item<I>(runs_[run].folders)) FolderOf<I>(item<I>(reducers_->parts), first), ...);
    return Tiles<F, Order>(*field_, shape_, first * tile_cells<T>, reinterpret_cast<T*>(runs_[run].buffer));
  }

  void fold(int run, const Tile<T>& tile, const simd::Summary& summary) const {
    (item<I>(runs_[run].folders).add(item<I>(reducers_->parts), Step<T>{tile, summary, shape_}), ...);
  }

  /// Folds the tiles of a run from `index` on, one at a time.
  void fold_rest(int run, Tiles<F, Order>& tiles, std::int64_t index) const {
    simd::Summary summary;
    for (const std::int64_t end = first_tile(run + 1); index < end; ++index) {
      const auto count =
          static_cast<int>(std::min<std::int64_t>(tile_cells<T>, cells_ - index * tile_cells<T>));
      if constexpr (folds_inline && lone_predicate) {
        if (tiles.rows_are_whole_groups()) {
          (fold_while_loading(tiles, count, item<I>(reducers_->parts), item<I>(runs_[run].folders)), ...);
          continue;
        }
      }
      fold(run, load_and_summarise(tiles, count, summary), summary);
    }
  }

  static Tile<T> load_and_summarise(Tiles<F, Order>& tiles, int count,
                                    [[maybe_unused]] simd::Summary& summary) {
    if constexpr (folds_inline && wanted != 0 && BLOCKFOLD_INLINE_SUMMARY == 1) {
      if (tiles.rows_are_whole_groups()) {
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
  Shape shape_;
  std::int64_t cells_;
  std::int64_t tiles_;
  int streams_ = 1;
  int run_count_ = 0;
  Run* runs_ = nullptr;
};

}  // namespace blockfold::detail::host
