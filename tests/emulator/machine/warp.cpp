#include "emulator/machine/warp.hpp"

#include <algorithm>
#include <limits>
#include <string>

namespace emulator {
namespace {

[[noreturn]] void fail_at(const Instruction& instruction, const std::string& what) {
  throw Fault(what + "\n  at " + std::string(instruction.text));
}

}  // namespace

void Warp::start(Lanes lanes) {
  live_ = lanes;
  schedule({0, lanes});
}

void Warp::run() {
  while (!ready_.empty()) {
    const Path path = ready_.back();
    ready_.pop_back();
    follow(path);
    if (!at_collectives_.empty()) complete_collectives();
  }
  if (!at_collectives_.empty()) {
    fail_at(code_[at_collectives_[0].at], "lanes wait for others of their warp, which never come");
  }
}

void Warp::pass_barrier(int voters, int votes) {
  state_.voters = voters;
  state_.votes = votes;
  for (const Path path : at_barriers_) {
    code_[path.at].operation(state_, path.lanes);
    schedule({path.at + 1, path.lanes});
  }
  at_barriers_.clear();
}

void Warp::schedule(Path path) {
  if (path.lanes == 0) return;
  const int rank = code_[path.at].rank;
  const auto place = std::ranges::find_if(ready_, [&](Path other) { return code_[other.at].rank <= rank; });
  if (place != ready_.end() && place->at == path.at) {
    place->lanes |= path.lanes;
  } else {
    ready_.insert(place, path);
  }
}

/// Runs the lanes until they part or wait, or catch up with others.
void Warp::follow(Path path) {
  const int others = ready_.empty() ? std::numeric_limits<int>::max() : code_[ready_.back().at].rank;
  Word steps = 0;
  try {
    for (;;) {
      const Instruction& instruction = code_[path.at];
      if (instruction.rank >= others) {
        schedule(path);
        break;
      }
      ++steps;
      Lanes active = path.lanes;
      if (instruction.guard >= 0) {
        active &= true_lanes(state_.registers[instruction.guard]) ^ (instruction.guard_value ? 0 : all_lanes);
      }
      if (active == 0) {
        ++path.at;
      } else if (instruction.flow == Flow::next) {
        instruction.operation(state_, active);
        ++path.at;
      } else if (instruction.flow == Flow::branch && active == path.lanes) {
        path.at = instruction.targets[0];
      } else {
        schedule({path.at + 1, path.lanes & ~active});
        divert(instruction, {path.at, active});
        break;
      }
    }
  } catch (const Fault& fault) {
    fail_at(code_[path.at], fault.what());
  }
  state_.counters->instructions += steps * std::popcount(path.lanes);
  state_.counters->issue_slots += steps * warp_size;
}

void Warp::divert(const Instruction& instruction, Path path) {
  if (instruction.flow == Flow::branch) {
    schedule({instruction.targets[0], path.lanes});
  } else if (instruction.flow == Flow::table) {
    for_each_lane(path.lanes, [&](int lane) {
      const auto choice = static_cast<std::uint32_t>(state_.registers[instruction.input][lane]);
      if (choice >= instruction.targets.size()) throw Fault("a branch goes beyond its table");
      schedule({instruction.targets[choice], only(lane)});
    });
  } else if (instruction.flow == Flow::exit) {
    live_ &= ~path.lanes;
  } else {
    (instruction.flow == Flow::barrier ? at_barriers_ : at_collectives_).push_back(path);
  }
}

/// Each lane names the lanes that it waits for, and those may be at other instructions.
void Warp::complete_collectives() {
  std::array<Lanes, warp_size> members{};
  Lanes waiting = 0;
  for (const Path path : at_collectives_) {
    waiting |= path.lanes;
    for_each_lane(path.lanes, [&](int lane) {
      members[lane] = static_cast<Lanes>(state_.registers[code_[path.at].members][lane]) & live_;
      if ((members[lane] & only(lane)) == 0) fail_at(code_[path.at], "a lane is missing from its own mask");
    });
  }
  while (waiting != 0) {
    const Lanes group = members[std::countr_zero(waiting)];
    Lanes arrived = 0;
    for_each_lane(group, [&](int lane) { arrived |= members[lane] == group ? only(lane) : 0; });
    if (arrived == group) complete_collective(group);
    waiting &= ~arrived;
  }
  std::erase_if(at_collectives_, [](Path path) { return path.lanes == 0; });
}

void Warp::complete_collective(Lanes group) {
  state_.group = group;
  for (const Path path : at_collectives_) {
    const Register& input = state_.registers[code_[path.at].input];
    for_each_lane(path.lanes & group, [&](int lane) { state_.inputs[lane] = input[lane]; });
  }
  for (Path& path : at_collectives_) {
    code_[path.at].operation(state_, path.lanes & group);
    schedule({path.at + 1, path.lanes & group});
    path.lanes &= ~group;
  }
  state_.memory->races().synchronise_lanes(state_.first_thread / warp_size, group);
}

}  // namespace emulator
