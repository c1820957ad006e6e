#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <blockfold/detail/reducer/leaves.hpp>
#include <blockfold/detail/support/flaws.hpp>
#include <blockfold/reducer/health.hpp>

namespace blockfold {
namespace detail {

template <class Reducer>
struct RequireFinite {
  Reducer reducer;
};

template <class T>
struct NotFinite : Flawed<T, Flaw::either> {};

/// The formula for a reducer and the first cell that is not finite. The call throws if there is one.
struct UnlessFlawed {
  template <class Result, class Place>
  KOKKOS_FUNCTION Result operator()(const Result& result, const Place& /*first*/) const {
    return result;
  }
};

template <class Leaf>
struct SeeksFlaw : std::false_type {};

template <bool OnHost, class T, class Sites>
struct SeeksFlaw<FirstMatch<OnHost, NotFinite<T>, T, Sites>> : std::true_type {};

template <class Reducer>
concept RequiresFinite = any_leaf<SeeksFlaw, Reducer>();

template <class Reducer>
struct Recipe<RequireFinite<Reducer>> : RecipeFor<Takes::cell, Weights::passed> {
  template <class T, class Binder>
  static auto bind(const RequireFinite<Reducer>& request, const Binder& binder) {
    static_assert(
        is_numeric<UnweightedType<T>>(),
        "blockfold::require_finite: the field's cells must be numbers, or arrays or tuples of them");
    const auto reducer = binder.template to<T>(request.reducer);
    if constexpr (Ieee<T>) {
      return derive(UnlessFlawed{}, reducer, binder.template to<T>(first_where(NotFinite<T>{})));
    } else {
      return derive(UnlessFlawed{}, reducer,
                    project<FlawOf>(binder.template to<double>(first_where(NotFinite<double>{}))));
    }
  }
};

}  // namespace detail

/// Returns a form of `reducer` that makes the call throw an `Error` if a value or a weight is NaN or
/// infinite. The message names the first such cell. The check costs no second pass.
template <class Reducer>
auto require_finite(const Reducer& reducer) {
  static_assert(
      !Kokkos::is_view<Reducer>::value && !requires { reducer.box(); } && !requires { reducer.mesh(); },
      "blockfold::require_finite: it goes around a reducer, as in reduce(field, require_finite(Min{}))");
  return detail::RequireFinite<std::decay_t<Reducer>>{reducer};
}

}  // namespace blockfold
