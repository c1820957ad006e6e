#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <blockfold/core/tuple.hpp>
#include <blockfold/field/map.hpp>

namespace blockfold {
namespace detail {

struct MakeTuple {
  static constexpr const char* blockfold_call = "zip";

  template <class... Ts>
  KOKKOS_FORCEINLINE_FUNCTION Tuple<Ts...> operator()(const Ts&... values) const {
    return {values...};
  }
};

}  // namespace detail

/// Returns the field whose cell is a `Tuple` of that cell's values in the `sources`, which must have the same
/// box or mesh. A cell that is masked in any of them is masked in the result.
template <class... Sources>
auto zip(const Sources&... sources) {
  if constexpr (sizeof...(Sources) > 0 && (detail::FieldLike<Sources> && ...)) {
    return map(detail::MakeTuple{}, sources...);
  } else {
    static_assert((std::is_same_v<Sources, detail::InvalidField> || ...),
                  "blockfold::zip: expected one or more blocks, Views or fields");
    return detail::InvalidField{};
  }
}

}  // namespace blockfold
