#pragma once

#include <Kokkos_Core.hpp>

#include <blockfold/core/numeric_traits.hpp>

namespace blockfold {

/// A number that is stored as a `float`, and whose reductions need be right only to about three digits. It
/// converts to and from `float` implicitly.
class RelaxedFloat {
 public:
  RelaxedFloat() = default;
  KOKKOS_FORCEINLINE_FUNCTION constexpr RelaxedFloat(float value) : value_(value) {}
  KOKKOS_FORCEINLINE_FUNCTION constexpr operator float() const { return value_; }

 private:
  float value_;
};

template <>
struct NumericTraits<RelaxedFloat> : NumericTraits<float> {
  static constexpr double epsilon = 0x1p-10;
};

}  // namespace blockfold
