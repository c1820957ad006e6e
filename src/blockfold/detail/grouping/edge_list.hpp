#pragma once

#include <cstdint>
#include <vector>

#include <blockfold/detail/host/kernels/bin_kernels.hpp>

// The arithmetic of `Edges`, compiled with strict flags. Each of these throws unless the edges increase.

namespace blockfold::detail {

std::vector<double> spaced_edges(std::int64_t bins, double lower, double upper, bool logarithmic);

simd::BinGrid grid_of(const char* call, const std::vector<double>& edges);

}  // namespace blockfold::detail
