#include <blockfold/detail/host/kernels/hash_kernels.hpp>

#include <cstddef>
#include <cstdint>

#include <blockfold/detail/host/kernels/targets.hpp>
#include <blockfold/detail/reducer/hash_constants.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blockfold/detail/host/kernels/hash_kernels.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include <blockfold/detail/host/kernels/vectors.hpp>

HWY_BEFORE_NAMESPACE();
namespace blockfold::detail::simd::HWY_NAMESPACE {
namespace {

using host::packet_cells;
using WordVector = hn::Vec<Words>;

#if HWY_TARGET == HWY_SCALAR
HWY_INLINE WordVector swap_halves(WordVector x) { return hn::RotateRight<32>(x); }
HWY_INLINE WordVector multiply_lower(WordVector x) {
  return hn::Set(words, (hn::GetLane(x) & 0xffffffffU) * hash::multiplier);
}
#else
constexpr hn::Repartition<std::uint32_t, Words> halves;

HWY_INLINE WordVector swap_halves(WordVector x) {
  return hn::BitCast(words, hn::Shuffle2301(hn::BitCast(halves, x)));
}
HWY_INLINE WordVector multiply_lower(WordVector x) {
  return hn::MulEven(hn::BitCast(halves, x), hn::Set(halves, hash::multiplier));
}
#endif

constexpr int parts = packet_cells / width;

/// Gives every NaN the same bits. A sum is the cheapest way to see that a packet has no NaN.
HWY_INLINE void unify_nans(Vector (&values)[parts]) {
  Vector sum = values[0];
  for (int part = 1; part < parts; ++part) sum = hn::Add(sum, values[part]);
  if (HWY_LIKELY(hn::AllTrue(doubles, hn::Eq(sum, sum)))) return;
  for (Vector& value : values)
    value = hn::IfThenElse(hn::Eq(value, value), value, hn::BitCast(doubles, hn::Set(words, hash::any_nan)));
}

template <class T>
std::uint64_t sum_tile(const host::RawTile& raw, std::uint64_t* keys) {
  const auto tile = typed<T>(raw);
  WordVector sums[vectors];
  for (WordVector& sum : sums) sum = hn::Zero(words);
  WordVector total = hn::Zero(words);
  for (int packet = 0; packet < tile.size / packet_cells; ++packet, keys += packet_cells) {
    tile.prefetch(packet);
    Vector values[parts];
    for (int part = 0; part < parts; ++part) values[part] = load_once(tile.packet(packet) + part * width);
    unify_nans(values);

    // Round by round, so that the processor has several independent chains in view.
    WordVector x[parts];
    for (int part = 0; part < parts; ++part)
      x[part] = hn::Xor(hn::BitCast(words, values[part]), hn::Load(words, keys + part * width));
    for (int round = 0; round < hash::rounds; ++round) {
      for (WordVector& word : x) {
        if (round > 0) word = swap_halves(word);
        word = hn::Xor(word, multiply_lower(word));
      }
    }
    for (int part = 0; part < parts; ++part) {
      WordVector& sum = sums[part % vectors];
      sum = hn::Add(sum, x[part]);
      total = hn::Add(total, sum);
      hn::Store(sum, words, keys + part * width);
    }
  }
  return hn::GetLane(hn::SumOfLanes(words, total));
}

std::uint64_t sum_floats(const host::RawTile& tile, std::uint64_t* keys) {
  return sum_tile<float>(tile, keys);
}
std::uint64_t sum_doubles(const host::RawTile& tile, std::uint64_t* keys) {
  return sum_tile<double>(tile, keys);
}

}  // namespace
}  // namespace blockfold::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blockfold::detail::simd {

HWY_EXPORT(sum_floats);
HWY_EXPORT(sum_doubles);

template <>
std::uint64_t sum_hashes<float>(const host::RawTile& tile, std::uint64_t* words) {
  return HWY_DYNAMIC_DISPATCH(sum_floats)(tile, words);
}

template <>
std::uint64_t sum_hashes<double>(const host::RawTile& tile, std::uint64_t* words) {
  return HWY_DYNAMIC_DISPATCH(sum_doubles)(tile, words);
}

}  // namespace blockfold::detail::simd
#endif
