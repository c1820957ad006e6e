// The vectors of the compiled kernels. There is no guard, because each instruction set includes this again.

#include <cstddef>

#include <blockfold/engine/simd/kernels.hpp>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace blockfold::detail::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::CappedTag<double, lanes>;
using Vector = hn::Vec<Doubles>;
inline constexpr Doubles doubles;
inline constexpr std::ptrdiff_t width = hn::MaxLanes(doubles);
inline constexpr int vectors = lanes / width;

HWY_INLINE Vector load(const double* cells) { return hn::LoadU(doubles, cells); }

HWY_INLINE Vector load(const float* cells) {
  return hn::PromoteTo(doubles, hn::LoadU(hn::Rebind<float, Doubles>(), cells));
}

}  // namespace blockfold::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
