// Arithmetic and comparisons of integers.

#include "emulator/instructions/decode.hpp"
#include "emulator/instructions/lanewise.hpp"

namespace emulator {
namespace {

using DoubleWord = __uint128_t;

/// The upper half of a product.
Word high_product(Type type, Word a, Word b) {
  const auto widen = [&](Word value) {
    value = type.extend(value);
    return type.is_signed() ? static_cast<DoubleWord>(static_cast<std::int64_t>(value)) : DoubleWord{value};
  };
  return static_cast<Word>(widen(a) * widen(b) >> type.bits());
}

/// The last operand is added to, or subtracted from, `term` of the first two, with a carry in or out.
template <class Term>
Operation with_carry(Statement& statement, Type type, bool subtracts, Term term) {
  const bool carry_in = statement.name.ends_with('c');
  const bool carry_out = statement.take("cc");
  if (statement.operands.size() < 3) throw Fault("it has too few operands");
  return [=, operands = statement.operands](WarpState& warp, Lanes lanes) {
    for_each_lane(lanes, [&](int lane) {
      const auto value = [&](int operand) { return warp.registers[operand][lane]; };
      const DoubleWord left = type.truncate(term(value(operands[1]), value(operands[2])));
      const DoubleWord right =
          DoubleWord{type.truncate(value(operands.back()))} + (carry_in ? value(carry_register) : 0);
      const DoubleWord total = subtracts ? left - right : left + right;
      warp.registers[operands[0]][lane] = static_cast<Word>(total);
      if (carry_out) warp.registers[carry_register][lane] = static_cast<Word>(total >> type.bits()) & 1U;
    });
  };
}

bool uses_carry(const Statement& statement) {
  return statement.name.ends_with('c') || std::ranges::count(statement.modifiers, "cc") > 0;
}

Operation addition(Statement& statement, Type type) {
  const bool subtracts = statement.name.starts_with("sub");
  if (uses_carry(statement))
    return with_carry(statement, type, subtracts, [](Word a, Word /*b*/) { return a; });
  if (subtracts) return lanewise<2>(statement, [](Word a, Word b) { return a - b; });
  return lanewise<2>(statement, [](Word a, Word b) { return a + b; });
}

template <class Product>
Operation multiplication(Statement& statement, Type type, Product product) {
  if (statement.name == "mul") return lanewise<2>(statement, product);
  if (uses_carry(statement)) return with_carry(statement, type, false, product);
  return lanewise<3>(statement, [=](Word a, Word b, Word c) { return product(a, b) + c; });
}

Operation multiplication(Statement& statement, Type type) {
  if (statement.take_one({"lo", "wide", "hi"}) == "hi") {
    return multiplication(statement, type, [=](Word a, Word b) { return high_product(type, a, b); });
  }
  return multiplication(statement, type, [=](Word a, Word b) { return type.extend(a) * type.extend(b); });
}

Word quotient(Type type, Word a, Word b) {
  a = type.extend(a);
  b = type.extend(b);
  if (b == 0) throw Fault("an integer is divided by zero");
  if (!type.is_signed()) return a / b;
  // The host traps on the least integer over -1.
  return b == ~Word{0} ? -a : static_cast<Word>(static_cast<std::int64_t>(a) / static_cast<std::int64_t>(b));
}

Operation comparison(Statement& statement, Type type) {
  const auto relation = statement.take_one({"eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs"});
  if (relation.empty()) return {};
  const bool negated = relation == "ne" || relation == "le" || relation == "ge" || relation.ends_with('s');
  if (relation == "eq" || relation == "ne") {
    return lanewise<2>(statement,
                       [=](Word a, Word b) -> Word { return (type.truncate(a ^ b) == 0) != negated; });
  }
  if (relation == "lt" || relation == "lo" || relation == "ge" || relation == "hs") {
    return lanewise<2>(statement, [=](Word a, Word b) -> Word { return type.less(a, b) != negated; });
  }
  return lanewise<2>(statement, [=](Word a, Word b) -> Word { return type.less(b, a) != negated; });
}

}  // namespace

Operation decode_integer(Statement& statement, Type type) {
  const std::string_view name = statement.name;
  if (name == "add" || name == "addc" || name == "sub" || name == "subc") return addition(statement, type);
  if (name == "mul" || name == "mad" || name == "madc") return multiplication(statement, type);
  if (name == "setp") return comparison(statement, type);
  if (name == "div") return lanewise<2>(statement, [=](Word a, Word b) { return quotient(type, a, b); });
  if (name == "rem")
    return lanewise<2>(statement, [=](Word a, Word b) { return a - quotient(type, a, b) * b; });
  if (name == "neg") return lanewise<1>(statement, [](Word a) { return -a; });
  if (name == "abs") return lanewise<1>(statement, [=](Word a) { return type.less(a, 0) ? -a : a; });
  if (name == "min") return lanewise<2>(statement, [=](Word a, Word b) { return type.less(a, b) ? a : b; });
  if (name == "max") return lanewise<2>(statement, [=](Word a, Word b) { return type.less(a, b) ? b : a; });
  return {};
}

}  // namespace emulator
