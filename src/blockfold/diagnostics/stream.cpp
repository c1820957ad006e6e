#include <blockfold/diagnostics/stream.hpp>

#include <algorithm>
#include <mutex>
#include <string>
#include <vector>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/diagnostics/evaluator.hpp>
#include <blockfold/detail/diagnostics/host/worker.hpp>
#include <blockfold/detail/diagnostics/language/memory.hpp>
#include <blockfold/detail/diagnostics/quiet_arithmetic.hpp>

namespace blockfold {
namespace detail::diagnostics {
namespace {

class PieceSource final : public Source {
 public:
  PieceSource(const StreamPiece& piece, std::span<const int> variables)
      : piece_(&piece), variables_(variables) {}

  const double* load(int variable, const Tile& tile, double* room) const override {
    const double* const cells = piece_->values[std::ranges::find(variables_, variable) - variables_.begin()];
    if (tile.stretches.size() == 1 && tile.count % host::packet_cells == 0)
      return cells + tile.stretches[0].offset;
    double* next = room;
    for (const Stretch& stretch : tile.stretches) {
      for (int index = 0; index < stretch.count; ++index) *next++ = cells[stretch.offset + index];
    }
    return room;
  }

 private:
  const StreamPiece* piece_;
  std::span<const int> variables_;
};

/// The caller's threads are the workers, and a piece is a patch. If there is no room for each to have tables
/// of its own, several take turns with the same.
class StreamEngine final : public Engine, public StreamPass {
 public:
  StreamEngine(const std::function<void(StreamPass&)>& feed, int workers, Crew& crew,
               std::span<std::mutex> turns)
      : feed_(&feed), workers_(workers), crew_(&crew), turns_(turns) {}

  void run(const Task& task) override {
    task_ = &task;
    uses_volumes_ = false;
    for (std::size_t node = 0; node < task.pass.columns.size(); ++node)
      uses_volumes_ =
          uses_volumes_ || (task.plan.nodes[node].op == Op::volume && task.pass.columns[node] != none);
    crew_->begin(task, most_copies());
    (*feed_)(*this);
    crew_->end();
  }

  int most_copies() const override { return static_cast<int>(turns_.size()); }
  std::span<const int> variables() const override { return task_->pass.variables; }

  void add(int worker, const StreamPiece& piece) override {
    check(worker, piece);
    const QuietArithmetic quiet;
    Line lines[most_axes];
    Patch patch{lines, task_->plan.rank(), false, piece.level, piece.block};
    for (int axis = 0; axis < patch.rank; ++axis) {
      const StreamPiece::Line& line = piece.lines[axis];
      if (line.cells == 0) return;
      lines[axis] = {
          line.cells, line.first, line.ratio, line.positions, uses_volumes_ ? line.factors : nullptr,
          line.faces};
    }
    lay_out(patch, lines);
    const int member = worker % most_copies();
    const std::scoped_lock turn(turns_[member]);
    take(crew_->worker(member), patch, piece);
  }

 private:
  void check(int worker, const StreamPiece& piece) const {
    const auto refuse = [](const std::string& problem) { fail("StreamPass::add", problem); };
    if (worker < 0 || worker >= workers_)
      refuse("there are " + std::to_string(workers_) + " workers, so there is no worker " +
             std::to_string(worker));
    if (std::ssize(piece.lines) != task_->plan.rank() || piece.values.size() != variables().size()) {
      refuse("the pass needs " + std::to_string(task_->plan.rank()) + " lines and " +
             std::to_string(variables().size()) + " variables, but the piece has " +
             std::to_string(piece.lines.size()) + " and " + std::to_string(piece.values.size()));
    }
    for (const StreamPiece::Line& line : piece.lines) {
      if (line.cells < 0 || line.ratio < 1)
        refuse("a line cannot have " + std::to_string(line.cells) + " cells and a ratio of " +
               std::to_string(line.ratio));
      if (uses_volumes_ && line.cells > 0 && line.factors == nullptr)
        refuse("the text uses volumes, but a line has no factors");
    }
  }

  /// A tile is made of the runs of cells that the mask keeps.
  void take(Worker& worker, const Patch& patch, const StreamPiece& piece) const {
    const PieceSource source(piece, variables());
    const std::uint8_t* const mask = piece.mask;
    Stretch stretches[tile_cells];
    for (std::int64_t offset = 0; offset < patch.cells;) {
      std::size_t used = 0;
      int count = 0;
      while (count < tile_cells) {
        while (mask != nullptr && offset < patch.cells && mask[offset] == 0) ++offset;
        if (offset == patch.cells) break;
        std::int64_t end = std::min(offset + tile_cells - count, patch.cells);
        if (mask != nullptr) end = std::find(mask + offset, mask + end, 0) - mask;
        stretches[used++] = {&patch, offset, static_cast<int>(end - offset)};
        count += static_cast<int>(end - offset);
        offset = end;
      }
      if (count > 0) worker.add({{stretches, used}, count}, source);
    }
  }

  const std::function<void(StreamPass&)>* feed_;
  int workers_;
  Crew* crew_;
  std::span<std::mutex> turns_;
  const Task* task_ = nullptr;
  bool uses_volumes_ = false;
};

}  // namespace
}  // namespace detail::diagnostics

using namespace detail::diagnostics;

struct DiagnosticStream::State {
  Evaluator evaluator;
  int workers;
  Ranks ranks;
  Crew crew{};
  std::vector<std::mutex> turns = std::vector<std::mutex>(workers_that_fit(evaluator.plan(), workers));
};

DiagnosticStream::DiagnosticStream(const DiagnosticText& text, const StreamLayout& layout, int workers,
                                   const Ranks& ranks) {
  if (workers < 1)
    detail::fail("DiagnosticStream", "it needs at least one worker, not " + std::to_string(workers));
  state_ = std::make_shared<State>(State{Evaluator(text, {.layout = layout}), workers, ranks});
}

const std::vector<Diagnostic>& DiagnosticStream::describe() const { return state_->evaluator.plan().results; }

DiagnosticResults DiagnosticStream::evaluate(const std::function<void(StreamPass&)>& feed,
                                             const DiagnosticOptions& options) {
  // `feed` may communicate, so no rank may call it unless they all will.
  check_memory_together(state_->evaluator.plan(), memory_for_tables(), state_->ranks);
  prepare_together(state_->ranks, [&] { state_->evaluator.schedule_for(options); });
  StreamEngine engine(feed, state_->workers, state_->crew, state_->turns);
  return state_->evaluator.evaluate(options, engine, state_->ranks, state_->ranks.rank());
}

}  // namespace blockfold
