// Loads, stores, atomics and the instructions on addresses.

#include <cstring>

#include "emulator/instructions/decode.hpp"
#include "emulator/instructions/lanewise.hpp"
#include "emulator/instructions/real_bits.hpp"

namespace emulator {
namespace {

Space take_space(Statement& statement) {
  const std::string_view space =
      statement.take_one({"global", "const", "shared", "shared::cta", "local", "param"});
  // A kernel's parameters are in one window, and those of a function in local memory.
  if (space.empty() || space == "param") return Space::generic;
  return space == "local" ? Space::local : space.starts_with("shared") ? Space::shared : Space::global;
}

/// Takes the modifiers for caches and ordering, which change nothing here. Returns whether they say that
/// other threads may use the same bytes meanwhile.
bool take_ordering(Statement& statement) {
  statement.take("nc");
  statement.take_one({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  statement.take_one({"cta", "gpu", "sys"});
  return !statement.take_one({"volatile", "relaxed", "acquire", "release", "acq_rel"}).empty();
}

/// The different values that the lanes of one instruction have.
class DistinctValues {
 public:
  /// Returns whether the value is new.
  bool insert(Word value) {
    for (int n = count_; n-- > 0;) {
      if (values_[n] == value) return false;
    }
    values_[count_++] = value;
    return true;
  }

 private:
  Register values_;
  int count_ = 0;
};

/// An operand in square brackets.
struct Address {
  Space space;
  int base;
  Word offset;
  Word bytes;
  Access kind;

  Word in_lane(const WarpState& warp, int lane) const {
    return generic_address(space, warp.registers[base][lane] + offset);
  }

  /// Calls `body` with each lane and the bytes that it names. `body` says what it did to them.
  template <class Body>
  void visit(WarpState& warp, Lanes lanes, const Body& body) const {
    DistinctValues sectors;
    for_each_lane(lanes, [&](int lane) {
      const Word address = in_lane(warp, lane);
      if (space_of(address) == Space::global && sectors.insert(address / 32)) ++warp.counters->sectors;
      const int thread = warp.first_thread + lane;
      std::byte* const place = warp.memory->reach(thread, space, address, bytes, kind);
      const Access done = body(lane, place);
      if (space_of(address) == Space::shared) warp.memory->track(thread, place, bytes, done);
    });
  }
};

template <class Bits>
Word read(const std::byte* bytes) {
  Bits bits = 0;
  std::memcpy(&bits, bytes, sizeof bits);
  return bits;
}

template <class Bits>
void write(std::byte* bytes, Word value) {
  const auto bits = static_cast<Bits>(value);
  std::memcpy(bytes, &bits, sizeof bits);
}

template <class Bits>
Operation load(Type type, Address address, const std::vector<int>& values) {
  return [=](WarpState& warp, Lanes lanes) {
    address.visit(warp, lanes, [&](int lane, const std::byte* bytes) {
      for (const int value : values) {
        warp.registers[value][lane] = type.extend(read<Bits>(bytes));
        bytes += sizeof(Bits);
      }
      return address.kind;
    });
  };
}

template <class Bits>
Operation store(Address address, const std::vector<int>& values) {
  return [=](WarpState& warp, Lanes lanes) {
    address.visit(warp, lanes, [&](int lane, std::byte* bytes) {
      bool changes = false;
      for (const int value : values) {
        changes = changes || read<Bits>(bytes) != static_cast<Bits>(warp.registers[value][lane]);
        write<Bits>(bytes, warp.registers[value][lane]);
        bytes += sizeof(Bits);
      }
      return address.kind == Access::write && !changes ? Access::rewrite : address.kind;
    });
  };
}

Operation load_or_store(Statement& statement) {
  const bool stores = statement.name == "st";
  const Type type = statement.take_type();
  const std::size_t count = statement.take("v2") ? 2 : statement.take("v4") ? 4 : 1;
  std::vector<int> values = statement.operands;
  if (values.size() != count + 1) throw Fault("it has the wrong number of operands");
  const auto base = stores ? values.begin() : values.end() - 1;
  const Access kind = take_ordering(statement) ? Access::atomic : stores ? Access::write : Access::read;
  const Address address{take_space(statement), *base, statement.offset, count * type.bytes(), kind};
  values.erase(base);
  switch (type.bits()) {
    case 8:
      return stores ? store<std::uint8_t>(address, values) : load<std::uint8_t>(type, address, values);
    case 16:
      return stores ? store<std::uint16_t>(address, values) : load<std::uint16_t>(type, address, values);
    case 32:
      return stores ? store<std::uint32_t>(address, values) : load<std::uint32_t>(type, address, values);
    case 64:
      return stores ? store<std::uint64_t>(address, values) : load<std::uint64_t>(type, address, values);
    default:
      return {};
  }
}

/// The new value, from the old one and an atomic's first and last operands.
using Update = Word (*)(Type type, Word old, Word a, Word b);

Update take_update(Statement& statement, Type of) {
  if (of.is_real()) {
    if (!statement.take("add")) return nullptr;
    if (of.bits() == 32)
      return [](Type, Word old, Word a, Word) { return as_word(as_real<float>(old) + as_real<float>(a)); };
    return [](Type, Word old, Word a, Word) { return as_word(as_real<double>(old) + as_real<double>(a)); };
  }
  if (statement.take("add")) return [](Type, Word old, Word a, Word) { return old + a; };
  if (statement.take("and")) return [](Type, Word old, Word a, Word) { return old & a; };
  if (statement.take("or")) return [](Type, Word old, Word a, Word) { return old | a; };
  if (statement.take("xor")) return [](Type, Word old, Word a, Word) { return old ^ a; };
  if (statement.take("min"))
    return [](Type type, Word old, Word a, Word) { return type.less(a, old) ? a : old; };
  if (statement.take("max"))
    return [](Type type, Word old, Word a, Word) { return type.less(old, a) ? a : old; };
  if (statement.take("exch")) return [](Type, Word, Word a, Word) { return a; };
  if (statement.take("cas")) return [](Type, Word old, Word a, Word b) { return old == a ? b : old; };
  if (statement.take("inc")) return [](Type, Word old, Word a, Word) { return old >= a ? 0 : old + 1; };
  if (statement.take("dec"))
    return [](Type, Word old, Word a, Word) { return old == 0 || old > a ? a : old - 1; };
  return nullptr;
}

Operation atomic(Statement& statement) {
  const Type type = statement.take_type();
  const Update update = take_update(statement, type);
  std::vector<int> operands = statement.operands;
  if (statement.name == "red") operands.insert(operands.begin(), unused_register);
  if (update == nullptr || operands.size() < 3) return {};
  take_ordering(statement);
  const Address address{take_space(statement), operands[1], statement.offset, type.bytes(), Access::atomic};
  return [=](WarpState& warp, Lanes lanes) {
    DistinctValues addresses;
    address.visit(warp, lanes, [&](int lane, std::byte* bytes) {
      if (space_of(address.in_lane(warp, lane)) == Space::local) throw Fault("an atomic on local memory");
      ++warp.counters->atomics;
      if (!addresses.insert(address.in_lane(warp, lane))) ++warp.counters->colliding_atomics;
      Word old = 0;
      std::memcpy(&old, bytes, type.bytes());
      const Word updated = update(type, old, type.truncate(warp.registers[operands[2]][lane]),
                                  warp.registers[operands.back()][lane]);
      std::memcpy(bytes, &updated, type.bytes());
      warp.registers[operands[0]][lane] = old;
      return Access::atomic;
    });
  };
}

/// Only an address in shared memory differs from its generic one, whose low 32 bits it is.
Operation convert_address(Statement& statement) {
  statement.take_type();
  const Space space = take_space(statement);
  const Word window = statement.take("to") && space == Space::shared ? shared_window : 0;
  return lanewise<1>(statement, [=](Word address) { return generic_address(space, address) - window; });
}

}  // namespace

Operation decode_memory(Statement& statement) {
  const std::string_view name = statement.name;
  if (name == "ld" || name == "st") return load_or_store(statement);
  if (name == "atom" || name == "red") return atomic(statement);
  if (name == "cvta") return convert_address(statement);
  if (name == "isspacep") {
    return lanewise<1>(statement, [space = take_space(statement)](Word address) -> Word {
      return space_of(address) == space;
    });
  }
  if (name == "fence" || name == "membar" || name == "prefetch") {
    // Every access is seen by all threads at once.
    statement.modifiers.clear();
    return nothing();
  }
  return {};
}

}  // namespace emulator
