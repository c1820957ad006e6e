#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#include <blockfold/detail/field/field_base.hpp>
#include <blockfold/detail/partition/lattice.hpp>
#include <blockfold/grouping/grouping.hpp>

// Axes, windows and blocks, which all cut each axis of a field into equal parts. A rule says how, with:
//
//   check<Rank>()          whether it suits so many axes; if not, it has reported why
//   kept<Rank>             how many of them the output has
//   cuts<Rank>(name)       the `Cuts`; it throws if they do not fit the field that `name()` names
//
// For a whole mesh, `sign_grid` and `plan_grid` are found by their arguments, in
// detail/mesh/grid_windows.hpp.

namespace blockfold {
namespace detail {

/// The width of a window on each axis, or 0 if the axis is reduced.
template <int Rank>
using Cuts = Coordinates<Rank, std::int64_t>;

template <std::size_t Count, bool Keep>
struct AxesRule {
  std::array<std::int64_t, Count> axes;

  template <int Rank>
  static constexpr bool check() {
    static_assert(Count <= Rank, "blockfold::reduce: the grouping names more axes than the field has");
    return Count <= Rank;
  }

  template <int Rank>
  static constexpr int kept = static_cast<int>(Keep ? Count : Rank - Count);

  template <int Rank, class Name>
  Cuts<Rank> cuts(const Name& name) const {
    const char* const call = Keep ? "keep_axes" : "over_axes";
    Cuts<Rank> listed;
    std::int64_t previous = -1;
    for (const std::int64_t axis : axes) {
      if (axis < 0 || axis >= Rank)
        fail(call, name() + " has axes 0 to " + std::to_string(Rank - 1) + ", so there is no axis " +
                       std::to_string(axis));
      if (axis <= previous && (Keep || listed[static_cast<int>(axis)] != 0)) {
        fail(call, std::string("the axes must ") + (Keep ? "increase" : "differ") + ", but they are " +
                       describe_point(axes.data(), Count));
      }
      listed[static_cast<int>(axis)] = 1;
      previous = axis;
    }
    for (int axis = 0; !Keep && axis < Rank; ++axis) listed[axis] = 1 - listed[axis];
    return listed;
  }
};

template <int Count>
struct WindowRule {
  Cuts<Count> widths;

  template <int Rank>
  static constexpr bool check() {
    static_assert(Count == Rank, "blockfold::windows: it takes one width for each of the field's axes");
    return Count == Rank;
  }

  template <int Rank>
  static constexpr int kept = Rank;

  template <int Rank, class Name>
  Cuts<Rank> cuts(const Name& /*name*/) const {
    return widths;
  }
};

/// Keeps the first axis, and applies a rule to the rest.
template <class Rule>
struct BlockRule {
  Rule within;

  template <int Rank>
  static constexpr bool check() {
    static_assert(Rank > 1,
                  "blockfold::per_block: the field must be on a mesh, or have a block's number as the first "
                  "of several axes");
    if constexpr (Rank > 1) {
      return Rule::template check<Rank - 1>();
    } else {
      return false;
    }
  }

  template <int Rank>
  static constexpr int kept = 1 + Rule::template kept<Rank - 1>;

  template <int Rank, class Name>
  Cuts<Rank> cuts(const Name& name) const {
    const Cuts<Rank - 1> inner = within.template cuts<Rank - 1>([&] { return "a block of " + name(); });
    Cuts<Rank> all;
    for (int axis = 0; axis < Rank; ++axis) all[axis] = axis == 0 ? 1 : inner[axis - 1];
    return all;
  }
};

template <int Rank>
Plan<Lattice<Rank>> plan_lattice(const Cuts<Rank>& cuts, const Agreement& bounds) {
  Plan<Lattice<Rank>> plan;
  Lattice<Rank>& lattice = plan.partition;
  for (int axis = 0; axis < Rank; ++axis) {
    const std::int64_t extent = bounds.end[axis] - bounds.begin[axis];
    lattice.origin[axis] = bounds.begin[axis];
    lattice.window[axis] = std::max<std::int64_t>(cuts[axis] == 0 ? extent : std::min(cuts[axis], extent), 1);
    lattice.windows.end[axis] = cuts[axis] == 0 ? 1 : divide_up(extent, lattice.window[axis]);
    if (cuts[axis] != 0) plan.shape.extents[plan.shape.rank++] = lattice.windows.end[axis];
  }
  return plan;
}

/// On a mesh the rule applies to the grid's axes, or if `ByBlock` to a block's number and its own indices.
template <class Rule, bool ByBlock = false>
struct Cutting : GroupingBase<ByBlock ? Crossing::if_named : Crossing::as_any_call> {
  Rule rule;

  template <class F>
  static constexpr bool on_grid = PiecewiseField<F> && !ByBlock;

  template <class F>
  static constexpr int axes = on_grid<F> ? F::rank - 1 : F::rank;

  template <class F, class Execution>
  static constexpr bool check() {
    return Rule::template check<axes<F>>();
  }

  template <class F>
  static constexpr int rank = Rule::template kept<axes<F>>;

  template <class F>
  Agreement propose(const F& field, [[maybe_unused]] bool crossing) const {
    const Cuts<axes<F>> cuts = cuts_of(field);
    Agreement agreement;
    agreement.signature.sign(ByBlock ? "by block" : "whole");
    for (int axis = 0; axis < axes<F>; ++axis) agreement.signature.sign(cuts[axis]);
    if constexpr (on_grid<F>) {
      sign_grid(field.mesh(), cuts, agreement);
    } else if constexpr (PiecewiseField<F>) {
      const Pieces<F::rank>& blocks = whole_blocks_of(field.mesh());
      for (std::int64_t piece = 0; piece < blocks.count; ++piece) {
        for (int axis = 0; axis < F::rank; ++axis)
          agreement.end[axis] = std::max<std::int64_t>(agreement.end[axis], blocks.list[piece].box.end[axis]);
      }
      if (crossing) agreement.end[0] = field.mesh().total_block_count();
      agreement.blocks = field.mesh().block_count();
      if (!crossing) agreement.position.sign(field.mesh().first_block());
    } else {
      std::copy_n(field.box().begin.data(), F::rank, agreement.begin.data());
      std::copy_n(field.box().end.data(), F::rank, agreement.end.data());
      agreement.has_cells = !field.box().empty();
      if (ByBlock && agreement.has_cells) agreement.blocks = field.box().extent(0);
      for (int axis = 0; axis < F::rank; ++axis) {
        agreement.position.sign(cuts[axis] != 0 ? agreement.begin[axis] : 0);
        agreement.needs_origin = agreement.needs_origin || cuts[axis] > 1;
      }
    }
    return agreement;
  }

  template <class F>
  auto plan(const F& field, const Agreement& agreed, [[maybe_unused]] bool crossing) const {
    if constexpr (on_grid<F>) {
      return plan_grid(field.mesh(), cuts_of(field), agreed);
    } else if constexpr (PiecewiseField<F>) {
      auto [lattice, shape] = plan_lattice(cuts_of(field), agreed);
      const std::int64_t first = crossing ? field.mesh().first_block() : 0;
      lattice.origin[0] = -first;
      return Plan<Lattice<F::rank>, ShapeByBlock<F::rank>>{
          lattice, {shape, whole_blocks_of(field.mesh()), first, cuts_of(field)}};
    } else {
      return plan_lattice(cuts_of(field), agreed);
    }
  }

 private:
  template <class F>
  Cuts<axes<F>> cuts_of(const F& field) const {
    return rule.template cuts<axes<F>>([&] { return field.name(); });
  }
};

template <bool Keep, class... Axes>
auto listing(Axes... axes) {
  static_assert((IntegerLike<Axes> && ...), "blockfold::keep_axes and over_axes: an axis is an integer");
  return Cutting<AxesRule<sizeof...(Axes), Keep>>{{}, {{static_cast<std::int64_t>(axes)...}}};
}

}  // namespace detail

/// Returns the grouping with one result for each index of the given `axes`, whose numbers must increase. The
/// other axes are reduced, so `keep_axes(0)` of a field (k, j, i) gives a result for each k.
template <class... Axes>
auto keep_axes(Axes... axes) {
  return detail::listing<true>(axes...);
}

/// Returns the grouping that reduces the given `axes` and keeps the others, so `over_axes(0)` of a field (k,
/// j, i) gives a result for each (j, i).
template <class... Axes>
auto over_axes(Axes... axes) {
  return detail::listing<false>(axes...);
}

/// Returns the grouping with one result for each window, which is a box of cells with the given `widths`. The
/// windows begin at the field's first cell, and those at the upper ends may be cut short.
template <int Rank, class Index>
auto windows(const Coordinates<Rank, Index>& widths) {
  for (int axis = 0; axis < Rank; ++axis) {
    if (widths[axis] < 1)
      detail::fail("windows", "the widths must be positive, but they are " + to_string(widths));
  }
  return detail::Cutting<detail::WindowRule<Rank>>{{}, {widths}};
}

/// Returns the same grouping from `widths` that are separate arguments, one for each axis.
template <class... Widths>
auto windows(Widths... widths) {
  return windows(detail::Cuts<sizeof...(Widths)>(widths...));
}

/// Returns the grouping that applies `within`, which is axes or windows, to each block separately. The first
/// index of a result is the block's number.
template <class Rule>
auto per_block(const detail::Cutting<Rule>& within) {
  return detail::Cutting<detail::BlockRule<Rule>, true>{{}, {within.rule}};
}

/// Applies `within` to each block separately, and keeps the choice that `when_empty` gave it.
template <class Inner>
auto per_block(const detail::WhenEmpty<Inner>& within) {
  return when_empty(per_block(static_cast<const Inner&>(within)), within.empty);
}

/// Returns the grouping with one result for each of this process's blocks. On a box, each index of the first
/// axis counts as a block.
inline auto per_block() { return per_block(keep_axes()); }

}  // namespace blockfold
