#pragma once

#include <Kokkos_Core.hpp>
#include <string>
#include <type_traits>
#include <utility>

#include <blockfold/detail/field/array_field.hpp>
#include <blockfold/detail/field/field_base.hpp>
#include <blockfold/detail/support/invoke.hpp>

namespace blockfold {
namespace detail {

/// Cells that a function computes from their indices.
template <class Space, Layout Order, class Domain, class Function>
struct FunctionField : FieldOn<Domain> {
  using Index = typename Domain::index_type;
  using value_type = typename CellFor<typename IndexCall<Function, index_count<Domain>, Index>::type>::type;
  using space = Space;
  static constexpr Layout layout = Order;
  static constexpr bool masked = false;
  template <class Execution>
  static constexpr bool readable_from = true;

  std::decay_t<Function> function;

  FunctionField(const Domain& cells, const Function& compute) : function(compute) {
    set_domain(*this, cells);
  }

  static std::string name() { return "a lambda field"; }

  template <bool OnHost, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION bool load(const Cell& cell, value_type& value) const {
    store_cell(value,
               invoke_at<OnHost, Index>(function, cell, std::make_index_sequence<index_count<Domain>>{}));
    return true;
  }
};

template <class Space>
struct ExecutionSpaceOrVoid {
  using type = typename Space::execution_space;
};

template <>
struct ExecutionSpaceOrVoid<void> {
  using type = void;
};

template <class KokkosLayout>
constexpr Layout given_layout() {
  static_assert(LeftOrRight<KokkosLayout>,
                "blockfold::field: the layout must be Kokkos::LayoutRight or Kokkos::LayoutLeft");
  return layout_of<KokkosLayout>;
}

template <class Space, Layout Order, class Domain, class Function>
auto function_field([[maybe_unused]] const Domain& domain, [[maybe_unused]] const Function& function) {
  using Index = typename Domain::index_type;
  if constexpr (!TakesIndices<Function, index_count<Domain>, Index>) {
    static_assert(Piecewise<Domain>,
                  "blockfold::field: the function must take one integer index for each axis of the box, and "
                  "nothing else, and return the cell's value");
    static_assert(!Piecewise<Domain>,
                  "blockfold::field: on a mesh the function must take a block's number, and then one integer "
                  "index for each axis");
    return InvalidField{};
  } else if constexpr (!CellValue<typename CellFor<
                           typename IndexCall<Function, index_count<Domain>, Index>::type>::type>) {
    static_assert(
        sizeof(Domain) == 0,
        "blockfold::field: the function must return a trivially copyable, default-constructible value");
    return InvalidField{};
  } else {
    return FunctionField<typename ExecutionSpaceOrVoid<Space>::type, Order, Domain, Function>(domain,
                                                                                              function);
  }
}

}  // namespace detail

/// Returns the field whose cell (k, j, i) is `function(k, j, i)`. Nothing is computed until it is reduced.
///
/// @tparam Space Where a call runs if it names no instance. By default that is Kokkos's default space.
/// @param box The cells of the field.
/// @param function Takes one index for each axis, and returns the cell's value. For several values it returns
///     a `Kokkos::Array` or a `Tuple`.
/// @param layout Pass `Kokkos::LayoutLeft{}` if the function reads arrays whose first index is fastest.
template <class Space = void, int Rank, class Index, class Function, class Layout = Kokkos::LayoutRight>
  requires(!detail::FieldLike<Function>)
auto field(const Box<Rank, Index>& box, const Function& function, const Layout& /*layout*/ = Layout()) {
  auto made = detail::function_field<Space, detail::given_layout<Layout>()>(box, function);
  if constexpr (detail::Field<decltype(made)>)
    detail::check_field(made, [&] { detail::check_box("field", box); });
  return made;
}

/// Returns the part of `source` that is in `box`. The source is a View, a block or another field, and must
/// hold the whole box. Its cells are not copied, and keep their indices.
template <int Rank, class Index, detail::FieldLike Source>
auto field(const Box<Rank, Index>& box, const Source& source) {
  using Part = detail::FieldOf<Source>;
  Part part = detail::as_operand(source);
  if constexpr (detail::PiecewiseField<Part>) {
    static_assert(sizeof(Part) == 0,
                  "blockfold::field: a box cannot cut a field on a mesh, so mask it with where");
  } else if constexpr (Part::rank != Rank) {
    static_assert(sizeof(Part) == 0,
                  "blockfold::field: the box and the field must have the same rank; for one variable of a "
                  "View, use a function or a subview");
  } else {
    auto bounds = part.box();
    if constexpr (requires { part.stored_box(); }) bounds = part.stored_box();
    detail::check_field(part, [&] {
      detail::check_inside("field", box, bounds, [&part] { return part.name(); });
      set_domain(part, detail::box_cast<typename Part::index_type>(box));
    });
  }
  return part;
}

}  // namespace blockfold
