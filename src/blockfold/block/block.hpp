#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <type_traits>
#include <utility>

#include <blockfold/block/ghosts.hpp>
#include <blockfold/core/box.hpp>
#include <blockfold/core/error.hpp>
#include <blockfold/core/for_each.hpp>
#include <blockfold/detail/support/bounds.hpp>

namespace blockfold {
namespace detail {

template <class T, int Rank>
struct ViewData : ViewData<T*, Rank - 1> {};

template <class T>
struct ViewData<T, 0> {
  using type = T;
};

template <class Block>
struct FillCell {
  Block block;
  typename Block::value_type value;

  template <class... Indices>
  KOKKOS_FUNCTION void operator()(Indices... indices) const {
    block(indices...) = value;
  }
};

template <class To, class From = To>
struct CopyCell {
  To to;
  From from;

  template <class... Indices>
  KOKKOS_FUNCTION void operator()(Indices... indices) const {
    to(indices...) = from(indices...);
  }
};

}  // namespace detail

/// A multidimensional array with ghost cells, last index fastest. The interior starts at index 0. Like a View
/// it is a shared handle: a copy refers to the same cells, and a kernel can capture it.
///
/// Members that take an instance queue their work on it. Without one they act as Kokkos's `deep_copy` does:
/// they wait for the work on every instance, and finish their own before they return.
template <class T, int Rank, class MemorySpace>
class Block {
  static_assert(Rank >= 1 && Rank <= 6, "blockfold::Block: the rank must be from 1 to 6");
  static_assert(std::is_trivially_copyable_v<T>,
                "blockfold::Block: the element type must be trivially copyable");

  using Axes = std::make_index_sequence<Rank>;
  using DeviceMemory = Kokkos::DefaultExecutionSpace::memory_space;

 public:
  static constexpr int rank = Rank;
  using value_type = T;
  using memory_space = MemorySpace;
  using execution_space = typename MemorySpace::execution_space;
  using view_type = Kokkos::View<typename detail::ViewData<T, Rank>::type, Kokkos::LayoutRight, MemorySpace>;

  /// Makes a block with no cells.
  Block() = default;

  /// Allocates a block, with every cell value-initialised.
  ///
  /// @param label Names the block in error messages and in Kokkos Tools.
  /// @param sizes The number of interior cells on each axis.
  /// @param ghosts The number of ghost cells on each side of the interior.
  template <int Count = 1>
  Block(const std::string& label, const Coordinates<Rank>& sizes, const Ghosts<Count>& ghosts = Ghosts<1>(0))
      : ghosts_(detail::each_axis<Rank>(ghosts)), box_{.end = sizes} {
    check_shape(label);
    const execution_space execution;
    const auto layout = [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
      return Kokkos::LayoutRight(static_cast<std::size_t>(sizes[Axis] + 2 * ghosts_[Axis])...);
    }(Axes{});
    view_ = view_type(Kokkos::view_alloc(execution, label), layout);
    execution.fence("blockfold::Block");
  }

  /// Returns the cell at `indices`, one for each axis. Ghosts have indices below 0 and beyond the interior.
  /// Debug builds check the indices.
  template <detail::IntegerLike... Indices>
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(Indices... indices) const {
    static_assert(sizeof...(Indices) == Rank,
                  "blockfold::Block: a cell needs exactly one index for each axis");
    if constexpr (sizeof...(Indices) == Rank) {
      return at(Axes{}, static_cast<std::int64_t>(detail::integer_of(indices))...);
    } else {
      return *view_.data();
    }
  }

  /// Returns the cell whose indices are in `cell`.
  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(const Coordinates<Rank, Index>& cell) const {
    return detail::invoke_at<false, Index>(*this, cell, Axes{});
  }

  /// Returns the label that the block was constructed with.
  std::string label() const { return view_.label(); }

  /// Returns the cells that `reduce`, `fill` and `for_each` act on. They are the interior, unless this handle
  /// came from `sub` or `with_ghosts`.
  KOKKOS_FUNCTION const Box<Rank>& box() const { return box_; }
  /// Returns the number of cells of `box()` along `axis`.
  KOKKOS_FUNCTION int extent(int axis) const { return box_.end[axis] - box_.begin[axis]; }
  /// Returns the number of cells in `box()`.
  KOKKOS_FUNCTION std::int64_t size() const { return box_.size(); }
  /// Returns the number of ghost cells on each side of `axis`.
  KOKKOS_FUNCTION int ghosts(int axis) const { return ghosts_[axis]; }

  /// Returns a View of all the storage, ghosts included. Its index 0 is the outermost ghost.
  KOKKOS_FUNCTION const view_type& view() const { return view_; }

  /// Returns a handle to the cells in `box`, which may include ghosts. The cells are shared, and keep their
  /// indices. It throws if `box` reaches outside the storage.
  Block sub(const Box<Rank>& box) const {
    detail::check_inside("Block::sub", box, stored_box(), [this] { return name(); });
    Block part = *this;
    part.box_ = box;
    return part;
  }

  /// Returns a handle whose `box()` has the ghosts as well as the interior.
  Block with_ghosts() const { return sub(stored_box()); }

  /// Sets every cell of `box()` to `value`, on the instance `execution`, and does not wait.
  template <detail::ExecutionSpace Execution>
  void fill(const Execution& execution, const T& value) const {
    blockfold::for_each("blockfold::Block::fill", execution, *this, detail::FillCell<Block>{*this, value});
  }

  /// Sets every cell of `box()` to `value`, and waits.
  void fill(const T& value) const {
    detail::run_in_turn<execution_space>("blockfold::Block::fill",
                                         [&](const auto& execution) { fill(execution, value); });
  }

  /// Gives this handle new storage with `sizes` interior cells. An interior cell that is within both the old
  /// and the new sizes keeps its value, and the others are value-initialised.
  void resize(const Coordinates<Rank>& sizes) {
    check_whole("Block::resize");
    Block resized(label(), sizes, Ghosts<Rank>(ghosts_));
    Box<Rank> common;
    for (int axis = 0; axis < Rank; ++axis) common.end[axis] = std::min(sizes[axis], extent(axis));
    detail::run_in_turn<execution_space>("blockfold::Block::resize", [&](const auto& execution) {
      blockfold::for_each("blockfold::Block::resize", execution, common,
                          detail::CopyCell<Block>{resized, *this});
    });
    *this = resized;
  }

  /// Copies every cell of `source`, ghosts included, on the instance `execution`. The source must have the
  /// same sizes and ghosts, and may be in any memory space.
  template <detail::ExecutionSpace Execution, class Other>
  void copy_from(const Execution& execution, const Block<T, Rank, Other>& source) const {
    check_whole("Block::copy_from");
    source.check_whole("Block::copy_from");
    if (box_ != source.box_ || ghosts_ != source.ghosts_) {
      detail::fail("Block::copy_from", describe() + " but " + source.describe());
    }
    Kokkos::deep_copy(execution, view_, source.view_);
  }

  /// Copies every cell of `source`, ghosts included, and waits.
  template <class Other>
  void copy_from(const Block<T, Rank, Other>& source) const {
    detail::run_in_turn<detail::TransferSpace<MemorySpace, Other>>(
        "blockfold::Block::copy_from", [&](const auto& execution) { copy_from(execution, source); });
  }

  /// Returns a new block on the device with a copy of every cell, ghosts included. It copies even if this
  /// block is on the device already. The instance `execution` is optional.
  template <detail::ExecutionSpace... Execution>
  Block<T, Rank, DeviceMemory> to_device(const Execution&... execution) const {
    return copy_to<DeviceMemory>(execution...);
  }

  /// Returns a new block on the host with a copy of every cell, as `to_device` does for the device.
  template <detail::ExecutionSpace... Execution>
  Block<T, Rank, Kokkos::HostSpace> to_host(const Execution&... execution) const {
    return copy_to<Kokkos::HostSpace>(execution...);
  }

 private:
  template <class, int, class>
  friend class Block;

  template <std::size_t... Axis, class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION T& at(std::index_sequence<Axis...> /*axes*/, Indices... indices) const {
#if BLOCKFOLD_CHECK_BOUNDS
    if (!stored_box().contains({indices...})) {
      KOKKOS_IF_ON_HOST((fail_outside({indices...});))
      KOKKOS_IF_ON_DEVICE((Kokkos::abort("blockfold::Block: an index is outside the block and its ghosts");))
    }
#endif
    return view_((indices + ghosts_[Axis])...);
  }

  KOKKOS_FUNCTION Box<Rank> stored_box() const {
    Box<Rank> stored;
    for (int axis = 0; axis < Rank; ++axis) {
      stored.begin[axis] = -ghosts_[axis];
      stored.end[axis] = view_.extent_int(axis) - ghosts_[axis];
    }
    return stored;
  }

  template <class Other, class Execution>
  Block<T, Rank, Other> copy_to(const Execution& execution) const {
    Block<T, Rank, Other> copy;
    copy.view_ = decltype(copy.view_)(detail::uninitialised<Other>(execution, label()), view_.layout());
    copy.ghosts_ = ghosts_;
    copy.box_ = box_;
    Kokkos::deep_copy(execution, copy.view_, view_);
    return copy;
  }

  template <class Other>
  Block<T, Rank, Other> copy_to() const {
    Block<T, Rank, Other> copy;
    detail::run_in_turn<detail::TransferSpace<MemorySpace, Other>>(
        "blockfold::Block::transfer", [&](const auto& execution) { copy = copy_to<Other>(execution); });
    return copy;
  }

  std::string name() const { return detail::quote(label(), "the block"); }
  std::string describe() const {
    return name() + " is " + to_string(box_) + " with ghosts " + to_string(ghosts_);
  }

  [[noreturn]] void fail_outside(const Coordinates<Rank, std::int64_t>& cell) const {
    detail::fail("Block",
                 to_string(cell) + " is outside " + name() + ", which is " + to_string(stored_box()));
  }

  void check_shape(const std::string& label) const {
    const auto refuse = [&](const char* reason) {
      detail::fail("Block", detail::quote(label, "a block") + " cannot have sizes " + to_string(box_.end) +
                                " and ghosts " + to_string(ghosts_) + ": " + reason);
    };
    std::int64_t room = std::numeric_limits<std::int64_t>::max() / static_cast<std::int64_t>(sizeof(T));
    for (int axis = 0; axis < Rank; ++axis) {
      if (box_.end[axis] < 0 || ghosts_[axis] < 0) refuse("none may be negative");
      const std::int64_t stored = box_.end[axis] + std::int64_t{2} * ghosts_[axis];
      if (stored > std::numeric_limits<int>::max()) refuse("an axis holds at most 2^31 - 1 cells");
      if (stored > 0) room /= stored;
    }
    if (room == 0) refuse("that is more than 2^63 bytes");
  }

  friend bool is_whole(const Block& block) {
    for (int axis = 0; axis < Rank; ++axis) {
      if (block.box_.begin[axis] != 0 ||
          block.box_.end[axis] + block.ghosts_[axis] != block.stored_box().end[axis])
        return false;
    }
    return true;
  }

  void check_whole(const char* call) const {
    if (!is_whole(*this))
      detail::fail(call, "needs a whole block, but got the part " + to_string(box_) + " of " + name());
  }

  view_type view_;
  Coordinates<Rank> ghosts_;
  Box<Rank> box_;
};

/// A block in host memory.
template <class T, int Rank>
using HostBlock = Block<T, Rank, Kokkos::HostSpace>;

/// A block in the memory of Kokkos's default execution space. On a host-only build that is a `HostBlock`.
template <class T, int Rank>
using DeviceBlock = Block<T, Rank, Kokkos::DefaultExecutionSpace::memory_space>;

}  // namespace blockfold
