#pragma once

#include <cstdint>

#include <blockfold/detail/quantile/request.hpp>

// One pass of the search. Each group has some brackets, which are disjoint and in order, and which cut its
// ordinals into slots. The pass tallies the cells in every slot, and keeps those that are inside a bracket.

namespace blockfold::detail::quantile {

/// A bracket's slots. After those of its last bracket a group has two more: the cells above, and the cells
/// that make its quantiles NaN.
inline constexpr int slot_below = 0;
inline constexpr int slot_at_lower = 1;
inline constexpr int slot_inside = 2;
inline constexpr int slot_at_upper = 3;
inline constexpr int bracket_slots = 4;
inline constexpr int last_slots = 2;

inline constexpr Word sign_bit = Word{1} << 63U;
inline constexpr Word infinite_weight = Word{0x7ff} << 52U;

/// Its ends are only counted, so any number of equal cells there takes no room.
struct Bracket {
  Ordinal lower;
  Ordinal upper;
  /// Where its cells are kept, and how many fit. It drops any more.
  std::int64_t start = 0;
  std::int64_t room = 0;
  /// How many of those places have been claimed.
  std::int64_t claimed = 0;
};

/// A tally is a count, and then the exact sum of the weights as an integer of `limbs` words, lowest first.
/// Limb `n` of all that there could be is worth 2^(64 n - 1075). A weight begins in the limb that its biased
/// exponent divided by 64 gives, and a sum of such weights reaches two limbs higher.
struct WeightScale {
  static constexpr int most_limbs = 34;
  static constexpr int headroom = 2;

  int first_limb = 0;
  int limbs = 0;
};

/// The weights that a pass could not tally. Each member is a maximum, which is 0 if there were none.
struct Strays {
  /// How many limbs the scale lacks at each end.
  Word limbs_below;
  Word limbs_above;
  /// The bits of a negative weight.
  Word negative;
};

struct Sieve {
  WeightScale scale;
  /// Threads add to different copies of the tallies, `pitch` words apart.
  int copies;
  std::int64_t pitch;

  // These lie in one piece of memory, in this order.
  /// The number of each group's first bracket, and then the number of brackets.
  std::int64_t* firsts;
  Bracket* brackets;
  Strays* strays;
  Word* tallies;
  Ordinal* ordinals;
  Word* weights;
  Word* end;

  Word* begin() const { return reinterpret_cast<Word*>(firsts); }

  /// The same for a copy of that memory.
  Sieve moved_to(Word* memory) const {
    const auto moved = [&]<class T>(T* part) {
      return reinterpret_cast<T*>(memory + (reinterpret_cast<Word*>(part) - begin()));
    };
    return {scale,         copies,         pitch,           moved(firsts),  moved(brackets),
            moved(strays), moved(tallies), moved(ordinals), moved(weights), moved(end)};
  }
};

}  // namespace blockfold::detail::quantile
