#include <blockfold/detail/formats/stream/feed.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <limits>
#include <utility>

#include <blockfold/detail/formats/input.hpp>
#include <blockfold/detail/formats/stream/broadcast.hpp>
#include <blockfold/detail/formats/stream/limits.hpp>
#include <blockfold/detail/formats/stream/pieces.hpp>
#include <blockfold/detail/formats/stream/threads.hpp>

namespace blockfold::formats::detail {

const Field* widest_of(const std::vector<Variable>& variables) {
  const auto width = [](const Variable& variable) {
    const Grid& grid = *variable.field->grid;
    return grid.has_dimensions() ? std::pair(grid.rank(), grid.is_mesh) : std::pair(0, false);
  };
  return std::ranges::max_element(variables, {}, width)->field;
}

bool Supply::has(const std::string& name) const {
  return std::ranges::count(variables, name, &Variable::name) > 0;
}

void Supply::add_unread_names(const Source& source) {
  std::vector<Variable> unread;
  for (const std::string& name : source.contents().names) {
    if (name != "volume" && !has(name)) unread.push_back({name});
  }
  variables.insert(variables.end(), unread.begin(), unread.end());
}

bool Supply::add_measure(const std::string& name, const StreamOptions& options) {
  const Grid* const grid = model->grid.get();
  if (!grid->measure || !options.has_volumes(*grid)) return false;
  const auto compute = [grid](const Computation& cells) {
    find_measured_volumes(*grid, cells.batch, *cells.column, cells.room);
    return cells.room;
  };
  variables.push_back({name, grid->measure.get(), compute, true});
  return true;
}

std::vector<const Field*> Supply::fields(const Source& source) const {
  std::vector<const Field*> all{model};
  for (const Variable& variable : variables) {
    const Field* const field = variable.field;
    if (field == nullptr || std::ranges::count(all, field) > 0) continue;
    if (field->failure.empty() && model->failure.empty() && !field->has_cells_of(*model) &&
        !Broadcast::of(*field, *model))
      source.refuse(field->name + " has other cells than " + model->name +
                    ", so they cannot be used together");
    all.push_back(field);
  }
  return all;
}

/// One thread's part of a pass.
class Feed::Worker {
 public:
  Worker(const Feed& feed, int number, std::span<const int> variables)
      : feed_(&feed),
        number_(number),
        variables_(variables),
        inputs_(feed.fields_.size()),
        rooms_(variables.size()),
        values_(variables.size()),
        pieces_(*feed.supply_->model->grid, feed.options_->has_volumes(*feed.supply_->model->grid)) {
    const Supply& supply = *feed.supply_;
    for (std::size_t field = 0; field < inputs_.size(); ++field) {
      const Field* const own = feed.fields_[field];
      const auto needs_it = [&](const Variable& each) { return each.field == own && !each.is_optional; };
      inputs_[field].is_needed = field == 0 || std::ranges::any_of(supply.variables, needs_it);
      inputs_[field].is_wanted =
          supply.missing == Missing::left_out && inputs_[field].is_needed && own->packing.may_lack_values();
      inputs_[field].broadcast = Broadcast::of(*own, *supply.model);
    }
    if (supply.transform) inputs_[0].is_wanted = true;
    for (const int variable : variables) {
      const auto found = std::ranges::find(feed.fields_, supply.variables[variable].field);
      sources_.push_back(found != feed.fields_.end() ? &inputs_[found - feed.fields_.begin()] : nullptr);
      if (sources_.back() != nullptr) sources_.back()->is_wanted = true;
    }
  }

  void take(Slab box, const std::function<void(int, const Piece&)>& visit) {
    const Supply& supply = *feed_->supply_;
    batch_.begin(std::move(box));
    if (!feed_->region_->mark(batch_)) return;
    for (std::size_t field = 0; field < feed_->readers_.size(); ++field) {
      if (inputs_[field].is_wanted) read(feed_->readers_[field], inputs_[field]);
    }
    if (supply.transform) supply.transform(number_, batch_, inputs_[0].column);
    for (std::size_t place = 0; place < variables_.size(); ++place) {
      const Column* const column = sources_[place] != nullptr ? &sources_[place]->column : nullptr;
      const auto& compute = supply.variables[variables_[place]].compute;
      values_[place] = compute ? compute({number_, batch_, column, rooms_[place].room_for(batch_.size)})
                               : sources_[place]->column.values.data();
    }
    for (std::int64_t block = 0; block < batch_.piece.count[0]; ++block) {
      if (const Piece* const piece = pieces_.cut(batch_, block, values_)) visit(number_, *piece);
    }
  }

 private:
  struct Reading {
    bool is_wanted = false;
    /// Whether a cell that it lacks may be left out.
    bool is_needed = true;
    std::optional<Broadcast> broadcast;
    Column column;
    FieldReader::Scratch scratch;
  };

  void read(const FieldReader& reader, Reading& reading) {
    Column& column = reading.column;
    if (reading.broadcast) {
      reading.broadcast->read(reader, batch_.piece, column, reading.scratch);
    } else {
      reader.read(batch_.piece, column, reading.scratch);
    }
    const Missing missing = feed_->supply_->missing;
    if (missing == Missing::left_out && reading.is_needed && !column.present.is_full())
      batch_.mask.keep_if([&](std::int64_t index) { return column.present.keeps(index); });
    const std::int64_t cells = batch_.size / batch_.piece.count[0];
    for (std::int64_t block = 0; missing == Missing::marked && block < batch_.piece.count[0]; ++block) {
      if (!reader.field().is_allocated(batch_.piece.begin[0] + block))
        std::fill_n(column.present.flags() + block * cells, cells, 0);
    }
  }

  const Feed* feed_;
  int number_;
  std::span<const int> variables_;
  Batch batch_;
  /// For each of the feed's fields.
  std::vector<Reading> inputs_;
  /// For each of the pass's variables.
  std::vector<Reading*> sources_;
  std::vector<Buffer<double>> rooms_;
  std::vector<const double*> values_;
  Pieces pieces_;
};

Feed::Feed(const Source& source, const Supply& supply, const StreamOptions& options)
    : source_(&source), supply_(&supply), options_(&options), fields_(supply.fields(source)) {
  for (const Field* const field : fields_) source.check_readable(*field);
  source.ranks().together([&] {
    for (const Field* const field : fields_) {
      if (supply.jobs == nullptr) readers_.emplace_back(input_of(source), *field);
    }
    region_.emplace(source, *supply.model, options.bounds,
                    supply.missing != Missing::marked ? fields_ : std::vector<const Field*>{});
  });
  const auto leader = std::ranges::max_element(readers_, {}, [&](const FieldReader& reader) {
    return reader.field().sizes == supply.model->sizes ? reader.buffer_bytes() : 0;
  });
  if (leader != readers_.end()) leader_ = &*leader;
  std::int64_t bytes = supply.transform_bytes;
  for (const FieldReader& reader : readers_) {
    bytes += reader.buffer_bytes();
    if (reader.field().sizes != supply.model->sizes) bytes += Broadcast::buffer_bytes;
  }
  for (const Variable& variable : supply.variables)
    bytes += variable.compute ? piece_cells * std::int64_t{sizeof(double)} : 0;
  if (!supply.needs_one_reader && std::ranges::none_of(readers_, &FieldReader::needs_one_reader))
    workers_ = static_cast<int>(std::clamp<std::int64_t>(most_buffer_bytes / bytes, 1, options.workers()));
}

void Feed::pass(std::span<const int> variables, const std::function<void(int, const Piece&)>& visit) const {
  const Jobs jobs = supply_->jobs != nullptr ? *supply_->jobs : leader_->jobs();
  const Ranks& ranks = source_->ranks();
  const std::int64_t begin = jobs.first_of(ranks.rank(), ranks.size());
  const std::int64_t end = jobs.first_of(ranks.rank() + 1, ranks.size());
  std::atomic<std::int64_t> next = begin;
  std::vector<std::exception_ptr> errors(workers_);
  run_threads(static_cast<int>(std::clamp<std::int64_t>(end - begin, 1, workers_)), [&](int number) {
    try {
      Worker worker(*this, number, variables);
      for (std::int64_t job = next++; job < end; job = next++) {
        const Slab box = jobs[job];
        const Tiling pieces(box, Shape(box.begin.size(), 1), piece_cells);
        for (std::int64_t piece = 0; piece < pieces.size(); ++piece) worker.take(pieces[piece], visit);
        if (number == 0 && options_->progress)
          options_->progress(static_cast<double>(job - begin) / static_cast<double>(end - begin));
      }
    } catch (...) {
      errors[number] = std::current_exception();
      next = end;
    }
  });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace blockfold::formats::detail
