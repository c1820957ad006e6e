#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <blockfold/core/spaces.hpp>

namespace blockfold {

class Workspace;

namespace detail {

/// Stands for an instance that the caller left out.
struct NoInstance {};

/// What may be passed as a call's instance.
template <class T>
inline constexpr bool is_instance = ExecutionSpace<T>;

/// The optional leading arguments of a call.
template <class Instance>
struct CallOptions {
  const std::string& label;
  const Instance& instance;
  Workspace* workspace;
};

/// The caller's instance, or else the default one of `Fallback`.
template <class Fallback, class Instance>
decltype(auto) instance_or(const Instance& instance) {
  if constexpr (std::is_same_v<Instance, NoInstance>) {
    return Fallback{};
  } else {
    return instance;
  }
}

/// Moves a label, an instance and a workspace from the front of the arguments into the options, and passes
/// the rest to `Call::run`.
template <class Call, class Instance, class First, class... Rest>
auto parse_call(const CallOptions<Instance>& options, First& first, Rest&... rest) {
  using Type = std::remove_cv_t<First>;
  if constexpr (sizeof...(Rest) == 0) {
    return Call::run(options, first);
  } else if constexpr (is_instance<Type>) {
    return parse_call<Call>(CallOptions<Type>{options.label, first, options.workspace}, rest...);
  } else if constexpr (std::is_same_v<First, Workspace>) {
    return parse_call<Call>(CallOptions<Instance>{options.label, options.instance, &first}, rest...);
  } else if constexpr (std::is_convertible_v<First&, std::string_view>) {
    const std::string label(std::string_view{first});
    return parse_call<Call>(CallOptions<Instance>{label, options.instance, options.workspace}, rest...);
  } else {
    return Call::run(options, std::as_const(first), std::as_const(rest)...);
  }
}

template <class Call, class... Arguments>
auto make_call(Arguments&... arguments) {
  static const std::string label = std::string("blockfold::") + Call::name;
  return parse_call<Call>(CallOptions<NoInstance>{label, NoInstance{}, nullptr}, arguments...);
}

}  // namespace detail
}  // namespace blockfold
