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

/// `reduce` without the wait for other ranks. It returns a `Request` for the result, and has read this rank's
/// cells by then, unless it has a quantile or `windows` of a box. Those cells must stay unchanged until the
/// request is complete, and any workspace must last as long.
template <class... Arguments>
[[nodiscard]] auto start_reduce(Arguments&&... arguments) {
  return detail::make_call<detail::InHalves<detail::ReduceCallFor<Arguments...>, false, false>>(arguments...);
}

/// The same for `reduce_into`. The outputs have their results once the `Request<void>` is complete.
template <class... Arguments>
[[nodiscard]] auto start_reduce_into(Arguments&&... arguments) {
  return detail::make_call<detail::InHalves<detail::ReduceIntoCallFor<Arguments...>, false, false>>(
      arguments...);
}

}  // namespace blockfold
