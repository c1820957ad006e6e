#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/reducer/compound.hpp>
#include <blockfold/detail/reducer/integers.hpp>
#include <blockfold/detail/reducer/leaves.hpp>
#include <blockfold/reducer/require_finite.hpp>

// From a fused state on the host to the caller's results.

namespace blockfold::detail {

/// How an error names a call that has the caller's label.
inline std::string in_call(const std::string& label) {
  return label.empty() || label.starts_with("blockfold::") ? "" : "in \"" + label + "\", ";
}

// A concept, because icpx 2025 takes a requirement in an alias to hold if its argument is still dependent.
template <class Leaf>
concept AsksForACell = Leaf::needs_a_cell;

template <class Leaf>
using LeafNeedsACell = std::bool_constant<AsksForACell<Leaf>>;

/// Whether a reducer has no result for an empty field.
template <class Reducer>
concept NeedsACell = any_leaf<LeafNeedsACell, Reducer>();

/// Throws if a reducer that needs a cell has none. `reason()` says why that is.
template <class Fusion, class Reason>
void check_not_empty(const Fusion& fused, const typename Fusion::state_type& state, const Reason& reason) {
  const auto lacks_a_cell = []<class Node>(const Node& /*node*/, [[maybe_unused]] const auto& own) {
    if constexpr (LeafNeedsACell<Node>::value) {
      return !own.present;
    } else {
      return false;
    }
  };
  if (!any_node<true>(fused, state, lacks_a_cell)) return;
  fail("reduce", reason() +
                     ", so a predicate, Difference or Quotient has nothing to combine; give it with_identity "
                     "or with_initial");
}

/// The first of the cells that `require_finite` has found in some states.
class FirstFlaw {
 public:
  template <class Fusion, class Domain>
  void search(const Fusion& fused, const typename Fusion::state_type& state, const Domain& domain) {
    any_node<true>(fused, state, [&](const auto& node, [[maybe_unused]] const auto& own) {
      if constexpr (requires { static_cast<const UnlessFlawed&>(node.formula); }) {
        const auto first = item<1>(node.parts).finish(item<1>(own), domain);
        keep(first, order_of(item<1>(own), first));
      }
      return false;
    });
  }

  void throw_if_any(const std::string& label) const {
    if (!problem_.empty()) fail("require_finite", in_call(label) + problem_);
  }

 private:
  /// Each group, and each value of a cell under `each`, has its own first cell.
  template <class State, class Place>
  static auto order_of([[maybe_unused]] const State& state, [[maybe_unused]] const Place& first) {
    if constexpr (requires { state.order; }) {
      return state.order;
    } else {
      return first.index;
    }
  }

  template <class Place, int Rank>
  void keep(const Place& first, const Coordinates<Rank, std::int64_t>& order) {
    const std::span indices(order.data(), Rank);
    if (!first.found || (!problem_.empty() && !std::ranges::lexicographical_compare(indices, order_))) return;
    order_.assign(indices.begin(), indices.end());
    problem_ = "cell " + to_string(first.index);
    if constexpr (requires { first.level; })
      problem_ +=
          " of level " + std::to_string(first.level) + ", in block " + std::to_string(first.block) + ",";
    problem_ += is_nan(first.value) ? " has NaN" : first.value < 0 ? " has -inf" : " has inf";
    if (first.owner != 0) problem_ += " (on rank " + std::to_string(first.owner) + ")";
  }

  std::vector<std::int64_t> order_;
  std::string problem_;
};

template <class Fusion, class Domain>
void check_finite(const std::string& label, const Fusion& fused, const typename Fusion::state_type& state,
                  const Domain& domain) {
  FirstFlaw first;
  first.search(fused, state, domain);
  first.throw_if_any(label);
}

[[noreturn]] inline void fail_to_fit(const std::string& label) {
  fail("reduce",
       in_call(label) +
           "a sum or product of integers does not fit the type of its result; for a rounded one, use "
           "accumulate_in<double>");
}

template <class Execution, class Reducer, class Domain>
auto finish_one([[maybe_unused]] const Execution& execution, const Reducer& reducer,
                const typename Reducer::state_type& state, const Domain& domain) {
  auto result = reducer.finish(state, domain);
  if constexpr (requires { reducer.publish(execution, result); }) reducer.publish(execution, result);
  return result;
}

/// The one result, or a tuple of them. Throws if an integer does not fit.
template <class Execution, std::size_t... I, class... Reducers, class State, class Domain>
auto finish_all(const std::string& label, const Execution& execution,
                const FusedReducers<std::index_sequence<I...>, Reducers...>& fused, const State& state,
                const Domain& domain) {
  if (overflows(fused, state)) fail_to_fit(label);
  if constexpr (sizeof...(I) == 1) {
    return finish_one(execution, item<0>(fused.parts), item<0>(state), domain);
  } else {
    return std::make_tuple(finish_one(execution, item<I>(fused.parts), item<I>(state), domain)...);
  }
}

}  // namespace blockfold::detail
