#pragma once

#include <type_traits>

#include <blockfold/detail/field/composite.hpp>
#include <blockfold/detail/support/invoke.hpp>

namespace blockfold {
namespace detail {

template <class Source, class Condition>
struct FilteredField : Composite<Source> {
  using value_type = typename Source::value_type;
  static constexpr bool masked = true;

  std::decay_t<Condition> condition;

  FilteredField(const Source& source, const Condition& test)
      : Composite<Source>("where", source), condition(test) {}

  template <bool OnHost, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION bool load(const Cell& cell, value_type& value) const {
    return item<0>(this->operands).template load<OnHost>(cell, value) &&
           static_cast<bool>(Invoke<OnHost>::call(condition, value));
  }
};

template <class Source, class Mask>
struct MaskedField : Composite<Source, Mask> {
  using value_type = typename Source::value_type;
  static constexpr bool masked = true;
  static constexpr bool rereadable = Source::rereadable && Mask::rereadable;

  MaskedField(const Source& source, const Mask& mask) : Composite<Source, Mask>("where", source, mask) {}

  template <bool OnHost, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION bool load(const Cell& cell, value_type& value) const {
    typename Mask::value_type flag{};
    const bool has_value = item<0>(this->operands).template load<OnHost>(cell, value);
    const bool has_flag = item<1>(this->operands).template load<OnHost>(cell, flag);
    return has_value && has_flag && static_cast<bool>(flag);
  }
};

}  // namespace detail

/// Returns a field with a mask, so that a reduction takes only some of its cells.
///
/// @param source A View, a block or a field.
/// @param condition A function that takes a cell's value and returns true to keep the cell. It may instead be
///     a field with the same box or mesh, which keeps the cells where it is not zero.
template <class Source, class Condition>
auto where(const Source& source, const Condition& condition) {
  if constexpr (!detail::FieldLike<Source>) {
    static_assert(std::is_same_v<Source, detail::InvalidField>,
                  "blockfold::where: the first argument must be a block, a View or a field");
    return detail::InvalidField{};
  } else if constexpr (detail::FieldLike<Condition>) {
    constexpr bool valid = detail::same_kind<Source, Condition> && detail::same_rank<Source, Condition> &&
                           std::is_constructible_v<bool, typename detail::FieldOf<Condition>::value_type>;
    static_assert(
        valid,
        "blockfold::where: the mask must have the field's rank or mesh, and values that convert to bool");
    if constexpr (valid) {
      return detail::MaskedField(detail::as_operand(source), detail::as_operand(condition));
    } else {
      return detail::InvalidField{};
    }
  } else if constexpr (requires(const typename detail::FieldOf<Source>::value_type& value) {
                         static_cast<bool>(condition(value));
                       }) {
    return detail::FilteredField(detail::as_operand(source), condition);
  } else {
    static_assert(std::is_same_v<Condition, detail::InvalidField>,
                  "blockfold::where: the condition must be a mask field, or a function from a value to bool");
    return detail::InvalidField{};
  }
}

}  // namespace blockfold
