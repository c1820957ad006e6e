#pragma once

#include <cstdint>

namespace blockfold::detail::host {

/// Merges the states of consecutive tiles as the leaves of one binary tree, whose shape depends on their
/// number alone. A thread builds the complete subtrees within its own run of tiles, and `append` joins the
/// runs, so every split into runs gives the same bits.
template <class State>
class Pairwise {
 public:
  // The nodes are left uninitialised: only those below size_ are read.
  explicit Pairwise(std::int64_t first_tile) : end_(first_tile) {}

  /// Adds the next subtree, of 2^`level` tiles.
  template <class Reducer>
  void push(const Reducer& reducer, const State& state, int level = 0) {
    nodes_[size_] = state;
    end_ += std::int64_t{1} << level;
    // The new node is a right child if it ends on a multiple of twice its size.
    for (; size_ > 0 && levels_[size_ - 1] == level && (end_ >> level & 1) == 0; --size_, ++level) {
      reducer.merge(nodes_[size_ - 1], nodes_[size_]);
    }
    levels_[size_++] = static_cast<std::uint8_t>(level);
  }

  template <class Reducer>
  void append(const Reducer& reducer, const Pairwise& later) {
    for (int node = 0; node < later.size_; ++node) push(reducer, later.nodes_[node], later.levels_[node]);
  }

  /// The state of all the tiles, of which there must be one at least.
  template <class Reducer>
  const State& collapse(const Reducer& reducer) {
    for (; size_ > 1; --size_) reducer.merge(nodes_[size_ - 2], nodes_[size_ - 1]);
    return nodes_[0];
  }

 private:
  /// A run needs at most two nodes of each level, and there are fewer than 2^60 tiles.
  static constexpr int capacity = 120;

  std::int64_t end_;
  int size_ = 0;
  std::uint8_t levels_[capacity];
  // In a union, so that a state's constructor does not touch memory that is never used.
  union {
    State nodes_[capacity];
  };
};

}  // namespace blockfold::detail::host
