#include <gmock/gmock.h>

#include <string>

#include "emulator/tests/kernel.hpp"

namespace emulator {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Machine, CallsFunctionsAndReadsGlobals) {
  const std::string declarations = R"(
    .global .align 4 .u32 table[3] = {10, 20, 30};
    .func (.param .b32 result) look_up(.param .b32 index) {
      .reg .b64 %a;
      ld.param.u32 %a, [index];
      mad.wide.u32 %a, %a, 4, table;
      ld.global.u32 %a, [%a];
      st.param.b32 [result], %a;
      ret;
    })";
  const std::string body = R"(
    mov.b64 %a, 1;
    { .param .b32 in; .param .b32 out; st.param.b32 [in], %t; call.uni (out), look_up, (in); ld.param.b32 %d, [out]; }
    add.s64 %d, %d, %a;)";
  EXPECT_THAT(run_ptx(body, 3, declarations).results, ElementsAre(11, 21, 31));
  EXPECT_THAT(run_ptx(body, 4, declarations).fault, HasSubstr("outside every allocation"));
}

TEST(Machine, BranchesThroughATable) {
  const std::string body =
      "ways: .branchtargets two, one; brx.idx %t, ways; one: mov.b64 %d, 1; two: add.s64 %d, %d, 2;";
  EXPECT_THAT(run_ptx(body, 2).results, ElementsAre(2, 3));
  EXPECT_THAT(run_ptx(body, 3).fault, HasSubstr("beyond its table"));
}

TEST(Machine, LanesMeetAgainAfterABranchThatStandsAtTheEnd) {
  // In each of three rounds, one lane takes a detour of two instructions.
  const Outcome outcome = run_ptx(R"(
      mov.b64 %a, 0;
    round:
      setp.eq.u32 %p0, %t, %a;
      @%p0 bra detour;
    join:
      add.s32 %a, %a, 1;
      setp.lt.u32 %p0, %a, 3;
      @%p0 bra round;
      activemask.b32 %d;
      bra done;
    detour:
      mov.b64 %b, 0;
      bra join;
    done:)",
                                  32);
  EXPECT_THAT(outcome.results, Each(all_lanes));
  const Counters frame = run_ptx("", 32).counters;
  EXPECT_EQ(outcome.counters.instructions - frame.instructions, 32 * (1 + 3 * 5 + 2) + 3 * 2);
  EXPECT_EQ(outcome.counters.issue_slots - frame.issue_slots, 32 * (1 + 3 * 5 + 2 + 3 * 2));
}

TEST(Machine, CountsAtomicsAndSectors) {
  const Counters counters =
      run_ptx("and.b32 %a, %t, 12; add.s32 %a, %a, tile; red.shared.add.u32 [%a], 1;", 64).counters;
  EXPECT_EQ(counters.atomics, 64);
  EXPECT_EQ(counters.colliding_atomics, 64 - 2 * 4);
  EXPECT_EQ(counters.sectors, 64 * 8 / 32);
}

TEST(Machine, ShufflesAndVotes) {
  EXPECT_THAT(run_ptx("shfl.sync.down.b32 %d, %t, 1, 0x1e1f, -1;", 4).results, ElementsAre(1, 1, 3, 3));
  EXPECT_THAT(run_ptx("shfl.sync.up.b32 %a|%d, %t, 2, 0, -1;", 4).results, ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(run_ptx("shfl.sync.bfly.b32 %d, %t, 3, 31, -1;", 4).results, ElementsAre(3, 2, 1, 0));
  EXPECT_THAT(run_ptx("shfl.sync.idx.b32 %d, %t, 1, 0x1e1f, -1;", 4).results, ElementsAre(1, 1, 3, 3));
  const std::string in_pairs = "and.b32 %a, %t, 2; shl.b32 %a, 3, %a; setp.eq.u32 %p0, %t, 2;";
  EXPECT_THAT(run_ptx(in_pairs + "vote.sync.ballot.b32 %d, !%p0, %a;", 4).results, ElementsAre(3, 3, 8, 8));
  EXPECT_THAT(run_ptx(in_pairs + "vote.sync.any.pred %d, %p0, %a;", 4).results, ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(run_ptx("setp.lt.u32 %p0, %t, 40; bar.red.popc.u32 %d, 0, %p0;", 70).results, Each(40));
}

TEST(Machine, RefusesBadAccessesAndBarriers) {
  const std::string in_one = "setp.eq.u32 %p0, %t, 1;";
  for (const auto& [body, fault] : std::initializer_list<std::pair<std::string, const char*>>{
           {"ld.u32 %d, [%own+2];", "misaligned"},
           {"ld.u64 %d, [%own+-8];", "outside every allocation"},
           {"ld.shared.u8 %d, [tile+1024];", "outside the block's shared memory"},
           {".local .b8 stack[8]; ld.local.u8 %d, [stack+8];", "outside its local memory"},
           {"cvta.shared.u64 %a, tile; ld.global.u8 %d, [%a];", "wrong kind of memory"},
           {"st.u64 [results], 0;", "the kernel's arguments"},
           {"div.u32 %d, 1, %t;", "divided by zero"},
           {"trap;", "traps"},
           {in_one + "@%p0 exit; bar.sync 0;", "have left the kernel"},
           {in_one + "@%p0 bar.sync 0; @!%p0 bar.sync 0;", "different barriers"},
           {in_one + "@%p0 bar.sync 0; bar.warp.sync -1;", "never come"},
           {"bar.warp.sync 1;", "missing from its own mask"}}) {
    EXPECT_THAT(run_ptx(body, 2).fault, HasSubstr(fault)) << body;
  }
}

/// Whether it is a race for thread 0 to do one thing to a word, and after `between` for `other` to do
/// another.
bool is_race(const std::string& first, const std::string& between, int other, const std::string& second) {
  const Outcome outcome = run_ptx("setp.eq.u32 %p0, %t, 0; setp.eq.u32 %p1, %t, " + std::to_string(other) +
                                      "; @%p0 " + first + ";" + between + "@%p1 " + second + ";",
                                  64);
  EXPECT_THAT(outcome.fault, testing::AnyOf("", testing::StartsWith("race in shared memory")));
  return !outcome.fault.empty();
}

TEST(Machine, FindsRacesInSharedMemory) {
  const std::array<std::string, 3> accesses{"ld.shared.u32 %a, [tile]", "atom.shared.add.u32 %a, [tile], 1",
                                            "st.shared.u8 [tile+3], %t"};
  const std::string in_pairs = "and.b32 %b, %t, 30; shl.b32 %b, 3, %b; bar.warp.sync %b;";
  for (const std::string& first : accesses) {
    for (const std::string& second : accesses) {
      SCOPED_TRACE(testing::Message() << first << " and " << second);
      const bool conflict = first != second || first.starts_with("st");
      EXPECT_FALSE(is_race(first, "", 0, second));
      EXPECT_EQ(is_race(first, "", 1, second), conflict);
      EXPECT_FALSE(is_race(first, in_pairs, 1, second));
      EXPECT_EQ(is_race(first, in_pairs, 2, second), conflict);
      EXPECT_EQ(is_race(first, "bar.warp.sync -1;", 32, second), conflict);
      EXPECT_FALSE(is_race(first, "bar.sync 0;", 32, second));
    }
  }
  EXPECT_FALSE(is_race("st.shared.u8 [tile], 1", "", 32, "st.shared.u8 [tile+1], 1"));
  EXPECT_EQ(run_ptx("st.shared.u32 [tile], 1; ld.shared.u32 %d, [tile];", 32).fault, "");
  EXPECT_THAT(run_ptx("st.shared.u32 [tile], %t;", 32).fault, HasSubstr("race"));
  EXPECT_EQ(run_ptx("ld.shared.u32 %a, [tile]; atom.shared.cas.b32 %a, [tile], %a, 1;", 64).fault, "");
}

}  // namespace
}  // namespace emulator
