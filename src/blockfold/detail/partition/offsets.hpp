#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <blockfold/detail/partition/spans.hpp>
#include <blockfold/detail/support/mirrored.hpp>

namespace blockfold::detail {

/// A partition in which output `n` has the places from `offsets[n]` up to `offsets[n + 1]`.
struct Offsets {
  static constexpr bool follows_memory = false;
  static constexpr bool scatters = false;

  Mirrored<std::int64_t> offsets;
  std::int64_t count = 0;
  std::int64_t longest = 0;

  KOKKOS_FUNCTION std::int64_t outputs() const { return count; }
  host::Shape shape() const { return {1, {count}}; }
  static bool runs_across() { return false; }
  std::int64_t usual_cells(std::int64_t cells) const { return usual_share(cells / count, longest); }

  template <bool OnHost, Traversal Order, class Domain, class Visit>
  KOKKOS_FUNCTION void spans(const Domain& domain, std::int64_t first, std::int64_t end,
                             const Visit& visit) const {
    spans_between<OnHost, Order>(domain, offsets[first], offsets[end], visit);
  }
};

}  // namespace blockfold::detail
