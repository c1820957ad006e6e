// Arithmetic and comparisons of real numbers. An approximate instruction gets the host's best result.

#include <cfenv>

#include "emulator/instructions/decode.hpp"
#include "emulator/instructions/lanewise.hpp"
#include "emulator/instructions/real_bits.hpp"

namespace emulator {
namespace {

template <class Real, std::size_t sources, class Function>
Operation arithmetic(Statement& statement, Function function) {
  const int mode = take_rounding(statement, false);
  return rounded(mode, lanewise<sources>(statement, [=](auto... words) {
                   return as_word<Real>(function(as_real<Real>(words)...));
                 }));
}

/// The functions of one operand that a GPU approximates. Only they may flush subnormal numbers.
template <class Real>
Operation approximation(Statement& statement, Real (*function)(Real)) {
  statement.take("approx");
  return arithmetic<Real, 1>(statement, [=, flushes = statement.take("ftz")](Real a) {
    return flushed(function(flushed(a, flushes)), flushes);
  });
}

/// A NaN loses to a number, and -0 is below +0.
template <class Real>
Real extreme(Real a, Real b, bool greatest) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) ? b : a;
  return (a == b ? std::signbit(a) : a < b) == greatest ? b : a;
}

template <class Real>
Operation comparison(Statement& statement) {
  std::string_view relation = statement.take_one(
      {"eq", "ne", "lt", "le", "gt", "ge", "equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan"});
  if (relation.empty()) return {};
  const Word if_unordered = relation.ends_with('u') || relation == "nan";
  if (relation.ends_with('u')) relation.remove_suffix(1);
  const Word if_less = relation.starts_with('l') || relation == "ne" || relation == "num";
  const Word if_greater = relation.starts_with('g') || relation == "ne" || relation == "num";
  const Word if_equal = relation == "eq" || relation == "le" || relation == "ge" || relation == "num";
  return lanewise<2>(statement, [=](Word left, Word right) {
    const Real a = as_real<Real>(left);
    const Real b = as_real<Real>(right);
    return a < b ? if_less : a > b ? if_greater : a == b ? if_equal : if_unordered;
  });
}

template <class Real>
Operation classification(Statement& statement) {
  const std::string_view test = statement.take_one({"finite", "infinite", "number", "notanumber"});
  if (test.empty()) return {};
  const Word if_nan = test == "notanumber";
  const Word if_infinite = test == "infinite" || test == "number";
  const Word if_finite = test == "finite" || test == "number";
  return lanewise<1>(statement, [=](Word word) {
    const Real a = as_real<Real>(word);
    return std::isnan(a) ? if_nan : std::isinf(a) ? if_infinite : if_finite;
  });
}

template <class Real>
Operation decode_as(Statement& statement) {
  const std::string_view name = statement.name;
  if (name == "add") return arithmetic<Real, 2>(statement, std::plus<Real>());
  if (name == "sub") return arithmetic<Real, 2>(statement, std::minus<Real>());
  if (name == "mul") return arithmetic<Real, 2>(statement, std::multiplies<Real>());
  if (name == "neg") return arithmetic<Real, 1>(statement, std::negate<Real>());
  if (name == "abs") return arithmetic<Real, 1>(statement, [](Real a) { return std::fabs(a); });
  if (name == "fma")
    return arithmetic<Real, 3>(statement, [](Real a, Real b, Real c) { return std::fma(a, b, c); });
  if (name == "copysign")
    return arithmetic<Real, 2>(statement, [](Real a, Real b) { return std::copysign(b, a); });
  if (name == "div") {
    statement.take_one({"approx", "full"});
    return arithmetic<Real, 2>(statement, std::divides<Real>());
  }
  if (name == "min" || name == "max") {
    return arithmetic<Real, 2>(
        statement, [greatest = name == "max"](Real a, Real b) { return extreme(a, b, greatest); });
  }
  if (name == "sqrt") return approximation<Real>(statement, [](Real a) { return std::sqrt(a); });
  if (name == "rsqrt") return approximation<Real>(statement, [](Real a) { return 1 / std::sqrt(a); });
  if (name == "rcp") return approximation<Real>(statement, [](Real a) { return 1 / a; });
  if (name == "ex2") return approximation<Real>(statement, [](Real a) { return std::exp2(a); });
  if (name == "lg2") return approximation<Real>(statement, [](Real a) { return std::log2(a); });
  if (name == "setp") return comparison<Real>(statement);
  if (name == "testp") return classification<Real>(statement);
  return {};
}

}  // namespace

Operation decode_real(Statement& statement, Type type) {
  return type.bits() == 32 ? decode_as<float>(statement) : decode_as<double>(statement);
}

int take_rounding(Statement& statement, bool to_integer) {
  const std::string_view mode = to_integer ? statement.take_one({"rni", "rzi", "rmi", "rpi"})
                                           : statement.take_one({"rn", "rz", "rm", "rp"});
  const char direction = mode.empty() ? 'n' : mode[1];
  return direction == 'z'   ? FE_TOWARDZERO
         : direction == 'm' ? FE_DOWNWARD
         : direction == 'p' ? FE_UPWARD
                            : FE_TONEAREST;
}

Operation rounded(int mode, Operation operation) {
  if (mode == FE_TONEAREST) return operation;
  return [mode, inner = std::move(operation)](WarpState& warp, Lanes lanes) {
    std::fesetround(mode);
    inner(warp, lanes);
    std::fesetround(FE_TONEAREST);
  };
}

}  // namespace emulator
