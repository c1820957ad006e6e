#include <blockfold/detail/diagnostics/language/schedule.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include <blockfold/core/error.hpp>

namespace blockfold::detail::diagnostics {
namespace {

using Kind = Leaf::Kind;

/// Computes each field just before its first use, so that few columns are in use at once.
class PassBuilder {
 public:
  PassBuilder(const Plan& plan, const std::vector<int>& leaves) : plan_(&plan), is_made_(plan.nodes.size()) {
    pass_.leaves = leaves;
    std::map<int, std::vector<int>> by_grouping;
    for (const int leaf : leaves) by_grouping[plan.leaves[leaf].grouping].push_back(leaf);
    for (const auto& [grouping, members] : by_grouping) add_section(grouping, members);
    assign_columns();
  }

  Pass pass() && { return std::move(pass_); }

 private:
  void add_section(int grouping, const std::vector<int>& leaves) {
    Section& section = pass_.sections.emplace_back(Section{grouping});
    for (const int scale : plan_->groupings[grouping].scales) make(plan_->scales[scale].key, section);
    std::set<int> waiting(leaves.begin(), leaves.end());
    std::vector<Step>& folds = grouping == ungrouped ? section.before : section.by_part;
    if (grouping == ungrouped) find_moments(waiting);
    for (int number = 0; grouping == ungrouped && number < std::ssize(pass_.moments); ++number) {
      const Step step{Step::Kind::fold_moments, number};
      for (const int input : inputs_of(step)) make(input, section);
      folds.push_back(step);
    }
    for (const int leaf : waiting) {
      for (const int input : plan_->leaves[leaf].inputs()) make(input, section);
      folds.push_back({Step::Kind::fold, leaf});
    }
  }

  /// One loop makes up to four sums, in about the time that two or three take by themselves.
  void find_moments(std::set<int>& waiting) {
    std::map<Leaf, int> numbers;
    for (const int number : waiting) numbers[plan_->leaves[number]] = number;
    const auto find = [&](Kind kind, int x, int weight = none) {
      const auto found = numbers.find({.kind = kind, .x = x, .weight = weight});
      return found != numbers.end() && waiting.contains(found->second) ? found->second : none;
    };
    for (const auto& [leaf, number] : numbers) {
      const int x = leaf.x;
      const int w = leaf.weight;
      if (!waiting.contains(number) || (leaf.kind != Kind::values && leaf.kind != Kind::products)) continue;
      const Moments moments = w == none
                                  ? Moments{number, find(Kind::magnitudes, x), find(Kind::squares, x),
                                            find(Kind::whole_squares, x), none}
                                  : Moments{number, find(Kind::product_magnitudes, x, w),
                                            find(Kind::weighted_squares, x, w), none, find(Kind::values, w)};
      // Whole squares are two sums.
      if (std::ranges::count(moments, none) > 2 && moments[3] == none) continue;
      for (const int member : moments) waiting.erase(member);
      pass_.moments.push_back(moments);
    }
  }

  /// Adds the steps that a node still needs.
  void make(int wanted, Section& section) {
    std::vector<int> needed;
    for (std::vector<int> open{wanted}; !open.empty();) {
      const int number = open.back();
      open.pop_back();
      if (number == none || is_made_[number]) continue;
      is_made_[number] = true;
      const Node& node = plan_->nodes[number];
      (node.is_field ? needed : pass_.numbers).push_back(number);
      if (node.is_field) open.insert(open.end(), node.operands.begin(), node.operands.end());
    }
    std::ranges::sort(needed);
    for (const int number : needed) {
      const Node& node = plan_->nodes[number];
      if (node.op == Op::variable) pass_.variables.push_back(node.number);
      if (node.op == Op::share) section.share = number;
      (node.is_by_part ? section.by_part : section.before).push_back({Step::Kind::compute, number});
    }
  }

  std::vector<int> inputs_of(const Step& step) const {
    if (step.kind == Step::Kind::compute) {
      const auto& operands = plan_->nodes[step.number].operands;
      return {operands.begin(), operands.end()};
    }
    std::vector<int> inputs;
    const bool is_single = step.kind == Step::Kind::fold;
    for (const int leaf :
         is_single ? std::span(&step.number, 1) : std::span<const int>(pass_.moments[step.number])) {
      if (leaf == none) continue;
      for (const int input : plan_->leaves[leaf].inputs()) inputs.push_back(input);
    }
    return inputs;
  }

  bool sums_product(const Step& first, const Step& second) const {
    if (first.kind != Step::Kind::compute || second.kind != Step::Kind::fold) return false;
    const Node& node = plan_->nodes[first.number];
    const Leaf& leaf = plan_->leaves[second.number];
    return node.op == Op::multiply && plan_->nodes[node.operands[0]].is_field &&
           plan_->nodes[node.operands[1]].is_field && leaf.kind == Kind::products && leaf.x == first.number &&
           leaf.weight != first.number;
  }

  void assign_columns() {
    // The steps that are repeated count as one, so that all they read outlasts them.
    struct Use {
      std::vector<int> made, read;
    };
    std::vector<Use> uses;
    const auto note = [&](const Step& step) {
      if (step.kind == Step::Kind::compute) uses.back().made.push_back(step.number);
      for (const int input : inputs_of(step)) uses.back().read.push_back(input);
    };
    for (const Section& section : pass_.sections) {
      for (const Step& step : section.before) {
        uses.emplace_back();
        note(step);
      }
      uses.emplace_back();
      for (const int scale : plan_->groupings[section.grouping].scales)
        uses.back().read.push_back(plan_->scales[scale].key);
      for (const Step& step : section.by_part) note(step);
    }

    std::map<int, const Use*> last_uses;
    for (const Use& use : uses) {
      for (const int node : use.read) last_uses[node] = &use;
    }
    if (!pass_.sections.empty() && pass_.sections[0].grouping == ungrouped) {
      std::vector<Step>& steps = pass_.sections[0].before;
      for (std::size_t at = 1; at < steps.size(); ++at) {
        if (sums_product(steps[at - 1], steps[at]) && last_uses[steps[at - 1].number] == &uses[at])
          steps[at - 1].is_joined = steps[at].is_joined = true;
      }
    }
    pass_.columns.assign(plan_->nodes.size(), none);
    std::vector<int> free;
    for (const Use& use : uses) {
      for (const int node : use.made) {
        if (free.empty()) free.push_back(pass_.column_count++);
        pass_.columns[node] = free.back();
        free.pop_back();
      }
      for (const int node : use.read) {
        if (node == none || !plan_->nodes[node].is_field || last_uses[node] != &use) continue;
        last_uses[node] = nullptr;
        free.push_back(pass_.columns[node]);
      }
    }
  }

  const Plan* plan_;
  Pass pass_;
  std::vector<bool> is_made_;
};

std::vector<int> wanted_results(const Plan& plan, const std::optional<std::vector<std::string>>& only) {
  std::vector<std::string> names;
  std::vector<int> wanted;
  for (const Diagnostic& result : plan.results) {
    if (!only || std::ranges::count(*only, result.name) > 0) wanted.push_back(static_cast<int>(names.size()));
    names.push_back(result.name);
  }
  for (const std::string& name : only.value_or(std::vector<std::string>())) {
    if (std::ranges::count(names, name) == 0) fail("Diagnostics", no_result(name, names));
  }
  return wanted;
}

/// What some results are made from.
struct Needs {
  std::vector<bool> nodes;
  std::set<int> leaves;
  /// With the first stage that has a use for each.
  std::map<int, int> scales;

  Needs(const Plan& plan, const std::vector<int>& results) : nodes(plan.nodes.size()) {
    for (const int result : results) add_node(plan.result_nodes[result]);
    for (int number = static_cast<int>(nodes.size()) - 1; number >= 0; --number) {
      const Node& node = plan.nodes[number];
      if (!nodes[number]) continue;
      for (const int operand : node.operands) add_node(operand);
      if (node.op != Op::reduction) continue;
      for (const int leaf : plan.reductions[node.number].leaves) {
        leaves.insert(leaf);
        for (const int input : plan.leaves[leaf].inputs()) add_node(input);
      }
      const Grouping& grouping = plan.groupings[node.grouping];
      for (const int scale : grouping.scales) {
        int& stage = scales.try_emplace(scale, grouping.stage).first->second;
        stage = std::min(stage, grouping.stage);
        for (const int input : {plan.scales[scale].key, plan.scales[scale].lower, plan.scales[scale].upper})
          add_node(input);
      }
    }
  }

  void add_node(int node) {
    if (node != none) nodes[node] = true;
  }
};

}  // namespace

Schedule make_schedule(const Plan& plan, const std::optional<std::vector<std::string>>& only) {
  Schedule schedule{wanted_results(plan, only), std::vector<Stage>(1)};
  const Needs needs(plan, schedule.results);
  std::map<int, std::vector<int>> searches;
  for (int number = 0; number < std::ssize(plan.nodes); ++number) {
    const Node& node = plan.nodes[number];
    if (!needs.nodes[number] || node.is_field) continue;
    schedule.stages.resize(std::max<std::size_t>(schedule.stages.size(), node.stage + 1));
    schedule.stages[node.stage].nodes.push_back(number);
    schedule.uses_time = schedule.uses_time || node.op == Op::time;
    if (node.op != Op::reduction) continue;
    const int leaf = plan.reductions[node.number].leaves[0];
    if (plan.leaves[leaf].kind == Kind::quantiles) searches[leaf].push_back(node.number);
  }
  for (const auto& [scale, stage] : needs.scales) schedule.stages[stage].scales.push_back(scale);

  std::map<int, std::vector<int>> leaves_by_stage;
  for (const int leaf : needs.leaves) {
    const int stage = plan.stage_of(plan.leaves[leaf]);
    if (searches.contains(leaf)) {
      schedule.stages[stage].searches.push_back({PassBuilder(plan, {leaf}).pass(), searches[leaf]});
    } else {
      leaves_by_stage[stage].push_back(leaf);
    }
  }
  for (const auto& [stage, leaves] : leaves_by_stage)
    schedule.stages[stage].pass = PassBuilder(plan, leaves).pass();
  return schedule;
}

}  // namespace blockfold::detail::diagnostics
