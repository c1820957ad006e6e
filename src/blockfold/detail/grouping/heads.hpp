#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <string>

#include <blockfold/detail/call/lease.hpp>
#include <blockfold/detail/field/field_base.hpp>
#include <blockfold/detail/support/contraction.hpp>
#include <blockfold/detail/support/invoke.hpp>
#include <blockfold/detail/support/launch.hpp>
#include <blockfold/detail/support/spaces.hpp>

// Finds the cells of a field at which something begins. It takes a chunk at a time, so that its memory does
// not grow with the field, and a function still runs once for each cell.

namespace blockfold::detail {

template <class T>
struct Head {
  std::int64_t place;
  T value;
};

template <bool OnHost, class F>
struct EvaluateChunk {
  F field;
  typename F::value_type* values;
  std::int64_t first;

  BLOCKFOLD_NO_CONTRACTION KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    if constexpr (PiecewiseField<F>) {
      field.template load<OnHost>(pieces_of(field.mesh()).at(first + index).cell, values[index]);
    } else {
      field.template load<OnHost>(cell_at(field.box(), first + index), values[index]);
    }
  }
};

template <bool OnHost, class T, class Begins>
struct ListHeads {
  using value_type = std::int64_t;

  Begins begins;
  const T* values;
  /// The last value of the chunk before.
  const T* earlier;
  std::int64_t first;
  Head<T>* heads;

  KOKKOS_FUNCTION void operator()(std::int64_t index, std::int64_t& count, bool final) const {
    if (first + index > 0 &&
        !Invoke<OnHost>::call(begins, index > 0 ? values[index - 1] : *earlier, values[index]))
      return;
    if (final) heads[count] = {first + index, values[index]};
    ++count;
  }
};

/// Calls `take(head)` on the host, in order, for the first cell and for each where `begins(previous, value)`.
/// It fences the instance.
template <class Execution, class F, class Begins, class Take>
void for_each_head(const std::string& label, const Execution& execution, const F& field, const Begins& begins,
                   const Take& take) {
  using T = typename F::value_type;
  using Range = Kokkos::RangePolicy<Execution, Kokkos::IndexType<std::int64_t>>;
  constexpr bool on_host = runs_on_host<Execution>;
  const std::int64_t cells = domain_of(field).size();
  const std::int64_t chunk = std::min<std::int64_t>(cells, on_host ? 1 << 16 : 1 << 21);
  Lease<Execution> lease(execution, nullptr);
  T* const buffer = lease.arenas().template scratch<Execution>().template reserve<T>(execution, 2 * chunk);
  auto* const heads = lease.arenas().shared.template reserve<Head<T>>(execution, chunk);
  for (std::int64_t first = 0; first < cells; first += chunk) {
    const std::int64_t size = std::min(chunk, cells - first);
    // The two halves of the buffer take turns.
    T* const values = buffer + first % (2 * chunk);
    const T* const earlier = buffer + (first + 2 * chunk - 1) % (2 * chunk);
    parallel_range(label, execution, size, EvaluateChunk<on_host, F>{field, values, first});
    const ListHeads<on_host, T, Begins> list{begins, values, earlier, first, heads};
    std::int64_t count = 0;
    if (runs_on_caller(execution)) {
      for (std::int64_t index = 0; index < size; ++index) list(index, count, true);
    } else {
      Kokkos::parallel_scan(label, Range(execution, 0, size), list, count);
    }
    fence(execution, label);
    std::for_each(heads, heads + count, take);
  }
  if (cells > 0) lease.settle();
}

}  // namespace blockfold::detail
