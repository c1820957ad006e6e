#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/grouping/targets.hpp>
#include <blockfold/detail/reducer/fused.hpp>
#include <blockfold/detail/support/convert.hpp>
#include <blockfold/detail/support/indices.hpp>

// The results of an ungrouped call, each in a View of rank 0.

namespace blockfold::detail {
template <class T>
concept ResultView = ScalarView<T> && !std::is_const_v<typename T::value_type>;

/// Finishes each reducer's state into its own View.
template <class... Views>
struct StoreResults {
  Pack<Views...> views;

  template <std::size_t... I, class... Reducers, class State, class Domain>
  KOKKOS_FUNCTION void operator()(const FusedReducers<std::index_sequence<I...>, Reducers...>& fused,
                                  const State& state, const Domain& box) const {
    ((item<I>(views)() =
          Convert<typename Views::value_type>{}(item<I>(fused.parts).finish(item<I>(state), box))),
     ...);
  }

  void check() const { check(All{}); }

  /// For results that are on the host.
  template <class Execution, class... Results>
  void copy(const Execution& execution, const Results&... results) const {
    copy_values(execution, {{Convert<typename Views::value_type>{}(results)}...}, All{});
  }

 private:
  using All = std::index_sequence_for<Views...>;

  template <std::size_t... I>
  void check(std::index_sequence<I...> /*all*/) const {
    const std::size_t missing = first_of({item<I>(views).data() == nullptr...});
    if (missing < sizeof...(I))
      fail("reduce_into", std::string("the View for result ") + std::to_string(missing) + " has no memory");
  }

  template <class Execution, std::size_t... I>
  void copy_values(const Execution& execution, Pack<typename Views::value_type...> values,
                   std::index_sequence<I...> /*all*/) const {
    (Kokkos::deep_copy(execution, item<I>(views),
                       Kokkos::View<typename Views::value_type, Kokkos::HostSpace>(&item<I>(values))),
     ...);
    execution.fence("blockfold::reduce_into");
  }
};

template <ResultView View>
StoreResults<View> as_outputs(const View& view) {
  return {{{view}}};
}

template <class... Views>
  requires(ResultView<std::remove_cvref_t<Views>> && ...)
auto as_outputs(const std::tuple<Views...>& views) {
  return std::apply(
      [](const auto&... each) { return StoreResults<std::remove_cvref_t<Views>...>{{{each}...}}; }, views);
}

}  // namespace blockfold::detail
