// The vectors of the compiled kernels. There is no guard, because each instruction set includes this again.

#include <cstddef>
#include <cstdint>

#include <blockfold/detail/host/kernels/kernels.hpp>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace blockfold::detail::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::CappedTag<double, lanes>;
using Vector = hn::Vec<Doubles>;
inline constexpr Doubles doubles;
inline constexpr std::ptrdiff_t width = hn::MaxLanes(doubles);
inline constexpr int vectors = lanes / width;

/// Member by member, because one wide load would wait for the caller's narrow stores.
template <class T>
HWY_INLINE host::TypedTile<T> typed(const host::RawTile& tile) {
  return {{tile.packets, tile.size, tile.lead, tile.ahead}};
}

HWY_INLINE Vector load(const double* cells) { return hn::LoadU(doubles, cells); }

HWY_INLINE Vector load(const float* cells) {
  return hn::PromoteTo(doubles, hn::LoadU(hn::Rebind<float, Doubles>(), cells));
}

/// GCC would load a value again for each use, and a load that straddles two cache lines reads both.
template <class T>
HWY_INLINE Vector load_once(const T* cells) {
  Vector values = load(cells);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2 && defined(__GNUC__)
  asm("" : "+v"(values.raw));
#endif
  return values;
}

/// x² less its rounded value, which a double holds exactly.
HWY_INLINE Vector square_error(Vector x, Vector square) {
#if HWY_NATIVE_FMA
  return hn::MulSub(x, x, square);
#else
  const Vector scaled = hn::Mul(x, hn::Set(doubles, 0x1p27 + 1));
  const Vector high = hn::Sub(scaled, hn::Sub(scaled, x));
  const Vector low = hn::Sub(x, high);
  return hn::Add(hn::Add(hn::Sub(hn::Mul(high, high), square), hn::Mul(hn::Add(high, high), low)),
                 hn::Mul(low, low));
#endif
}

using Words = hn::RebindToUnsigned<Doubles>;
inline constexpr Words words;

/// The extremes of twice some values' bits, which drops their signs. Only the upper halves are right, and
/// those hold the exponents.
class ExponentRange {
 public:
  HWY_INLINE ExponentRange() : largest_(hn::Zero(Halves())), smallest_(hn::Not(largest_)) {}

  HWY_INLINE void add(Vector values) {
    const auto sizes = hn::Add(hn::BitCast(words, values), hn::BitCast(words, values));
    largest_ = hn::Max(largest_, hn::BitCast(Halves(), sizes));
    smallest_ = hn::Min(smallest_, hn::BitCast(Halves(), hn::Add(sizes, hn::Set(words, ~std::uint64_t{0}))));
  }

  /// The same, but a zero is the smallest unless it is `expected`.
  HWY_INLINE void add(Vector values, hn::Mask<Doubles> expected) {
    const auto sizes = hn::Add(hn::BitCast(words, values), hn::BitCast(words, values));
    largest_ = hn::Max(largest_, hn::BitCast(Halves(), sizes));
    smallest_ =
        hn::Min(smallest_,
                hn::BitCast(Halves(), hn::Or(sizes, hn::BitCast(words, hn::VecFromMask(doubles, expected)))));
  }

  HWY_INLINE std::uint64_t largest() const {
    return hn::GetLane(hn::MaxOfLanes(words, hn::BitCast(words, largest_)));
  }

  /// Less one, which keeps a zero from being the smallest.
  HWY_INLINE std::uint64_t smallest() const {
    return hn::GetLane(hn::MinOfLanes(words, hn::BitCast(words, smallest_)));
  }

 private:
  // Before AVX-512 only halves have a minimum.
#if HWY_TARGET == HWY_SCALAR
  using Halves = Words;
#else
  using Halves = hn::Repartition<std::uint32_t, Doubles>;
#endif

  hn::Vec<Halves> largest_;
  hn::Vec<Halves> smallest_;
};

}  // namespace blockfold::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
