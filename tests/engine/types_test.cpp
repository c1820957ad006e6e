#include "support/check.hpp"

// Each element type meets a different rank.

namespace test {
namespace {

TEST(Types, Bool) { check_block<bool, 2>({70, 33}, {1, 1}); }
TEST(Types, Int8) { check_block<std::int8_t, 4>({3, 5, 9, 16}, {0, 1, 1, 1}); }
TEST(Types, Uint16) { check_block<std::uint16_t, 5>({3, 2, 4, 5, 19}, {0, 0, 1, 0, 0}); }
TEST(Types, Int64) { check_block<std::int64_t, 6>({2, 3, 2, 3, 2, 32}, {1, 1, 1, 1, 1, 1}); }

#if !defined(__CUDACC__) && !defined(__HIPCC__)
TEST(Types, LongDouble) { check_block<long double, 1>({2100}, {1}); }
#endif

}  // namespace
}  // namespace test
