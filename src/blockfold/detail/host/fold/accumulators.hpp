#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <blockfold/detail/host/load/columns.hpp>
#include <blockfold/detail/reducer/leaves.hpp>
#include <blockfold/detail/support/compiler_hints.hpp>
#include <blockfold/reducer/moments.hpp>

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

/// Those of all the leaves in a list.
template <class Leaves, class T, bool Several = HasParts<UnweightedType<T>> && !is_complex<UnweightedType<T>>,
          class Indices = std::make_index_sequence<Leaves::size>>
class Accumulators;

template <class... Leaves, class T, bool Several, std::size_t... I>
class Accumulators<List<Leaves...>, T, Several, std::index_sequence<I...>> {
  template <class Leaf>
  using Of = Accumulator<typename Leaf::type, typename Leaf::template CellType<T>, Several>;

 public:
  static constexpr Needs needs = (Of<Leaves>::needs | ...);

  template <class Root>
  explicit Accumulators(const Root& root) : all_{{Of<Leaves>(Leaves::reducer_in(root))}...} {}

  template <class Root>
  [[gnu::always_inline]] void add(const Root& root, std::ptrdiff_t lane, const T& cell, bool kept) {
    (item<I>(all_).add(Leaves::reducer_in(root), lane,
                       apply_projections(typename Leaves::projections{}, cell), kept),
     ...);
  }

  template <class Root>
  [[gnu::always_inline]] void collapse(const Root& root) {
    (item<I>(all_).collapse(Leaves::reducer_in(root)), ...);
  }

  /// Gives the tile's state to the aggregator of each leaf that has an accumulator.
  template <class Root, class Aggregators, class Cells>
  void deliver(const Root& root, Aggregators& aggregators, int count, int size, const Cells& cell_at) const {
    const auto one = [&]<class Leaf>(Leaf, const auto& accumulator, [[maybe_unused]] auto& aggregator) {
      [[maybe_unused]] const auto& reducer = Leaf::reducer_in(root);
      [[maybe_unused]] const auto projected = [&](int index) {
        return apply_projections(typename Leaf::projections{}, cell_at(index));
      };
      if constexpr (requires { accumulator.elements; }) {
        accumulator.deliver(reducer, aggregator, count, size, projected);
      } else if constexpr (!Of<Leaf>::needs.tile) {
        aggregator.add_state(reducer, accumulator.state(reducer, count, size, projected));
      }
    };
    (one(Leaves{}, item<I>(all_), item<I>(aggregators)), ...);
  }

  /// Adds the tile's state to one of the root's. Every leaf has an accumulator.
  template <class Root, class State, class Cells>
  void merge_into(const Root& root, State& state, int count, int size, const Cells& cell_at) const {
    const auto one = [&]<class Leaf>(Leaf, const auto& accumulator) {
      const auto& reducer = Leaf::reducer_in(root);
      const auto projected = [cell_at](int index) {
        return apply_projections(typename Leaf::projections{}, cell_at(index));
      };
      if constexpr (requires { accumulator.elements; }) {
        accumulator.merge_into(reducer, Leaf::state_in(state), count, size, projected);
      } else {
        reducer.merge(Leaf::state_in(state), accumulator.state(reducer, count, size, projected));
      }
    };
    (one(Leaves{}, item<I>(all_)), ...);
  }

 private:
  Pack<Of<Leaves>...> all_;
};

template <class Element, std::size_t Count, class T, bool Several>
  requires is_columnar<T>
struct Accumulator<Replicated<Element, Count>, T, Several> {
  using Reducer = Replicated<Element, Count>;
  using OfElement = Accumulators<LeavesOf<Element>, PartType<T, 0>, Several>;
  using All = std::make_index_sequence<Count>;
  static constexpr Needs needs = OfElement::needs;

  OfElement elements[Count];

  explicit Accumulator(const Reducer& reducer) : Accumulator(reducer.element, All{}) {}

  [[gnu::always_inline]] void add(const Reducer& reducer, std::ptrdiff_t lane, const T& cell, bool kept) {
    add(reducer.element, lane, cell, kept, All{});
  }

  [[gnu::always_inline]] void collapse(const Reducer& reducer) {
    for (OfElement& element : elements) element.collapse(reducer.element);
  }

  template <class Aggregator, class Cells>
  void deliver(const Reducer& reducer, Aggregator& aggregator, int count, int size,
               const Cells& cell_at) const {
    for (std::size_t n = 0; n < Count; ++n)
      elements[n].deliver(reducer.element, aggregator.elements[n], count, size, element_at(cell_at, n));
  }

  template <class Cells>
  void merge_into(const Reducer& reducer, typename Reducer::state_type& states, int count, int size,
                  const Cells& cell_at) const {
    for (std::size_t n = 0; n < Count; ++n)
      elements[n].merge_into(reducer.element, states[n], count, size, element_at(cell_at, n));
  }

 private:
  template <class Cells>
  static auto element_at(const Cells& cell_at, std::size_t n) {
    return [cell_at, n](int index) {
      const T cell = cell_at(index);
      return PartType<T, 0>(element_of(cell, n));
    };
  }

  template <std::size_t... I>
  Accumulator(const Element& element, std::index_sequence<I...> /*all*/)
      : elements{(static_cast<void>(I), OfElement(element))...} {}

  template <std::size_t... I>
  [[gnu::always_inline]] void add(const Element& element, std::ptrdiff_t lane, const T& cell, bool kept,
                                  std::index_sequence<I...> /*all*/) {
    (elements[I].add(element, lane, part_of<I>(cell), kept), ...);
  }
};

}  // namespace blockfold::detail::host
