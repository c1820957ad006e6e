#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <blockfold/detail/grouping/edge_list.hpp>
#include <blockfold/detail/partition/keyed.hpp>
#include <blockfold/detail/ranks/signature.hpp>
#include <blockfold/detail/support/mirrored.hpp>

namespace blockfold {

/// The bins of one key. Bin `n` has the keys from edge `n` up to, but not including, edge `n + 1`; the last
/// bin has its upper edge too. Three more outputs follow the bins. Copies share the edges.
class Edges {
 public:
  static Edges linear(std::int64_t bins, double lower, double upper) {
    return {"Edges::linear", detail::spaced_edges(bins, lower, upper, false)};
  }

  static Edges logarithmic(std::int64_t bins, double lower, double upper) {
    return {"Edges::logarithmic", detail::spaced_edges(bins, lower, upper, true)};
  }

  static Edges listed(std::vector<double> edges) { return {"Edges::listed", std::move(edges)}; }

  int bins() const { return table_.grid.bins; }

  /// The outputs for keys below the first edge, above the last, and NaN, and then the number of outputs.
  int under() const { return bins(); }
  int over() const { return bins() + 1; }
  int nan() const { return bins() + 2; }
  int outputs() const { return table_.size(); }

  /// The edges, of which there is one more than there are bins.
  std::span<const double> values() const { return {table_.edges.host, static_cast<std::size_t>(bins()) + 1}; }

  /// The output that a key goes to.
  int find(double key) const { return table_.find(key); }

 private:
  Edges(const char* call, std::vector<double> edges) : storage_(std::make_shared<detail::Storage>()) {
    table_.grid = detail::grid_of(call, edges);
    for (const double edge : edges) signature_.sign(edge == 0 ? 0 : std::bit_cast<std::uint64_t>(edge));
    table_.edges = storage_->mirror(std::move(edges));
  }

  friend const detail::EdgeTable& table_of(const Edges& edges) { return edges.table_; }
  friend std::uint64_t signature_of(const Edges& edges) { return edges.signature_.hash; }

  std::shared_ptr<detail::Storage> storage_;
  detail::EdgeTable table_;
  detail::Signature signature_;
};

}  // namespace blockfold
