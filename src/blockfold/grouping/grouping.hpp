#pragma once

#include <cstdint>
#include <type_traits>

#include <blockfold/detail/domain/pieces.hpp>
#include <blockfold/detail/domain/shape.hpp>
#include <blockfold/detail/grouping/agreement.hpp>
#include <blockfold/detail/partition/sink.hpp>

// A grouping says which cells share a result. Beside what `GroupingBase` gives, each has:
//
//   check<F, Execution>()           whether it suits such a field; if not, it has reported why
//   rank<F>                         how many axes the output has
//   propose(field, crossing)        this rank's `Agreement`; it throws if the grouping does not fit
//   plan(field, agreed, crossing)   the `Plan`, from the agreement of all the ranks; it does not throw
//
// If it says that it `replaces_field`, the call reduces `replace(field)` in place of the field that it was
// given.

namespace blockfold {
namespace detail {

/// When a call merges the results of all ranks.
enum class Crossing : std::uint8_t {
  /// If it names them, or its mesh has them.
  as_any_call,
  if_named,
  never,
};

struct GroupingTag {};

template <class T>
concept Grouping = std::is_base_of_v<GroupingTag, T>;

/// `Ordered` says whether an output's cells can reach a predicate in order.
template <Crossing When, bool Ordered = true>
struct GroupingBase : GroupingTag {
  static constexpr Crossing crosses = When;
  static constexpr bool ordered = Ordered;
};

template <class Partition, class Shape = host::Shape>
struct Plan {
  Partition partition;
  Shape shape;
};

/// The outputs of each block of a mesh. Smaller blocks are padded, so this also says how many each has.
template <int Rank>
struct ShapeByBlock : host::Shape {
  /// This process's, and the first index of the first one's outputs.
  Pieces<Rank> blocks;
  std::int64_t first = 0;
  /// Of a window, or 0 on an axis that is reduced.
  Coordinates<Rank, std::int64_t> widths;
};

template <class Inner>
struct WhenEmpty : Inner {
  Empty empty;
};

template <class G>
concept ChoosesEmpty = requires(const G& grouping) { grouping.empty == Empty::keep; };

}  // namespace detail

/// Returns `grouping` with a choice of what a group gets if it has no cells, or only masked ones. `empty` is
/// `Empty::result` for the reducer's usual result, `Empty::zero` for zero, or `Empty::keep` to leave the
/// output of `reduce_into` as it was.
template <detail::Grouping G>
auto when_empty(const G& grouping, Empty empty) {
  return detail::WhenEmpty<G>{grouping, empty};
}

}  // namespace blockfold
