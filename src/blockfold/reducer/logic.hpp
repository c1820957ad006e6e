#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <blockfold/detail/reducer/recipe.hpp>
#include <blockfold/reducer/builtin.hpp>
#include <blockfold/reducer/sum.hpp>

namespace blockfold {

/// Gives true if no cell is zero. NaN does not count as zero.
struct LogicalAnd {};
/// Gives true if at least one cell is not zero.
struct LogicalOr {};
/// Gives true if an odd number of cells are not zero.
struct LogicalXor {};

/// Gives the bits that are set in every cell of a field of integers.
struct BitAnd {};
/// Gives the bits that are set in at least one cell of a field of integers.
struct BitOr {};
/// Gives the bits that are set in an odd number of the cells of a field of integers.
struct BitXor {};

namespace detail {

template <class Tag>
concept Logical = OneOf<Tag, LogicalAnd, LogicalOr, LogicalXor>;

template <class Tag, class N>
struct BitFold {
  using Value = typename N::value;
  using Result = std::conditional_t<Logical<Tag>, bool, Value>;
  /// Compilers do not vectorise a fold of `bool`.
  using state_type = std::conditional_t<std::is_same_v<Result, bool>, std::uint8_t, Value>;
  static constexpr bool commutative = true;
  static constexpr bool rounds = false;
  static constexpr bool conjunction = OneOf<Tag, LogicalAnd, BitAnd>;

  KOKKOS_FUNCTION static state_type identity() { return static_cast<state_type>(conjunction ? -1 : 0); }

  KOKKOS_FUNCTION static void merge(state_type& bits, state_type other) {
    bits = static_cast<state_type>(conjunction                    ? bits & other
                                   : OneOf<Tag, LogicalOr, BitOr> ? bits | other
                                                                  : bits ^ other);
  }

  KOKKOS_FUNCTION static void add(state_type& bits, const typename N::element& cell,
                                  std::int64_t /*position*/) {
    const Value value = N::read(cell);
    if constexpr (Logical<Tag>) {
      merge(bits, is_nan(value) || value != 0 ? 1 : 0);
    } else {
      merge(bits, value);
    }
  }

  template <class Domain>
  KOKKOS_FUNCTION static Result finish(state_type bits, const Domain& /*domain*/) {
    return static_cast<Result>(bits);
  }
};

template <class Tag>
  requires(Logical<Tag> || OneOf<Tag, BitAnd, BitOr, BitXor>)
struct Recipe<Tag> : RecipeFor<Takes::number, Weights::ignored> {
  template <class T, class Binder>
  static auto bind(const Tag& /*tag*/, const Binder& /*binder*/) {
    if constexpr (Logical<Tag> || std::is_integral_v<typename Numbers<T>::value>) {
      return BitFold<Tag, Numbers<T>>{};
    } else {
      static_assert(sizeof(T) == 0, "blockfold::reduce: BitAnd, BitOr and BitXor need integers");
      return Counting{};
    }
  }
};

}  // namespace detail
}  // namespace blockfold
