#pragma once

#include <blockfold/detail/call/reduce_into_call.hpp>

namespace blockfold {

/// Reduces a field as `reduce` does, and leaves the results in Views, so that they can stay on the device. It
/// does not fence, unless it crosses ranks or has a quantile or `require_finite`.
///
/// @param output    A View of rank 0, or `std::tie(a, b)` with one such View for each reducer. It may instead
///                  be one View of rank 1, which gets the results in order, with an entry for each value of a
///                  result that is an array or a tuple. Results are converted to the View's value type.
/// @param field     A Kokkos View, a block, a mesh array, or what `field`, `map`, `where` or `weighted`
///                  returns.
/// @param reducers  One or more reducers, such as `Sum{}`, `ArgMax{}` or `exact(Mean{})`.
template <class Output, class Field, class... Reducers>
  requires(!detail::CallOption<Output>)
void reduce_into(const Output& output, const Field& field, const Reducers&... reducers) {
  detail::make_call<detail::ReduceIntoCallFor<Reducers...>>(output, field, reducers...);
}

/// Reduces each group of a field's cells, and leaves the results in arrays of yours.
///
/// @param output    A View, a block or a mesh array with exactly the shape that the grouping gives, or
///                  `std::tie(a, b)` with one such array for each reducer.
/// @param field     A Kokkos View, a block, a mesh array, or what `field`, `map`, `where` or `weighted`
///                  returns.
/// @param grouping  Says which cells share a result, such as `keep_axes(0)` or `bins(keys, edges)`.
/// @param reducers  One or more reducers, such as `Sum{}`, `ArgMax{}` or `exact(Mean{})`.
template <class Output, class Field, detail::Grouping Grouping, class... Reducers>
  requires(!detail::CallOption<Output>)
void reduce_into(const Output& output, const Field& field, const Grouping& grouping,
                 const Reducers&... reducers) {
  detail::make_call<detail::ReduceIntoCallFor<Reducers...>>(output, field, grouping, reducers...);
}

/// Reduces into Views with options: `reduce_into(options..., output, field, [grouping], reducers...)`.
///
/// @param option  The first option: a label, an execution space instance, a `Workspace`, `Ranks` or a `Root`,
///                as for `reduce`. With a `Root`, the other ranks' outputs are not used and may be empty.
/// @param rest    Any further options, then the output, the field, an optional grouping, and the reducers.
template <detail::CallOption Option, class... Rest>
void reduce_into(Option&& option, Rest&&... rest) {
  detail::make_call<detail::ReduceIntoCallFor<Rest...>>(option, rest...);
}

}  // namespace blockfold
