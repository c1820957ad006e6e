#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include <blockfold/detail/support/floating.hpp>

namespace blockfold::detail {

enum class End : std::uint8_t { least, greatest };

/// The order in which values compete to be the least or the greatest: NaN beats every number, and -0 is less
/// than +0. Values compete as keys; `worst()` is the key that beats none.
template <class T, End Which>
struct Ranking {
  using key_type = T;
  static constexpr T worst_value =
      Which == End::least ? std::numeric_limits<T>::max() : std::numeric_limits<T>::min();

  KOKKOS_FUNCTION static T key(T value) { return value; }
  KOKKOS_FUNCTION static T value(T key) { return key; }
  KOKKOS_FUNCTION static T worst() { return worst_value; }
  KOKKOS_FUNCTION static bool beats(T a, T b) { return Which == End::least ? a < b : a > b; }
};

/// Integer keys put all the rules into one comparison, which -ffast-math leaves alone.
template <Ieee T, End Which>
struct Ranking<T, Which> {
  using key_type = typename Encoding<T>::type;
  static constexpr key_type nan_key = Which == End::least ? ~Encoding<T>::magnitude : Encoding<T>::magnitude;

  KOKKOS_FUNCTION static key_type key(T value) { return is_nan(value) ? nan_key : flip(bits_of(value)); }
  KOKKOS_FUNCTION static T value(key_type key) {
    return Kokkos::bit_cast<T>(key == nan_key ? key_type{Encoding<T>::quiet_nan} : flip(key));
  }
  KOKKOS_FUNCTION static key_type worst() {
    return Which == End::least ? Encoding<T>::infinity : ~Encoding<T>::infinity;
  }
  KOKKOS_FUNCTION static bool beats(key_type a, key_type b) { return Which == End::least ? a < b : a > b; }

 private:
  /// Between sign-and-magnitude and two's complement order, either way.
  KOKKOS_FUNCTION static key_type flip(key_type bits) {
    return bits < 0 ? bits ^ Encoding<T>::magnitude : bits;
  }
};

template <class T, End Which>
  requires(std::is_floating_point_v<T> && !Ieee<T>)
struct Ranking<T, Which> {
  using key_type = T;

  KOKKOS_FUNCTION static T key(T value) { return value; }
  KOKKOS_FUNCTION static T value(T key) { return to_result<T>(key); }
  KOKKOS_FUNCTION static T worst() { return Which == End::least ? infinity<T>() : -infinity<T>(); }
  KOKKOS_FUNCTION static bool beats(T a, T b) {
    if (a < b || a > b) return (a < b) == (Which == End::least);
    // What is left is NaN and the sign of zero, and both survive narrowing.
    using Narrow = Ranking<double, Which>;
    return Narrow::beats(Narrow::key(static_cast<double>(a)), Narrow::key(static_cast<double>(b)));
  }
};

}  // namespace blockfold::detail
