#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <blockfold/detail/reducer/compound.hpp>
#include <blockfold/detail/reducer/recipe.hpp>
#include <blockfold/detail/support/convert.hpp>
#include <blockfold/reducer/each.hpp>

namespace blockfold {
namespace detail {

template <class Result, class Reducer>
struct ResultAs {
  Reducer reducer;
};

/// Converts a result whole if it can, and otherwise each of its values.
template <class To>
struct ConvertValues {
  template <class From>
  KOKKOS_FUNCTION auto operator()(const From& result) const {
    if constexpr (converts_to<From, To>()) {
      return Convert<To>{}(result);
    } else if constexpr (HasParts<From> && !is_complex<From>) {
      return of_parts(result, std::make_index_sequence<Parts<From>::count>{});
    } else {
      static_assert(sizeof(From) == 0,
                    "blockfold::result_as: the reducer's result must convert to that type");
      return result;
    }
  }

  template <class From, std::size_t... I>
  KOKKOS_FUNCTION auto of_parts(const From& result, std::index_sequence<I...> /*parts*/) const {
    return Collect<HasElements<From>>{}((*this)(part_of<I>(result))...);
  }
};

template <class Result, class Reducer>
struct Recipe<ResultAs<Result, Reducer>> : RecipeFor<Takes::cell, Weights::passed> {
  template <class T, class Binder>
  static auto bind(const ResultAs<Result, Reducer>& request, const Binder& binder) {
    return derive(ConvertValues<Result>{}, binder.template to<T>(request.reducer));
  }
};

}  // namespace detail

/// Returns a form of `reducer` whose result is converted to the type `Result`. If the result has several
/// values, `Result` may be the type of each.
template <class Result, class Reducer>
auto result_as(const Reducer& reducer) {
  return detail::ResultAs<Result, std::decay_t<Reducer>>{reducer};
}

}  // namespace blockfold
