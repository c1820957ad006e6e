#include <blockfold/detail/diagnostics/host/thread_engine.hpp>

#include <algorithm>
#include <utility>

#include <blockfold/detail/diagnostics/language/memory.hpp>
#include <blockfold/detail/diagnostics/quiet_arithmetic.hpp>

namespace blockfold::detail::diagnostics {

const double* ThreadEngine::load(int variable, const Tile& tile, double* room) const {
  variables_[variable]->load(tile.stretches, room);
  return room;
}

/// Each has tables of its own, which must fit, and which must not take longer to merge than to fill.
int ThreadEngine::workers_for(const Task& task) const {
  std::int64_t least_share = tile_cells;
  for (const int leaf : task.pass.leaves)
    least_share = std::max(least_share, task.plan.outputs_of(task.plan.leaves[leaf]));
  return static_cast<int>(std::clamp<std::int64_t>(divide_up(domain_->cells, least_share), 1,
                                                   workers_that_fit(task.plan, threads_->count)));
}

void ThreadEngine::run(const Task& task) {
  const int workers = workers_for(task);
  const std::int64_t tiles = divide_up(domain_->cells, std::int64_t{tile_cells});
  const auto work = [&](int worker) {
    const QuietArithmetic quiet;
    take_share(task.pass, crew_->worker(worker), share_begin(tiles, workers, worker) * tile_cells,
               std::min(share_begin(tiles, workers, worker + 1) * tile_cells, domain_->cells));
  };
  crew_->begin(task, workers);
  threads_->run(workers,
                {[](const void* own, int worker) { (*static_cast<decltype(&work)>(own))(worker); }, &work});
  crew_->end();
}

void ThreadEngine::take_share(const Pass& pass, Worker& worker, std::int64_t place, std::int64_t end) const {
  if (place >= end) return;
  const Patch* patch = &domain_->patch_at(place);
  const auto cut = [&](Stretch* stretches) {
    std::size_t used = 0;
    int count = 0;
    while (count < tile_cells && place < end && (used == 0 || patch->level == stretches[0].patch->level)) {
      const std::int64_t beyond = patch->place + patch->cells;
      const auto more =
          static_cast<int>(std::min<std::int64_t>(tile_cells - count, std::min(beyond, end) - place));
      stretches[used++] = {patch, place - patch->place, more};
      count += more;
      place += more;
      if (place == beyond) ++patch;
    }
    return Tile{{stretches, used}, count};
  };
  const bool prefetches = host::is_uncached(domain_->cells * std::ssize(pass.variables), sizeof(double));
  Stretch stretches[2][tile_cells];
  Tile next = cut(stretches[0]);
  for (int turn = 1; next.count > 0; turn = 1 - turn) {
    const Tile tile = std::exchange(next, cut(stretches[turn]));
    worker.lookahead().clear();
    for (const int variable : prefetches ? std::span(pass.variables) : std::span<const int>()) {
      for (const Stretch& stretch : next.stretches)
        worker.lookahead().add(variables_[variable]->bytes_of(stretch));
    }
    worker.add(tile, *this);
  }
}

}  // namespace blockfold::detail::diagnostics
