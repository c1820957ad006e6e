#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <blockfold/detail/support/spaces.hpp>

namespace blockfold {

class Ranks;
class Workspace;

/// An option of a call across ranks, which gives the result only to the process whose number is `rank`.
struct Root {
  int rank = 0;
};

namespace detail {

/// Stands for an instance that the caller left out.
struct NoInstance {};

/// What may be passed as a call's instance.
template <class T>
inline constexpr bool is_instance = ExecutionSpace<T>;

/// What may come before a call's output and field: a label, an instance, a workspace, ranks or a root.
template <class T, class Plain = std::remove_cvref_t<T>>
concept CallOption = is_instance<Plain> || std::is_same_v<Plain, Workspace> || std::is_same_v<Plain, Ranks> ||
                     std::is_same_v<Plain, Root> || std::is_convertible_v<const Plain&, std::string_view>;

/// The optional leading arguments of a call. `ranks` is null unless `Across`.
template <class Instance, bool Across = false>
struct CallOptions {
  const std::string& label;
  const Instance& instance;
  Workspace* workspace;
  const Ranks* ranks = nullptr;
  Root root{};
};

/// What a call becomes if it is given a `Root`.
template <class Call>
struct ToRoot;

/// The caller's instance, or else the default one of `Fallback`.
template <class Fallback, class Instance>
decltype(auto) instance_or(const Instance& instance) {
  if constexpr (std::is_same_v<Instance, NoInstance>) {
    return Fallback{};
  } else {
    return instance;
  }
}

template <class T>
concept ReplacesField = requires { requires T::replaces_field; };

/// Argument `I`, or what a grouping that follows it puts in its place.
template <std::size_t I, class... Arguments>
decltype(auto) argument_at(const std::tuple<const Arguments&...>& all) {
  if constexpr (ReplacesField<std::tuple_element_t<I + 1, std::tuple<Arguments..., int>>>) {
    return std::get<I + 1>(all).replace(std::get<I>(all));
  } else {
    return std::get<I>(all);
  }
}

/// Moves a label, an instance, a workspace, ranks and a root from the front of the arguments into the
/// options, and passes the rest to `Call::run`.
template <class Call, class Instance, bool Across, class First, class... Rest>
auto parse_call(const CallOptions<Instance, Across>& given, First& first, Rest&... rest) {
  using Type = std::remove_cv_t<First>;
  if constexpr (sizeof...(Rest) == 0) {
    return Call::run(given, first);
  } else if constexpr (is_instance<Type>) {
    return parse_call<Call>(
        CallOptions<Type, Across>{given.label, first, given.workspace, given.ranks, given.root}, rest...);
  } else if constexpr (std::is_same_v<First, Workspace>) {
    return parse_call<Call>(
        CallOptions<Instance, Across>{given.label, given.instance, &first, given.ranks, given.root}, rest...);
  } else if constexpr (std::is_same_v<Type, Workspace>) {
    static_assert(sizeof(Call) == 0,
                  "blockfold::Workspace: a call writes to its workspace, so that cannot be const");
    return parse_call<Call>(given, rest...);
  } else if constexpr (std::is_same_v<Type, Ranks>) {
    return parse_call<Call>(
        CallOptions<Instance, true>{given.label, given.instance, given.workspace, &first, given.root},
        rest...);
  } else if constexpr (std::is_same_v<Type, Root>) {
    return parse_call<ToRoot<Call>>(
        CallOptions<Instance, Across>{given.label, given.instance, given.workspace, given.ranks, first},
        rest...);
  } else if constexpr (std::is_convertible_v<First&, std::string_view>) {
    const std::string label(std::string_view{first});
    return parse_call<Call>(
        CallOptions<Instance, Across>{label, given.instance, given.workspace, given.ranks, given.root},
        rest...);
  } else if constexpr ((ReplacesField<Rest> || ...)) {
    return [&]<std::size_t... I>(const auto& all, std::index_sequence<I...>) {
      return Call::run(given, argument_at<I>(all)...);
    }(std::tie(std::as_const(first), std::as_const(rest)...), std::index_sequence_for<First, Rest...>{});
  } else {
    return Call::run(given, std::as_const(first), std::as_const(rest)...);
  }
}

template <class Call, class... Arguments>
auto make_call(Arguments&... arguments) {
  static const std::string label = std::string("blockfold::") + Call::name;
  return parse_call<Call>(CallOptions<NoInstance>{label, NoInstance{}, nullptr}, arguments...);
}

}  // namespace detail
}  // namespace blockfold
