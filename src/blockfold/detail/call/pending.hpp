#pragma once

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include <blockfold/core/ranks.hpp>
#include <blockfold/detail/ranks/collective.hpp>

namespace blockfold::detail {

/// A call that has read its cells, and whose states may still be crossing ranks.
template <class Finish>
struct Pending {
  /// Null if nothing is left to communicate.
  std::shared_ptr<Collective> collective;
  /// Waits, and gives the call's result or throws its error. It refers to nothing on the caller's stack.
  Finish finish;
};

/// The `crossing` owns a `collective`. Its `wait()` throws any error that all ranks must get, and its
/// `receives()` says whether this rank is to have `results(*crossing)`. If `Rooted`, they are optional.
template <bool Rooted, class Crossing, class Results>
auto pending(const std::shared_ptr<Crossing>& crossing, const Results& results) {
  const auto finish = [crossing, results] {
    using T = decltype(results(*crossing));
    crossing->wait();
    if constexpr (std::is_void_v<T>) {
      if (crossing->receives()) results(*crossing);
    } else if constexpr (Rooted) {
      return crossing->receives() ? std::optional<T>(results(*crossing)) : std::optional<T>();
    } else {
      return results(*crossing);
    }
  };
  return Pending<decltype(finish)>{{crossing, &crossing->collective}, finish};
}

}  // namespace blockfold::detail
