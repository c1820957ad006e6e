#include <blockfold/detail/host/kernels/row_kernels.hpp>

#include <algorithm>

#include <blockfold/detail/host/kernels/targets.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blockfold/detail/host/kernels/row_kernels.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include <blockfold/detail/host/kernels/vectors.hpp>

HWY_BEFORE_NAMESPACE();
namespace blockfold::detail::simd::HWY_NAMESPACE {
namespace {

void take_rows(const host::RaggedRows& rows) {
  host::RowTaker<std::max<int>(16, width * sizeof(double))>::take(rows);
}

}  // namespace
}  // namespace blockfold::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace blockfold::detail::simd {

HWY_EXPORT(take_rows);

void take_ragged_rows(const host::RaggedRows& rows) { HWY_DYNAMIC_DISPATCH(take_rows)(rows); }

}  // namespace blockfold::detail::simd
#endif
