#pragma once

#include <cstdint>
#include <type_traits>

#include <blockfold/detail/domain/shape.hpp>
#include <blockfold/detail/grouping/agreement.hpp>
#include <blockfold/detail/partition/sink.hpp>

// A grouping says which cells share a result. Beside what `GroupingBase` gives, each has:
//
//   check<F, Execution>()           whether it suits such a field; if not, it has reported why
//   rank<F>                         how many axes the output has
//   propose(field, crossing)        this rank's `Agreement`; it throws if the grouping does not fit
//   plan(field, agreed, crossing)   the `Plan`, from the agreement of all the ranks; it does not throw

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

template <class Partition>
struct Plan {
  Partition partition;
  host::Shape shape;
};

template <class Inner>
struct WhenEmpty : Inner {
  Empty empty;
};

template <class G>
concept ChoosesEmpty = requires(const G& grouping) { grouping.empty == Empty::keep; };

}  // namespace detail

/// The same grouping, with a choice of what an output gets if it has no cells, or only masked ones.
template <detail::Grouping G>
auto when_empty(const G& grouping, Empty empty) {
  return detail::WhenEmpty<G>{grouping, empty};
}

}  // namespace blockfold
