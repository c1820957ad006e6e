// Moves, logic, shifts and bit fields.

#include "emulator/instructions/decode.hpp"
#include "emulator/instructions/lanewise.hpp"

namespace emulator {
namespace {

Word low_word(Word value) { return static_cast<std::uint32_t>(value); }

Word joined(Word low, Word high) { return high << 32U | low_word(low); }

/// `mov` between one register and a list of its parts.
Operation packing(const Statement& statement, Type type) {
  const int count = static_cast<int>(statement.operands.size()) - 1;
  if (count != 2 && count != 4) return {};
  const Type part('b', type.bits() / count);
  return
      [=, unpacks = statement.list_comes_first, operands = statement.operands](WarpState& warp, Lanes lanes) {
        for_each_lane(lanes, [&](int lane) {
          Word whole = unpacks ? warp.registers[operands.back()][lane] : 0;
          for (int n = 0; n < count; ++n) {
            if (unpacks) {
              warp.registers[operands[n]][lane] = whole >> (n * part.bits());
            } else {
              whole |= part.truncate(warp.registers[operands[n + 1]][lane]) << (n * part.bits());
            }
          }
          if (!unpacks) warp.registers[operands[0]][lane] = whole;
        });
      };
}

Word shift_left(Word value, Word count) { return count < 64 ? value << count : 0; }

Word shift_right(Type type, Word value, Word count) {
  const Word fill = type.less(value, 0) ? ~Word{0} : 0;
  return count < 64 ? ((type.extend(value) ^ fill) >> count) ^ fill : fill;
}

Operation funnel_shift(Statement& statement) {
  const bool left = statement.take_one({"l", "r"}) == "l";
  const bool clamps = statement.take_one({"clamp", "wrap"}) == "clamp";
  return lanewise<3>(statement, [=](Word low, Word high, Word count) {
    count = clamps ? std::min<Word>(low_word(count), 32) : count % 32;
    return joined(low, high) >> (left ? 32 - count : count);
  });
}

Word reversed(Type type, Word value) {
  Word result = 0;
  for (int bit = 0; bit < type.bits(); ++bit, value >>= 1U) result = result << 1U | (value & 1U);
  return result;
}

/// The place of the highest bit that is not a sign, or -1.
Word highest_bit(Type type, Word value, bool from_the_top) {
  value = type.truncate(type.less(value, 0) ? ~value : value);
  const int place = 63 - std::countl_zero(value);
  return from_the_top && place >= 0 ? type.bits() - 1 - place : place;
}

Word extract_field(Type type, Word value, Word start, Word length) {
  const int bits = std::min(static_cast<int>(length % 256), 64);
  return bits == 0 ? 0
                   : Type(type.is_signed() ? 's' : 'u', bits).extend(shift_right(type, value, start % 256));
}

Word insert_field(Word field, Word value, Word start, Word length) {
  const Word mask = shift_left(shift_left(1, length % 256) - 1, start % 256);
  return (value & ~mask) | (shift_left(field, start % 256) & mask);
}

/// Each digit of `choices` picks one of eight bytes, or with its top bit that byte's sign.
Word permute_bytes(Word low, Word high, Word choices) {
  Word result = 0;
  for (Word place = 0; place < 4; ++place, choices >>= 4U) {
    const Word byte = joined(low, high) >> (choices % 8 * 8) & 255U;
    result |= ((choices & 8U) != 0 ? (byte >> 7U) * 255 : byte) << (8 * place);
  }
  return result;
}

}  // namespace

Operation decode_move(Statement& statement, Type type) {
  if (statement.name == "selp") {
    return lanewise<3>(statement, [](Word a, Word b, Word first) { return (first & 1U) != 0 ? a : b; });
  }
  if (statement.name != "mov") return {};
  return statement.operands.size() == 2 ? lanewise<1>(statement, [](Word a) { return a; })
                                        : packing(statement, type);
}

Operation decode_bits(Statement& statement, Type type) {
  const std::string_view name = statement.name;
  if (name == "and") return lanewise<2>(statement, [](Word a, Word b) { return a & b; });
  if (name == "or") return lanewise<2>(statement, [](Word a, Word b) { return a | b; });
  if (name == "xor") return lanewise<2>(statement, [](Word a, Word b) { return a ^ b; });
  if (name == "not") return lanewise<1>(statement, [](Word a) { return ~a; });
  if (name == "shl") return lanewise<2>(statement, [](Word a, Word n) { return shift_left(a, low_word(n)); });
  if (name == "shr")
    return lanewise<2>(statement, [=](Word a, Word n) { return shift_right(type, a, low_word(n)); });
  if (name == "shf") return funnel_shift(statement);
  if (name == "popc")
    return lanewise<1>(statement, [=](Word a) -> Word { return std::popcount(type.truncate(a)); });
  if (name == "brev") return lanewise<1>(statement, [=](Word a) { return reversed(type, a); });
  if (name == "bfi") return lanewise<4>(statement, insert_field);
  if (name == "prmt") return lanewise<3>(statement, permute_bytes);
  if (name == "clz") {
    return lanewise<1>(statement, [=](Word a) { return type.bits() - 1 - highest_bit(type, a, false); });
  }
  if (name == "bfind") {
    return lanewise<1>(statement,
                       [=, top = statement.take("shiftamt")](Word a) { return highest_bit(type, a, top); });
  }
  if (name == "bfe") {
    return lanewise<3>(statement,
                       [=](Word a, Word start, Word n) { return extract_field(type, a, start, n); });
  }
  return {};
}

}  // namespace emulator
