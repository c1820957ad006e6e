#pragma once

namespace blockfold {

/// A cell of a field that `weighted` or `by_volume` made: its `value`, and the `weight` that it counts with.
template <class T, class Weight = double>
struct Weighted {
  T value;
  Weight weight;
};

namespace detail {

template <class T>
inline constexpr bool is_weighted = false;

template <class T, class Weight>
inline constexpr bool is_weighted<Weighted<T, Weight>> = true;

template <class T>
struct WithoutWeight {
  using type = T;
};

template <class T, class Weight>
struct WithoutWeight<Weighted<T, Weight>> {
  using type = T;
};

template <class T>
using UnweightedType = typename WithoutWeight<T>::type;

}  // namespace detail
}  // namespace blockfold
