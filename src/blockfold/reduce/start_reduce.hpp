#pragma once

#include <optional>
#include <string_view>
#include <type_traits>

#include <blockfold/detail/call/started.hpp>
#include <blockfold/detail/call/started_quantiles.hpp>
#include <blockfold/reduce/request.hpp>

namespace blockfold {
namespace detail {

/// A call that returns a request unless it is `Blocking`, and if `Rooted` delivers to the root of its
/// options.
template <class Call, bool Blocking, bool Rooted>
struct InHalves {
  static constexpr const char* name = Call::name;

  template <class Instance, bool Across, class... Arguments>
  static auto run(const CallOptions<Instance, Across>& options, const Arguments&... arguments) {
    const auto start = [&](Stages* stages) {
      const Delivery delivery{stages, Rooted ? std::optional(options.root.rank) : std::nullopt};
      return FirstHalf<Call>::template run<Rooted>(options, delivery, arguments...);
    };
    if constexpr (std::is_void_v<decltype(start(nullptr))>) {
      return 0;
    } else if constexpr (Blocking) {
      return start(nullptr)();
    } else {
      return make_request(start);
    }
  }
};

struct RootRefused {
  template <class... Arguments>
  static int run(const Arguments&... /*arguments*/) {
    static_assert(sizeof...(Arguments) == 0,
                  "blockfold::Root: only reduce, reduce_into, start_reduce and start_reduce_into take one");
    return 0;
  }
};

template <class Call>
struct ToRoot : std::conditional_t<std::string_view(Call::name) == "reduce" ||
                                       std::string_view(Call::name) == "reduce_into",
                                   InHalves<Call, true, true>, RootRefused> {};

template <class Call, bool Blocking>
struct ToRoot<InHalves<Call, Blocking, false>> : InHalves<Call, Blocking, true> {};

}  // namespace detail

/// Starts a `reduce`, and returns without waiting for the other ranks: `start_reduce(options..., field,
/// [grouping], reducers...)`. It has read this rank's cells by then, so they may change at once. Only with a
/// quantile, or with `windows` of a box, must they stay unchanged until the request is complete. The
/// `arguments` are those of `reduce`, in order:
///
/// @param options Any of a label, an execution space instance, a `Workspace`, `Ranks` and a `Root`. A
///     workspace must last until the request is complete.
/// @param field A Kokkos View, a block, a mesh array, or what `field`, `map`, `where` or `weighted` returns.
/// @param grouping Says which cells share a result. It is optional.
/// @param reducers One or more reducers, such as `Min{}`.
/// @return A `Request`, whose `wait()` returns what `reduce` would, or throws its error.
template <class... Arguments>
[[nodiscard]] auto start_reduce(Arguments&&... arguments) {
  return detail::make_call<detail::InHalves<detail::ReduceCallFor<Arguments...>, false, false>>(arguments...);
}

/// Starts a `reduce_into`, and returns without waiting for the other ranks: `start_reduce_into(options...,
/// output, field, [grouping], reducers...)`. The `arguments` are those of `reduce_into`, in order:
///
/// @param options Any of a label, an execution space instance, a `Workspace`, `Ranks` and a `Root`. A
///     workspace must last until the request is complete.
/// @param output The View for the results, or `std::tie(a, b)` with one for each reducer.
/// @param field A Kokkos View, a block, a mesh array, or what `field`, `map`, `where` or `weighted` returns.
/// @param grouping Says which cells share a result. It is optional.
/// @param reducers One or more reducers, such as `Min{}`.
/// @return A `Request<void>`. The output has its results once that is complete.
template <class... Arguments>
[[nodiscard]] auto start_reduce_into(Arguments&&... arguments) {
  return detail::make_call<detail::InHalves<detail::ReduceIntoCallFor<Arguments...>, false, false>>(
      arguments...);
}

}  // namespace blockfold
