#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#include <blockfold/detail/field/array_field.hpp>
#include <blockfold/detail/mesh/subdivision.hpp>
#include <blockfold/grouping/windows.hpp>

// Projections and slices of a mesh, at any level.

namespace blockfold {
namespace detail {

/// One level for all the axes, or one for each.
template <int Rank>
struct Levels : Coordinates<Rank> {
  template <IntegerLike... Integers>
  Levels(Integers... levels) {
    static_assert(sizeof...(Integers) == 1 || sizeof...(Integers) == Rank,
                  "blockfold::at_level and slice: they take one level, or one for each axis");
    const int given[] = {to_coordinate<int>(+levels)...};
    for (int axis = 0; axis < Rank; ++axis) (*this)[axis] = given[sizeof...(Integers) == Rank ? axis : 0];
  }

  Levels(const Coordinates<Rank>& levels) : Coordinates<Rank>(levels) {}
};

/// Of the whole grid.
template <int Rank>
layout::Projection projection_of(const char* call, const Mesh<Rank>& mesh, const Coordinates<Rank>& levels,
                                 const Cuts<Rank>& kept) {
  if (!data_of(mesh)) fail(call, "the mesh is default-constructed, so it has no levels");
  if (data_of(mesh)->staggered != layout::Point{})
    fail(call, to_string(mesh) + " has no cells to share out; average its values to the cells' middles");
  layout::Projection projection{to_point(levels), to_point(kept), {}};
  for (int axis = 0; axis < Rank; ++axis) {
    if (levels[axis] < 0) fail(call, "there is no level " + std::to_string(levels[axis]));
    const int padded = layout::axes - Rank + axis;
    projection.box.end[padded] = data_of(mesh)->layout->domain().along[padded].cells(levels[axis]);
  }
  return projection;
}

}  // namespace detail

/// What `at_level` and `slice` return: a grouping for the fields of one mesh, which keeps `Kept` of its axes.
/// Copies share its tables.
template <int Rank, int Kept>
class AtLevel : public detail::GroupingBase<detail::Crossing::as_any_call> {
  template <class F>
  static constexpr bool is_subdivided = std::is_same_v<typename F::domain_type, detail::Subdivision<Rank>>;

 public:
  /// Makes a grouping that is only to be assigned to. Calls refuse it.
  AtLevel() = default;

  /// Collective, so that a mistake on one rank reaches them all.
  template <class Describe>
  AtLevel(const Mesh<Rank>& mesh, const Describe& describe) {
    mesh.ranks().together([&] {
      projection_ = describe();
      domain_ = detail::subdivide(mesh, projection_);
    });
  }

  // As a grouping.
  static constexpr bool replaces_field = true;

  /// Anything but a field on a mesh of this rank is passed on, for the call to report.
  template <class Source>
  auto replace(const Source& source) const {
    if constexpr (requires { requires detail::FieldLike<decltype(source())>; } &&
                  !detail::FieldLike<Source>) {
      return [*this, source] { return replace(source()); };
    } else if constexpr (requires { requires std::is_same_v<typename Source::domain_type, Mesh<Rank>>; }) {
      return detail::SubdividedField<Source>(source, domain_);
    } else {
      return source;
    }
  }

  template <class F, class Execution>
  static constexpr bool check() {
    static_assert(is_subdivided<F>,
                  "blockfold::at_level and slice: the field must be on the mesh that they were made for");
    return is_subdivided<F>;
  }

  template <class F>
  static constexpr int rank = Kept;

  template <class F>
  detail::Agreement propose(const F& field, bool /*crossing*/) const {
    if (!domain_.data)
      detail::fail("reduce", "the AtLevel is default-constructed; make one with at_level or slice");
    if (field.mesh().mesh != domain_.mesh) {
      detail::fail("reduce", field.name() + " is on " + to_string(field.mesh()) +
                                 ", but at_level or slice was given another, " + to_string(domain_.mesh) +
                                 "; after a regrid, call it again with the new mesh");
    }
    detail::Agreement agreement;
    for (const auto& point : {projection_.levels, projection_.kept, projection_.box.begin}) {
      for (const std::int64_t number : point) agreement.signature.sign(number);
    }
    for (const std::int64_t number : projection_.box.end) agreement.signature.sign(number);
    sign_grid(field.mesh(), cuts(), agreement);
    return agreement;
  }

  template <class F>
  auto plan(const F& field, const detail::Agreement& agreed, bool /*crossing*/) const {
    return plan_grid(field.mesh(), cuts(), agreed);
  }

 private:
  detail::Cuts<Rank> cuts() const { return detail::from_point<Rank, std::int64_t>(projection_.kept); }

  detail::layout::Projection projection_{};
  detail::Subdivision<Rank> domain_;
};

namespace detail {

template <class... Arguments>
inline constexpr bool begins_with_axes = false;

template <std::size_t Count, bool Keep, class... Others>
inline constexpr bool begins_with_axes<Cutting<AxesRule<Count, Keep>>, Others...> = true;

/// `box` may be null.
template <int Rank, std::size_t Count, bool Keep>
auto make_at_level(const Mesh<Rank>& mesh, const Coordinates<Rank>& levels, const AxesRule<Count, Keep>& axes,
                   const Box<Rank, std::int64_t>* box) {
  if constexpr (AxesRule<Count, Keep>::template check<Rank>()) {
    return AtLevel<Rank, AxesRule<Count, Keep>::template kept<Rank>>(mesh, [&] {
      layout::Projection projection =
          projection_of("at_level", mesh, levels, axes.template cuts<Rank>([&] { return to_string(mesh); }));
      if (box != nullptr) projection.box = {to_point(box->begin), to_point(box->end, 1)};
      return projection;
    });
  } else {
    return AtLevel<Rank, Rank>();
  }
}

}  // namespace detail

/// Returns the grouping that projects a mesh, with one result for each cell of a level on the axes that are
/// kept. A coarser cell goes to every result that it overlaps, with its whole value and with a share of its
/// weight, by volume. This builds tables and is collective, so keep the result for as long as the mesh.
///
/// @param mesh The mesh of the fields that will be reduced.
/// @param level The level of the results, or a list with a level for each axis.
/// @param axes `keep_axes(...)` or `over_axes(...)`.
template <int Rank, std::size_t Count, bool Keep>
auto at_level(const Mesh<Rank>& mesh, const std::type_identity_t<detail::Levels<Rank>>& level,
              const detail::Cutting<detail::AxesRule<Count, Keep>>& axes) {
  return detail::make_at_level<Rank>(mesh, level, axes.rule, nullptr);
}

/// Returns the same grouping for only the part of `mesh` that is in `box`, which is in the indices of
/// `level`. The results count from the box's first cell.
template <int Rank, std::size_t Count, bool Keep, class Index = std::int64_t>
auto at_level(const Mesh<Rank>& mesh, const std::type_identity_t<detail::Levels<Rank>>& level,
              const detail::Cutting<detail::AxesRule<Count, Keep>>& axes, const Box<Rank, Index>& box) {
  const auto wide = detail::box_cast<std::int64_t>(box);
  return detail::make_at_level<Rank>(mesh, level, axes.rule, &wide);
}

/// Refuses a call that does not say which axes are kept.
template <int Rank, class... Others>
  requires(!detail::begins_with_axes<Others...>)
AtLevel<Rank, Rank> at_level(const Mesh<Rank>& /*mesh*/,
                             const std::type_identity_t<detail::Levels<Rank>>& /*level*/,
                             const Others&... /*others*/) {
  static_assert(Rank < 0,
                "blockfold::at_level: the axes follow the level, as in over_axes(0) or keep_axes(1, 2)");
  return {};
}

/// Returns the grouping that takes the cells of `mesh` at the coordinate `position` along `axis`, with one
/// result for each cell of `level` on the other axes. It is `at_level` for a box whose thickness is one cell
/// of the mesh's finest level.
template <int Rank>
AtLevel<Rank, Rank - 1> slice(const Mesh<Rank>& mesh, const std::type_identity_t<detail::Levels<Rank>>& level,
                              int axis, double position) {
  return {mesh, [&] {
            detail::check_axis("slice", Rank, axis);
            const auto all = detail::projection_of("slice", mesh, level,
                                                   detail::from_point<Rank, std::int64_t>({1, 1, 1}));
            return sliced(*data_of(mesh)->layout, all, detail::layout::axes - Rank + axis, position);
          }};
}

}  // namespace blockfold
