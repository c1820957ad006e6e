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

/// One pass over a field that is not empty, for the reducers at the places `I` of a fused reducer. Each
/// worker takes one run of tiles.
template <Traversal Order, class F, class Reducers, std::size_t... I>
class Pass {
  using T = typename F::value_type;

  template <std::size_t Part>
  using ReducerOf = std::remove_cvref_t<decltype(item<Part>(std::declval<Reducers>().parts))>;

  template <std::size_t Part>
  using FolderOf = Folder<ReducerOf<Part>>;

  static constexpr unsigned wanted = (FolderOf<I>::wanted | ...);
  /// Plain sums are the only folds that never look at a tile again once it is summarised.
  static constexpr bool reads_tile =
      ((FolderOf<I>::wanted != simd::want_sum && FolderOf<I>::wanted != simd::want_magnitudes) || ...);
  /// Whether a fold can run inside the loop that evaluates the field.
  static constexpr bool streams = !is_array_field<F> && !F::masked;
  static constexpr bool lone_predicate = sizeof...(I) == 1 && (ChainedPredicate<ReducerOf<I>> && ...);

  struct Folders : Slot<I, FolderOf<I>>... {};

  struct Worker {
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
    worker_count_ = static_cast<int>(std::min<std::int64_t>(threads, tiles_));
    workers_ = arena.reserve<Worker>(execution, threads);
    launch(label, execution, worker_count_,
           Job{[](const void* pass, int worker) { static_cast<const Pass*>(pass)->work(worker); }, this});

    Folders& folders = workers_[0].folders;
    for (int worker = 1; worker < worker_count_; ++worker) {
      (item<I>(folders).append(item<I>(reducers_->parts), item<I>(workers_[worker].folders)), ...);
    }
    ((item<I>(state) = item<I>(folders).total(item<I>(reducers_->parts))), ...);
  }

 private:
  void work(int worker) const {
    const std::int64_t begin = share_begin(tiles_, worker_count_, worker);
    const std::int64_t end = share_begin(tiles_, worker_count_, worker + 1);
    const auto& parts = reducers_->parts;
    Folders& folders = workers_[worker].folders;
    (new (&item<I>(folders)) FolderOf<I>(item<I>(parts), begin), ...);

    Tiles<F, Order> tiles(*field_, shape_, begin * tile_cells<T>,
                          reinterpret_cast<T*>(workers_[worker].buffer));
    simd::Summary summary;
    for (std::int64_t index = begin; index < end; ++index) {
      const auto count =
          static_cast<int>(std::min<std::int64_t>(tile_cells<T>, cells_ - index * tile_cells<T>));
      if constexpr (streams && lone_predicate) {
        if (tiles.rows_are_whole_groups()) {
          (fold_while_loading(tiles, count, item<I>(parts), item<I>(folders)), ...);
          continue;
        }
      }
      const Tile<T> tile = load_and_summarise(tiles, count, summary);
      (item<I>(folders).add(item<I>(parts), Step<T>{tile, summary, shape_}), ...);
    }
  }

  static Tile<T> load_and_summarise(Tiles<F, Order>& tiles, int count,
                                    [[maybe_unused]] simd::Summary& summary) {
    if constexpr (streams && wanted != 0 && BLOCKFOLD_INLINE_SUMMARY == 1) {
      if (tiles.rows_are_whole_groups()) {
        const Tile<T> tile = tiles.next(count, simd::InlineSummary<T, wanted, reads_tile>(summary));
        simd::kernels<T>().conclude(tile, wanted, summary);
        return tile;
      }
    }
    const Tile<T> tile = tiles.next(count);
    if constexpr (wanted != 0) {
      if (tile.size > 0) simd::kernels<T>().summarise(tile, wanted, summary);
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
  int worker_count_ = 0;
  Worker* workers_ = nullptr;
};

}  // namespace blockfold::detail::host
