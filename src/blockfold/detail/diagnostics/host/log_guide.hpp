#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace blockfold::detail::diagnostics {

/// A guide table (Chen and Asau) for logarithmic bins. The bits of a positive double rise nearly as its
/// logarithm does, so their leading ones say which bin to start from.
class LogGuide {
 public:
  LogGuide() = default;

  /// It stays empty if there are too many edges for it to be in cache.
  explicit LogGuide(const std::vector<double>& edges) : base_(std::bit_cast<std::uint64_t>(edges.front())) {
    if (edges.size() > 1U << 13U) return;
    const std::uint64_t range = std::bit_cast<std::uint64_t>(edges.back()) - 1 - base_;
    while (range >> shift_ > 8 * edges.size()) ++shift_;
    for (std::uint64_t slot = 0, bin = 0; slot <= range >> shift_; ++slot) {
      while (edges[bin + 1] <= std::bit_cast<double>(base_ + (slot << shift_))) ++bin;
      bins_.push_back(static_cast<int>(bin));
    }
  }

  bool empty() const { return bins_.empty(); }

  /// For a key from the first edge up to, but not including, the last.
  int find(double key, const double* edges) const {
    int bin = bins_[(std::bit_cast<std::uint64_t>(key) - base_) >> shift_];
    // One step nearly always suffices, and this one needs no branch.
    bin += key >= edges[bin + 1] ? 1 : 0;
    while (key >= edges[bin + 1]) ++bin;
    return bin;
  }

 private:
  std::uint64_t base_ = 0;
  unsigned shift_ = 0;
  std::vector<int> bins_;
};

}  // namespace blockfold::detail::diagnostics
