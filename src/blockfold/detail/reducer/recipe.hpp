#pragma once

#include <cstdint>
#include <type_traits>

// A recipe binds a reducer that is more than a `Builtin`: one that is made of others, takes a function, or
// has rules of its own. Each has the members of `RecipeFor`, and
//
//   bind<T>(request, binder)   the bound reducer for cells of type `T`
//
// `binder.to<U>(reducer)` binds any other reducer to cells of type `U`, `binder.sites()` tells the domain's
// cells apart, and `Binder::on_host` says where the call runs.

namespace blockfold::detail {

enum class Weights : std::uint8_t {
  /// `bind` gets the values alone. Such a reducer selects or counts, so it is exact as it is.
  ignored,
  /// `bind` gets the cells as they are.
  passed,
  /// The caller must ask for `unweighted`.
  refused,
};

enum class Takes : std::uint8_t {
  /// One number, so a cell of several gives a result for each.
  number,
  cell,
};

template <Takes What, Weights How>
struct RecipeFor {
  static constexpr Takes takes = What;
  static constexpr Weights weights = How;
};

template <class Request>
struct Recipe;

template <class Request>
concept HasRecipe = requires { Recipe<Request>::takes; };

template <class Tag, class... Tags>
concept OneOf = (std::is_same_v<Tag, Tags> || ...);

}  // namespace blockfold::detail
