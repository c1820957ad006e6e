#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "emulator/fault.hpp"
#include "emulator/ptx/type.hpp"

namespace emulator {

/// An instruction as it is written, with a register for each operand. Whoever decodes it takes the modifiers
/// that it understands, and none may be left over.
struct Statement {
  Statement(std::string_view mnemonic, std::vector<int> registers) : operands(std::move(registers)) {
    for (std::size_t dot = 0; dot != std::string_view::npos; mnemonic.remove_prefix(dot + 1)) {
      dot = mnemonic.find('.');
      modifiers.push_back(mnemonic.substr(0, dot));
    }
    name = modifiers.front();
    modifiers.erase(modifiers.begin());
  }

  bool take(std::string_view modifier) { return std::erase(modifiers, modifier) > 0; }

  /// Takes the first of these that is present. Empty if none is.
  std::string_view take_one(std::initializer_list<std::string_view> choices) {
    for (const std::string_view choice : choices) {
      if (take(choice)) return choice;
    }
    return {};
  }

  Type take_type() {
    const auto found =
        std::ranges::find_if(modifiers, [](auto word) { return Type::named(word).has_value(); });
    if (found == modifiers.end()) throw Fault("its type is not known");
    const Type type = *Type::named(*found);
    modifiers.erase(found);
    return type;
  }

  template <std::size_t count>
  std::array<int, count> exactly() const {
    if (operands.size() != count) throw Fault("it should have " + std::to_string(count) + " operands");
    std::array<int, count> registers{};
    std::ranges::copy(operands, registers.begin());
    return registers;
  }

  std::string_view name;
  std::vector<std::string_view> modifiers;
  /// In the order written. A list in braces gives one for each member, and an address one for its base.
  std::vector<int> operands;
  bool list_comes_first = false;
  Word offset = 0;
  /// The predicate after a bar, as in `d|p`.
  std::optional<int> second_result;
};

}  // namespace emulator
