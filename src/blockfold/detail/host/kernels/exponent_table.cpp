#include <blockfold/detail/host/kernels/exponent_table.hpp>

#include <algorithm>
#include <bit>
#include <iterator>

#include <blockfold/detail/support/compiler_hints.hpp>

namespace blockfold::detail::simd {
namespace {

constexpr int bias = 1075;

/// A sum has wrapped round.
[[gnu::cold, gnu::noinline]] void carry(std::uint64_t entry, const ExactSink& sink) {
  const auto exponent = static_cast<int>(entry & 0x7ffU);
  if (exponent != 0 && exponent != 0x7ff) sink.add_scaled(sink.total, 1, exponent - bias + 64, entry > 0x7ff);
}

}  // namespace

template <class T>
void ExponentTable::add(const host::TypedTile<T>& tile, const ExactSink& sink) {
  if (!in_use_) std::fill(std::begin(sums_), std::end(sums_), 0);
  in_use_ = true;
  constexpr std::uint64_t leading = std::uint64_t{1} << 52U;
  for (int packet = 0; packet < tile.size / host::packet_cells; ++packet) {
    tile.prefetch(packet);
    const T* const cells = tile.packet(packet);
    BLOCKFOLD_UNROLL(16)
    for (int cell = 0; cell < host::packet_cells; ++cell) {
      const auto bits = std::bit_cast<std::uint64_t>(static_cast<double>(cells[cell]));
      const std::uint64_t entry = bits >> 52U;
      const std::uint64_t mantissa = (bits & (leading - 1)) | leading;
      sums_[entry] += mantissa;
      if (sums_[entry] < mantissa) [[unlikely]]
        carry(entry, sink);
    }
  }
}

template void ExponentTable::add(const host::TypedTile<float>&, const ExactSink&);
template void ExponentTable::add(const host::TypedTile<double>&, const ExactSink&);

void ExponentTable::drain(const ExactSink& sink) {
  if (!in_use_) return;
  in_use_ = false;
  for (const int first : {0, exponents}) {
    std::uint64_t* const sums = sums_ + first;
    sums[0] = sums[exponents - 1] = 0;
    // The halves of 32 neighbouring sums, each shifted to the lowest one's exponent, fit in 64 bits.
    for (int lowest = 0; lowest < exponents; lowest += 32) {
      std::uint64_t lower = 0;
      std::uint64_t upper = 0;
      BLOCKFOLD_UNROLL(32)
      for (int step = 31; step >= 0; --step) {
        lower = 2 * lower + (sums[lowest + step] & 0xffffffffU);
        upper = 2 * upper + (sums[lowest + step] >> 32U);
      }
      if (lower != 0) sink.add_scaled(sink.total, lower, lowest - bias, first != 0);
      if (upper != 0) sink.add_scaled(sink.total, upper, lowest - bias + 32, first != 0);
    }
  }
}

}  // namespace blockfold::detail::simd
