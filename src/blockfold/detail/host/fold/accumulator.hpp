#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include <blockfold/detail/support/compiler_hints.hpp>
#include <blockfold/reducer/extrema.hpp>
#include <blockfold/reducer/moments.hpp>
#include <blockfold/reducer/norms.hpp>

// Where it can, the loop that evaluates a field adds each cell straight to an accumulator: a few dozen
// partial totals, the lanes, in the L1 cache. Neighbouring cells go to neighbouring lanes, so the compiler
// vectorises that as it would a copy, and the bits do not depend on the width of the vectors.
//
// `Accumulator<Reducer, T, Several>` is that of one leaf, for cells of type `T`. `Several` says that they are
// one value of many. It has:
//
//   needs                                         what else the loop must do for it
//   add(reducer, lane, cell, kept)                with no branch. A cell that is not kept has been zeroed.
//   collapse(reducer)                             at the end of a tile, merges the lanes and empties them
//   state(reducer, count, size, cell_at)          that of the tile's `count` kept cells, out of `size`

namespace blockfold::detail::host {

/// The lanes that whole vectors take in turn, so that none waits for the one before. Eight more follow for
/// the ends of rows.
inline constexpr int rotating_lanes = 32;
inline constexpr int all_lanes = rotating_lanes + 8;

struct Needs {
  /// The leaf has no accumulator, and is folded from a tile.
  bool tile = false;
  /// `state` may read the cells again, by `cell_at(index)`.
  bool cells = false;
  bool count = false;

  friend constexpr Needs operator|(Needs a, Needs b) {
    return {a.tile || b.tile, a.cells || b.cells, a.count || b.count};
  }
};

template <class Total>
struct Lanes {
  alignas(64) Total lanes[all_lanes];
  Total total;

  explicit Lanes(Total identity = 0) : total(identity) {
    for (Total& lane : lanes) lane = identity;
  }

  template <class Merge>
  [[gnu::always_inline]] void collapse(Total identity, const Merge& merge) {
    Total four[4];
    BLOCKFOLD_UNROLL(1)
    for (int lane = 0; lane < 4; ++lane) {
      const auto pair = [&](int first) __attribute__((always_inline)) {
        return merge(lanes[first + lane], lanes[first + lane + 4]);
      };
      four[lane] = merge(merge(merge(pair(0), pair(8)), merge(pair(16), pair(24))), pair(rotating_lanes));
    }
    for (Total& lane : lanes) lane = identity;
    total = merge(merge(four[0], four[2]), merge(four[1], four[3]));
  }

  [[gnu::always_inline]] void collapse() {
    collapse(0, [](Total a, Total b) { return a + b; });
  }
};

struct NoLanes {
  template <class Reducer>
  explicit NoLanes(const Reducer& /*reducer*/) {}

  template <class Reducer, class T>
  static void add(const Reducer& /*reducer*/, std::ptrdiff_t /*lane*/, const T& /*cell*/, bool /*kept*/) {}

  template <class Reducer>
  static void collapse(const Reducer& /*reducer*/) {}
};

template <class Reducer, class T, bool Several>
struct Accumulator : NoLanes {
  static constexpr Needs needs{.tile = true};

  using NoLanes::NoLanes;
};

template <class T, bool Several>
struct Accumulator<Counting, T, Several> : NoLanes {
  static constexpr Needs needs{.count = true};

  using NoLanes::NoLanes;

  template <class Cells>
  static std::int64_t state(const Counting& /*reducer*/, int count, int /*size*/, const Cells& /*cell_at*/) {
    return count;
  }
};

/// A built-in reducer whose state is one number: a sum, an extremum, a fold of bits or a count of matches.
template <class Reducer>
concept OfOneNumber = std::is_arithmetic_v<typename Reducer::state_type> &&
                      !std::is_same_v<Reducer, Counting> && requires { Reducer::identity(); };

template <OfOneNumber Reducer, class T, bool Several>
class Accumulator<Reducer, T, Several> {
  using State = typename Reducer::state_type;

 public:
  static constexpr Needs needs{};

  explicit Accumulator(const Reducer& /*reducer*/) : lanes_(Reducer::identity()) {}

  [[gnu::always_inline]] void add(const Reducer& reducer, std::ptrdiff_t lane, const T& cell, bool kept) {
    State state = lanes_.lanes[lane];
    // A sum that rounds may as well add the zero, and could not be vectorised with a condition.
    if (kept || Reducer::rounds) reducer.add(state, cell, 0);
    lanes_.lanes[lane] = state;
  }

  [[gnu::always_inline]] void collapse(const Reducer& /*reducer*/) {
    lanes_.collapse(Reducer::identity(), [](State a, State b) {
      Reducer::merge(a, b);
      return a;
    });
  }

  template <class Cells>
  State state(const Reducer& /*reducer*/, int /*count*/, int /*size*/, const Cells& /*cell_at*/) const {
    return lanes_.total;
  }

 private:
  Lanes<State> lanes_;
};

/// Adds in `Real`, and adds the cells again with scaling if the total shows that the range of `Real` was not
/// enough. A weighted sum of several values would have to store every cell for that second pass, which slows
/// the usual case, so such a sum overflows as an unweighted one does.
template <class N, class Real, Summand Kind, bool Rescaled, class T, bool Several>
class Accumulator<ScaledTotal<N, Real, Kind, Rescaled>, T, Several> {
  using Reducer = ScaledTotal<N, Real, Kind, Rescaled>;

 public:
  static constexpr Needs needs{.cells = !Several || Rescaled || Kind == Summand::value};

  explicit Accumulator(const Reducer& /*reducer*/) {}

  [[gnu::always_inline]] void add(const Reducer& /*reducer*/, std::ptrdiff_t lane, const T& cell,
                                  bool /*kept*/) {
    lanes_.lanes[lane] += Reducer::template term<Real>(cell);
  }

  [[gnu::always_inline]] void collapse(const Reducer& /*reducer*/) { lanes_.collapse(); }

  template <class Cells>
  Scaled<Real> state(const Reducer& /*reducer*/, int /*count*/, [[maybe_unused]] int size,
                     [[maybe_unused]] const Cells& cell_at) const {
    if constexpr (needs.cells) {
      if (!Reducer::is_safe(lanes_.total)) return add_again(size, cell_at);
    }
    return {lanes_.total};
  }

 private:
  template <class Cells>
  [[gnu::noinline]] Scaled<Real> add_again(int size, const Cells& cell_at) const {
    if constexpr (Rescaled) {
      // A variable that is zero everywhere is common.
      double others = 0;
      for (int index = 0; index < size; ++index) others = N::read(cell_at(index).value) == 0 ? others : 1;
      if (others == 0) return {lanes_.total};
    }
    Scaled<Real> total;
    for (int index = 0; index < size; ++index) Reducer::add(total, cell_at(index), 0);
    return total;
  }

  Lanes<Real> lanes_;
};

/// Vectors have no carry. A tile of narrow cells cannot overflow one word, and for wide ones the sum of their
/// upper halves tells how often it has wrapped.
template <class N, class Result, bool Magnitudes, class T, bool Several>
  requires std::is_same_v<typename IntegerTotal<N, Result, Magnitudes>::state_type, DoubleWord<std::uint64_t>>
class Accumulator<IntegerTotal<N, Result, Magnitudes>, T, Several> {
  using Reducer = IntegerTotal<N, Result, Magnitudes>;
  using Total = DoubleWord<std::uint64_t>;
  static constexpr bool wide = !std::is_integral_v<typename N::value> || WideIntegers<N>;
  /// Before AVX-512 vectors shift only unsigned words, so a signed one is first made positive.
  static constexpr std::uint64_t bias =
      std::is_signed_v<decltype(Reducer::term(std::declval<T>()))> ? std::uint64_t{1} << 63U : 0;

 public:
  static constexpr Needs needs{};

  explicit Accumulator(const Reducer& /*reducer*/) {}

  [[gnu::always_inline]] void add(const Reducer& /*reducer*/, std::ptrdiff_t lane, const T& cell,
                                  bool /*kept*/) {
    const auto term = static_cast<std::uint64_t>(Reducer::term(cell));
    whole_.lanes[lane] += term;
    if constexpr (wide) upper_.lanes[lane] += (term ^ bias) >> 32U;
  }

  [[gnu::always_inline]] void collapse(const Reducer& /*reducer*/) {
    whole_.collapse();
    if constexpr (wide) upper_.collapse();
  }

  template <class Cells>
  Total state(const Reducer& /*reducer*/, int /*count*/, int size, const Cells& /*cell_at*/) const {
    if (!wide) return Total::of(static_cast<std::int64_t>(whole_.total));
    const auto halves =
        static_cast<std::int64_t>(upper_.total - (bias >> 32U) * static_cast<std::uint64_t>(size));
    Total total{static_cast<std::uint64_t>(halves) << 32U, halves >> 32};
    total.add({whole_.total - total.low, 0});
    return total;
  }

 private:
  Lanes<std::uint64_t> whole_;
  Lanes<std::uint64_t> upper_;
};

/// `Sum` and `NormL1` of signed integers.
template <class Tag, class N, class T, bool Several>
  requires requires { typename Builtin<Tag, N>::integer_total; }
struct Accumulator<Builtin<Tag, N>, T, Several>
    : Accumulator<typename Builtin<Tag, N>::integer_total, T, Several> {
  using Accumulator<typename Builtin<Tag, N>::integer_total, T, Several>::Accumulator;
};

template <class N, class T, bool Several>
  requires(!Accumulator<TotalForMean<N>, T, Several>::needs.tile)
class Accumulator<Builtin<Mean, N>, T, Several> {
  using Reducer = Builtin<Mean, N>;
  using Total = TotalForMean<N>;

 public:
  static constexpr Needs needs = Accumulator<Total, T, Several>::needs | Needs{.count = true};

  explicit Accumulator(const Reducer& /*reducer*/) : sum_(Total{}) {}

  [[gnu::always_inline]] void add(const Reducer& /*reducer*/, std::ptrdiff_t lane, const T& cell, bool kept) {
    sum_.add(Total{}, lane, cell, kept);
  }

  [[gnu::always_inline]] void collapse(const Reducer& /*reducer*/) { sum_.collapse(Total{}); }

  template <class Cells>
  typename Reducer::state_type state(const Reducer& /*reducer*/, int count, int size,
                                     const Cells& cell_at) const {
    return {sum_.state(Total{}, count, size, cell_at), count};
  }

 private:
  Accumulator<Total, T, Several> sum_;
};

/// An extremum of `float` or `double`. The reducer's own keys choose among NaN and the two signs, which the
/// compiler turns into a dozen vector instructions. These keys take only arithmetic: they are in the same
/// order, but turned round so that -inf is the least and the NaNs of either sign are above +inf.
template <class Tag, class N, class T, bool Several>
  requires OneOf<Tag, Min, Max, NormLinf> && Ieee<typename N::value>
class Accumulator<Builtin<Tag, N>, T, Several> {
  using Reducer = Builtin<Tag, N>;
  using Value = typename N::value;
  using Key = typename Encoding<Value>::type;
  using Word = std::make_unsigned_t<Key>;
  static constexpr Key worst = std::numeric_limits<Key>::min();
  static constexpr Word sign = static_cast<Word>(worst);
  static constexpr Word negative_nans = (Word{1} << Encoding<Value>::fraction_bits) - 1;
  /// The least value is the greatest of the negated ones.
  static constexpr Word negation = std::is_same_v<Tag, Min> ? sign : 0;

 public:
  static constexpr Needs needs{};

  explicit Accumulator(const Reducer& /*reducer*/) : lanes_(worst) {}

  [[gnu::always_inline]] void add(const Reducer& /*reducer*/, std::ptrdiff_t lane, const T& cell, bool kept) {
    const auto bits = static_cast<Word>(bits_of(N::read(cell)));
    const Word key = flip(std::is_same_v<Tag, NormLinf> ? bits & ~sign : bits ^ negation) - negative_nans;
    const Word keep = -static_cast<Word>(kept);
    lanes_.lanes[lane] = greater(lanes_.lanes[lane], static_cast<Key>(((key ^ sign) & keep) ^ sign));
  }

  [[gnu::always_inline]] void collapse(const Reducer& /*reducer*/) {
    lanes_.collapse(worst, [](Key a, Key b) { return greater(a, b); });
  }

  template <class Cells>
  Key state(const Reducer& /*reducer*/, int /*count*/, int /*size*/, const Cells& /*cell_at*/) const {
    const Word bits = flip(static_cast<Word>(lanes_.total) + negative_nans) ^ negation;
    Key best = Reducer::identity();
    Reducer::merge(best, Reducer::Order::key(Kokkos::bit_cast<Value>(bits)));
    return best;
  }

 private:
  [[gnu::always_inline]] static Key greater(Key a, Key b) { return a > b ? a : b; }

  /// Between sign-and-magnitude and two's complement order, either way.
  [[gnu::always_inline]] static Word flip(Word bits) {
    return bits ^ ((bits & sign) - (bits >> std::numeric_limits<Key>::digits));
  }

  Lanes<Key> lanes_;
};

}  // namespace blockfold::detail::host
