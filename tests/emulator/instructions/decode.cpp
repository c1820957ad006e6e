#include "emulator/instructions/decode.hpp"

#include <cstdio>
#include <cstring>

namespace emulator {
namespace {

Operation decode_operation(Statement& statement) {
  if (statement.name == "trap") return failing("the kernel traps");
  if (statement.name == "cvt") return decode_conversion(statement);
  if (Operation operation = decode_memory(statement)) return operation;
  const Type type = statement.take_type();
  if (Operation operation = decode_move(statement, type)) return operation;
  if (type.is_real()) return decode_real(statement, type);
  if (Operation operation = decode_integer(statement, type)) return operation;
  return decode_bits(statement, type);
}

/// The text that a parameter points to.
std::string text_at(WarpState& warp, int lane, Word parameter) {
  const auto reach = [&](Word address, Word bytes) {
    return warp.memory->reach(warp.first_thread + lane, Space::generic, address, bytes, Access::read);
  };
  Word address = 0;
  std::memcpy(&address, reach(parameter, sizeof address), sizeof address);
  std::string text;
  while (const char letter = static_cast<char>(*reach(address++, 1))) text += letter;
  return text;
}

}  // namespace

Instruction decode(Statement statement) {
  Instruction instruction = decode_synchronisation(statement);
  if (!instruction.operation) instruction.operation = decode_operation(statement);
  if (!instruction.operation) throw Fault("its name is not known for this type");
  if (!statement.modifiers.empty())
    throw Fault("its modifier ." + std::string(statement.modifiers[0]) + " is not known");
  if (statement.second_result) throw Fault("its second result is not known");
  return instruction;
}

Operation nothing() {
  return [](WarpState& /*warp*/, Lanes /*lanes*/) {};
}

Operation failing(const std::string& message) {
  return [message](WarpState& /*warp*/, Lanes /*lanes*/) { throw Fault(message); };
}

Operation driver_function(std::string_view name, const std::vector<Word>& parameters) {
  if (name == "__assertfail") {
    return [message = parameters.at(0)](WarpState& warp, Lanes lanes) {
      throw Fault("the kernel aborts: " + text_at(warp, std::countr_zero(lanes), message));
    };
  }
  if (name != "vprintf") throw Fault("a call of " + std::string(name));
  // The format is printed as it stands.
  return [format = parameters.at(1)](WarpState& warp, Lanes lanes) {
    for_each_lane(lanes, [&](int lane) { std::fputs(text_at(warp, lane, format).c_str(), stdout); });
  };
}

}  // namespace emulator
