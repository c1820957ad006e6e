#include "cli/stream/sweep.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <exception>
#include <vector>

#include "cli/stream/limits.hpp"
#include "common/progress.hpp"

namespace cli {

struct Sweep::Room {
  Batch batch;
  Column tested;
  std::vector<FieldReader::Scratch> scratch;
};

Sweep::Sweep(const Run& run, Source& source, const Field& field, bool keep_fills)
    : run_(&run), source_(&source), field_(&field), keep_fills_(keep_fills) {
  run.ranks.together([&] {
    readers_.emplace_back(source.file(), field);
    for (const Selection::Test& test : selection_.emplace(source, field, run.options).tests())
      readers_.emplace_back(source.file(), *test.field);
  });
}

bool Sweep::load(Room& room) const {
  Batch& batch = room.batch;
  if (!selection_->mark(batch)) return false;
  readers_[0].read(batch.piece, batch.column, keep_fills_ ? nullptr : &batch.mask, room.scratch[0]);
  for (std::size_t index = 1; index < readers_.size(); ++index) {
    const Selection::Test& test = selection_->tests()[index - 1];
    if (test.field != field_)
      readers_[index].read(batch.piece, room.tested, &batch.mask, room.scratch[index]);
    test.apply(test.field != field_ ? room.tested : batch.column, batch.mask);
  }
  const double* const values = batch.column.values.data();
  if (run_->options.skip_nan && !keep_fills_ &&
      std::any_of(values, values + batch.size, [](double value) { return std::isnan(value); }))
    batch.mask.keep_if([&](std::int64_t index) { return !std::isnan(values[index]); });
  return true;
}

void Sweep::pass(const std::function<void(int, Batch&)>& visit) const {
  const Tiling jobs = readers_[0].jobs();
  const auto share = [&](int rank) {
    return static_cast<std::int64_t>(Wide{jobs.size()} * rank / run_->ranks.size());
  };
  const std::int64_t begin = share(run_->ranks.rank());
  const std::int64_t end = share(run_->ranks.rank() + 1);
  std::atomic<std::int64_t> next = begin;
  std::vector<std::exception_ptr> errors(run_->workers.count());
  apps::Progress progress(run_->is_first(), source_->path() + ": " + field_->name);

  const auto work = [&](int worker) {
    try {
      Room room;
      room.scratch.resize(readers_.size());
      for (std::int64_t job = next++; job < end; job = next++) {
        const Slab box = readers_[0].job(jobs, job);
        const Tiling pieces(box, Shape(box.begin.size(), 1), piece_cells);
        for (std::int64_t piece = 0; piece < pieces.size(); ++piece) {
          room.batch.begin(*field_->grid, pieces[piece]);
          if (load(room)) visit(worker, room.batch);
        }
        if (worker == 0) progress.show(static_cast<double>(job - begin) / static_cast<double>(end - begin));
      }
    } catch (...) {
      errors[worker] = std::current_exception();
      next = end;
    }
  };
  run_->ranks.together([&] {
    const bool alone = std::ranges::any_of(readers_, &FieldReader::needs_one_reader);
    run_->workers.run(
        alone ? 1 : static_cast<int>(std::min<std::int64_t>(end - begin, run_->workers.count())), work);
    for (const std::exception_ptr& error : errors) {
      if (error) std::rethrow_exception(error);
    }
  });
}

}  // namespace cli
