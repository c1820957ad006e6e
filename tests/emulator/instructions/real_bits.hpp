#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "emulator/ptx/type.hpp"

namespace emulator {

template <class Real>
using BitsOf = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

template <class Real>
Real as_real(Word word) {
  return std::bit_cast<Real>(static_cast<BitsOf<Real>>(word));
}

template <class Real>
Word as_word(Real value) {
  return std::bit_cast<BitsOf<Real>>(value);
}

/// A subnormal number becomes zero if `flushes`, which is what `.ftz` asks for.
template <class Real>
Real flushed(Real value, bool flushes) {
  return flushes && std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(Real{0}, value) : value;
}

}  // namespace emulator
