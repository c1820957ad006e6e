#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/grouping/edge_list.hpp>
#include <blockfold/detail/partition/keyed.hpp>
#include <blockfold/detail/ranks/signature.hpp>
#include <blockfold/detail/support/mirrored.hpp>

namespace blockfold {

/// The bins of one key. Bin `n` has the keys from edge `n` up to, but not including, edge `n + 1`; the last
/// bin has its upper edge too, unless the edges are `half_open`. Three more outputs follow the bins. Copies
/// share the edges.
class Edges {
 public:
  /// Makes edges that are only to be assigned to. They have no bins, and calls refuse them.
  Edges() = default;

  /// Returns the edges of `bins` bins of equal width, from `lower` to `upper`.
  static Edges linear(std::int64_t bins, double lower, double upper) {
    return {"Edges::linear", detail::spaced_edges(bins, lower, upper, false)};
  }

  /// Returns the edges of `bins` bins of equal ratio, from `lower` to `upper`.
  static Edges logarithmic(std::int64_t bins, double lower, double upper) {
    return {"Edges::logarithmic", detail::spaced_edges(bins, lower, upper, true)};
  }

  /// Returns the bins between the given `edges`, which must increase. The first and last may be infinite.
  static Edges listed(std::vector<double> edges) { return {"Edges::listed", std::move(edges)}; }

  /// Returns the same edges with, if `open` is true, a last bin that leaves out its upper edge as the others
  /// do. A key on that edge then goes to `over()`.
  Edges half_open(bool open = true) const {
    Edges edges = *this;
    edges.table_.grid.half_open = open;
    return edges;
  }

  /// Returns whether the last bin leaves out its upper edge.
  bool is_half_open() const { return table_.grid.half_open; }
  /// Returns the number of bins.
  int bins() const { return table_.grid.bins; }

  /// Returns the index of the result for keys below the first edge.
  int under() const { return bins(); }
  /// Returns the index of the result for keys above the last edge.
  int over() const { return bins() + 1; }
  /// Returns the index of the result for keys that are NaN.
  int nan() const { return bins() + 2; }
  /// Returns the number of results, which is three more than the number of bins.
  int outputs() const { return table_.size(); }

  /// Returns the edges, of which there is one more than there are bins.
  std::span<const double> values() const {
    return {table_.edges.host, storage_ ? static_cast<std::size_t>(bins()) + 1 : 0};
  }

  /// Returns the index of the result that a cell with this `key` goes to.
  int find(double key) const {
    check_made("Edges::find", *this);
    return table_.find(key);
  }

 private:
  Edges(const char* call, std::vector<double> edges) : storage_(std::make_shared<detail::Storage>()) {
    table_.grid = detail::grid_of(call, edges);
    for (const double edge : edges) signature_.sign(edge == 0 ? 0 : std::bit_cast<std::uint64_t>(edge));
    table_.edges = storage_->mirror(std::move(edges));
  }

  friend const detail::EdgeTable& table_of(const Edges& edges) { return edges.table_; }

  friend std::uint64_t signature_of(const Edges& edges) {
    detail::Signature signature = edges.signature_;
    signature.sign(edges.is_half_open() ? 1 : 0);
    return signature.hash;
  }

  friend void check_made(const char* call, const Edges& edges) {
    if (!edges.storage_)
      detail::fail(call, "the Edges are default-constructed; make them with linear, logarithmic or listed");
  }

  std::shared_ptr<detail::Storage> storage_;
  detail::EdgeTable table_;
  detail::Signature signature_;
};

}  // namespace blockfold
