#include <blockfold/detail/diagnostics/language/graph.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace blockfold::detail::diagnostics {
namespace {

/// The number of the item with this key, which is appended if it is new.
template <class Key, class Item>
int share(std::map<Key, int>& numbers, const Key& key, std::vector<Item>& items, const Item& item) {
  const auto [entry, is_new] = numbers.try_emplace(key, static_cast<int>(items.size()));
  if (is_new) items.push_back(item);
  return entry->second;
}

}  // namespace

int Plan::stage_of(const Leaf& leaf) const {
  int stage = groupings[leaf.grouping].stage;
  for (const int input : leaf.inputs()) stage = input != none ? std::max(stage, nodes[input].stage) : stage;
  return stage;
}

int Plan::words_of(const Leaf& leaf) const {
  return leaf.is_place() ? 4 + 3 * rank() : leaf.kind == Leaf::Kind::hash ? 2 + rank() : 1;
}

std::optional<double> Graph::constant_of(int node) const {
  if ((*this)[node].op != Op::constant) return std::nullopt;
  return (*this)[node].constant;
}

bool Graph::is_result(int node) const {
  return node != none && !(*this)[node].is_field && (*this)[node].stage > 0;
}

int Graph::add(const Node& node) {
  return share(nodes_, {node.op, node.operands, node.number, std::bit_cast<std::uint64_t>(node.constant)},
               plan_->nodes, node);
}

int Graph::constant(double value) { return add({.op = Op::constant, .constant = value}); }

int Graph::input(Op op, int number) {
  return add({.op = op, .number = number, .is_field = op != Op::time, .is_by_part = op == Op::share});
}

int Graph::operation(Op op, int a, int b, int c) {
  if (const std::optional<double> exponent = op == Op::power ? constant_of(b) : std::nullopt) {
    if (*exponent == 0.5) return plain_operation(Op::sqrt, a);
    if (*exponent != 0 && std::fabs(*exponent) <= 0x1p53 && *exponent == std::floor(*exponent)) {
      const int power = whole_power(a, static_cast<std::int64_t>(std::fabs(*exponent)));
      return *exponent > 0 ? power : plain_operation(Op::divide, constant(1), power);
    }
  }
  return plain_operation(op, a, b, c);
}

int Graph::plain_operation(Op op, int a, int b, int c) {
  if ((op == Op::add || op == Op::multiply) && b < a) std::swap(a, b);
  Node node{.op = op, .operands = {a, b, c}};
  bool is_constant = true;
  std::array<double, 3> values{};
  for (int index = 0; index < 3 && node.operands[index] != none; ++index) {
    const Node& operand = (*this)[node.operands[index]];
    is_constant = is_constant && operand.op == Op::constant;
    values[index] = operand.constant;
    node.is_field = node.is_field || operand.is_field;
    node.is_by_part = node.is_by_part || operand.is_by_part;
    node.grouping = std::max(node.grouping, operand.grouping);
    node.stage = std::max(node.stage, operand.stage);
  }
  return is_constant ? constant(apply(op, values[0], values[1], values[2])) : add(node);
}

/// A small power is the product as it would be written. A large one goes on from there by squaring.
int Graph::whole_power(int base, std::int64_t exponent) {
  int squarings = 0;
  while (exponent >> squarings > 16) ++squarings;
  int power = base;
  for (std::int64_t factors = 1; factors < exponent >> squarings; ++factors)
    power = plain_operation(Op::multiply, power, base);
  while (squarings-- > 0) {
    power = plain_operation(Op::multiply, power, power);
    if ((exponent >> squarings & 1) != 0) power = plain_operation(Op::multiply, power, base);
  }
  return power;
}

int Graph::as_field(int node) {
  if ((*this)[node].is_field) return node;
  return add(
      {.op = Op::copy, .operands = {node, none, none}, .is_field = true, .stage = (*this)[node].stage});
}

int Graph::as_mask(int node) {
  return as_field(is_condition((*this)[node].op) ? node : plain_operation(Op::unequal, node, constant(0)));
}

int Graph::scale(const Scale& scale, const Spot& spot) {
  const int number = share(scales_, scale, plan_->scales, scale);
  plan_->scale_spots.resize(plan_->scales.size(), spot);
  return number;
}

int Graph::grouping(const std::vector<int>& scales) {
  Grouping grouping{scales};
  for (const int number : scales) {
    const Scale& scale = plan_->scales[number];
    grouping.outputs *= scale.entries();
    grouping.has_cells = grouping.has_cells || scale.is_cells();
    for (const int node : {scale.key, scale.lower, scale.upper})
      grouping.stage = node != none ? std::max(grouping.stage, (*this)[node].stage) : grouping.stage;
  }
  return share(groupings_, scales, plan_->groupings, grouping);
}

int Graph::leaf(const Leaf& leaf) { return share(leaves_, leaf, plan_->leaves, leaf); }

int Graph::reduction(const Reduction& reduction) {
  Node node{.op = Op::reduction,
            .number = share(reductions_, reduction, plan_->reductions, reduction),
            .grouping = plan_->leaves[reduction.leaves[0]].grouping};
  for (const int leaf : reduction.leaves)
    node.stage = std::max(node.stage, plan_->stage_of(plan_->leaves[leaf]) + 1);
  return add(node);
}

}  // namespace blockfold::detail::diagnostics
