#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

#include <blockfold/block/block.hpp>
#include <blockfold/block/component_block.hpp>
#include <blockfold/detail/field/field_base.hpp>

namespace blockfold::detail {

/// Cells that are stored in a View. Blocks and offset Views differ only in the index of the first element.
template <class View, class Index>
struct ArrayField : FieldBase<static_cast<int>(View::rank()), Index> {
  using ArrayField::FieldOn::rank;
  using value_type = typename View::non_const_value_type;
  using space = typename View::execution_space;
  static constexpr Layout layout = layout_of<typename View::array_layout>;
  static constexpr bool masked = false;
  static constexpr bool rereadable = true;
  template <class Execution>
  static constexpr bool readable_from = can_access<Execution, typename View::memory_space>;

  View view;
  Coordinates<rank, Index> origin;

  ArrayField(const View& cells, const Coordinates<rank, Index>& first) : view(cells), origin(first) {
    set_domain(*this, stored_box());
    // A View that was never allocated still reports its compile-time extents.
    if (view.data() == nullptr && !this->box().empty()) {
      check_field(*this,
                  [&] { fail("field", name() + " is " + to_string(this->box()) + " but has no memory"); });
    }
    if constexpr (layout == Layout::strided) {
      if (strides_rise(view, 0)) this->memory_order = Traversal::first_fastest;
    }
  }

  Box<rank, Index> stored_box() const {
    Box<rank, Index> stored{origin, origin};
    for (int axis = 0; axis < rank; ++axis) stored.end[axis] += static_cast<Index>(view.extent(axis));
    return stored;
  }

  std::string name() const { return quote(view.label(), "an unlabelled View"); }

  template <bool OnHost, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION bool load(const Cell& cell, value_type& value) const {
    value = at<OnHost>(cell, std::make_index_sequence<rank>{});
    return true;
  }

 private:
  template <bool OnHost, class Cell, std::size_t... Axis>
  KOKKOS_FORCEINLINE_FUNCTION decltype(auto) at(const Cell& cell,
                                                std::index_sequence<Axis...> /*axes*/) const {
    // A device multiplies faster if the upper half of an index is known to be zero, but a host needs signed
    // numbers to vectorise. Either way the View gets 64 bits, because it works in the type of its indices.
    using Offset = std::conditional_t<OnHost, std::int64_t, std::make_unsigned_t<Index>>;
    return view(
        static_cast<std::int64_t>(static_cast<Offset>(cell[Axis]) - static_cast<Offset>(origin[Axis]))...);
  }
};

template <class T>
inline constexpr bool is_array_field = false;

template <class View, class Index>
inline constexpr bool is_array_field<ArrayField<View, Index>> = true;

/// The cells of a `ComponentBlock`.
template <class Components>
struct ComponentField : FieldBase<Components::rank, int> {
  using value_type = typename Components::value_type;
  using space = typename Components::execution_space;
  static constexpr Layout layout = Layout::right;
  static constexpr bool masked = false;
  static constexpr bool rereadable = true;
  template <class Execution>
  static constexpr bool readable_from = can_access<Execution, typename Components::memory_space>;

  Components block;

  Box<Components::rank> stored_box() const { return block.with_ghosts().box(); }
  std::string name() const { return quote(block.label(), "an unlabelled block"); }

  template <bool OnHost, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION bool load(const Cell& cell, value_type& value) const {
    load(cell, value, std::make_index_sequence<Components::rank>{});
    return true;
  }

 private:
  template <class Cell, std::size_t... Axis>
  KOKKOS_FORCEINLINE_FUNCTION void load(const Cell& cell, value_type& value,
                                        std::index_sequence<Axis...> /*axes*/) const {
    for (int component = 0; component < Components::components; ++component)
      value[component] = block(component, cell[Axis]...);
  }
};

/// `Kokkos::Experimental::OffsetView`, recognised by its members so that its header need not be included.
template <class T>
concept OffsetView = requires(const T& view) {
  view.begin(0);
  requires PlainView<decltype(view.view())>;
};

// `as_operand` turns anything that can stand for a field into one, for another field to be made from.

template <Field F>
const F& as_operand(const F& field) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): used only within the call that was given it.
  return field;
}

template <PlainView View>
auto as_operand(const View& view) {
  return ArrayField<View, std::int64_t>(view, {});
}

template <OffsetView Offset>
auto as_operand(const Offset& offset) {
  using Result = ArrayField<decltype(offset.view()), std::int64_t>;
  Coordinates<Result::rank, std::int64_t> origin;
  for (int axis = 0; offset.data() != nullptr && axis < Result::rank; ++axis)
    origin[axis] = offset.begin(axis);
  return Result(offset.view(), origin);
}

template <class T, int Rank, class MemorySpace>
auto as_operand(const Block<T, Rank, MemorySpace>& block) {
  Coordinates<Rank> origin;
  for (int axis = 0; axis < Rank; ++axis) origin[axis] = -block.ghosts(axis);
  ArrayField<typename Block<T, Rank, MemorySpace>::view_type, int> field(block.view(), origin);
  set_domain(field, block.box());
  return field;
}

template <class T, int Count, int Rank, class Arrangement, class MemorySpace>
auto as_operand(const ComponentBlock<T, Count, Rank, Arrangement, MemorySpace>& block) {
  ComponentField<ComponentBlock<T, Count, Rank, Arrangement, MemorySpace>> field{{}, block};
  set_domain(field, block.box());
  return field;
}

template <class T>
concept FieldLike = requires(const T& source) { detail::as_operand(source); };

template <class T>
using FieldOf = std::remove_cvref_t<decltype(detail::as_operand(std::declval<const T&>()))>;

/// The same for a call that is to read the cells, and so throws any error that was postponed.
template <FieldLike Source>
decltype(auto) as_field(const Source& source) {
  decltype(auto) field = as_operand(source);
  if (field.postponed != nullptr) fail(field.postponed);
  return field;
}

}  // namespace blockfold::detail
