#pragma once

#include <type_traits>

#include <blockfold/core/weighted_value.hpp>
#include <blockfold/detail/support/parts.hpp>
#include <blockfold/field/map.hpp>

namespace blockfold {
namespace detail {

/// A number as a `double`, or as anything wider that it is.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION auto widened(const T& number) {
  using Value = typename NumericTraits<T>::value_type;
  return static_cast<std::common_type_t<Value, double>>(static_cast<Value>(number));
}

struct AttachWeight {
  static constexpr const char* blockfold_call = "weighted";

  template <class T, class Weight>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const T& value, const Weight& weight) const {
    return Weighted<T, decltype(widened(weight))>{value, widened(weight)};
  }
};

struct Multiply {
  static constexpr const char* blockfold_call = "products";

  template <class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const A& a, const B& b) const {
    return widened(a) * widened(b);
  }
};

template <class Source>
concept NumberField = FieldLike<Source> && Number<typename FieldOf<Source>::value_type>;

template <class Source>
concept NumericField = FieldLike<Source> && is_numeric<typename FieldOf<Source>::value_type>();

template <class... Sources>
inline constexpr bool any_invalid = (std::is_same_v<Sources, InvalidField> || ...);

}  // namespace detail

/// Returns the field `source` with a weight for each cell, taken from the field `weights`, which must have
/// the same box or mesh. Sums, means, norms, variances and quantiles use the weights. Extrema and `Count` do
/// not.
template <class Source, class Weights>
auto weighted(const Source& source, const Weights& weights) {
  if constexpr (detail::NumericField<Source> && detail::NumberField<Weights>) {
    return map(detail::AttachWeight{}, source, weights);
  } else {
    static_assert(
        detail::any_invalid<Source, Weights>,
        "blockfold::weighted: expected a field of numbers, and then a field of their weights; for "
        "several values return a Kokkos::Array in place of a struct, and for one weight scale the result");
    return detail::InvalidField{};
  }
}

/// Returns the field of the products of the cells of `a` and `b`, each rounded once to `double`. Its `Sum` is
/// the dot product.
template <class A, class B>
auto products(const A& a, const B& b) {
  if constexpr (detail::NumberField<A> && detail::NumberField<B>) {
    return map(detail::Multiply{}, a, b);
  } else {
    static_assert(detail::any_invalid<A, B>, "blockfold::products: expected two fields of numbers");
    return detail::InvalidField{};
  }
}

}  // namespace blockfold
