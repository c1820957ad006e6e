#pragma once

// Included before Highway by each file that is compiled for several instruction sets. Arrays of vectors need
// a vector size that is known at compile time, and SSSE3 adds nothing to plain code.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_SSSE3)
