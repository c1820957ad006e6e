#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <blockfold/block/block.hpp>
#include <blockfold/detail/field/field_base.hpp>
#include <blockfold/mesh/mesh.hpp>

namespace blockfold {
namespace detail {

struct Wrapper;

template <class T, int Rank>
struct BlockMemory {
  /// The first interior cell.
  T* origin;
  std::int64_t strides[Rank];
};

/// One block's storage as it was given.
template <class T, int Rank>
struct BlockStorage {
  /// The outermost ghost.
  T* first;
  Coordinates<Rank, std::int64_t> strides;
};

template <int Rank, int Count>
Coordinates<Rank> widths_of(const char* call, const Ghosts<Count>& ghosts) {
  static_assert(Count == 1 || Count == Rank,
                "blockfold::MeshArray: Ghosts takes one width, or one for each axis");
  Coordinates<Rank> widths;
  for (int axis = 0; axis < Rank; ++axis) {
    widths[axis] = ghosts.widths[Count == 1 ? 0 : axis];
    if (widths[axis] < 0 || widths[axis] > 1 << 16)
      fail(call, "ghosts must be from 0 to 65536 wide, not " + to_string(ghosts.widths));
  }
  return widths;
}

}  // namespace detail

/// A value for each cell of a mesh, ghosts included: in storage of its own, or in a code's own Views through
/// `wrap`. It is a shared handle that a kernel can capture. Unless it is `Strided`, the last index is
/// contiguous.
template <class T, int Rank, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space,
          bool Strided = false>
class MeshArray : public detail::FieldOn<Mesh<Rank>> {
  static_assert(std::is_trivially_copyable_v<T>,
                "blockfold::MeshArray: the element type must be trivially copyable");

  using Memory = detail::BlockMemory<T, Rank>;
  using Cell = Coordinates<Rank + 1>;

 public:
  using value_type = std::remove_const_t<T>;
  using memory_space = MemorySpace;
  using execution_space = typename MemorySpace::execution_space;
  using view_type = Kokkos::View<typename detail::ViewData<T, Rank>::type, Kokkos::LayoutStride, MemorySpace,
                                 Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  /// Makes an array with no mesh and no cells.
  MeshArray() = default;

  /// Allocates value-initialised cells for all of this process's blocks of `mesh`, with `ghosts` around each
  /// block. The `label` names the array in error messages and in snapshots.
  template <int Count = 1>
  MeshArray(const std::string& label, const Mesh<Rank>& mesh, const Ghosts<Count>& ghosts = Ghosts<1>(0))
      : ghosts_(detail::widths_of<Rank>("MeshArray", ghosts)) {
    set_domain(*this, mesh);
    std::int64_t size = 0;
    for (int block = 0; block < mesh.block_count(); ++block) size += stored_box(block).size();
    const execution_space execution;
    const Cells cells(Kokkos::view_alloc(execution, label), size);
    execution.fence("blockfold::MeshArray");
    T* next = cells.data();
    attach(label, cells, [&](int block) {
      detail::BlockStorage<T, Rank> storage{next, {}};
      std::int64_t stride = 1;
      for (int axis = Rank - 1; axis >= 0; --axis)
        storage.strides[axis] = std::exchange(stride, stride * stored_box(block).extent(axis));
      next += stride;
      return storage;
    });
  }

  /// Returns the cell at `indices` in this process's block number `block`. The interior starts at index 0,
  /// and the cell may be a ghost.
  template <detail::IntegerLike... Indices>
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(int block, Indices... indices) const {
    static_assert(
        sizeof...(Indices) == Rank,
        "blockfold::MeshArray: a cell needs a block's number, and then exactly one index for each axis");
    if constexpr (sizeof...(Indices) == Rank) {
      return at(block, std::make_index_sequence<Rank>{},
                static_cast<std::int64_t>(detail::integer_of(indices))...);
    } else {
      return *memory_[block].origin;
    }
  }

  /// Returns the cell whose block and indices are in `cell`, such as the `local` of a `MeshLocated`.
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(const Cell& cell) const {
    return detail::invoke_at<false, int>(*this, cell, std::make_index_sequence<Rank + 1>{});
  }

  /// Returns the label that the array was constructed with, or that of the View that it wraps.
  std::string label() const { return data_ ? data_->label : ""; }
  /// Returns the number of ghost cells on each side of `axis`.
  KOKKOS_FUNCTION int ghosts(int axis) const { return ghosts_[axis]; }

  /// Returns an unmanaged View of the storage of `block`. Its index 0 is the outermost ghost.
  view_type view(int block) const {
    if (block < 0 || block >= this->mesh().block_count()) fail_outside(block, {});
    Kokkos::LayoutStride shape;
    T* first = memory_[block].origin;
    for (int axis = 0; axis < Rank; ++axis) {
      shape.dimension[axis] = stored_box(block).extent(axis);
      shape.stride[axis] = memory_[block].strides[axis];
      first -= ghosts_[axis] * memory_[block].strides[axis];
    }
    return view_type(first, shape);
  }

  /// Sets every interior cell to `value`, on the instance `execution`, and does not wait.
  template <detail::ExecutionSpace Execution>
  void fill(const Execution& execution, const value_type& value) const {
    blockfold::for_each("blockfold::MeshArray::fill", execution, *this,
                        detail::FillCell<MeshArray>{*this, value});
  }

  /// Sets every interior cell to `value`. It waits for the work on every instance, and then for its own.
  void fill(const value_type& value) const {
    detail::run_in_turn<execution_space>("blockfold::MeshArray::fill",
                                         [&](const auto& execution) { fill(execution, value); });
  }

  /// Returns a new array on the host with a copy of every cell, ghosts included. It copies even if this array
  /// is on the host already.
  auto to_host() const { return copy_to<Kokkos::HostSpace>(); }
  /// Returns a new array on the device with a copy of every cell, as `to_host` does for the host.
  auto to_device() const { return copy_to<Kokkos::DefaultExecutionSpace::memory_space>(); }

  /// Copies every cell of `source`, ghosts included. The source must have the same mesh and ghosts, and may
  /// be in any memory space.
  template <class U, class Other, bool OtherStrided>
  void copy_from(const MeshArray<U, Rank, Other, OtherStrided>& source) const {
    static_assert(
        std::is_same_v<T, std::remove_const_t<U>>,
        "blockfold::MeshArray::copy_from: the arrays need one element type, which here is not const");
    if (this->mesh() != source.mesh() || ghosts_ != source.ghosts_) {
      detail::fail("MeshArray::copy_from",
                   name() + " and " + source.name() + " need the same mesh and ghosts");
    }
    assign(source, detail::Await::all_instances);
  }

  // As a field.
  using space = execution_space;
  static constexpr detail::Layout layout = Strided ? detail::Layout::strided : detail::Layout::right;
  static constexpr bool masked = false;
  static constexpr bool rereadable = true;
  template <class Execution>
  static constexpr bool readable_from = detail::can_access<Execution, MemorySpace>;

  std::string name() const { return detail::quote(label(), "an unlabelled array"); }

  template <bool OnHost>
  KOKKOS_FORCEINLINE_FUNCTION bool load(const Cell& cell, value_type& value) const {
    value = (*this)(cell);
    return true;
  }

 private:
  template <class, int, class, bool>
  friend class MeshArray;
  friend struct detail::Wrapper;

  using Cells = Kokkos::View<value_type*, MemorySpace>;

  struct Data {
    std::string label;
    detail::Storage storage;
    /// If the array allocated them.
    Cells cells;
  };

  friend const Memory& memory_of(const MeshArray& array, int block) { return array.memory_[block]; }
  friend std::int64_t block_stride_of(const MeshArray& array) { return array.block_stride_; }

  // `to_host` and `copy_from` for a call that has waited already.
  friend auto copy_to_host(const MeshArray& array) {
    return array.copy_to<Kokkos::HostSpace>(detail::Await::nothing);
  }
  friend void copy_back(const MeshArray& array, const MeshArray<value_type, Rank, Kokkos::HostSpace>& host) {
    array.assign(host, detail::Await::nothing);
  }

  /// `owner` keeps alive the storage that `storage_of(block)` describes.
  template <class Owner, class StorageOf>
  void attach(const std::string& label, const Owner& owner, const StorageOf& storage_of) {
    data_ = detail::HostHandle<Data>::make();
    data_->label = label;
    if constexpr (std::is_same_v<Owner, Cells>) {
      data_->cells = owner;
    } else {
      data_->storage.keep(owner);
    }
    std::vector<Memory> blocks(this->mesh().block_count());
    for (int block = 0; block < this->mesh().block_count(); ++block) {
      const auto [first, strides] = storage_of(block);
      blocks[block].origin = first;
      for (int axis = 0; axis < Rank; ++axis) {
        blocks[block].strides[axis] = strides[axis];
        blocks[block].origin += ghosts_[axis] * strides[axis];
      }
    }
    memory_ = data_->storage.mirror(std::move(blocks));
  }

  template <std::size_t... Axis, class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION T& at(int block, std::index_sequence<Axis...> /*axes*/,
                                    Indices... indices) const {
#if BLOCKFOLD_CHECK_BOUNDS
    if (block < 0 || block >= this->mesh().block_count() || !stored_box(block).contains({indices...})) {
      KOKKOS_IF_ON_HOST((fail_outside(block, {indices...});))
      KOKKOS_IF_ON_DEVICE(
          (Kokkos::abort("blockfold::MeshArray: an index is outside the block and its ghosts");))
    }
#endif
    if constexpr (Strided) {
      // If one View holds all the blocks, a loop along their numbers need not look each one up.
      const Memory& memory = memory_[block_stride_ != 0 ? 0 : block];
      return memory.origin[((block * block_stride_) + ... + (indices * memory.strides[Axis]))];
    } else {
      const Memory& memory = memory_[block];
      return memory.origin[(... + (Axis + 1 == Rank ? indices : indices * memory.strides[Axis]))];
    }
  }

  KOKKOS_FUNCTION Box<Rank> stored_box(int block) const {
    Box<Rank> stored;
    for (int axis = 0; axis < Rank; ++axis) {
      stored.begin[axis] = -ghosts_[axis];
      stored.end[axis] = this->mesh().extent(block, axis) + ghosts_[axis];
    }
    return stored;
  }

  [[noreturn]] void fail_outside(int block, const Coordinates<Rank, std::int64_t>& cell) const {
    if (block < 0 || block >= this->mesh().block_count()) {
      detail::fail("MeshArray", name() + " has " + std::to_string(this->mesh().block_count()) +
                                    " blocks here, so there is no block " + std::to_string(block));
    }
    detail::fail("MeshArray", to_string(cell) + " is outside block " + std::to_string(block) + " of " +
                                  name() + ", which is " + to_string(stored_box(block)));
  }

  template <class U, class Other, bool OtherStrided>
  void assign(const MeshArray<U, Rank, Other, OtherStrided>& source, detail::Await await) const {
    if constexpr (!std::is_same_v<Other, MemorySpace>) {
      assign(source.template copy_to<MemorySpace>(await), detail::Await::nothing);
    } else {
      const detail::layout::Point ghosts = detail::to_point(ghosts_);
      detail::PieceList<Rank + 1> all;
      for (int block = 0; block < this->mesh().block_count(); ++block)
        all.add(detail::numbered<Rank>(block, data_of(this->mesh())->interior(block).grown(ghosts, ghosts)));
      detail::Storage storage;
      const auto pieces = std::move(all).store(storage);
      const detail::CopyCell<MeshArray, MeshArray<U, Rank, Other, OtherStrided>> copy{*this, source};
      const auto queue = [&](const auto& execution) {
        detail::for_each_cell<layout>("blockfold::MeshArray::transfer", execution, pieces, copy,
                                      this->memory_order);
      };
      detail::run_in_turn<execution_space>("blockfold::MeshArray::transfer", queue, await);
    }
  }

  template <class Other>
  MeshArray<value_type, Rank, Other> copy_to(detail::Await await = detail::Await::all_instances) const {
    const MeshArray<value_type, Rank, Other> copy(label(), this->mesh(), Ghosts<Rank>(ghosts_));
    if (this->mesh().block_count() == 0) return copy;
    const Cells cells = data_->cells.data() != nullptr ? data_->cells : packed(await).data_->cells;
    const auto queue = [&](const auto& execution) { Kokkos::deep_copy(execution, copy.data_->cells, cells); };
    detail::run_in_turn<detail::TransferSpace<MemorySpace, Other>>("blockfold::MeshArray::transfer", queue,
                                                                   await);
    return copy;
  }

  /// A wrapped array's cells in one allocation.
  MeshArray<value_type, Rank, MemorySpace> packed(detail::Await await) const {
    const MeshArray<value_type, Rank, MemorySpace> copy(label(), this->mesh(), Ghosts<Rank>(ghosts_));
    copy.assign(*this, await);
    return copy;
  }

  detail::Mirrored<Memory> memory_;
  std::int64_t block_stride_ = 0;
  Coordinates<Rank> ghosts_;
  detail::HostHandle<Data> data_;
};

}  // namespace blockfold
