#include <gmock/gmock.h>

#include <initializer_list>
#include <string>
#include <utility>

#include "emulator/tests/kernel.hpp"

// The expected values follow from the definitions in NVIDIA's description of PTX.

namespace emulator {
namespace {

using Examples = std::initializer_list<std::pair<const char*, Word>>;

/// Each example leaves a result of this many bits in `%d`. A full warp and a partial one take different
/// loops.
void expect_results(int bits, Examples examples) {
  for (const auto& [ptx, right] : examples) {
    const Outcome outcome = run_ptx(ptx + std::string(";"), 33);
    EXPECT_EQ(outcome.fault, "") << ptx;
    for (const Word result : outcome.results) ASSERT_EQ(Type('b', bits).truncate(result), right) << ptx;
  }
}

TEST(Instructions, IntegersWrapAndHaveSigns) {
  expect_results(32, {{"add.s32 %d, 0x7fffffff, 1", 0x8000'0000},
                      {"mad.lo.s32 %d, -3, 4, 13", 1},
                      {"mul.hi.s32 %d, -1, 2", 0xffff'ffff},
                      {"mul.hi.u32 %d, -1, 2", 1},
                      {"div.s32 %d, -7, 2", 0xffff'fffd},
                      {"div.u32 %d, -7, 2", 0x7fff'fffc},
                      {"rem.s32 %d, -7, 2", 0xffff'ffff},
                      {"min.s32 %d, -1, 1", 0xffff'ffff},
                      {"min.u32 %d, -1, 1", 1},
                      {"max.s16 %d, 0x8000, 1", 1},
                      {"abs.s32 %d, 0xfffffffb", 5}});
  expect_results(64, {{"mul.wide.s32 %d, 0xffffffff, 2", ~Word{1}},
                      {"mul.wide.u32 %d, -1, 2", 0x1'ffff'fffe},
                      {"mul.hi.u64 %d, -1, -1", ~Word{1}},
                      {"mul.hi.s64 %d, -1, -1", 0},
                      {"div.s64 %d, 0x8000000000000000, -1", Word{1} << 63U},
                      {"add.cc.u64 %a, -1, 1; addc.u64 %d, 5, 0", 6},
                      {"sub.cc.u64 %a, 0, 1; subc.u64 %d, 5, 1", 3},
                      {"mad.lo.cc.u64 %a, -1, 1, 1; madc.hi.u64 %d, -1, 4, 10", 14}});
}

TEST(Instructions, BitsMove) {
  expect_results(32, {{"shl.b32 %d, 1, 32", 0},
                      {"shr.s32 %d, 0x80000000, 99", 0xffff'ffff},
                      {"shr.u32 %d, -1, 31", 1},
                      {"shf.l.wrap.b32 %d, 0x80000000, 1, 33", 3},
                      {"shf.r.clamp.b32 %d, 1, 2, 33", 2},
                      {"popc.b32 %d, -1", 32},
                      {"clz.b32 %d, 0", 32},
                      {"clz.b64 %d, 1", 63},
                      {"brev.b32 %d, 3", 0xc000'0000},
                      {"bfind.u32 %d, 0", 0xffff'ffff},
                      {"bfind.s32 %d, -3", 1},
                      {"bfind.shiftamt.u32 %d, 2", 30},
                      {"bfe.s32 %d, 0xf0, 4, 4", 0xffff'ffff},
                      {"bfe.u32 %d, 0xabc, 4, 4", 0xb},
                      {"bfi.b32 %d, 0xff, 0x1001, 4, 4", 0x10f1},
                      {"prmt.b32 %d, 0x33221180, 0x77665544, 0x8741", 0xff77'4411},
                      {"mov.b64 {%a, %d}, 0x100000002", 1},
                      {"mov.b32 %d, {-1, 2}", 0x2'ffff}});
}

TEST(Instructions, RealsRoundAsAsked) {
  expect_results(32, {{"add.rn.f32 %d, 0f3F800000, 0f00000001", 0x3f80'0000},
                      {"add.rp.f32 %d, 0f3F800000, 0f00000001", 0x3f80'0001},
                      {"sub.rz.f32 %d, 0f3F800000, 0f00000001", 0x3f7f'ffff},
                      {"div.rm.f32 %d, 0f3F800000, 0f40400000", 0x3eaa'aaaa},
                      {"fma.rn.f32 %d, 0f3F800001, 0f3F800001, 0fBF800002", 0x2880'0000},
                      {"sqrt.rn.f32 %d, 0f41100000", 0x4040'0000},
                      {"rcp.approx.ftz.f32 %d, 0f00400000", 0x7f80'0000},
                      {"min.f32 %d, 0f00000000, 0f80000000", 0x8000'0000},
                      {"max.f32 %d, 0f7FC00000, 0fBF800000", 0xbf80'0000},
                      {"copysign.f32 %d, 0f80000000, 0f3F800000", 0xbf80'0000}});
}

TEST(Instructions, ConversionsRoundAndSaturate) {
  expect_results(32, {{"cvt.rni.s32.f32 %d, 0f40200000", 2},
                      {"cvt.rmi.s32.f32 %d, 0fBF000000", 0xffff'ffff},
                      {"cvt.rzi.s32.f32 %d, 0f7F800000", 0x7fff'ffff},
                      {"cvt.rzi.u32.f32 %d, 0fBF800000", 0},
                      {"cvt.rzi.s32.f32 %d, 0f7FC00000", 0},
                      {"cvt.rpi.f32.f32 %d, 0f3F000000", 0x3f80'0000},
                      {"cvt.sat.f32.f32 %d, 0f40000000", 0x3f80'0000},
                      {"cvt.rz.f32.u32 %d, -1", 0x4f7f'ffff},
                      {"cvt.rn.f32.s32 %d, -1", 0xbf80'0000},
                      {"cvt.s32.s8 %d, 0x180", 0xffff'ff80}});
}

TEST(Instructions, ComparisonsKnowSignsAndNan) {
  expect_results(1, {{"setp.lt.s32 %d, -1, 0", 1},
                     {"setp.lt.u32 %d, -1, 0", 0},
                     {"setp.ge.s64 %d, 2, 2", 1},
                     {"setp.le.u16 %d, 3, 2", 0},
                     {"setp.eq.b32 %d, 0x100000000, 0", 1},
                     {"setp.ne.f32 %d, 0f7FC00000, 0f00000000", 0},
                     {"setp.neu.f32 %d, 0f7FC00000, 0f00000000", 1},
                     {"setp.geu.f32 %d, 0fBF800000, 0f00000000", 0},
                     {"setp.le.f32 %d, 0f80000000, 0f00000000", 1},
                     {"setp.nan.f32 %d, 0f7F800000, 0f00000000", 0},
                     {"testp.finite.f32 %d, 0f7F800000", 0}});
}

TEST(Instructions, MemoryHoldsVectorsAndTakesAtomics) {
  expect_results(64, {{"st.v2.u32 [%own], {1, 2}; ld.u64 %d, [%own]", 0x2'0000'0001},
                      {"st.u64 [%own], 0x8000; ld.global.s8 %d, [%own+1]", ~Word{127}},
                      {"st.u64 [%own], 5; atom.global.cas.b64 %a, [%own], 4, 9; ld.u64 %d, [%own]", 5},
                      {"st.u64 [%own], 5; atom.global.cas.b64 %a, [%own], 5, 9; ld.u64 %d, [%own]", 9},
                      {"st.u64 [%own], 5; atom.exch.b64 %d, [%own], 9", 5},
                      {"st.u64 [%own], 5; atom.inc.u32 %a, [%own], 5; ld.u64 %d, [%own]", 0},
                      {"st.u64 [%own], 5; red.min.s32 [%own], -1; ld.u64 %d, [%own]", 0xffff'ffff}});
}

TEST(Instructions, AnythingUnknownFaultsWhenItIsReached) {
  for (const std::string ptx :
       {"tanh.approx.f32 %d, %a", "add.sat.s32 %d, %a, %b", "add.f16 %d, %a, %b", "add.s32 %d, %a",
        "mov.u32 %d, %smid", "setp.lt.s32 %p0|%p1, %a, %b", "call %a, ()", "bar.arrive 0, 32"}) {
    EXPECT_THAT(run_ptx(ptx + ";").fault,
                testing::AllOf(testing::StartsWith("unknown instruction"), testing::HasSubstr(ptx)));
    EXPECT_EQ(run_ptx("bra after;" + ptx + "; after:").fault, "");
  }
  EXPECT_EQ(run_ptx("", 1, ".alias a, b;").fault, "unknown directive .alias");
}

}  // namespace
}  // namespace emulator
