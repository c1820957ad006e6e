#pragma once

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include <blockfold/detail/domain/shape.hpp>
#include <blockfold/detail/domain/traversal.hpp>
#include <blockfold/detail/reducer/integers.hpp>
#include <blockfold/detail/support/compiler_hints.hpp>
#include <blockfold/detail/support/convert.hpp>
#include <blockfold/detail/support/pack.hpp>
#include <blockfold/grouping/empty.hpp>

namespace blockfold::detail {

/// Where each output goes, by its number.
template <class T>
struct Destination {
  std::byte* first = nullptr;
  int rank = 0;
  std::int64_t extents[host::max_rank] = {};
  /// In bytes.
  std::int64_t strides[host::max_rank] = {};
  /// How many bytes apart an array's elements are, or 0 if they are side by side.
  std::int64_t element_stride = 0;

  /// Outputs in index order, `step` bytes apart.
  static Destination packed(T* first, const host::Shape& shape, std::int64_t step = sizeof(T)) {
    Destination result{reinterpret_cast<std::byte*>(first), shape.rank};
    for (int axis = shape.rank - 1; axis >= 0; --axis) {
      result.extents[axis] = shape.extents[axis];
      result.strides[axis] = std::exchange(step, step * shape.extents[axis]);
    }
    return result;
  }

  /// The same for outputs that are numbered in the order of a traversal. It also joins the axes that it
  /// can, which saves a division for each.
  Destination numbered(Traversal order) const {
    Destination result{.first = first, .element_stride = element_stride};
    for (int step = 0; step < rank; ++step) {
      const int axis = arranged_axis(order, rank, step);
      if (extents[axis] == 1) continue;
      const bool joins = result.rank > 0 && result.strides[result.rank - 1] == strides[axis] * extents[axis];
      if (!joins) result.extents[result.rank++] = 1;
      result.extents[result.rank - 1] *= extents[axis];
      result.strides[result.rank - 1] = strides[axis];
    }
    return result;
  }

  /// How many outputs from this one on are equally far apart.
  std::int64_t line_length(std::int64_t output) const {
    return rank > 1 ? extents[rank - 1] - output % extents[rank - 1]
                    : std::numeric_limits<std::int64_t>::max();
  }

  /// Those outputs, numbered from 0.
  [[gnu::always_inline]] Destination line(std::int64_t output) const {
    return {place_of(output), 1, {}, {strides[std::max(rank - 1, 0)]}, element_stride};
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t offset_of(std::int64_t output) const {
    std::int64_t offset = 0;
    for (int axis = rank - 1; axis > 0; --axis) {
      offset += output % extents[axis] * strides[axis];
      output /= extents[axis];
    }
    return offset + output * strides[0];
  }

  KOKKOS_FORCEINLINE_FUNCTION std::byte* place_of(std::int64_t output) const {
    return first + offset_of(output);
  }

  KOKKOS_FORCEINLINE_FUNCTION void put(std::int64_t output, const T& value) const {
    std::byte* const place = place_of(output);
    if constexpr (ArrayCell<T>) {
      using Element = typename Parts<T>::element;
      const std::int64_t step = element_stride != 0 ? element_stride : std::int64_t{sizeof(Element)};
      for (std::int64_t index = 0; index < std::int64_t{Parts<T>::count}; ++index)
        *reinterpret_cast<Element*>(place + index * step) = element_of(value, index);
    } else {
      *reinterpret_cast<T*>(place) = value;
    }
  }
};

/// Takes each output's state. It finishes the reducers into their destinations, or else passes the whole
/// `State` on. If `Counted`, the fused reducer has one more part, which counts the cells.
template <class State, bool Counted, class... Results>
struct GroupSink {
  Pack<Destination<Results>...> results;
  Empty empty = Empty::result;
  Destination<State> states;
  /// Unless null, is set if an integer result does not fit.
  int* overflowed = nullptr;
  /// The output whose state is the first in `states`.
  std::int64_t first_state = 0;

  GroupSink numbered(Traversal order) const {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return GroupSink{
          {{item<I>(results).numbered(order)}...}, empty, states.numbered(order), overflowed, first_state};
    }(std::index_sequence_for<Results...>{});
  }

  template <class Fusion, class Domain>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Fusion& fused, std::int64_t output, const State& state,
                                              const Domain& domain) const {
    if (states.first != nullptr) {
      states.put(output - first_state, state);
    } else {
      finish(fused, output, state, domain, std::index_sequence_for<Results...>{});
    }
  }

  /// The same on the host for `count` outputs, whose states are `state_at(index)`. It divides once for each
  /// line of the destinations.
  template <class Fusion, class Domain, class StateAt>
  [[gnu::always_inline]] void take_all(const Fusion& fused, std::int64_t first, std::int64_t count,
                                       const Domain& domain, const StateAt& state_at) const {
    if (states.first != nullptr) {
      for (std::int64_t index = 0; index < count; ++index)
        states.put(first - first_state + index, state_at(index));
    } else {
      finish_all(fused, first, count, domain, state_at);
    }
  }

  /// `take_all` for a sink that passes no states on. The reducer may be any that has the same results.
  template <class Fusion, class Domain, class StateAt>
  [[gnu::always_inline]] void finish_all(const Fusion& fused, std::int64_t first, std::int64_t count,
                                         const Domain& domain, const StateAt& state_at) const {
    [&]<std::size_t... I>(std::index_sequence<I...> all) __attribute__((always_inline)) {
      for (std::int64_t done = 0; done < count;) {
        const std::int64_t output = first + done;
        const std::int64_t length = std::min({count - done, item<I>(results).line_length(output)...});
        const GroupSink line{{{item<I>(results).line(output)}...}, empty, {}, overflowed};
        BLOCKFOLD_INDEPENDENT
        for (std::int64_t index = 0; index < length; ++index)
          line.finish(fused, index, state_at(done + index), domain, all);
        done += length;
      }
    }(std::index_sequence_for<Results...>{});
  }

 private:
  template <class Fusion, class Domain, std::size_t... I>
  KOKKOS_FORCEINLINE_FUNCTION void finish(const Fusion& fused, std::int64_t output,
                                          const typename Fusion::state_type& state, const Domain& domain,
                                          std::index_sequence<I...> /*all*/) const {
    if constexpr (Counted) {
      if (item<sizeof...(I)>(state) == 0 && empty != Empty::result) {
        if (empty == Empty::zero) (item<I>(results).put(output, Results{}), ...);
        return;
      }
    }
    if (overflows(fused, state) && overflowed != nullptr) Kokkos::atomic_store(overflowed, 1);
    (item<I>(results).put(output, Convert<Results>{}(item<I>(fused.parts).finish(item<I>(state), domain))),
     ...);
  }
};

}  // namespace blockfold::detail
