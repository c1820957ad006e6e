#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/diagnostics/language/names.hpp>
#include <blockfold/detail/diagnostics/language/plan.hpp>
#include <blockfold/detail/diagnostics/language/reductions.hpp>
#include <blockfold/detail/diagnostics/quiet_arithmetic.hpp>
#include <blockfold/detail/grouping/edge_list.hpp>

// Gives each term its meaning, and refuses those that have none.

namespace blockfold::detail::diagnostics {
namespace {

using Formula = Reduction::Formula;

struct Function {
  std::string_view name;
  int arguments;
  Op op;
};

constexpr Function functions[] = {
    {"abs", 1, Op::abs},         {"sqrt", 1, Op::sqrt},       {"exp", 1, Op::exp},
    {"log", 1, Op::log},         {"log10", 1, Op::log10},     {"sin", 1, Op::sin},
    {"cos", 1, Op::cos},         {"isnan", 1, Op::is_nan},    {"atan2", 2, Op::atan2},
    {"minimum", 2, Op::minimum}, {"maximum", 2, Op::maximum}, {"if", 3, Op::choose}};

class Planner {
 public:
  Planner(Plan& plan, const Scope& scope) : plan_(&plan), scope_(&scope), graph_(plan), names_(graph_) {}

  void run() {
    const auto& definitions = definitions_of(plan_->text);
    for (const int number : names_.order()) {
      definition_ = definitions[number].get();
      meanings_.clear();
      for (const Term& term : definition_->terms) {
        meanings_.push_back(meaning_of(term));
        plan_->reduction_spots.resize(plan_->reductions.size(), spot_of(term));
        if (plan_->nodes.size() > most_nodes)
          spot_of(term).refuse("a text may have at most " + std::to_string(most_nodes) + " different terms");
      }
      names_.define(number, meanings_.back());
    }
    for (const Spot& integral : integrals_) names_.check_integral(integral);
    for (int number = 0; number < std::ssize(definitions); ++number)
      add_result(definitions[number]->name, names_.meaning_of(number));
  }

 private:
  Spot spot_of(const Term& term) const { return {definition_, term.begin}; }
  Spot spot_of(int term) const { return spot_of(definition_->terms[term]); }

  std::string spelling_of(int number) const {
    const Term& term = definition_->terms[number];
    return term.kind == Term::Kind::name ? term.name
                                         : definition_->line.substr(term.begin, term.end - term.begin);
  }

  Diagnostic::Kind kind_of(int node) const {
    if (graph_[node].op != Op::reduction) return Diagnostic::Kind::number;
    const Reduction& reduction = plan_->reductions[graph_[node].number];
    if (reduction.formula == Formula::count) return Diagnostic::Kind::count;
    if (reduction.formula == Formula::fingerprint) return Diagnostic::Kind::fingerprint;
    return plan_->leaves[reduction.leaves[0]].is_place() ? Diagnostic::Kind::place : Diagnostic::Kind::number;
  }

  void add_result(const std::string& name, const Meaning& meaning) {
    if (!graph_.is_result(meaning.node)) return;
    Diagnostic& result = plan_->results.emplace_back();
    result.name = name;
    result.kind = kind_of(meaning.node);
    for (const auto& [scale, key] : meaning.axes)
      result.axes.push_back({plan_->scales[scale].kind, key, plan_->scales[scale].bins, {}});
    plan_->result_nodes.push_back(meaning.node);
  }

  Meaning meaning_of(const Term& term) {
    switch (term.kind) {
      case Term::Kind::number:
        return {graph_.constant(term.number)};
      case Term::Kind::name:
        return names_.look_up(term.name, spot_of(term));
      case Term::Kind::operation:
        return operation(term.op, term);
      case Term::Kind::list:
        return list(term);
      default:
        return call(term);
    }
  }

  // Each of these gives a term's node or value, and refuses a term of any other sort.

  int operand(int term) const {
    const int node = meanings_[term].node;
    if (node == none) spot_of(term).refuse("a grouping is not a value; it goes after by = in a reduction");
    if (kind_of(node) == Diagnostic::Kind::fingerprint) spot_of(term).refuse("a fingerprint is not a number");
    return node;
  }

  int field(int term) const {
    if (graph_[operand(term)].grouping != ungrouped)
      spot_of(term).refuse("a table cannot stand for a cell's value");
    return operand(term);
  }

  int single_number(int term, const std::string& what) const {
    const Node& node = graph_[operand(term)];
    if (node.is_field || node.grouping != ungrouped) spot_of(term).refuse(what + " must be a single number");
    return operand(term);
  }

  double constant(int term, const std::string& what, double least, double most, bool is_whole) const {
    const std::optional<double> value = graph_.constant_of(operand(term));
    if (!value || !(*value >= least) || *value > most || (is_whole && *value != std::floor(*value))) {
      spot_of(term).refuse(what + " must be a constant" + (is_whole ? " whole number" : "") + " from " +
                           std::to_string(std::llround(least)) + " to " + std::to_string(std::llround(most)) +
                           (value ? ", not " + describe_number(*value) : ""));
    }
    return *value;
  }

  Meaning operation(Op op, const Term& term) {
    std::array<int, 3> nodes{none, none, none};
    Meaning meaning;
    int grouping = ungrouped;
    for (std::size_t index = 0; index < term.arguments.size(); ++index) {
      const int argument = term.arguments[index];
      nodes[index] = operand(argument);
      const int own = graph_[nodes[index]].grouping;
      if (own == ungrouped || own == grouping) continue;
      if (grouping != ungrouped)
        spot_of(argument).refuse("tables with different groupings cannot be combined");
      grouping = own;
      meaning.axes = meanings_[argument].axes;
    }
    meaning.node = graph_.operation(op, nodes[0], nodes[1], nodes[2]);
    if (graph_[meaning.node].is_field) {
      for (const int argument : term.arguments) field(argument);
    }
    return meaning;
  }

  Meaning list(const Term& term) const {
    Meaning meaning;
    for (const int item : term.arguments) {
      const auto& axes = axes_of(item);
      meaning.axes.insert(meaning.axes.end(), axes.begin(), axes.end());
    }
    if (meaning.axes.empty() || meaning.axes.size() > 2)
      spot_of(term).refuse("a list must have one or two groupings");
    const int axis = plan_->scales[meaning.axes[0].scale].axis;
    if (meaning.axes.size() == 2 && axis != none && axis == plan_->scales[meaning.axes[1].scale].axis)
      spot_of(term.arguments.back()).refuse("the list has the cells of this coordinate already");
    return meaning;
  }

  const std::vector<Meaning::Axis>& axes_of(int term) const {
    if (meanings_[term].node != none)
      spot_of(term).refuse("expected a grouping: bins(...), logbins(...) or cells(...)");
    return meanings_[term].axes;
  }

  void check_arguments(const Term& term, int count) const {
    if (std::ssize(term.arguments) == count) return;
    const bool is_pairwise = (term.name == "min" || term.name == "max") && term.arguments.size() == 2;
    spot_of(term).refuse(term.name + " takes " + std::to_string(count) +
                         (count == 1 ? " argument" : " arguments") + ", not " +
                         std::to_string(term.arguments.size()) +
                         (is_pairwise  ? "; to compare two values, use " + term.name + "imum"
                          : count == 0 ? "; a condition goes after where ="
                                       : ""));
  }

  void check_options(const Term& term, const std::vector<std::string>& allowed) const {
    for (const Term::Option& given : term.options) {
      const Spot spot{definition_, given.at};
      if (option(term, given.name) != given.value)
        spot.refuse("the option " + show(given.name) + " is given twice");
      if (std::ranges::count(allowed, given.name) > 0) continue;
      const bool of_reductions = given.name == "where" || given.name == "weight" || given.name == "by";
      spot.refuse(term.name + " has no option " + show(given.name) +
                  (!of_reductions            ? suggest(given.name, allowed)
                   : allowed.size() < 2      ? "; that belongs to a reduction, such as sum"
                   : term.name == "integral" ? "; its weight is the volume, so use sum"
                                             : "; weights mean nothing to it"));
    }
  }

  static int option(const Term& term, std::string_view name) {
    const auto found = std::ranges::find(term.options, name, &Term::Option::name);
    return found != term.options.end() ? found->value : none;
  }

  Meaning call(const Term& term) {
    if (const auto reducer = std::ranges::find(reducers(), term.name, &Reducer::name);
        reducer != reducers().end())
      return reduction(*reducer, term);
    if (term.name == "bins" || term.name == "logbins") return bins(term);
    if (term.name == "cells") return cells(term);
    const Function* const function = std::ranges::find(functions, term.name, &Function::name);
    if (function == std::end(functions) && term.name != "radius") refuse_unknown(term);
    check_options(term, {});
    if (function != std::end(functions)) {
      check_arguments(term, function->arguments);
      return operation(function->op, term);
    }
    std::vector<int> centre(term.arguments.size());
    std::ranges::transform(term.arguments, centre.begin(), [&](int argument) { return field(argument); });
    return {names_.radius(centre, spot_of(term))};
  }

  [[noreturn]] void refuse_unknown(const Term& term) const {
    std::vector<std::string> known;
    for (const Reducer& reducer : reducers()) known.emplace_back(reducer.name);
    for (const Function& function : functions) known.emplace_back(function.name);
    known.insert(known.end(), {"radius", "bins", "logbins", "cells"});
    std::string hint = suggest(term.name, known);
    if (hint.empty()) {
      for (const Function& function : functions)
        hint.append(hint.empty() ? "; the functions are " : ", ").append(function.name);
    }
    spot_of(term).refuse("unknown function " + show(term.name) + hint);
  }

  Meaning bins(const Term& term) {
    check_options(term, {});
    check_arguments(term, 4);
    if (graph_.is_result(field(term.arguments[0])) && names_.is_of_cells(spelling_of(term.arguments[0])))
      spot_of(term.arguments[0])
          .refuse("this key is a result that hides the cells' own; rename that definition");
    const Scale scale{
        .kind = term.name == "bins" ? DiagnosticAxis::Kind::bins : DiagnosticAxis::Kind::logbins,
        .bins =
            std::llround(constant(term.arguments[1], "the number of bins in a table", 1, most_outputs, true)),
        .key = graph_.as_field(field(term.arguments[0])),
        .lower = single_number(term.arguments[2], "the lower end"),
        .upper = single_number(term.arguments[3], "the upper end")};
    return {none, {{graph_.scale(scale, spot_of(term.arguments[2])), spelling_of(term.arguments[0])}}};
  }

  Meaning cells(const Term& term) {
    check_options(term, {"level"});
    check_arguments(term, 1);
    const Term& coordinate = definition_->terms[term.arguments[0]];
    Scale scale{.kind = DiagnosticAxis::Kind::cells,
                .axis = coordinate.kind == Term::Kind::name ? names_.axis_of(coordinate.name) : none};
    if (scale.axis == none) {
      std::string known;
      for (const auto& each : plan_->layout.coordinates)
        known += (known.empty() ? ": " : ", ") + show(each.name);
      spot_of(coordinate).refuse("cells takes the name of a coordinate" + known);
    }
    const std::optional<Axis>& axis = plan_->layout.coordinates[scale.axis].axis;
    if (!axis)
      spot_of(term).refuse("cannot group by cells of " + show(coordinate.name) + ": " + scope_->no_cells);
    if (const int level = option(term, "level"); level != none)
      scale.level = static_cast<int>(constant(level, "the level", 0, 60, true));
    auto count = static_cast<double>(axis->cells());
    for (int level = 0; level < scale.level; ++level) count *= axis->refinement(level);
    check_outputs(count, spot_of(term));
    scale.bins = axis->cells(scale.level);
    scale.ratio = scale.bins / axis->cells();
    return {none, {{graph_.scale(scale, spot_of(term)), coordinate.name}}};
  }

  static void check_outputs(double count, const Spot& spot) {
    if (count <= most_outputs) return;
    spot.refuse("a table of " + describe_number(count) + " entries is too large for memory; the most is " +
                std::to_string(most_outputs));
  }

  Meaning reduction(const Reducer& reducer, const Term& term) {
    std::vector<std::string> allowed{"where", "by"};
    if (reducer.weights == Reducer::Weights::optional) allowed.emplace_back("weight");
    check_options(term, allowed);
    check_arguments(term, reducer.arguments);
    Arguments arguments;
    if (reducer.arguments > 0) arguments.x = field(term.arguments[0]);
    if (reducer.formula == Formula::quantile) {
      arguments.share = constant(term.arguments[1], "a quantile's share", 0, 1, false);
    } else if (reducer.arguments > 1) {
      arguments.y = field(term.arguments[1]);
    }
    if (const int where = option(term, "where"); where != none) arguments.where = field(where);
    if (const int weight = option(term, "weight"); weight != none) arguments.weight = field(weight);
    if (reducer.weights == Reducer::Weights::volumes)
      arguments.weight = names_.volume(integrals_.emplace_back(spot_of(term)));
    const int by = option(term, "by");
    if (by == none) return {add_reduction(graph_, reducer, arguments)};

    std::vector<int> scales;
    for (const Meaning::Axis& axis : axes_of(by)) scales.push_back(axis.scale);
    const std::size_t old_groupings = plan_->groupings.size();
    const std::size_t old_leaves = plan_->leaves.size();
    arguments.grouping = graph_.grouping(scales);
    check_outputs(static_cast<double>(plan_->groupings[arguments.grouping].outputs), spot_of(by));
    const int node = add_reduction(graph_, reducer, arguments);
    count_memory(node, old_leaves, spot_of(by));
    if (plan_->groupings.size() > old_groupings) check_edges(scales);
    return {node, meanings_[by].axes};
  }

  /// A total usually has up to three planes of digits, and a search for quantiles some dozens of brackets.
  void count_memory(int node, std::size_t first_new_leaf, const Spot& spot) {
    const auto outputs = static_cast<double>(plan_->groupings[graph_[node].grouping].outputs);
    for (std::size_t number = first_new_leaf; number < plan_->leaves.size(); ++number) {
      const Leaf& leaf = plan_->leaves[number];
      plan_->table_bytes += outputs * (leaf.is_total()                      ? 48
                                       : leaf.kind == Leaf::Kind::quantiles ? 256
                                                                            : 8 * plan_->words_of(leaf));
    }
    result_bytes_ += outputs * (kind_of(node) == Diagnostic::Kind::place ? 160 : 32);
    // One worker's tables, and those that they are merged into.
    plan_->memory_needs.emplace_back(spot, plan_->table_bytes * 2 + result_bytes_);
  }

  /// The evaluation checks the rest: ends that come from results, and the inner edges if they are so many
  /// that they must first be known to fit in memory.
  void check_edges(const std::vector<int>& scales) const {
    constexpr std::int64_t most_bins = 1 << 20;
    for (const int number : scales) {
      Scale scale = plan_->scales[number];
      if (scale.is_cells()) continue;
      if (scale.bins > most_bins) scale.bins = 1;
      const std::optional<double> lower = graph_.constant_of(scale.lower);
      const std::optional<double> upper = graph_.constant_of(scale.upper);
      if (lower && upper) edges_between(scale, *lower, *upper, plan_->scale_spots[number]);
    }
  }

  Plan* plan_;
  const Scope* scope_;
  Graph graph_;
  Names names_;
  double result_bytes_ = 0;
  std::vector<Spot> integrals_;

  /// The line in hand, and the meanings of its terms so far.
  const Definition* definition_ = nullptr;
  std::vector<Meaning> meanings_;
};

}  // namespace

void Spot::blame(const Error& error) const {
  const std::string message = error.what();
  refuse(message.substr(message.find(": ") + 2));
}

std::vector<double> edges_between(const Scale& scale, double lower, double upper, const Spot& spot) {
  try {
    std::vector<double> edges =
        spaced_edges(scale.bins, lower, upper, scale.kind == DiagnosticAxis::Kind::logbins);
    grid_of("bins", edges);
    return edges;
  } catch (const Error& error) {
    spot.blame(error);
  }
}

Plan make_plan(const DiagnosticText& text, const Scope& scope) {
  const QuietArithmetic quiet;
  Plan plan;
  plan.text = text;
  plan.layout = scope.layout;
  if (plan.rank() > most_axes)
    fail("Diagnostics", "the cells may have at most " + std::to_string(most_axes) + " axes, not " +
                            std::to_string(plan.rank()));
  Planner(plan, scope).run();
  return plan;
}

}  // namespace blockfold::detail::diagnostics
