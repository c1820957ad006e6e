#pragma once

#include <cmath>
#include <cstdint>

// The arithmetic of the language. It does not include Kokkos, so that the planner need not.

#if defined(__CUDACC__) || defined(__HIPCC__)
#define BLOCKFOLD_OPERATION __host__ __device__ __attribute__((always_inline)) inline
#else
#define BLOCKFOLD_OPERATION __attribute__((always_inline)) inline
#endif

namespace blockfold::detail::diagnostics {

enum class Op : std::uint8_t {
  // With one operand.
  copy,
  negate,
  abs,
  sqrt,
  exp,
  log,
  log10,
  sin,
  cos,
  is_nan,
  // With two.
  add,
  subtract,
  multiply,
  divide,
  power,
  atan2,
  minimum,
  maximum,
  less,
  less_equal,
  equal,
  unequal,
  both,
  either,
  // With three.
  choose,
  // With none. These are the inputs.
  constant,
  time,
  reduction,
  variable,
  position,
  volume,
  level,
  /// How much of a cell's volume goes to the output in hand, in a grouping by `cells`.
  share,
};

/// How many come before the inputs.
inline constexpr int operation_count = static_cast<int>(Op::constant);

/// Whether it gives only 0 and 1.
constexpr bool is_condition(Op op) { return op == Op::is_nan || (op >= Op::less && op <= Op::either); }

/// As for the reducers, NaN wins and -0 is less than +0.
BLOCKFOLD_OPERATION double lesser(double a, double b) {
  const double tied = std::copysign(1.0, a) < 0 ? a : b;
  const double unless_less = a == b ? tied : b;
  const double ordered = a < b ? a : unless_less;
  return a != a ? a : ordered;
}

/// It ignores the operands that the operation does not have. Any number but zero is true.
BLOCKFOLD_OPERATION double apply(Op op, double a, double b, double c) {
  const double truth_of_b = b != 0 ? 1 : 0;
  switch (op) {
    case Op::negate:
      return -a;
    case Op::abs:
      return std::fabs(a);
    case Op::sqrt:
      return std::sqrt(a);
    case Op::exp:
      return std::exp(a);
    case Op::log:
      return std::log(a);
    case Op::log10:
      return std::log10(a);
    case Op::sin:
      return std::sin(a);
    case Op::cos:
      return std::cos(a);
    case Op::is_nan:
      return a != a ? 1 : 0;
    case Op::add:
      return a + b;
    case Op::subtract:
      return a - b;
    case Op::multiply:
      return a * b;
    case Op::divide:
      return a / b;
    case Op::power:
      return std::pow(a, b);
    case Op::atan2:
      return std::atan2(a, b);
    case Op::minimum:
      return lesser(a, b);
    case Op::maximum:
      return -lesser(-a, -b);
    case Op::less:
      return a < b ? 1 : 0;
    case Op::less_equal:
      return a <= b ? 1 : 0;
    case Op::equal:
      return a == b ? 1 : 0;
    case Op::unequal:
      return a != b ? 1 : 0;
    case Op::both:
      return a != 0 ? truth_of_b : 0;
    case Op::either:
      return a != 0 ? 1 : truth_of_b;
    case Op::choose:
      return a != 0 ? b : c;
    default:
      return a;
  }
}

}  // namespace blockfold::detail::diagnostics
