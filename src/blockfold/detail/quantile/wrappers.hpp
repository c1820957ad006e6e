#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include <blockfold/detail/quantile/request.hpp>
#include <blockfold/reducer/quantile.hpp>
#include <blockfold/reducer/require_finite.hpp>
#include <blockfold/reducer/result_as.hpp>
#include <blockfold/reducer/weighted.hpp>

// What a call needs to know of a quantile, through the wrappers that may be around it. `Wrapped<Reducer>`
// has:
//
//   uses_weights           whether it does if the field has any
//   list(reducer, shares)  appends its shares
//   Check, checks          a `Count` in the same wrappers, and whether that can throw
//   result<Value>(values)  its result for cells of type `Value`; `values(element)` points to the answer for
//                          its first share

namespace blockfold::detail::quantile {

template <class Reducer>
struct Wrapped;

template <class Reducer>
concept Wanted = requires { Wrapped<Reducer>::uses_weights; };

template <class Value>
struct NumberIn : std::type_identity<Value> {
  static constexpr std::size_t count = 1;
};

template <ArrayCell Value>
struct NumberIn<Value> : std::type_identity<typename Parts<Value>::element> {
  static constexpr std::size_t count = Parts<Value>::count;
};

template <class Reducer>
  requires is_quantile<Reducer>
struct Wrapped<Reducer> {
  static constexpr bool uses_weights = true;
  static constexpr bool checks = false;
  using Check = Count;

  static void list([[maybe_unused]] const Reducer& reducer, std::vector<Share>& shares) {
    if constexpr (std::is_same_v<Reducer, Median>) {
      shares.push_back({0.5, true});
    } else if constexpr (std::is_same_v<Reducer, Quantile>) {
      shares.push_back({reducer.share, false});
    } else {
      for (const double share : reducer.shares) shares.push_back({share, false});
    }
  }

  template <class Value, class Values>
  static auto result(const Values& values) {
    using Real = typename Numbers<typename NumberIn<Value>::type>::real_result;
    if constexpr (ArrayCell<Value>) {
      Kokkos::Array<decltype(of_number<Real>(values(0))), Parts<Value>::count> results;
      for (std::size_t element = 0; element < results.size(); ++element)
        results[element] = of_number<Real>(values(element));
      return results;
    } else {
      return of_number<Real>(values(0));
    }
  }

 private:
  template <class Real>
  static auto of_number(const double* values) {
    if constexpr (OneOf<Reducer, Median, Quantile>) {
      return static_cast<Real>(*values);
    } else {
      Kokkos::Array<Real, std::tuple_size_v<decltype(Reducer::shares)>> results;
      for (std::size_t share = 0; share < results.size(); ++share)
        results[share] = static_cast<Real>(values[share]);
      return results;
    }
  }
};

template <class Reducer>
struct Wrapping : Wrapped<Reducer> {
  template <class Wrapper>
  static void list(const Wrapper& wrapper, std::vector<Share>& shares) {
    Wrapped<Reducer>::list(wrapper.reducer, shares);
  }
};

template <Wanted Reducer>
struct Wrapped<Unweighted<Reducer>> : Wrapping<Reducer> {
  static constexpr bool uses_weights = false;
  using Check = Unweighted<typename Wrapped<Reducer>::Check>;
};

template <Wanted Reducer>
struct Wrapped<RequireFinite<Reducer>> : Wrapping<Reducer> {
  static constexpr bool checks = true;
  using Check = RequireFinite<Count>;
};

template <class Result, Wanted Reducer>
struct Wrapped<ResultAs<Result, Reducer>> : Wrapping<Reducer> {
  template <class Value, class Values>
  static auto result(const Values& values) {
    return ConvertValues<Result>{}(Wrapped<Reducer>::template result<Value>(values));
  }
};

}  // namespace blockfold::detail::quantile
