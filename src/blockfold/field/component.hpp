#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

#include <blockfold/block/component_block.hpp>
#include <blockfold/detail/support/parts.hpp>
#include <blockfold/field/map.hpp>

namespace blockfold {
namespace detail {

inline void check_component(const std::string& name, int component, std::size_t count) {
  if (component >= 0 && static_cast<std::size_t>(component) < count) return;
  fail("component", name + " has " + std::to_string(count) + " components, so there is no component " +
                        std::to_string(component));
}

struct ElementAt {
  static constexpr const char* blockfold_call = "component";

  std::size_t index;

  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Cell& cell) const {
    return element_of(cell, index);
  }
};

}  // namespace detail

/// Returns the field of value number `index` of each cell of `source`, whose cells must be arrays.
template <detail::FieldLike Source>
auto component([[maybe_unused]] const Source& source, [[maybe_unused]] int index) {
  using Value = detail::UnweightedType<typename detail::FieldOf<Source>::value_type>;
  if constexpr (detail::HasElements<Value>) {
    auto field = map(detail::ElementAt{static_cast<std::size_t>(index)}, source);
    detail::check_field(field,
                        [&] { detail::check_component(field.name(), index, detail::Parts<Value>::count); });
    return field;
  } else {
    static_assert(sizeof(Source) == 0, "blockfold::component: the field's cells must be arrays");
    return detail::InvalidField{};
  }
}

/// Returns the field of component number `index` of `block`. It reads that component in place, and leaves the
/// others unread.
template <class T, int Count, int Rank, class Arrangement, class MemorySpace>
auto component(const ComponentBlock<T, Count, Rank, Arrangement, MemorySpace>& block, int index) {
  detail::check_component(detail::quote(block.label(), "the block"), index, Count);
  Coordinates<Rank> origin;
  for (int axis = 0; axis < Rank; ++axis) origin[axis] = -block.ghosts(axis);
  const auto view = [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
    if constexpr (std::is_same_v<Arrangement, StructOfArrays>) {
      return Kokkos::subview(block.storage().view(), index, detail::Repeated<Kokkos::ALL_t, Axis>{}...);
    } else {
      return Kokkos::subview(block.storage().view(), detail::Repeated<Kokkos::ALL_t, Axis>{}..., index);
    }
  }(std::make_index_sequence<Rank>{});
  detail::ArrayField<std::remove_const_t<decltype(view)>, int> field(view, origin);
  set_domain(field, block.box());
  return field;
}

}  // namespace blockfold
