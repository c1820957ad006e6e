#pragma once

#include <cstdint>
#include <type_traits>

#include <blockfold/engine/compiler_hints.hpp>
#include <blockfold/engine/host/tile.hpp>
#include <blockfold/reducer/integers.hpp>

namespace blockfold::detail::host {

template <class Reducer>
concept SumsIntegers = std::is_same_v<typename Reducer::state_type, DoubleWord<std::uint64_t>>;

/// The state of an `IntegerTotal`, in vectors, which have no carry. A tile cannot overflow one word with
/// narrow cells. For wide ones, the sum of their upper halves tells how often it has wrapped.
template <class Reducer, class T>
DoubleWord<std::uint64_t> sum_integers(const Tile<T>& tile) {
  using Term = decltype(Reducer::term(tile[0]));
  using Total = DoubleWord<std::uint64_t>;
  constexpr bool narrow = std::is_integral_v<T> && sizeof(T) <= 4;
  // Before AVX-512 vectors shift only unsigned words, so a signed one is first made positive.
  constexpr std::uint64_t bias = std::is_signed_v<Term> && !narrow ? std::uint64_t{1} << 63U : 0;
  std::uint64_t whole = 0;
  std::uint64_t upper = 0;
  const auto add = [&](const T& cell) {
    const std::uint64_t term = static_cast<std::uint64_t>(Reducer::term(cell));
    whole += term;
    if constexpr (!narrow) upper += (term ^ bias) >> 32U;
  };
  const int groups = tile.size / group_cells;
  for (int group = 0; group < groups; ++group) {
    tile.prefetch_unless_paced(group);
    const auto cells = tile.group(group);
    for (int lane = 0; lane < group_cells; ++lane) add(cells[lane]);
  }
  for (int index = groups * group_cells; index < tile.size; ++index) add(tile[index]);
  if constexpr (narrow) return Total::of(static_cast<std::int64_t>(whole));

  const auto halves = static_cast<std::int64_t>(upper - (bias >> 32U) * static_cast<std::uint64_t>(tile.size));
  Total total{static_cast<std::uint64_t>(halves) << 32U, halves >> 32};
  total.add({whole - total.low, 0});
  return total;
}

}  // namespace blockfold::detail::host
