// A tile whose values lie in a few planes is peeled into their digits, as in peeling.hpp. In any other, each
// value is cut into the two digits that it reaches.

#include <blockfold/detail/host/kernels/digit_kernels.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include <blockfold/detail/host/kernels/targets.hpp>
#include <blockfold/detail/support/compiler_hints.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blockfold/detail/host/kernels/digit_kernels.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include <blockfold/detail/host/kernels/staging.hpp>

HWY_BEFORE_NAMESPACE();
namespace blockfold::detail::simd::HWY_NAMESPACE {
namespace {

using host::DigitTable;
using host::packet_cells;
using host::TileOutputs;
using Digits = hn::Vec<Words>;

constexpr int digit_bits = DigitTable::digit_bits;
constexpr int packet_digits = 2 * packet_cells;

/// Above so many planes, it is quicker to cut each value than to peel them all: for runs, and for scattered
/// values.
constexpr int most_planes_in_runs = 5;
constexpr int most_planes_scattered = 2;

/// The order of lanes that makes `Pairs` keep that of the values.
template <class V>
HWY_INLINE V for_pairing(V values) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (width > 2) {
    alignas(64) static constexpr std::int64_t order[] = {0, width / 2, 1, width / 2 + 1, 2, 6, 3, 7};
    return hn::TableLookupLanes(values, hn::SetTableIndices(hn::DFromV<V>(), order));
  }
#endif
  return values;
}

/// A vector's worth of pairs.
struct Pairs {
  Digits halves[2] = {};

  HWY_INLINE Pairs(Digits lower, Digits upper) {
#if HWY_TARGET == HWY_SCALAR
    halves[0] = lower;
    halves[1] = upper;
#else
    halves[0] = hn::InterleaveLower(words, lower, upper);
    halves[1] = hn::InterleaveUpper(words, lower, upper);
#endif
  }

  HWY_INLINE void store(std::uint64_t* to) const {
    hn::Store(halves[0], words, to);
    hn::Store(halves[1], words, to + width);
  }
};

/// Adds to digits, and notes whether any must carry.
template <class Tag>
class Adder {
 public:
  HWY_INLINE Adder() : seen_(hn::Zero(Tag())) {}

  HWY_INLINE void add(std::uint64_t* digits, hn::Vec<Tag> amounts) {
    const auto sums = hn::Add(hn::LoadU(Tag(), digits), amounts);
    hn::StoreU(sums, Tag(), digits);
    seen_ = hn::Or(seen_, sums);
  }

  HWY_INLINE void add(std::uint64_t* digits, const Pairs& pairs) {
    add(digits, pairs.halves[0]);
    add(digits + width, pairs.halves[1]);
  }

  HWY_INLINE void add_pair(std::uint64_t* digits, const std::uint64_t* amounts) {
    for (std::size_t at = 0; at < 2; at += hn::MaxLanes(Tag()))
      add(digits + at, hn::Load(Tag(), amounts + at));
  }

  HWY_INLINE bool must_carry() const {
    const hn::RebindToSigned<Tag> integers;
    return !hn::AllFalse(integers, hn::Lt(hn::BitCast(integers, seen_), hn::Zero(integers)));
  }

 private:
  hn::Vec<Tag> seen_;
};

using PairAdder = Adder<hn::CappedTag<std::uint64_t, 2>>;

/// Peels the two digits of one plane off values that are at most 2^51 units of the upper.
class PlanePeeler {
 public:
  HWY_INLINE PlanePeeler(DigitTable& table, int plane)
      : table_(&table),
        pairs_(table.plane(plane)),
        plane_(plane),
        lower_(shifter_of(plane)),
        upper_(shifter_of(plane + 1)) {}

  /// Adds the values to one output.
  HWY_INLINE void along(const double* values, int count, std::ptrdiff_t output,
                        Prefetcher& prefetcher) const {
    Digits lower = hn::Zero(words);
    Digits upper = lower;
    const auto add = [&](Vector part) HWY_ATTR {
      upper = hn::Add(upper, peel(part, upper_));
      lower = hn::Add(lower, peel(part, lower_));
    };
    std::ptrdiff_t done = 0;
    for (; done + packet_cells <= count; done += packet_cells) {
      prefetcher.step();
      BLOCKFOLD_UNROLL(4)
      for (std::ptrdiff_t at = 0; at < packet_cells; at += width) add(load(values + done + at));
    }
    for (; done < count; done += width) add(load_first(values + done, count - done));
    // On AVX-512 `SumOfLanes` adds signed integers, which these are.
    table_->add_pair(plane_, output, hn::GetLane(hn::SumOfLanes(words, lower)),
                     hn::GetLane(hn::SumOfLanes(words, upper)));
  }

  /// To consecutive outputs.
  HWY_INLINE void across(const double* values, int count, std::ptrdiff_t output,
                         Prefetcher& prefetcher) const {
    Adder<Words> adder;
    std::uint64_t* const first = pairs_ + 2 * output;
    std::ptrdiff_t done = 0;
    for (; done + packet_cells <= count; done += packet_cells) {
      prefetcher.step();
      for_pairs(values + done, [&](std::ptrdiff_t at, const Pairs& pairs)
                                   HWY_ATTR { adder.add(first + 2 * (done + at), pairs); });
    }
    for (; done < count; done += width) {
      Vector part = for_pairing(load_first(values + done, count - done));
      const Digits upper = peel(part, upper_);
      adder.add(first + 2 * done, Pairs(peel(part, lower_), upper));
    }
    if (adder.must_carry()) [[unlikely]] {
      for (int at = 0; at < count; ++at) table_->carry(plane_, output + at);
    }
  }

  /// Several rows of `count` values to the same consecutive outputs. They are summed in registers first.
  HWY_INLINE void across_rows(const double* values, int count, int rows, std::ptrdiff_t output,
                              Prefetcher& prefetcher) const {
    Adder<Words> adder;
    const auto bias_of = [rows](Vector shifter) HWY_ATTR {
      return hn::Set(words, 0 - hn::GetLane(hn::BitCast(words, shifter)) * rows);
    };
    const Digits biases[] = {bias_of(lower_), bias_of(upper_)};
    const auto add_columns = [&]<int Vectors>(std::ptrdiff_t first, const auto& load_at) HWY_ATTR {
      Digits lower[Vectors];
      Digits upper[Vectors];
      for (int n = 0; n < Vectors; ++n) {
        lower[n] = biases[0];
        upper[n] = biases[1];
      }
      for (std::ptrdiff_t row = 0; row < rows; ++row) {
        if constexpr (Vectors * width == packet_cells) prefetcher.step();
        for (int n = 0; n < Vectors; ++n) {
          const Vector part = load_at(values + row * count + first + n * width);
          const Vector shifted = hn::Add(part, upper_);
          upper[n] = hn::Add(upper[n], hn::BitCast(words, shifted));
          lower[n] =
              hn::Add(lower[n], hn::BitCast(words, hn::Add(hn::Sub(part, hn::Sub(shifted, upper_)), lower_)));
        }
      }
      for (int n = 0; n < Vectors; ++n)
        adder.add(pairs_ + 2 * (output + first + n * width),
                  Pairs(for_pairing(lower[n]), for_pairing(upper[n])));
    };
    std::ptrdiff_t done = 0;
    for (; done + packet_cells <= count; done += packet_cells)
      add_columns.template operator()<packet_cells / width>(
          done, [](const double* at) HWY_ATTR { return load_once(at); });
    for (; done < count; done += width)
      add_columns.template operator()<1>(
          done, [&](const double* at) HWY_ATTR { return load_first(at, count - done); });
    if (adder.must_carry()) [[unlikely]] {
      for (int at = 0; at < count; ++at) table_->carry(plane_, output + at);
    }
  }

  /// Up to a packet, with an output for each value. Neighbours go to copies that are `step` apart.
  HWY_INLINE void scatter(const double* values, int count, const int* outputs, std::ptrdiff_t step) const {
    alignas(64) std::uint64_t amounts[packet_digits];
    for_pairs(values, [&](std::ptrdiff_t at, const Pairs& pairs) HWY_ATTR { pairs.store(amounts + 2 * at); });
    PairAdder adder;
    std::uint64_t* const copies[] = {pairs_, pairs_ + 2 * step, pairs_ + 4 * step, pairs_ + 6 * step};
    BLOCKFOLD_UNROLL(16)
    for (std::ptrdiff_t lane = 0; lane < count; ++lane)
      adder.add_pair(copies[lane % 4] + 2 * std::size_t{static_cast<unsigned>(outputs[lane])},
                     amounts + 2 * lane);
    if (adder.must_carry()) [[unlikely]] {
      for (int lane = 0; lane < count; ++lane) table_->carry(plane_, outputs[lane] + lane % 4 * step);
    }
  }

  /// Leaves of each value what lies below the plane.
  HWY_INLINE void remove(double* values, int count) const {
    for (int at = 0; at < count; at += width) {
      Vector part = load(values + at);
      peel(part, upper_);
      peel(part, lower_);
      hn::Store(part, doubles, values + at);
    }
  }

 private:
  HWY_INLINE static Vector shifter_of(int plane) {
    const int biased = DigitTable::unit_of(plane) + 52 + 1023;
    return hn::Set(
        doubles, std::bit_cast<double>(static_cast<std::uint64_t>(biased) << 52U | std::uint64_t{1} << 51U));
  }

  HWY_INLINE static Digits digits_of(Vector shifted, Vector shifter) {
    return hn::Sub(hn::BitCast(words, shifted), hn::BitCast(words, shifter));
  }

  HWY_INLINE static Digits peel(Vector& values, Vector shifter) {
    const Vector shifted = hn::Add(values, shifter);
    values = hn::Sub(values, hn::Sub(shifted, shifter));
    return digits_of(shifted, shifter);
  }

  /// Calls `use(at, pairs)` for each vector of a packet. It goes step by step through all of them, so that
  /// the processor has several independent chains in view.
  template <class Use>
  HWY_INLINE void for_pairs(const double* values, const Use& use) const {
    constexpr int count = packet_cells / width;
    Vector rest[count];
    Vector upper[count];
    for (int n = 0; n < count; ++n) rest[n] = for_pairing(load(values + n * width));
    for (int n = 0; n < count; ++n) upper[n] = hn::Add(rest[n], upper_);
    for (int n = 0; n < count; ++n) rest[n] = hn::Sub(rest[n], hn::Sub(upper[n], upper_));
    for (Vector& part : rest) part = hn::Add(part, lower_);
    for (int n = 0; n < count; ++n)
      use(n * width, Pairs(digits_of(rest[n], lower_), digits_of(upper[n], upper_)));
  }

  HWY_INLINE static Vector load_first(const double* values, std::ptrdiff_t count) {
    return hn::IfThenElseZero(hn::FirstN(doubles, static_cast<std::size_t>(count)), load(values));
  }

  DigitTable* table_;
  std::uint64_t* pairs_;
  int plane_;
  Vector lower_;
  Vector upper_;
};

/// Whether a packet's outputs are `Step` apart, which is 0 or 1.
template <int Step>
HWY_INLINE bool evenly_spaced(const int* outputs) {
  const hn::CappedTag<int, packet_cells> integers;
  constexpr int count = hn::MaxLanes(integers);
  auto differences = hn::Zero(integers);
  for (int at = 0; at < packet_cells; at += count) {
    auto starts = hn::LoadU(integers, outputs + at);
    if constexpr (Step == 1) starts = hn::Sub(starts, hn::Iota(integers, at));
    differences = hn::Or(differences, hn::Xor(starts, hn::Set(integers, outputs[0])));
  }
  return hn::AllTrue(integers, hn::Eq(differences, hn::Zero(integers)));
}

HWY_NOINLINE void peel_runs(const double* values, std::span<const host::OutputRun> runs, DigitTable& table,
                            int plane, Prefetcher prefetcher) {
  const PlanePeeler peeler(table, plane);
  int begin = 0;
  for (std::size_t next = 0; next < runs.size();) {
    const host::OutputRun run = runs[next++];
    const int count = run.end - begin;
    int rows = 1;
    if (run.step == 0) {
      peeler.along(values + begin, count, run.output, prefetcher);
    } else if (run.step == 1) {
      for (; next < runs.size() && runs[next] == host::OutputRun{run.end + rows * count, run.output, 1};
           ++next)
        ++rows;
      if (rows > 1) {
        peeler.across_rows(values + begin, count, rows, run.output, prefetcher);
      } else {
        peeler.across(values + begin, count, run.output, prefetcher);
      }
    } else {
      for (int at = 0; at < count; ++at)
        peeler.along(values + begin + at, 1, run.output + at * run.step, prefetcher);
    }
    begin += rows * count;
    prefetcher.catch_up(begin);
  }
}

HWY_NOINLINE void peel_scattered(const double* values, int size, const int* outputs, DigitTable& table,
                                 int plane, Prefetcher prefetcher) {
  const PlanePeeler peeler(table, plane);
  const std::ptrdiff_t step = table.copy_step();
  int at = 0;
  while (at + packet_cells <= size) {
    const int* const each = outputs + at;
    int count = packet_cells;
    // As in the other reducers' tables, only a long stretch repays a branch that is hard to predict.
    constexpr int stretch = 2 * packet_cells;
    if (at + stretch <= size && each[stretch - 1] == each[0] && evenly_spaced<0>(each)) {
      while (at + count + packet_cells <= size && each[count] == each[0] && evenly_spaced<0>(each + count))
        count += packet_cells;
      peeler.along(values + at, count, each[0], prefetcher);
    } else if (each[packet_cells - 1] - each[0] == packet_cells - 1 && evenly_spaced<1>(each)) {
      peeler.across(values + at, packet_cells, each[0], prefetcher);
    } else {
      prefetcher.step();
      peeler.scatter(values + at, packet_cells, each, step);
    }
    at += count;
  }
  if (at < size) peeler.scatter(values + at, size - at, outputs + at, step);
}

/// Writes the plane that holds each value, and its pair of digits there. The values are normal or zero, and a
/// zero goes to the plane of ordinary numbers.
HWY_INLINE void cut_in_two(Vector values, std::uint64_t* planes, std::uint64_t* amounts) {
  const auto constant = [](std::uint64_t value) HWY_ATTR { return hn::Set(words, value); };
  const Digits bits = hn::BitCast(words, values);
  const Digits biased = hn::ShiftRight<53>(hn::Add(bits, bits));
  const auto zero = hn::Eq(biased, hn::Zero(words));
  const Digits leading = constant(std::uint64_t{1} << 52U);
  const Digits mask = constant((std::uint64_t{1} << 52U) - 1);
  const Digits mantissa = hn::IfThenZeroElse(zero, hn::Or(hn::And(bits, mask), leading));
  const Digits offset =
      hn::Add(hn::IfThenElse(zero, constant(1023), biased), constant(-1075 - DigitTable::lowest));
  const auto times = [](Digits small, std::uint32_t factor) HWY_ATTR {
#if HWY_TARGET == HWY_SCALAR
    return hn::Set(words, hn::GetLane(small) * factor);
#else
    const hn::Repartition<std::uint32_t, Words> halves;
    return hn::MulEven(hn::BitCast(halves, small), hn::Set(halves, factor));
#endif
  };
  // This divides by 52, for any offset below 2^13.
  const Digits plane = hn::ShiftRight<20>(times(offset, (1U << 20U) / digit_bits + 1));
  const Digits shift = hn::Sub(offset, times(plane, digit_bits));
  const Digits sign = hn::Sub(hn::Zero(words), hn::ShiftRight<63>(bits));
  const auto with_sign = [&](Digits digit) HWY_ATTR { return hn::Sub(hn::Xor(digit, sign), sign); };
  hn::Store(plane, words, planes);
  Pairs(with_sign(hn::And(hn::Shl(mantissa, shift), mask)),
        with_sign(hn::Shr(mantissa, hn::Sub(constant(digit_bits), shift))))
      .store(amounts);
}

/// Where `Pairs` puts a lane's, if the lanes were not reordered `for_pairing`.
constexpr std::ptrdiff_t pair_place(std::ptrdiff_t lane) {
  return lane - lane % width + lane % width / 2 + lane % width % 2 * (width / 2);
}

HWY_NOINLINE void cut_each(StagedTile& staged, int size, const TileOutputs& outputs, DigitTable& table,
                           Prefetcher prefetcher) {
  int room[host::max_tile_cells];
  const int* const each = outputs.listed(room);
  const std::ptrdiff_t step = table.copy_step();
  std::size_t copies[packet_cells];
  for (std::size_t lane = 0; lane < packet_cells; ++lane) copies[lane] = lane % 4 * 2 * step;
  const int whole = size / packet_cells * packet_cells;
  for (int index = staged.irregular ? 0 : whole; index < size; ++index) {
    if (index >= whole || !std::isnormal(staged.values[index]))
      table.add(each[index], std::exchange(staged.values[index], 0));
  }
  // The digits are cut a packet ahead, so that the additions need not wait for their addresses.
  alignas(64) std::uint64_t all_planes[2][packet_cells];
  alignas(64) std::uint64_t all_amounts[2][packet_digits];
  alignas(64) std::size_t all_offsets[2][packet_cells];
  const auto cut = [&](int at) HWY_ATTR {
    const int turn = at / packet_cells % 2;
    BLOCKFOLD_UNROLL(4)
    for (int lane = 0; lane < packet_cells; ++lane)
      all_offsets[turn][lane] = 2 * std::size_t{static_cast<unsigned>(each[at + lane])} + copies[lane];
    for (std::ptrdiff_t part = 0; part < packet_cells; part += width)
      cut_in_two(load(staged.values + at + part), all_planes[turn] + part, all_amounts[turn] + 2 * part);
  };
  if (whole > 0) cut(0);
  for (int at = 0; at < whole; at += packet_cells) {
    prefetcher.step();
    if (at + packet_cells < whole) cut(at + packet_cells);
    const std::uint64_t* const planes = all_planes[at / packet_cells % 2];
    const std::uint64_t* const amounts = all_amounts[at / packet_cells % 2];
    const auto plane_at = [&](int lane) { return static_cast<std::ptrdiff_t>(planes[lane]); };
    const std::size_t* const offsets = all_offsets[at / packet_cells % 2];
    PairAdder adder;
    BLOCKFOLD_UNROLL(16)
    for (int lane = 0; lane < packet_cells; ++lane)
      adder.add_pair(table.plane(plane_at(lane)) + offsets[lane], amounts + 2 * pair_place(lane));
    if (adder.must_carry()) [[unlikely]] {
      for (int lane = 0; lane < packet_cells; ++lane)
        table.carry(plane_at(lane), static_cast<std::ptrdiff_t>(offsets[lane] / 2));
    }
  }
}

template <class T>
void add_tile(const host::TypedTile<T>& tile, const TileOutputs& outputs, DigitTable& table) {
  Prefetcher prefetcher(tile, outputs.keys);
  StagedTile staged(tile, prefetcher);
  if (staged.all_zero) return prefetcher.catch_up(tile.size);
  // These planes do not overlap. Nothing may overflow or be subnormal, since the caller may be flushing
  // subnormals to zero.
  const int top = DigitTable::plane_of(staged.top) - 1;
  const int planes = (top + 1 - DigitTable::plane_of(staged.bottom)) / 2 + 1;
  const int bottom = top - 2 * (planes - 1);
  const bool stretch =
      tile.size == host::max_tile_cells && outputs.runs.size() == 1 && outputs.runs[0].step == 0;
  if (staged.irregular || planes > (outputs.each != nullptr ? most_planes_scattered : most_planes_in_runs) ||
      DigitTable::unit_of(top + 1) + 53 > 1023 || DigitTable::unit_of(bottom) < -1022) {
    if (stretch && !staged.irregular) return table.add_spread(outputs.runs[0].output, tile);
    return cut_each(staged, tile.size, outputs, table, prefetcher);
  }
  for (int plane = top; plane >= bottom; plane -= 2) {
    const Prefetcher own = plane == top ? prefetcher : Prefetcher({}, {});
    if (outputs.each != nullptr) {
      peel_scattered(staged.values, tile.size, outputs.each, table, plane, own);
    } else {
      peel_runs(staged.values, outputs.runs, table, plane, own);
    }
    if (plane > bottom) PlanePeeler(table, plane).remove(staged.values, tile.size);
  }
}

void add_float_digits(const host::RawTile& tile, const TileOutputs& outputs, DigitTable& table) {
  add_tile(typed<float>(tile), outputs, table);
}

void add_double_digits(const host::RawTile& tile, const TileOutputs& outputs, DigitTable& table) {
  add_tile(typed<double>(tile), outputs, table);
}

}  // namespace
}  // namespace blockfold::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blockfold::detail::simd {

HWY_EXPORT(add_float_digits);
HWY_EXPORT(add_double_digits);

void add_digits(const host::TypedTile<float>& tile, const host::TileOutputs& outputs,
                host::DigitTable& table) {
  HWY_DYNAMIC_DISPATCH(add_float_digits)(tile, outputs, table);
}

void add_digits(const host::TypedTile<double>& tile, const host::TileOutputs& outputs,
                host::DigitTable& table) {
  HWY_DYNAMIC_DISPATCH(add_double_digits)(tile, outputs, table);
}

}  // namespace blockfold::detail::simd
#endif
