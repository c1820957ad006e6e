#pragma once

#include <blockfold/detail/domain/traversal.hpp>
#include <blockfold/detail/field/field_base.hpp>

namespace blockfold::detail {

/// Calls `action(TraversalTag)` with the order of the field's memory if `Free`, and otherwise with index
/// order.
template <bool Free, class F, class Action>
void with_traversal(const F& field, const Action& action) {
  if constexpr (!Free || F::layout == Layout::right) {
    action(TraversalTag<Traversal::last_fastest>{});
  } else if constexpr (PiecewiseField<F>) {
    follow_memory<F::layout>(pieces_of(field.mesh()), field.memory_order, action);
  } else {
    follow_memory<F::layout>(field.box(), field.memory_order, action);
  }
}

}  // namespace blockfold::detail
