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

/// One pass over a field that is not empty, for the reducers at the places `I` of a fused reducer. Each
/// worker takes one run of tiles.
template <Traversal Order, class F, class Reducers, std::size_t... I>
class Pass {
  using T = typename F::value_type;

  template <std::size_t Part>
  using FolderOf = Folder<std::remove_cvref_t<decltype(item<Part>(std::declval<Reducers>().parts))>>;

  struct Folders : Slot<I, FolderOf<I>>... {};

  struct Worker {
    Folders folders;
    alignas(128) alignas(T) std::byte buffer[tile_cells<T> * sizeof(T)];
  };

 public:
  Pass(const F& field, const Reducers& reducers)
      : field_(&field),
        reducers_(&reducers),
        shape_(shape_of<Order>(field.box)),
        cells_(field.box.size()),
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
      const Tile<T> tile =
          tiles.next(static_cast<int>(std::min<std::int64_t>(tile_cells<T>, cells_ - index * tile_cells<T>)));
      if constexpr (constexpr unsigned wanted = (FolderOf<I>::wanted | ...); wanted != 0) {
        if (tile.size > 0) simd::kernels<T>().summarise(tile, wanted, summary);
      }
      (item<I>(folders).add(item<I>(parts), Step<T>{tile, summary, shape_}), ...);
    }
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
