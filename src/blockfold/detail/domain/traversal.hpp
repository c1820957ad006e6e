#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <blockfold/core/box.hpp>

namespace blockfold::detail {

/// The order in which an engine visits the cells of a box. `last_fastest` is index order. `second_fastest`
/// is for a mesh: it takes one block after another, each with its own first index fastest.
enum class Traversal : std::uint8_t { last_fastest, first_fastest, second_fastest };

template <Traversal Order>
using TraversalTag = std::integral_constant<Traversal, Order>;

/// What a type says about the order of its memory. If it is `strided`, only a run-time `Traversal` can tell.
enum class Layout : std::uint8_t { right, left, strided };

template <class T>
concept LeftOrRight = std::is_same_v<T, Kokkos::LayoutLeft> || std::is_same_v<T, Kokkos::LayoutRight>;

template <class KokkosLayout>
inline constexpr Layout layout_of = std::is_same_v<KokkosLayout, Kokkos::LayoutRight>  ? Layout::right
                                    : std::is_same_v<KokkosLayout, Kokkos::LayoutLeft> ? Layout::left
                                                                                       : Layout::strided;

template <class T>
concept PlainView =
    Kokkos::is_view<T>::value && (T::rank() > 0) && !requires(const T& view) { view.ConstDownCast(); };

/// Whether, of a View's axes from `first` on, the first is faster than the last. Those of one cell do not
/// count.
template <class View>
bool strides_rise(const View& view, int first) {
  int last = static_cast<int>(View::rank()) - 1;
  while (first < last && view.extent(first) <= 1) ++first;
  while (first < last && view.extent(last) <= 1) --last;
  return view.stride(first) < view.stride(last);
}

/// Where an axis comes in a traversal, slowest first. It is its own inverse.
KOKKOS_FORCEINLINE_FUNCTION constexpr int arranged_axis(Traversal order, int rank, int axis) {
  const int kept = order == Traversal::last_fastest ? rank : order == Traversal::second_fastest ? 1 : 0;
  return axis < kept ? axis : rank - 1 + kept - axis;
}

/// Puts the axes of a point in the traversal's order, slowest first. It is its own inverse.
template <Traversal Order, int Rank, class Index>
KOKKOS_FORCEINLINE_FUNCTION constexpr Coordinates<Rank, Index> arrange(
    const Coordinates<Rank, Index>& point) {
  if constexpr (Order == Traversal::last_fastest) {
    return point;
  } else {
    Coordinates<Rank, Index> arranged;
    for (int axis = 0; axis < Rank; ++axis) arranged[axis] = point[arranged_axis(Order, Rank, axis)];
    return arranged;
  }
}

template <Traversal Order, int Rank, class Index>
KOKKOS_FORCEINLINE_FUNCTION constexpr Box<Rank, Index> arrange(const Box<Rank, Index>& box) {
  return {arrange<Order>(box.begin), arrange<Order>(box.end)};
}

/// Calls `action(TraversalTag)` with the traversal that follows memory. `order` counts only if that is
/// strided.
template <Layout Memory, int Rank, class Index, class Action>
void follow_memory(const Box<Rank, Index>& /*box*/, [[maybe_unused]] Traversal order, const Action& action) {
  if constexpr (Rank == 1 || Memory == Layout::right) {
    action(TraversalTag<Traversal::last_fastest>{});
  } else if (Memory == Layout::left || order == Traversal::first_fastest) {
    action(TraversalTag<Traversal::first_fastest>{});
  } else if constexpr (Memory == Layout::strided) {
    action(TraversalTag<Traversal::last_fastest>{});
  }
}

/// Splits `total` items into `parts` nearly equal runs, and gives the first item of run `part`.
KOKKOS_INLINE_FUNCTION constexpr std::int64_t share_begin(std::int64_t total, std::int64_t parts,
                                                          std::int64_t part) {
  const std::int64_t extra = total % parts;
  return part * (total / parts) + (part < extra ? part : extra);
}

KOKKOS_INLINE_FUNCTION constexpr std::int64_t divide_up(std::int64_t total, std::int64_t size) {
  return total / size + (total % size != 0 ? 1 : 0);
}

}  // namespace blockfold::detail
