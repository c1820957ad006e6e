#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <type_traits>

#include <blockfold/detail/reducer/recipe.hpp>
#include <blockfold/detail/support/parts.hpp>
#include <blockfold/reducer/predicate.hpp>
#include <blockfold/reducer/product.hpp>
#include <blockfold/reducer/sum.hpp>

namespace blockfold {

/// Gives the first cell minus the sum of the rest. With `with_initial`, it gives the initial value minus the
/// sum of all the cells.
struct Difference {};

/// Gives the first cell divided by the product of the rest. For integer cells the result is a `double`.
struct Quotient {};

namespace detail {

/// Keeps the first cell apart from the rest, which `Rest` folds. `Rest::reverse(a, b)` takes one of its
/// states from another.
template <class Rest, class Begin>
struct FirstAgainstRest {
  using Part = typename Rest::state_type;
  struct state_type {
    Part first;
    Part rest;
    bool present;
  };
  static constexpr bool commutative = false;
  static constexpr bool rounds = Rest::rounds;
  static constexpr bool needs_a_cell = std::is_same_v<Begin, NoStart>;

  Begin start;

  const auto& parameters() const
    requires(!needs_a_cell)
  {
    return start.value;
  }

  KOKKOS_FUNCTION static state_type identity() { return {Rest::identity(), Rest::identity(), false}; }

  template <class T>
  KOKKOS_FUNCTION static void add(state_type& state, const T& cell, std::int64_t /*position*/) {
    Rest::add(state.present ? state.rest : state.first, cell, 0);
    state.present = true;
  }

  KOKKOS_FUNCTION static void merge(state_type& state, const state_type& later) {
    if (!state.present) {
      state = later;
    } else if (later.present) {
      Rest::merge(state.rest, later.first);
      Rest::merge(state.rest, later.rest);
    }
  }

  KOKKOS_FUNCTION bool overflows(const state_type& state) const
    requires requires(const Part& part) { Rest::overflows(part); }
  {
    return Rest::overflows(whole(state));
  }

  template <class Domain>
  KOKKOS_FUNCTION auto finish(const state_type& state, const Domain& domain) const {
    return Rest::finish(whole(state), domain);
  }

 private:
  KOKKOS_FUNCTION Part whole(state_type state) const {
    if constexpr (!needs_a_cell) {
      if (Begin::applied || !state.present) {
        Rest::merge(state.rest, state.first);
        state.first = Rest::of(start.value);
      }
    }
    return Rest::reverse(state.first, state.rest);
  }
};

/// A difference of unsigned numbers is usually negative, so the result is signed.
template <class N, class Total = IntegerTotal<N, std::make_signed_t<typename N::sum>>>
struct SubtractingIntegers : Total {
  using typename Total::state_type;

  template <class Number>
  KOKKOS_FUNCTION static state_type of(const Number& number) {
    return state_type::of(read_integer<Numbers<Number>, typename Total::Integer>(number));
  }

  KOKKOS_FUNCTION static state_type reverse(state_type first, const state_type& rest) {
    first.add(rest.negated());
    return first;
  }
};

template <class Total, class Result>
struct Subtracting : Totalling<Total, Result> {
  template <class Number>
  KOKKOS_FUNCTION static Total of(const Number& number) {
    if constexpr (detail::Number<Number>) {
      return Numbers<Number>::template read<Total>(number);
    } else {
      return number;
    }
  }

  template <class T>
  KOKKOS_FUNCTION static void add(Total& total, const T& cell, std::int64_t /*position*/) {
    total = plus(total, of(cell));
  }

  KOKKOS_FUNCTION static Total reverse(Total first, Total rest) { return minus(first, rest); }
};

template <class T, class Begin>
constexpr auto subtracting() {
  if constexpr (requires {
                  requires std::is_integral_v<typename NumericTraits<T>::value_type> &&
                               std::is_floating_point_v<decltype(Begin::value)>;
                }) {
    return Subtracting<double, double>{};
  } else if constexpr (is_complex<T>) {
    return Subtracting<Kokkos::complex<typename Numbers<typename T::value_type>::sum>, T>{};
  } else if constexpr (std::is_integral_v<typename Numbers<T>::sum>) {
    return SubtractingIntegers<Numbers<T>>{};
  } else {
    return Subtracting<typename Numbers<T>::sum, typename Numbers<T>::sum_result>{};
  }
}

template <class Tag, bool Commutative, class Begin>
  requires OneOf<Tag, Difference, Quotient>
struct Recipe<Predicate<Tag, Commutative, Begin>> : RecipeFor<Takes::number, Weights::refused> {
  static_assert(!Commutative, "blockfold::commutative: Difference and Quotient do not commute");

  template <class T, class Binder>
  static auto bind(const Predicate<Tag, Commutative, Begin>& request, const Binder& /*binder*/) {
    if constexpr (std::is_same_v<Tag, Difference>) {
      return FirstAgainstRest<decltype(subtracting<T, Begin>()), Begin>{request.start};
    } else {
      return FirstAgainstRest<ScaledProductOf<T>, Begin>{request.start};
    }
  }
};

template <class Tag>
  requires OneOf<Tag, Difference, Quotient>
struct Recipe<Tag> : RecipeFor<Takes::number, Weights::refused> {
  template <class T, class Binder>
  static auto bind(const Tag& tag, const Binder& binder) {
    return binder.template to<T>(as_predicate(tag));
  }
};

}  // namespace detail
}  // namespace blockfold
