#pragma once

#include <type_traits>

#include <blockfold/core/traversal.hpp>
#include <blockfold/field/field_base.hpp>

namespace blockfold::detail {

template <Traversal Order>
using TraversalTag = std::integral_constant<Traversal, Order>;

/// Calls `action(TraversalTag)` with the order of the field's memory if `Free`, and otherwise with index
/// order.
template <bool Free, class F, class Action>
void with_traversal(const F& field, const Action& action) {
  if constexpr (!Free || F::rank == 1 || F::layout == Layout::right) {
    action(TraversalTag<Traversal::last_fastest>{});
  } else if constexpr (F::layout == Layout::left) {
    action(TraversalTag<Traversal::first_fastest>{});
  } else if (field.first_is_fastest) {
    action(TraversalTag<Traversal::first_fastest>{});
  } else {
    action(TraversalTag<Traversal::last_fastest>{});
  }
}

}  // namespace blockfold::detail
