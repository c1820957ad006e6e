#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <blockfold/detail/field/composite.hpp>
#include <blockfold/detail/support/invoke.hpp>

namespace blockfold {
namespace detail {

template <class Function, class... Fields>
using MapResult =
    typename CellFor<std::invoke_result_t<const Function&, const typename Fields::value_type&...>>::type;

/// The library's own functions say which call an error should name.
template <class Function>
concept OwnFunction = requires { static_cast<const char*>(Function::blockfold_call); };

template <class Function>
constexpr const char* call_of() {
  if constexpr (OwnFunction<Function>) {
    return Function::blockfold_call;
  } else {
    return "map";
  }
}

template <class Function, class... Fields>
struct MapField : Composite<Fields...> {
  using value_type = MapResult<Function, Fields...>;
  static constexpr bool masked = (Fields::masked || ...);
  static constexpr bool rereadable = OwnFunction<Function> && (Fields::rereadable && ...);

  std::decay_t<Function> function;

  explicit MapField(const Function& compute, const Fields&... fields)
      : Composite<Fields...>(call_of<Function>(), fields...), function(compute) {}

  template <bool OnHost, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION bool load(const Cell& cell, value_type& value) const {
    return load<OnHost>(cell, value, std::index_sequence_for<Fields...>{});
  }

 private:
  template <bool OnHost, class Cell, std::size_t... I>
  KOKKOS_FORCEINLINE_FUNCTION bool load(const Cell& cell, value_type& value,
                                        std::index_sequence<I...> /*all*/) const {
    Pack<typename Fields::value_type...> inputs{};
    bool kept = true;
    // No short circuit: each operand's own functions run once for every cell, whatever the others reject.
    ((kept &= item<I>(this->operands).template load<OnHost>(cell, item<I>(inputs))), ...);
    if (kept) store_cell(value, Invoke<OnHost>::call(function, item<I>(inputs)...));
    return kept;
  }
};

}  // namespace detail

/// Returns the field whose cell is `function(a, b, ...)`, where `a`, `b` and so on are that cell's values in
/// the `sources`. The sources must have the same box or mesh. A cell that is masked in any of them is masked
/// in the result, and never reaches the function.
template <class Function, class... Sources>
auto map(const Function& function, const Sources&... sources) {
  if constexpr (sizeof...(Sources) == 0 || !(detail::FieldLike<Sources> && ...)) {
    static_assert((std::is_same_v<Sources, detail::InvalidField> || ...),
                  "blockfold::map: expected a function, and then one or more blocks, Views or fields");
    return detail::InvalidField{};
  } else if constexpr (!detail::same_kind<Sources...>) {
    static_assert(sizeof(Function) == 0, "blockfold::map: if one field is on a mesh, they all must be");
    return detail::InvalidField{};
  } else if constexpr (!detail::same_rank<Sources...>) {
    static_assert(sizeof(Function) == 0, "blockfold::map: the fields must have the same rank");
    return detail::InvalidField{};
  } else if constexpr (!requires {
                         requires detail::CellValue<detail::MapResult<Function, detail::FieldOf<Sources>...>>;
                       }) {
    static_assert(sizeof(Function) == 0,
                  "blockfold::map: the function must take one value from each field and return a trivially "
                  "copyable value");
    return detail::InvalidField{};
  } else {
    return detail::MapField<Function, detail::FieldOf<Sources>...>(function, detail::as_operand(sources)...);
  }
}

}  // namespace blockfold
