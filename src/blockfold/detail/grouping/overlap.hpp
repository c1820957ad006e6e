#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include <blockfold/detail/field/array_field.hpp>
#include <blockfold/detail/grouping/strided_memory.hpp>
#include <blockfold/detail/partition/keyed.hpp>
#include <blockfold/detail/partition/sink.hpp>

// A grouped call writes its first results while it still reads cells, so an output must not overlap them.

namespace blockfold::detail {

template <class T>
StridedMemory memory_of_output(const Destination<T>& output) {
  StridedMemory memory{output.first, sizeof(T)};
  for (int axis = 0; axis < output.rank; ++axis) memory.add_axis(output.strides[axis], output.extents[axis]);
  if constexpr (ArrayCell<T>) {
    memory.cell_bytes = sizeof(typename Parts<T>::element);
    memory.add_axis(output.element_stride != 0 ? output.element_stride : memory.cell_bytes, Parts<T>::count);
  }
  return memory;
}

/// Of the cells in `box` of an array whose cell `origin` is at `data`. `stride(axis)` counts cells.
template <class T, class Cells, class Origin, class Stride>
StridedMemory memory_of_box(const T* data, const Cells& box, const Origin& origin, const Stride& stride) {
  if (box.empty()) return {};
  StridedMemory memory{nullptr, sizeof(T)};
  for (int axis = 0; axis < Cells::rank; ++axis) {
    const auto step = static_cast<std::int64_t>(stride(axis));
    data += step * (std::int64_t{box.begin[axis]} - origin[axis]);
    memory.add_axis(step * memory.cell_bytes, box.extent(axis));
  }
  memory.first = data;
  return memory;
}

/// Throws if the output overlaps the cells of `domain` in any array that the field is made from. What a
/// user's function reads cannot be known.
template <class F, class Domain>
void check_apart([[maybe_unused]] const StridedMemory& output, [[maybe_unused]] const F& field,
                 [[maybe_unused]] const Domain& domain) {
  [[maybe_unused]] const auto check = [&](const StridedMemory& input) {
    if (overlap(output, input))
      fail("reduce_into",
           "an output overlaps " + field.name() + ", which the call reads; write to another array");
  };
  if constexpr (requires { field.operands; }) {
    [&]<std::size_t... I, class... Fields>(const Slots<std::index_sequence<I...>, Fields...>& operands) {
      (check_apart(output, item<I>(operands), domain), ...);
    }(field.operands);
  } else if constexpr (requires { field.undivided; }) {
    check_apart(output, field.undivided, domain_of(field.undivided));
  } else if constexpr (is_array_field<F>) {
    check(memory_of_box(field.view.data(), domain, field.origin,
                        [&](int axis) { return field.view.stride(axis); }));
  } else if constexpr (StoredByBlock<F>) {
    for (int block = 0; block < domain.block_count(); ++block) {
      Box<Domain::rank> interior;
      for (int axis = 0; axis < Domain::rank; ++axis) interior.end[axis] = domain.extent(block, axis);
      const auto& memory = memory_of(field, block);
      check(memory_of_box(memory.origin, interior, interior.begin,
                          [&](int axis) { return memory.strides[axis]; }));
    }
  } else if constexpr (requires { field.block.storage(); }) {
    const auto cells = as_field(field.block.sub(box_cast<int>(domain)).storage());
    check_apart(output, cells, cells.box());
  }
}

/// The same for outputs among themselves.
template <std::size_t Count>
void check_distinct(const StridedMemory (&outputs)[Count]) {
  for (const StridedMemory& output : outputs) {
    for (const StridedMemory* other = outputs; other < &output; ++other) {
      if (overlap(output, *other)) fail("reduce_into", "two of the outputs overlap");
    }
  }
}

/// The same for a field and the keys of a partition, and for all the outputs.
template <std::size_t... I, class... Results, class F, class Partition>
void check_apart(const Slots<std::index_sequence<I...>, Destination<Results>...>& destinations,
                 const F& field, [[maybe_unused]] const Partition& partition) {
  const StridedMemory outputs[] = {memory_of_output(item<I>(destinations))...};
  for (const StridedMemory& output : outputs) {
    check_apart(output, field, domain_of(field));
    if constexpr (Partition::scatters) {
      [&]<std::size_t... K, class... Keys>(const Slots<std::index_sequence<K...>, Keys...>& keys) {
        (check_apart(output, item<K>(keys).field, domain_of(field)), ...);
      }(partition.keys);
    }
  }
  check_distinct(outputs);
}

}  // namespace blockfold::detail
