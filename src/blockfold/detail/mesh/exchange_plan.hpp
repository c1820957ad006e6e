#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <blockfold/detail/mesh/layout/ghost_copies.hpp>
#include <blockfold/detail/mesh/mesh_data.hpp>

namespace blockfold::detail {

template <int Rank>
struct CopyEntry {
  /// Among this process's blocks. In a message only one of them is.
  int to;
  int from;
  /// From a ghost's indices to its source's.
  Coordinates<Rank> shift;
};

/// Copies that one launch makes. A piece's first index numbers the copy, and the others are a ghost's.
template <int Rank>
struct CopyList {
  Pieces<Rank + 1> pieces;
  Mirrored<CopyEntry<Rank>> entries;
};

/// The same for copies that go through a buffer, each at its place.
template <int Rank>
struct MessageList {
  struct Peer {
    int rank;
    std::int64_t cells;
  };

  CopyList<Rank> copies;
  Mirrored<Piece<Rank>> places;
  std::vector<Peer> peers;
};

template <int Rank>
struct ExchangePlan {
  CopyList<Rank> local;
  MessageList<Rank> sends;
  MessageList<Rank> receives;
};

template <int Rank>
class CopyListBuilder {
 public:
  explicit CopyListBuilder(int first_block) : first_block_(first_block) {}

  void add(const layout::GhostCopy& copy) {
    pieces_.add(numbered<Rank>(static_cast<int>(entries_.size()), copy.ghosts));
    entries_.push_back({copy.to - first_block_, copy.from - first_block_, from_point<Rank>(copy.shift)});
  }

  std::int64_t cells() const { return pieces_.cells(); }

  CopyList<Rank> store(Storage& storage) && {
    return {std::move(pieces_).store(storage), storage.mirror(std::move(entries_))};
  }

 private:
  int first_block_;
  PieceList<Rank + 1> pieces_;
  std::vector<CopyEntry<Rank>> entries_;
};

template <int Rank>
MessageList<Rank> plan_messages(const layout::Layout& layout, const std::vector<layout::GhostCopy>& copies,
                                Storage& storage) {
  MessageList<Rank> list;
  CopyListBuilder<Rank> builder(layout.first());
  std::vector<Piece<Rank>> places;
  for (const layout::GhostCopy& copy : copies) {
    const int other = layout.is_own(copy.to) ? copy.from : copy.to;
    if (transport_of(layout.ranks()) == nullptr) {
      fail("exchange_ghosts", "another process has " + layout.describe(other) +
                                  ", and a mesh that was built from OwnBlocks cannot reach it");
    }
    if (list.peers.empty() || list.peers.back().rank != layout.owner(other))
      list.peers.push_back({layout.owner(other), 0});
    list.peers.back().cells += copy.ghosts.size();
    places.push_back(
        {{from_point<Rank>(copy.ghosts.begin), from_point<Rank>(copy.ghosts.end)}, builder.cells()});
    builder.add(copy);
  }
  list.copies = std::move(builder).store(storage);
  list.places = storage.mirror(std::move(places));
  return list;
}

template <int Rank, class Execution>
const ExchangePlan<Rank>& exchange_plan(const Execution& execution, MeshData& data,
                                        const layout::Point& ghosts) {
  constexpr int kind = 2 * layout::axes;  // After those of the sides.
  return data.cached(execution, ghosts, kind, [&](Storage& storage) {
    const layout::Layout& layout = *data.layout;
    CopyListBuilder<Rank> local(layout.first());
    const layout::RemoteCopies remote = plan_ghost_copies(
        layout, data.staggered, ghosts, [&](const layout::GhostCopy& copy) { local.add(copy); });
    return ExchangePlan<Rank>{std::move(local).store(storage),
                              plan_messages<Rank>(layout, remote.sends, storage),
                              plan_messages<Rank>(layout, remote.receives, storage)};
  });
}

}  // namespace blockfold::detail
