// Sums with no rounding, in vectors. There is no guard, because each instruction set includes this again, and
// it brings staging.hpp and vectors.hpp with it.
//
// Adding 1.5 × 2^(u + 52) to a value below 2^(u + 51) rounds it to a multiple of 2^u, and leaves that
// multiple in the low bits of the sum, where integer additions total it. Subtracting gives the remainder
// exactly. After a few such rounds the remainders span so few bits that plain additions of them cannot round.

#include <bit>
#include <cstdint>
#include <numeric>

#include <blockfold/detail/host/kernels/exact_kernels.hpp>
#include <blockfold/detail/host/kernels/staging.hpp>

HWY_BEFORE_NAMESPACE();
namespace blockfold::detail::simd::HWY_NAMESPACE {

/// A lane takes 128 remainders of a tile, which costs 7 of its 53 bits.
inline constexpr int remainder_bits = 46;
inline constexpr int most_rounds = 3;
static_assert(host::max_tile_cells <= 128 * lanes);

/// How many rounds hold multiples of 2^`bottom` that are below 2^`top`.
HWY_INLINE int rounds_for(int top, int bottom) {
  const int rounds = (top - bottom - remainder_bits + round_bits - 1) / round_bits;
  return rounds > 1 ? rounds : 1;
}

struct RoundSums {
  /// For each round, the sum of the shifted values' bits.
  std::uint64_t bits[most_rounds];
  alignas(64) double remainders[lanes];

  /// `count` is how many values there were.
  void deliver(int count, const ExponentWindow& window, const ExactSink& sink) const {
    const auto add = [&](std::uint64_t multiple, int exponent) {
      const bool negative = multiple >> 63U != 0;
      sink.add_scaled(sink.total, negative ? 0 - multiple : multiple, exponent, negative);
    };
    for (int round = 0; round < window.rounds; ++round)
      add(bits[round] - std::bit_cast<std::uint64_t>(shifter(window.top, round)) * count,
          window.top - (round + 1) * round_bits);
    const int unit = window.top - window.rounds * round_bits - remainder_bits;
    const auto scale = std::bit_cast<double>(static_cast<std::uint64_t>(1023 - unit) << 52U);
    std::int64_t rest = 0;
    for (const double lane : remainders) rest += static_cast<std::int64_t>(lane * scale);
    add(static_cast<std::uint64_t>(rest), unit);
  }
};

/// The sums of one tile, in registers.
template <int Rounds>
class Peeler {
 public:
  HWY_INLINE explicit Peeler(int top) {
    for (int round = 0; round < Rounds; ++round) {
      shifters_[round] = hn::Set(doubles, shifter(top, round));
      multiples_[round] = hn::Zero(words);
    }
    for (auto& part : remainders_) part = hn::Zero(doubles);
  }

  /// `part` counts the vectors of a packet.
  HWY_INLINE void add(Vector values, int part) {
    for (int round = 0; round < Rounds; ++round) {
      const auto shifted = hn::Add(values, shifters_[round]);
      multiples_[round] = hn::Add(multiples_[round], hn::BitCast(words, shifted));
      values = hn::Sub(values, hn::Sub(shifted, shifters_[round]));
    }
    if constexpr (Rounds > 0) remainders_[part % vectors] = hn::Add(remainders_[part % vectors], values);
  }

  HWY_INLINE void store(RoundSums& sums) const {
    for (int round = 0; round < Rounds; ++round) {
      // On AVX-512 `SumOfLanes` adds signed integers, which may not wrap.
      alignas(64) std::uint64_t lane[width];
      hn::Store(multiples_[round], words, lane);
      sums.bits[round] = std::accumulate(lane, lane + width, std::uint64_t{0});
    }
    for (int part = 0; part < vectors; ++part)
      hn::Store(remainders_[part], doubles, sums.remainders + part * width);
  }

 private:
  Vector shifters_[most_rounds];
  hn::Vec<Words> multiples_[most_rounds];
  Vector remainders_[vectors];
};

}  // namespace blockfold::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
