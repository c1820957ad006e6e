#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include <blockfold/detail/diagnostics/language/plan.hpp>

namespace blockfold::detail::diagnostics {

/// Adds parts to a plan, each only once. It checks nothing.
class Graph {
 public:
  explicit Graph(Plan& plan) : plan_(&plan) {}

  /// It is valid until a node is added.
  const Node& operator[](int node) const { return plan_->nodes[node]; }
  const Plan& plan() const { return *plan_; }
  std::optional<double> constant_of(int node) const;

  /// Whether it is a single number or a table that comes from a reduction. `node` may be `none`.
  bool is_result(int node) const;

  int constant(double value);
  int input(Op op, int number = 0);

  /// An operation on constants is a constant, and a whole power is made of products.
  int operation(Op op, int a, int b = none, int c = none);

  /// The node, or for a single number a field of it.
  int as_field(int node);

  /// A field of 0 and 1.
  int as_mask(int node);

  int scale(const Scale& scale, const Spot& spot);
  int grouping(const std::vector<int>& scales);
  int leaf(const Leaf& leaf);

  /// Returns the node of its result.
  int reduction(const Reduction& reduction);

 private:
  int add(const Node& node);
  int plain_operation(Op op, int a, int b = none, int c = none);
  int whole_power(int base, std::int64_t exponent);

  Plan* plan_;
  std::map<std::tuple<Op, std::array<int, 3>, int, std::uint64_t>, int> nodes_;
  std::map<Scale, int> scales_;
  std::map<std::vector<int>, int> groupings_{{{}, ungrouped}};
  std::map<Leaf, int> leaves_;
  std::map<Reduction, int> reductions_;
};

}  // namespace blockfold::detail::diagnostics
