// The instruction `cvt`.

#include "emulator/instructions/decode.hpp"
#include "emulator/instructions/lanewise.hpp"
#include "emulator/instructions/real_bits.hpp"

namespace emulator {
namespace {

double read_real(Type type, Word word) {
  return type.bits() == 32 ? as_real<float>(word) : as_real<double>(word);
}

template <class Number>
Word write_real(Type type, Number value) {
  return type.bits() == 32 ? as_word(static_cast<float>(value)) : as_word(static_cast<double>(value));
}

/// A whole number out of range becomes the nearest in range.
Word saturated(Type to, Type from, double value) {
  const Word top_bit = Word{1} << (to.bits() - 1);
  if (std::isnan(value)) return from.bits() == 64 || to.bits() == 64 ? to.extend(top_bit) : 0;
  const auto half = static_cast<double>(top_bit);
  if (!to.is_signed())
    return value >= 2 * half ? to.truncate(~Word{0}) : static_cast<Word>(std::max(value, 0.0));
  return value >= half ? top_bit - 1 : static_cast<Word>(static_cast<std::int64_t>(std::max(value, -half)));
}

}  // namespace

Operation decode_conversion(Statement& statement) {
  const Type to = statement.take_type();
  const Type from = statement.take_type();
  if (!from.is_real() && !to.is_real()) {
    return lanewise<1>(statement, [=](Word a) { return to.extend(from.extend(a)); });
  }
  const bool to_integer =
      std::ranges::any_of(statement.modifiers, [](auto word) { return word.ends_with('i'); });
  const int mode = take_rounding(statement, to_integer);
  if (!from.is_real()) {
    return rounded(mode, lanewise<1>(statement, [=](Word a) {
                     a = from.extend(a);
                     return from.is_signed() ? write_real(to, static_cast<std::int64_t>(a))
                                             : write_real(to, a);
                   }));
  }
  return rounded(mode, lanewise<1>(statement, [=, clamps = statement.take("sat")](Word a) {
                   const double value = to_integer ? std::rint(read_real(from, a)) : read_real(from, a);
                   if (!to.is_real()) return saturated(to, from, value);
                   return write_real(to, !clamps ? value : value > 0 ? std::min(value, 1.0) : 0);
                 }));
}

}  // namespace emulator
