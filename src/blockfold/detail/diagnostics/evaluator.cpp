#include <blockfold/detail/diagnostics/evaluator.hpp>

#include <algorithm>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>

#include <blockfold/detail/diagnostics/finish.hpp>
#include <blockfold/detail/diagnostics/language/memory.hpp>
#include <blockfold/detail/diagnostics/quiet_arithmetic.hpp>
#include <blockfold/detail/grouping/edge_list.hpp>
#include <blockfold/detail/quantile/search.hpp>
#include <blockfold/detail/ranks/collective.hpp>

namespace blockfold::detail::diagnostics {
namespace {

using Formula = Reduction::Formula;

/// The cells of a leaf of quantiles, as their search reads them.
class SearchedCells final : public quantile::Cells {
 public:
  SearchedCells(const Task& task, Engine& engine, std::int64_t cells)
      : task_(&task), engine_(&engine), cells_(cells) {}

  /// The search makes no pass on a rank with no cells, but a stream's passes may be collective. So each rank
  /// has one more, which is masked.
  std::int64_t size() const override { return cells_ + 1; }

  int most_copies() const override { return engine_->most_copies(); }

  const quantile::Sample* draw(std::int64_t count, quantile::Word seed) override {
    drawn_.clear();
    Task task = *task_;
    task.drawn = &drawn_;
    task.spacing = static_cast<double>(size()) / static_cast<double>(count);
    task.seed = seed;
    engine_->run(task);
    drawn_.resize(count, {0, 0, -1});
    return drawn_.data();
  }

  quantile::Word* reserve(std::int64_t words) override {
    // Most of it is room that is never touched.
    memory_.reset();
    memory_ = std::make_unique_for_overwrite<quantile::Word[]>(words);
    return memory_.get();
  }

  void pass(const quantile::Sieve& sieve) override {
    Task task = *task_;
    task.sieve = &sieve;
    engine_->run(task);
  }

 private:
  const Task* task_;
  Engine* engine_;
  std::int64_t cells_;
  std::vector<quantile::Sample> drawn_;
  std::unique_ptr<quantile::Word[]> memory_;
};

/// One evaluation.
class Evaluation {
 public:
  Evaluation(const Plan& plan, const DiagnosticOptions& options, Engine& engine, const Ranks& ranks,
             int owner)
      : plan_(&plan),
        time_(options.time),
        engine_(&engine),
        transport_(ranks.size() > 1 ? transport_of(ranks) : nullptr),
        owner_(owner),
        tallies_(plan.leaves.size()),
        quantiles_(plan.reductions.size()) {
    known_.values.resize(plan.nodes.size());
    known_.edges.resize(plan.scales.size());
    known_.grids.resize(plan.scales.size());
    known_.guides.resize(plan.scales.size());
  }

  DiagnosticResults run(const Schedule& schedule, Signature signature, const Ranks& ranks) {
    // Until the first collective the ranks are not known to agree, so one may find bad bins alone.
    prepare_together(ranks, [&] { learn(schedule.stages[0]); });
    for (const Stage& stage : schedule.stages) {
      // Every evaluation begins with this collective, so that a rank which has failed can join it.
      const bool is_first = &stage == schedule.stages.data();
      if (!is_first) learn(stage);
      if (is_first || !stage.pass.leaves.empty()) fold(stage.pass, signature);
      for (const Stage::Search& search : stage.searches) find_quantiles(search);
    }
    DiagnosticResults results{time_, {}};
    results.all.reserve(schedule.results.size());
    for (const int result : schedule.results) results.all.push_back(result_of(result));
    return results;
  }

 private:
  void learn(const Stage& stage) {
    const QuietArithmetic quiet;
    for (const int node : stage.nodes) known_.values[node] = values_of(plan_->nodes[node]);
    for (const int scale : stage.scales) find_edges(scale);
  }

  std::vector<double> values_of(const Node& node) {
    if (node.op == Op::constant) return {node.constant};
    if (node.op == Op::time) return {time_.value_or(0)};
    if (node.op == Op::reduction) {
      if (!quantiles_[node.number].empty()) return std::move(quantiles_[node.number]);
      return diagnostics::values_of(*plan_, plan_->reductions[node.number], tallies_);
    }
    std::vector<double> values(plan_->groupings[node.grouping].outputs);
    for (std::size_t output = 0; output < values.size(); ++output) {
      const auto operand = [&](int index) {
        if (node.operands[index] == none) return 0.0;
        const std::vector<double>& own = known_.values[node.operands[index]];
        return own[own.size() > 1 ? output : 0];
      };
      values[output] = to_result<double>(apply(node.op, operand(0), operand(1), operand(2)));
    }
    return values;
  }

  void find_edges(int number) {
    const Scale& scale = plan_->scales[number];
    std::vector<double>& edges = known_.edges[number];
    if (scale.is_cells()) {
      const Axis axis = plan_->layout.coordinates[scale.axis].axis.value_or(Axis());
      for (std::int64_t face = 0; face <= scale.bins; ++face) edges.push_back(axis.face(face, scale.level));
    } else {
      edges = edges_between(scale, known_.values[scale.lower][0], known_.values[scale.upper][0],
                            plan_->scale_spots[number]);
      known_.grids[number] = grid_of("bins", edges);
      if (scale.kind == DiagnosticAxis::Kind::logbins) known_.guides[number] = LogGuide(edges);
    }
  }

  void fold(const Pass& pass, Signature signature) {
    const auto fold_own = [&] {
      for (const int leaf : pass.leaves) tallies_[leaf] = Tally(*plan_, plan_->leaves[leaf]);
      if (!pass.leaves.empty()) engine_->run({*plan_, pass, known_, owner_, &tallies_});
      for (const int leaf : pass.leaves) {
        Tally& tally = tallies_[leaf];
        if (plan_->leaves[leaf].kind == Leaf::Kind::count)
          tally.own_cells = std::reduce(tally.words.begin(), tally.words.end());
      }
    };
    if (transport_ == nullptr) return fold_own();
    Failure failure;
    failure.attempt(transport_->rank(), fold_own);
    merge_across(*transport_, *plan_, pass.leaves, tallies_, failure, signature);
  }

  void find_quantiles(const Stage::Search& search) {
    const Leaf& leaf = plan_->leaves[search.pass.leaves[0]];
    quantile::Request request{"", quantile::Kind::float64, leaf.weight != none, {}, plan_->outputs_of(leaf)};
    for (const int number : search.reductions) {
      const bool is_median = plan_->reductions[number].formula == Formula::median;
      request.shares.push_back({is_median ? 0.5 : plan_->reductions[number].share, is_median});
    }
    const Task task{*plan_, search.pass, known_, owner_};
    SearchedCells cells(task, *engine_,
                        tallies_[plan_->reductions[search.reductions[0]].leaves[1]].own_cells);
    const quantile::Answers answers = [&] {
      try {
        return quantile::search(request, cells, transport_);
      } catch (const Error& error) {
        // An error of the cells' source is not the text's.
        if (!std::string_view(error.what()).starts_with("blockfold::Quantile: ")) throw;
        plan_->reduction_spots[search.reductions[0]].blame(error);
      }
    }();
    for (std::size_t at = 0; at < answers.values.size(); ++at)
      quantiles_[search.reductions[at % search.reductions.size()]].push_back(
          to_result<double>(answers.values[at]));
  }

  Diagnostic result_of(int number) const {
    Diagnostic result = plan_->results[number];
    const Node& node = plan_->nodes[plan_->result_nodes[number]];
    for (std::size_t axis = 0; axis < result.axes.size(); ++axis)
      result.axes[axis].edges = known_.edges[plan_->groupings[node.grouping].scales[axis]];
    result.values = known_.values[plan_->result_nodes[number]];
    const auto tally = [&]() -> const Tally& { return tallies_[plan_->reductions[node.number].leaves[0]]; };
    if (result.kind == Diagnostic::Kind::place) result.places = places_of(*plan_, tally());
    if (result.kind == Diagnostic::Kind::fingerprint) result.fingerprints = fingerprints_of(*plan_, tally());
    return result;
  }

  const Plan* plan_;
  std::optional<double> time_;
  Engine* engine_;
  const Transport* transport_;
  int owner_;
  Known known_;
  std::vector<Tally> tallies_;
  /// By reduction, from their search until their stage.
  std::vector<std::vector<double>> quantiles_;
};

[[noreturn]] void refuse_time(const Plan& plan) {
  const std::string problem =
      "the text uses time, but these cells have none; write a number in its place"
      ", or give it as in evaluate({.time = t})";
  for (const auto& definition : definitions_of(plan.text)) {
    for (const Term& term : definition->terms) {
      if (term.kind == Term::Kind::name && term.name == "time") definition->refuse(term.begin, problem);
    }
  }
  fail("Diagnostics", problem);
}

struct LeastMemory {
  static void merge(double& least, double other) { least = std::min(least, other); }
};

}  // namespace

Evaluator::Evaluator(const DiagnosticText& text, const Scope& scope) : plan_(make_plan(text, scope)) {
  // The ranks may have bound their variables in any order, so those are signed by name.
  for (const Node& node : plan_.nodes) {
    signature_.sign(static_cast<int>(node.op));
    for (const int operand : node.operands) signature_.sign(operand);
    signature_.sign(bits_of(node.constant));
    node.op == Op::variable ? signature_.sign(plan_.layout.variables[node.number])
                            : signature_.sign(node.number);
  }
  for (const Leaf& leaf : plan_.leaves) {
    for (const int part : {static_cast<int>(leaf.kind), leaf.grouping, leaf.x, leaf.y, leaf.weight, leaf.mask,
                           plan_.words_of(leaf)})
      signature_.sign(part);
    signature_.sign(plan_.outputs_of(leaf));
  }
  for (const Scale& scale : plan_.scales) {
    for (const int part :
         {static_cast<int>(scale.kind), scale.key, scale.lower, scale.upper, scale.axis, scale.level})
      signature_.sign(part);
  }
  for (const Reduction& reduction : plan_.reductions) {
    signature_.sign(static_cast<int>(reduction.formula));
    signature_.sign(bits_of(reduction.share));
  }
}

const Schedule& Evaluator::schedule_for(const DiagnosticOptions& options) {
  constexpr std::size_t most_kept = 16;
  auto found = schedules_.find(options.only);
  if (found == schedules_.end()) {
    if (schedules_.size() == most_kept) schedules_.clear();
    found = schedules_.emplace(options.only, make_schedule(plan_, options.only)).first;
  }
  if (found->second.uses_time && !options.time) refuse_time(plan_);
  return found->second;
}

DiagnosticResults Evaluator::evaluate(const DiagnosticOptions& options, Engine& engine, const Ranks& ranks,
                                      int owner) {
  const Schedule& schedule = schedule_for(options);
  Signature signature = signature_;
  for (const int result : schedule.results) signature.sign(plan_.result_nodes[result]);
  if (schedule.uses_time) signature.sign(bits_of(options.time.value_or(0)));
  return Evaluation(plan_, options, engine, ranks, owner).run(schedule, signature, ranks);
}

void prepare_together(const Ranks& ranks, const std::function<void()>& prepare) {
  try {
    prepare();
  } catch (...) {
    // A message that crosses ranks is cut short, so this rank throws its own.
    if (ranks.size() > 1) {
      Failure failure;
      failure.attempt(ranks.rank(), [] { throw; });
      report_failure(*transport_of(ranks), failure);
    }
    throw;
  }
}

void check_memory_together(const Plan& plan, double bytes, const Ranks& ranks) {
  static constexpr LeastMemory merger;
  if (ranks.size() > 1)
    merge_states(*transport_of(ranks), std::as_writable_bytes(std::span(&bytes, 1)), sizeof bytes,
                 merge_bytes<LeastMemory, double>, &merger, {});
  check_memory(plan, bytes);
}

}  // namespace blockfold::detail::diagnostics
