#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <blockfold/core/numeric_traits.hpp>
#include <blockfold/detail/reducer/ranking.hpp>
#include <blockfold/detail/support/arithmetic.hpp>
#include <blockfold/detail/support/invoke.hpp>

// Function objects for any kernel, and for use as predicates.

namespace blockfold {

namespace detail {

template <class Operation>
concept StatesAssociativity = requires { typename std::bool_constant<Operation::associative>; };

template <class Operation>
concept StatesCommutativity = requires { typename std::bool_constant<Operation::commutative>; };

}  // namespace detail

/// True if `Operation` declares `static constexpr bool associative = true`. For floating-point numbers, such
/// a claim ignores rounding.
template <class Operation>
inline constexpr bool is_associative = false;

template <class Operation>
  requires detail::StatesAssociativity<std::remove_cvref_t<Operation>>
inline constexpr bool is_associative<Operation> = std::remove_cvref_t<Operation>::associative;

/// True if `Operation` declares `static constexpr bool commutative = true`.
template <class Operation>
inline constexpr bool is_commutative = false;

template <class Operation>
  requires detail::StatesCommutativity<std::remove_cvref_t<Operation>>
inline constexpr bool is_commutative<Operation> = std::remove_cvref_t<Operation>::commutative;

/// A `key` and a `value`, as the operands of `op::ArgMin`, `op::ArgMax`, `op::Segmented` and `op::ByKey`.
template <class Key, class Value>
struct KeyValue {
  Key key;
  Value value;

  friend bool operator==(const KeyValue&, const KeyValue&) = default;
};

namespace detail {

template <bool Associative, bool Commutative>
struct Laws {
  static constexpr bool associative = Associative;
  static constexpr bool commutative = Commutative;
};

/// On any other type the operator is the type's own, such as a product of matrices, and may not commute.
struct LawsOfNumbers : Laws<true, true> {
  static constexpr bool only_numbers_commute = true;
};

template <class Operation>
concept OnlyNumbersCommute = requires { requires Operation::only_numbers_commute; };

/// An operation that says nothing is taken to be associative, as a predicate is.
template <class Operation>
concept NotAssociative = StatesAssociativity<Operation> && !is_associative<Operation>;

/// What a wrapper says of itself, which is no more than its operation does.
template <class Operation, bool Commutative = is_commutative<Operation>,
          bool = StatesAssociativity<Operation>>
struct LawsOf {
  static constexpr bool commutative = Commutative;
  static constexpr bool only_numbers_commute = OnlyNumbersCommute<Operation>;
};

template <class Operation, bool Commutative>
struct LawsOf<Operation, Commutative, true> : LawsOf<Operation, Commutative, false> {
  static constexpr bool associative = Operation::associative;
};

/// Whether `a` wins outright: for numbers by the rules of the reducers, and otherwise by `<`.
template <End Which, class T>
KOKKOS_FORCEINLINE_FUNCTION bool wins(const T& a, const T& b) {
  if constexpr (Number<T>) {
    using Value = typename NumericTraits<T>::value_type;
    using Order = Ranking<Value, Which>;
    return Order::beats(Order::key(static_cast<Value>(a)), Order::key(static_cast<Value>(b)));
  } else {
    return Which == End::least ? a < b : b < a;
  }
}

template <End Which>
struct Select : LawsOfNumbers {
  template <class A, class B, class T = std::common_type_t<A, B>>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(const A& a, const B& b) const {
    return wins<Which, T>(b, a) ? static_cast<T>(b) : static_cast<T>(a);
  }
};

template <End Which>
struct SelectPair : Laws<true, true> {
  template <class Key, class Value>
  KOKKOS_FORCEINLINE_FUNCTION KeyValue<Key, Value> operator()(const KeyValue<Key, Value>& a,
                                                              const KeyValue<Key, Value>& b) const {
    if (wins<Which>(a.value, b.value)) return a;
    return wins<Which>(b.value, a.value) || b.key < a.key ? b : a;
  }
};

}  // namespace detail

namespace op {

/// Returns whether `a == b`.
struct Equal : detail::Laws<false, true> {
  template <class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(const A& a, const B& b) const {
    return a == b;
  }
};

/// Returns whether `a == b` is false.
struct NotEqual : detail::Laws<false, true> {
  template <class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(const A& a, const B& b) const {
    return !(a == b);
  }
};

/// Returns `a + b`. Integers wrap if they overflow.
struct Plus : detail::LawsOfNumbers {
  template <class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const A& a, const B& b) const -> decltype(a + b) {
    if constexpr (std::is_integral_v<A> && std::is_integral_v<B>) {
      return detail::plus<decltype(a + b)>(a, b);
    } else {
      return a + b;
    }
  }
};

/// Returns `a - b`. Integers wrap if they overflow.
struct Minus : detail::Laws<false, false> {
  template <class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const A& a, const B& b) const -> decltype(a - b) {
    if constexpr (std::is_integral_v<A> && std::is_integral_v<B>) {
      return detail::minus<decltype(a - b)>(a, b);
    } else {
      return a - b;
    }
  }
};

/// Returns `a * b`. Integers wrap if they overflow.
struct Times : detail::LawsOfNumbers {
  template <class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const A& a, const B& b) const -> decltype(a * b) {
    if constexpr (std::is_integral_v<A> && std::is_integral_v<B>) {
      return detail::times<decltype(a * b)>(a, b);
    } else {
      return a * b;
    }
  }
};

/// Returns `a / b`.
struct Divide : detail::Laws<false, false> {
  template <class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const A& a, const B& b) const -> decltype(a / b) {
    return a / b;
  }
};

/// Returns the lesser operand, or NaN if either is NaN. It takes -0 as less than +0.
struct Min : detail::Select<detail::End::least> {};
/// Returns the greater operand, or NaN if either is NaN. It takes +0 as greater than -0.
struct Max : detail::Select<detail::End::greatest> {};

/// Returns the `KeyValue` whose value `op::Min` would choose. The lower key wins a tie.
struct ArgMin : detail::SelectPair<detail::End::least> {};
/// Returns the `KeyValue` whose value `op::Max` would choose. The lower key wins a tie.
struct ArgMax : detail::SelectPair<detail::End::greatest> {};

/// Returns its one operand as a `T`, by `static_cast`.
template <class T>
struct Cast {
  template <class A>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(const A& a) const {
    return static_cast<T>(a);
  }
};

// nvcc 12 crashes where device code has a constant with an empty `no_unique_address` member. So the operators
// that wrap another are not aggregates, and there their constructors make no constants.
#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ < 13
#define BLOCKFOLD_WRAPPER_CONSTEXPR
#else
#define BLOCKFOLD_WRAPPER_CONSTEXPR constexpr
#endif

BLOCKFOLD_BEGIN_USER_CALLS

/// Returns the opposite of what `test` returns for the same operands, of which there may be any number.
template <class Test>
struct Not {
  static constexpr bool associative = false;
  static constexpr bool commutative = is_commutative<Test>;

  [[no_unique_address]] Test test;

  Not() = default;
  KOKKOS_FUNCTION BLOCKFOLD_WRAPPER_CONSTEXPR explicit Not(const Test& inner) : test(inner) {}

  template <class... Operands>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(const Operands&... operands) const {
    return !test(operands...);
  }
};

/// Calls `operation` with its two operands exchanged.
template <class Operation>
struct Swapped : detail::LawsOf<Operation> {
  [[no_unique_address]] Operation operation;

  Swapped() = default;
  KOKKOS_FUNCTION BLOCKFOLD_WRAPPER_CONSTEXPR explicit Swapped(const Operation& inner) : operation(inner) {}

  template <class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const A& a, const B& b) const {
    return operation(b, a);
  }
};

/// Applies `operation` within segments. Each operand is a `KeyValue` whose key counts the segments that begin
/// in it. The keys are added. The values are combined, unless a segment begins in the right operand, whose
/// value is then taken alone.
template <class Operation>
struct Segmented : detail::LawsOf<Operation, false> {
  [[no_unique_address]] Operation operation;

  Segmented() = default;
  KOKKOS_FUNCTION BLOCKFOLD_WRAPPER_CONSTEXPR explicit Segmented(const Operation& inner) : operation(inner) {}

  template <class Heads, class Value>
  KOKKOS_FORCEINLINE_FUNCTION KeyValue<Heads, Value> operator()(const KeyValue<Heads, Value>& a,
                                                                const KeyValue<Heads, Value>& b) const {
    return {static_cast<Heads>(a.key + b.key),
            b.key != 0 ? b.value : static_cast<Value>(operation(a.value, b.value))};
  }
};

/// Returns the right `KeyValue`. If the two keys are equal, its value is first combined with the left one by
/// `operation`. That is associative only if equal keys are all adjacent, so the type does not claim to be.
template <class Operation>
struct ByKey {
  static constexpr bool associative = false;
  static constexpr bool commutative = false;

  [[no_unique_address]] Operation operation;

  ByKey() = default;
  KOKKOS_FUNCTION BLOCKFOLD_WRAPPER_CONSTEXPR explicit ByKey(const Operation& inner) : operation(inner) {}

  template <class Key, class Value>
  KOKKOS_FORCEINLINE_FUNCTION KeyValue<Key, Value> operator()(const KeyValue<Key, Value>& a,
                                                              const KeyValue<Key, Value>& b) const {
    return {b.key, a.key == b.key ? static_cast<Value>(operation(a.value, b.value)) : b.value};
  }
};

/// Applies `operation` in the type `Output`: both operands and the result are cast to that type.
template <class Output, class Operation>
struct Yielding : detail::LawsOf<Operation> {
  [[no_unique_address]] Operation operation;

  Yielding() = default;
  KOKKOS_FUNCTION BLOCKFOLD_WRAPPER_CONSTEXPR explicit Yielding(const Operation& inner) : operation(inner) {}

  template <class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION Output operator()(const A& a, const B& b) const {
    return static_cast<Output>(operation(static_cast<Output>(a), static_cast<Output>(b)));
  }
};

BLOCKFOLD_END_USER_CALLS

template <class Test>
Not(Test) -> Not<Test>;
template <class Operation>
Swapped(Operation) -> Swapped<Operation>;
template <class Operation>
Segmented(Operation) -> Segmented<Operation>;
template <class Operation>
ByKey(Operation) -> ByKey<Operation>;

/// Returns a form of `operation` that computes in the type `Output`.
template <class Output, class Operation>
KOKKOS_FUNCTION constexpr Yielding<Output, Operation> yielding(const Operation& operation) {
  return Yielding<Output, Operation>(operation);
}

}  // namespace op

namespace detail {

template <class Operation>
inline constexpr bool is_yielding = false;

template <class Output, class Operation>
inline constexpr bool is_yielding<op::Yielding<Output, Operation>> = true;

}  // namespace detail

template <class Key, class Value>
KeyValue(Key, Value) -> KeyValue<Key, Value>;

}  // namespace blockfold
