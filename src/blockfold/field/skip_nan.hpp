#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <blockfold/detail/support/flaws.hpp>
#include <blockfold/field/where.hpp>

namespace blockfold {
namespace detail {

struct HasNoNan {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(const T& cell) const {
    return !is_nan(FlawOf::of(cell));
  }
};

}  // namespace detail

/// Returns the field `source` with its NaN cells masked. A whole cell is left out if its weight or any of its
/// values is NaN. Infinities are kept.
template <class Source>
auto skip_nan(const Source& source) {
  if constexpr (detail::FieldLike<Source>) {
    static_assert(detail::is_numeric<detail::UnweightedType<typename detail::FieldOf<Source>::value_type>>(),
                  "blockfold::skip_nan: the field's cells must be numbers, or arrays or tuples of them");
    return where(source, detail::HasNoNan{});
  } else {
    static_assert(std::is_same_v<Source, detail::InvalidField>,
                  "blockfold::skip_nan: it goes around the field, as in reduce(skip_nan(field), Min{})");
    return detail::InvalidField{};
  }
}

}  // namespace blockfold
