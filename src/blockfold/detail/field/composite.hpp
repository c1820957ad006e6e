#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include <blockfold/detail/field/array_field.hpp>
#include <blockfold/detail/field/field_base.hpp>
#include <blockfold/detail/support/pack.hpp>

namespace blockfold::detail {

/// Operands have equal boxes, so the narrowest of their index types serves them all, and none has to narrow.
template <class... Fields>
inline constexpr bool any_int_index = (std::is_same_v<typename Fields::index_type, int> || ...);

template <class First, class... Rest>
using CommonDomain = std::conditional_t<
    PiecewiseField<First>, typename First::domain_type,
    Box<First::rank, std::conditional_t<any_int_index<First, Rest...>, int, std::int64_t>>>;

template <class First, class Other>
void check_same_domain(std::string_view call, const First& first, const Other& other) {
  if constexpr (PiecewiseField<First>) {
    if (first.mesh() == other.mesh()) return;
    fail(call, first.name() + " is on " + to_string(first.mesh()) + " but " + other.name() + " is on " +
                   to_string(other.mesh()) + "; both must be on one Mesh or its copies, staggered alike");
  } else {
    if (box_cast<std::int64_t>(first.box()) == box_cast<std::int64_t>(other.box())) return;
    fail(call, first.name() + " is " + to_string(first.box()) + " but " + other.name() + " is " +
                   to_string(other.box()));
  }
}

/// What the fields built from other fields share. The first operand sets the order of traversal.
template <class First, class... Rest>
struct Composite : FieldOn<CommonDomain<First, Rest...>> {
  using space = typename FirstSpace<First, Rest...>::type;
  static constexpr Layout layout = First::layout;
  template <class Execution>
  static constexpr bool readable_from =
      (First::template readable_from<Execution> && ... && Rest::template readable_from<Execution>);

  Pack<First, Rest...> operands;

  Composite([[maybe_unused]] std::string_view call, const First& first, const Rest&... rest)
      : operands{{first}, {rest}...} {
    this->postponed = first.postponed;
    ((this->postponed = this->postponed != nullptr ? this->postponed : rest.postponed), ...);
    check_field(*this, [&] { (check_same_domain(call, first, rest), ...); });
    if constexpr (PiecewiseField<First>) {
      set_domain(*this, first.mesh());
    } else if (this->postponed == nullptr) {
      set_domain(*this, box_cast<typename Composite::index_type>(first.box()));
    }
    this->memory_order = first.memory_order;
  }

  std::string name() const { return item<0>(operands).name(); }
};

template <class First, class... Rest>
inline constexpr bool same_rank = ((FieldOf<First>::rank == FieldOf<Rest>::rank) && ...);

/// False if some are on a mesh and others on a box.
template <class First, class... Rest>
inline constexpr bool same_kind = ((PiecewiseField<FieldOf<First>> == PiecewiseField<FieldOf<Rest>>) && ...);

}  // namespace blockfold::detail
