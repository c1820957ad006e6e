#pragma once

#include <memory>
#include <optional>
#include <type_traits>

#include <blockfold/core/ranks.hpp>
#include <blockfold/detail/ranks/collective.hpp>

// The second half of a call is a function that gives its result or throws its error, once the call's stages
// have ended. It owns what those refer to, and refers to nothing on the caller's stack.

namespace blockfold::detail {

/// `results()` on a rank that `receives` them. If `Rooted`, they are optional.
template <bool Rooted, class Results>
auto deliver([[maybe_unused]] bool receives, const Results& results) {
  using T = decltype(results());
  if constexpr (std::is_void_v<T>) {
    if (receives) results();
  } else if constexpr (Rooted) {
    return receives ? std::optional<T>(results()) : std::optional<T>();
  } else {
    return results();
  }
}

/// The second half for some states. Their `check()` throws any error that all ranks must get, and their
/// `receives()` says whether this rank is to have `results(*crossing)`.
template <bool Rooted, class Crossing, class Results>
auto pending(const std::shared_ptr<Crossing>& crossing, const Results& results) {
  return [crossing, results] {
    crossing->check();
    return deliver<Rooted>(crossing->receives(), [&] { return results(*crossing); });
  };
}

/// The second half of a call whose first, `start()`, is itself a stage.
template <class Start>
auto pending_later(Stages* stages, const Start& start) {
  const auto finish = std::make_shared<std::optional<decltype(start())>>();
  then(stages, [finish, start] { finish->emplace(start()); });
  return [finish] { return finish->value()(); };
}

}  // namespace blockfold::detail
