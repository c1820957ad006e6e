#include <blockfold/detail/diagnostics/language/reductions.hpp>

#include <algorithm>
#include <limits>
#include <vector>

#include <blockfold/detail/diagnostics/language/presence.hpp>

namespace blockfold::detail::diagnostics {
namespace {

using Formula = Reduction::Formula;
using Kind = Leaf::Kind;
using Weights = Reducer::Weights;

constexpr Reducer all_reducers[] = {
    {"sum", 1, Weights::optional, Formula::sum, Kind::values},
    {"integral", 1, Weights::volumes, Formula::sum, Kind::values},
    {"mean", 1, Weights::optional, Formula::mean, Kind::values},
    {"variance", 1, Weights::optional, Formula::covariance, Kind::values},
    {"std", 1, Weights::optional, Formula::deviation, Kind::values},
    {"rms", 1, Weights::optional, Formula::root, Kind::squares},
    {"l1", 1, Weights::optional, Formula::sum, Kind::magnitudes},
    {"l2", 1, Weights::optional, Formula::root, Kind::squares},
    {"linf", 1, Weights::never, Formula::largest_magnitude, Kind::greatest},
    {"min", 1, Weights::never, Formula::extreme, Kind::least},
    {"max", 1, Weights::never, Formula::extreme, Kind::greatest},
    {"argmin", 1, Weights::never, Formula::extreme, Kind::least_place},
    {"argmax", 1, Weights::never, Formula::extreme, Kind::greatest_place},
    {"count", 0, Weights::never, Formula::count, Kind::count},
    {"covariance", 2, Weights::optional, Formula::covariance, Kind::values},
    {"correlation", 2, Weights::optional, Formula::correlation, Kind::values},
    {"median", 1, Weights::optional, Formula::median, Kind::quantiles},
    {"quantile", 2, Weights::optional, Formula::quantile, Kind::quantiles},
    {"fingerprint", 1, Weights::never, Formula::fingerprint, Kind::hash},
};

/// Makes the leaves of one reduction.
class Lowering {
 public:
  /// A total that `is_extensive` is divided among the parts of a cell even if it has no weights.
  Lowering(Graph& graph, const Arguments& arguments, bool is_extensive)
      : graph_(&graph),
        grouping_(arguments.grouping),
        mask_(arguments.where != none ? graph.as_mask(arguments.where) : none),
        weight_(arguments.weight != none ? graph.as_field(arguments.weight) : none) {
    if (graph.plan().groupings[grouping_].has_cells && (weight_ != none || is_extensive)) {
      const int share = graph.input(Op::share, grouping_);
      weight_ = weight_ != none ? graph.operation(Op::multiply, weight_, share) : share;
    }
  }

  int count() const { return graph_->leaf({.kind = Kind::count, .grouping = grouping_, .mask = mask_}); }

  int amount() const { return weight_ != none ? total(Kind::values, weight_) : count(); }

  /// The total of values, magnitudes or squares, with any weights.
  int weighted_total(Kind kind, int x) const {
    if (weight_ == none) return total(kind, x);
    if (kind == Kind::values && graph_->constant_of(x) == 1) return amount();
    const Kind weighted = kind == Kind::values       ? Kind::products
                          : kind == Kind::magnitudes ? Kind::product_magnitudes
                                                     : Kind::weighted_squares;
    return total(weighted, x, none, weight_);
  }

  /// The leaves of a covariance. Its sums cancel, so none of their terms may be rounded.
  std::vector<int> moments(int x, int y) const {
    const auto first = [&](int field) {
      return weight_ != none ? total(Kind::whole_products, field, weight_) : total(Kind::values, field);
    };
    return {amount(), first(x), first(y), second_moment(x, y)};
  }

  int second_moment(int x, int y) const {
    if (weight_ != none) return total(Kind::whole_triples, x, y, weight_);
    return x != y ? total(Kind::whole_products, x, y) : total(Kind::whole_squares, x);
  }

  int selection(Kind kind, int x) const {
    Leaf leaf{kind, grouping_, none,
              none, weight_,   kind == Kind::least || kind == Kind::greatest ? none : mask_};
    const double worst = (leaf.seeks_greatest() ? -1 : 1) * std::numeric_limits<double>::infinity();
    leaf.x = kind == Kind::hash || kind == Kind::quantiles ? graph_->as_field(x) : masked(x, worst);
    return graph_->leaf(leaf);
  }

 private:
  int masked(int node, double otherwise = 0) const {
    if (node == none) return none;
    return mask_ != none ? graph_->operation(Op::choose, mask_, node, graph_->constant(otherwise))
                         : graph_->as_field(node);
  }

  int total(Kind kind, int x, int y = none, int weight = none) const {
    return graph_->leaf({kind, grouping_, masked(x), masked(y), masked(weight)});
  }

  Graph* graph_;
  int grouping_;
  int mask_;
  int weight_;
};

std::vector<int> leaves_of(Graph& graph, const Reducer& reducer, const Arguments& arguments) {
  const bool is_extensive = reducer.formula == Formula::sum || reducer.name == "l2";
  const Lowering lowering(graph, arguments, is_extensive);
  const int x = arguments.x;
  const int y = arguments.y != none ? arguments.y : x;
  switch (reducer.formula) {
    case Formula::sum:
    case Formula::mean:
    case Formula::root:
      if (is_extensive) return {lowering.weighted_total(reducer.kind, x)};
      return {lowering.weighted_total(reducer.kind, x), lowering.amount()};
    case Formula::covariance:
    case Formula::deviation:
      return lowering.moments(x, y);
    case Formula::correlation: {
      std::vector<int> leaves = lowering.moments(x, y);
      for (const int field : {x, y}) leaves.push_back(lowering.second_moment(field, field));
      return leaves;
    }
    case Formula::largest_magnitude:
      return {lowering.selection(reducer.kind, graph.operation(Op::abs, x))};
    case Formula::count:
      return {lowering.count()};
    case Formula::median:
    case Formula::quantile:
      return {lowering.selection(reducer.kind, x), lowering.count()};
    default:
      return {lowering.selection(reducer.kind, x)};
  }
}

}  // namespace

std::span<const Reducer> reducers() { return all_reducers; }

int add_reduction(Graph& graph, const Reducer& reducer, const Arguments& arguments) {
  return graph.reduction(
      {reducer.formula, leaves_of(graph, reducer, where_present(graph, arguments)), arguments.share});
}

}  // namespace blockfold::detail::diagnostics
