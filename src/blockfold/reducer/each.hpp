#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <blockfold/detail/reducer/compound.hpp>
#include <blockfold/detail/reducer/projections.hpp>
#include <blockfold/detail/reducer/recipe.hpp>
#include <blockfold/detail/support/parts.hpp>
#include <blockfold/reducer/sum.hpp>

namespace blockfold {
namespace detail {

template <class... Reducers>
struct Each {
  Pack<Reducers...> reducers;
};

/// An array's results make an array if they can.
template <bool FromArray>
struct Collect {
  template <class First, class... Rest>
  KOKKOS_FUNCTION auto operator()(const First& first, const Rest&... rest) const {
    if constexpr (FromArray && (std::is_same_v<First, Rest> && ...)) {
      return Kokkos::Array<First, 1 + sizeof...(Rest)>{{first, rest...}};
    } else {
      return Tuple<First, Rest...>(first, rest...);
    }
  }
};

template <class... Reducers>
struct Recipe<Each<Reducers...>> : RecipeFor<Takes::cell, Weights::passed> {
  template <class T, class Binder>
  static auto bind([[maybe_unused]] const Each<Reducers...>& each, [[maybe_unused]] const Binder& binder) {
    using Value = UnweightedType<T>;
    constexpr std::size_t count = Parts<Value>::count;
    if constexpr (count == 0) {
      static_assert(sizeof(T) == 0,
                    "blockfold::each: the field's cells must be arrays or tuples, so return a Kokkos::Array "
                    "or zip several fields");
      return Counting{};
    } else if constexpr (sizeof...(Reducers) != 1 && sizeof...(Reducers) != count) {
      static_assert(sizeof(T) == 0,
                    "blockfold::each: it takes one reducer for all of a cell's values, or one for each");
      return Counting{};
    } else if constexpr (sizeof...(Reducers) == 1 && HasElements<Value>) {
      const auto element = binder.template to<PartType<T, 0>>(item<0>(each.reducers));
      return Replicated<std::remove_const_t<decltype(element)>, count>{element};
    } else {
      return bind_parts<T>(each, binder, std::make_index_sequence<count>{});
    }
  }

 private:
  template <class T, class Binder, std::size_t... I>
  static auto bind_parts(const Each<Reducers...>& each, const Binder& binder,
                         std::index_sequence<I...> /*parts*/) {
    return derive(Collect<HasElements<UnweightedType<T>>>{},
                  project<PartAt<I>>(
                      binder.template to<PartType<T, I>>(item<I % sizeof...(Reducers)>(each.reducers)))...);
  }
};

}  // namespace detail

/// Returns a reducer for cells that are arrays or tuples, which reduces each of their values separately. Its
/// result is a `Kokkos::Array` if the cells are arrays and the results have one type, and otherwise a
/// `Tuple`.
///
/// @param reducers One reducer for all the values, or one for each value in turn.
template <class... Reducers>
auto each(const Reducers&... reducers) {
  return detail::Each<std::decay_t<Reducers>...>{{{reducers}...}};
}

}  // namespace blockfold
