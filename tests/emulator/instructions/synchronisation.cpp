// Barriers, and the collectives of a warp.

#include <cstring>

#include "emulator/instructions/decode.hpp"

namespace emulator {
namespace {

/// Sets a register to one value in every lane.
template <class Function>
Operation broadcast(int result, Function function) {
  return [=](WarpState& warp, Lanes lanes) {
    const Word value = function(warp, lanes);
    for_each_lane(lanes, [&](int lane) { warp.registers[result][lane] = value; });
  };
}

Instruction waiting(Flow flow, int input, int members, Operation operation) {
  Instruction instruction;
  instruction.flow = flow;
  instruction.input = input;
  instruction.members = members;
  instruction.operation = std::move(operation);
  return instruction;
}

Instruction barrier(Statement& statement) {
  statement.take("cta");
  statement.take("aligned");
  if (statement.take("sync")) {
    const auto [operand] = statement.exactly<1>();
    return waiting(statement.take("warp") ? Flow::collective : Flow::barrier, unused_register, operand,
                   nothing());
  }
  const std::string_view reduction = statement.take_one({"popc", "and", "or"});
  if (!statement.take("red") || reduction.empty()) throw Fault("this kind of barrier is not known");
  statement.take_type();
  const auto [result, number, predicate] = statement.exactly<3>();
  return waiting(Flow::barrier, predicate, number,
                 broadcast(result, [=](const WarpState& warp, Lanes) -> Word {
                   if (reduction == "popc") return warp.votes;
                   return reduction == "and" ? warp.votes == warp.voters : warp.votes > 0;
                 }));
}

Instruction vote(Statement& statement) {
  const std::string_view question = statement.take_one({"ballot", "all", "any"});
  if (!statement.take("sync") || question.empty()) throw Fault("this kind of vote is not known");
  statement.take_type();
  const auto [result, predicate, members] = statement.exactly<3>();
  return waiting(Flow::collective, predicate, members,
                 broadcast(result, [=](const WarpState& warp, Lanes) -> Word {
                   const Lanes ballot = true_lanes(warp.inputs) & warp.group;
                   if (question == "ballot") return ballot;
                   return question == "all" ? ballot == warp.group : ballot != 0;
                 }));
}

/// The lane that a shuffle reads, or none if that is outside the reader's segment of the warp.
std::optional<int> source_lane(char mode, int lane, Word operand, Word bounds) {
  const int distance = static_cast<int>(operand % warp_size);
  const int segment_bits = static_cast<int>(bounds / 256 % warp_size);
  const int segment = lane & segment_bits;
  const int limit = segment | (static_cast<int>(bounds % warp_size) & ~segment_bits);
  if (mode == 'u') return lane - distance >= limit ? std::optional(lane - distance) : std::nullopt;
  const int source = mode == 'd'   ? lane + distance
                     : mode == 'b' ? lane ^ distance
                                   : segment | (distance & ~segment_bits);
  return source <= limit ? std::optional(source) : std::nullopt;
}

Instruction shuffle(Statement& statement) {
  const std::string_view mode = statement.take_one({"up", "down", "bfly", "idx"});
  if (!statement.take("sync") || mode.empty()) throw Fault("this kind of shuffle is not known");
  statement.take_type();
  const auto operands = statement.exactly<5>();
  const int in_range = std::exchange(statement.second_result, {}).value_or(unused_register);
  return waiting(Flow::collective, operands[1], operands[4], [=](WarpState& warp, Lanes lanes) {
    for_each_lane(lanes, [&](int lane) {
      const auto source =
          source_lane(mode[0], lane, warp.registers[operands[2]][lane], warp.registers[operands[3]][lane]);
      Word& result = warp.registers[operands[0]][lane];
      result = warp.inputs[source.value_or(lane)];
      // What a lane outside the group would give is undefined.
      if ((warp.group & only(source.value_or(lane))) == 0)
        std::memset(&result, static_cast<int>(poison), sizeof result);
      warp.registers[in_range][lane] = source.has_value();
    });
  });
}

}  // namespace

Instruction decode_synchronisation(Statement& statement) {
  const std::string_view name = statement.name;
  if (name == "bar" || name == "barrier") return barrier(statement);
  if (name == "vote") return vote(statement);
  if (name == "shfl") return shuffle(statement);
  if (name == "exit") return waiting(Flow::exit, 0, 0, nothing());
  Instruction instruction;
  if (name == "activemask") {
    statement.take_type();
    instruction.operation =
        broadcast(statement.exactly<1>()[0], [](const WarpState&, Lanes lanes) { return lanes; });
  }
  return instruction;
}

}  // namespace emulator
