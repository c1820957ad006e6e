#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "emulator/ptx/type.hpp"

namespace emulator {

inline constexpr int warp_size = 32;

/// A set of the lanes of a warp, a bit for each.
using Lanes = std::uint32_t;
inline constexpr Lanes all_lanes = ~Lanes{0};

constexpr Lanes only(int lane) { return Lanes{1} << lane; }

template <class Body>
void for_each_lane(Lanes lanes, const Body& body) {
  for (; lanes != 0; lanes &= lanes - 1) body(std::countr_zero(lanes));
}

/// A register of every lane.
using Register = std::array<Word, warp_size>;

/// The lanes in which a predicate is true.
inline Lanes true_lanes(const Register& predicate) {
  Word lanes = 0;
  for (Word lane = 0; lane < warp_size; ++lane) lanes |= (predicate[lane] & 1U) << lane;
  return static_cast<Lanes>(lanes);
}

}  // namespace emulator
