#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>
#include <type_traits>

#include <blockfold/block/block.hpp>

namespace blockfold {

/// The arrangement of a `ComponentBlock` in which a cell's components are side by side in memory.
struct ArrayOfStructs {};

/// The arrangement of a `ComponentBlock` in which each component has all its cells together in memory.
struct StructOfArrays {};

/// A block whose cells have `Count` components. Code that uses it is the same for either `Arrangement`. As a
/// field, its cells are `Kokkos::Array<T, Count>`.
template <class T, int Count, int Rank, class Arrangement = StructOfArrays,
          class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class ComponentBlock {
  static_assert(Rank >= 1 && Rank <= 5 && Count >= 1,
                "blockfold::ComponentBlock: the rank must be from 1 to 5, and there must be a component");
  static_assert(std::is_same_v<Arrangement, ArrayOfStructs> || std::is_same_v<Arrangement, StructOfArrays>,
                "blockfold::ComponentBlock: the arrangement must be ArrayOfStructs or StructOfArrays");

  using Storage = Block<T, Rank + 1, MemorySpace>;

 public:
  static constexpr int rank = Rank;
  static constexpr int components = Count;
  /// Which axis of `storage()` numbers the components.
  static constexpr int component_axis = std::is_same_v<Arrangement, ArrayOfStructs> ? Rank : 0;
  using value_type = Kokkos::Array<T, Count>;
  using memory_space = MemorySpace;
  using execution_space = typename MemorySpace::execution_space;

  /// Makes a block with no cells.
  ComponentBlock() = default;

  /// Allocates `sizes` interior cells and the `ghosts` around them, all value-initialised. The `label` names
  /// the block in error messages.
  template <int Widths = 1>
  ComponentBlock(const std::string& label, const Coordinates<Rank>& sizes,
                 const Ghosts<Widths>& ghosts = Ghosts<1>(0))
      : storage_(label, widen(sizes, Count), Ghosts<Rank + 1>(widen(detail::each_axis<Rank>(ghosts), 0))) {}

  /// Returns one `component` of the cell at `indices`, which may be a ghost.
  template <detail::IntegerLike... Indices>
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(int component, Indices... indices) const {
    static_assert(
        sizeof...(Indices) == Rank,
        "blockfold::ComponentBlock: a value needs a component, and then exactly one index for each axis");
    if constexpr (sizeof...(Indices) != Rank) {
      return *storage_.view().data();
    } else if constexpr (component_axis == 0) {
      return storage_(component, indices...);
    } else {
      return storage_(indices..., component);
    }
  }

  /// Returns the label that the block was constructed with.
  std::string label() const { return storage_.label(); }
  /// Returns the number of cells of `box()` along `axis`.
  KOKKOS_FUNCTION int extent(int axis) const { return storage_.extent(stored_axis(axis)); }
  /// Returns the number of ghost cells on each side of `axis`.
  KOKKOS_FUNCTION int ghosts(int axis) const { return storage_.ghosts(stored_axis(axis)); }
  /// Returns the number of cells in `box()`. It does not count their components.
  KOKKOS_FUNCTION std::int64_t size() const { return storage_.size() / Count; }

  /// Returns the cells that `reduce`, `fill` and `for_each` act on, which at first are the interior.
  KOKKOS_FUNCTION Box<Rank> box() const {
    Box<Rank> cells;
    for (int axis = 0; axis < Rank; ++axis) {
      cells.begin[axis] = storage_.box().begin[stored_axis(axis)];
      cells.end[axis] = storage_.box().end[stored_axis(axis)];
    }
    return cells;
  }

  /// Returns the same memory as a `Block` with one more axis, whose number is `component_axis`.
  KOKKOS_FUNCTION const Storage& storage() const { return storage_; }

  /// Returns a handle to the box `cells`, which may include ghosts. The cells are shared, and keep their
  /// indices.
  ComponentBlock sub(const Box<Rank>& cells) const {
    detail::check_inside("ComponentBlock::sub", cells, with_ghosts().box(),
                         [this] { return detail::quote(label(), "the block"); });
    return around(storage_.sub({widen(cells.begin, 0), widen(cells.end, Count)}));
  }

  /// Returns a handle whose `box()` has the ghosts as well as the interior.
  ComponentBlock with_ghosts() const {
    return storage_.view().data() == nullptr ? *this : around(storage_.with_ghosts());
  }

  /// Sets every cell of `box()` on the instance `execution`, and does not wait. `value` is a whole cell, or
  /// one number for every component.
  template <detail::ExecutionSpace Execution, class Value = value_type>
  void fill(const Execution& execution, const Value& value) const {
    if constexpr (std::is_same_v<Value, value_type>) {
      for (int component = 0; component < Count && size() > 0; ++component) {
        storage_.sub({widen(box().begin, component), widen(box().end, component + 1)})
            .fill(execution, value[component]);
      }
    } else {
      storage_.fill(execution, value);
    }
  }

  /// Sets every cell of `box()` to `value`, and waits.
  template <class Value = value_type>
  void fill(const Value& value) const {
    detail::run_in_turn<execution_space>("blockfold::ComponentBlock::fill",
                                         [&](const auto& execution) { fill(execution, value); });
  }

  /// Returns a new block on the device with a copy of every cell. The instance `execution` is optional.
  template <detail::ExecutionSpace... Execution>
  auto to_device(const Execution&... execution) const {
    return around(storage_.to_device(execution...));
  }

  /// Returns a new block on the host with a copy of every cell. The instance `execution` is optional.
  template <detail::ExecutionSpace... Execution>
  auto to_host(const Execution&... execution) const {
    return around(storage_.to_host(execution...));
  }

 private:
  template <class, int, int, class, class>
  friend class ComponentBlock;

  KOKKOS_FUNCTION static constexpr int stored_axis(int axis) { return component_axis == 0 ? axis + 1 : axis; }

  static Coordinates<Rank + 1> widen(const Coordinates<Rank>& point, int component) {
    Coordinates<Rank + 1> wide;
    wide[component_axis] = component;
    for (int axis = 0; axis < Rank; ++axis) wide[stored_axis(axis)] = point[axis];
    return wide;
  }

  template <class Other>
  static ComponentBlock<T, Count, Rank, Arrangement, Other> around(const Block<T, Rank + 1, Other>& storage) {
    ComponentBlock<T, Count, Rank, Arrangement, Other> block;
    block.storage_ = storage;
    return block;
  }

  Storage storage_;
};

}  // namespace blockfold
