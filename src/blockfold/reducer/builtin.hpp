#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <blockfold/core/numeric_traits.hpp>
#include <blockfold/detail/support/arithmetic.hpp>
#include <blockfold/detail/support/floating.hpp>

// The engines work with bound reducers: what the caller passed, bound to the field's value type. Each has:
//
//   state_type                    trivially copyable
//   commutative                   whether cells may be taken out of index order
//   rounds                        whether the result can depend on how the cells are bracketed
//   identity()
//   add(state, value, position)   `position` converts to a count of the cells before it in index order
//   merge(state, later)
//   finish(state, domain)

namespace blockfold {
namespace detail {

/// The arithmetic types for reducing elements of type `T`. `Named` is the accumulator that the caller chose,
/// if any.
template <class T, class Named = void>
struct Numbers {
  using element = T;
  using value = typename NumericTraits<T>::value_type;

  static constexpr bool named = !std::is_void_v<Named>;

  /// For sums and products.
  using sum = std::conditional_t<named, Named, typename NumericTraits<T>::accumulator_type>;
  using sum_result = std::conditional_t<std::is_floating_point_v<value> && !named, value, sum>;

  /// For whatever divides or takes a root.
  using real = std::conditional_t<std::is_floating_point_v<sum>, sum, double>;
  using real_result = std::conditional_t<std::is_floating_point_v<sum>, sum_result, double>;

  template <class To = value>
  KOKKOS_FORCEINLINE_FUNCTION static To read(const T& cell) {
    return static_cast<To>(
        static_cast<value>(cell));  // NOLINT(bugprone-signed-char-misuse): int8_t is a number.
  }
};

/// The built-in reducer that `Tag` names, bound to `Numbers`.
template <class Tag, class N>
struct Builtin;

template <class Tag>
concept BuiltinTag = requires { sizeof(Builtin<Tag, Numbers<double>>); };

template <class Accumulator, class Tag>
struct AccumulateIn {
  using accumulator_type = Accumulator;

  Tag reducer;
};

template <class Reducer>
inline constexpr bool names_accumulator = false;

template <class Accumulator, class Tag>
inline constexpr bool names_accumulator<AccumulateIn<Accumulator, Tag>> = true;

}  // namespace detail

/// Returns a form of the built-in `reducer` that keeps its sums or products in the type `Accumulator`, and
/// gives its result in that type.
template <class Accumulator, class Reducer>
constexpr auto accumulate_in(const Reducer& reducer) {
  static_assert(std::is_arithmetic_v<Accumulator> && !std::is_same_v<Accumulator, bool>,
                "blockfold::accumulate_in: the accumulator must be an integer or floating-point type");
  static_assert(
      requires { requires Reducer::template accumulates_in<Accumulator>; },
      "blockfold::accumulate_in: it applies to Sum, Prod and NormL1 and, with a floating-point type, "
      "to Mean, Variance, NormL2 and Rms");
  return detail::AccumulateIn<Accumulator, Reducer>{reducer};
}

}  // namespace blockfold
