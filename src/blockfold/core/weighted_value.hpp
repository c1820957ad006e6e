#pragma once

namespace blockfold {

/// A cell of a field that `weighted` made.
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

}  // namespace detail
}  // namespace blockfold
