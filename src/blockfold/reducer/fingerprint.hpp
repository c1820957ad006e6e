#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <blockfold/core/digest.hpp>
#include <blockfold/detail/domain/pieces.hpp>
#include <blockfold/detail/reducer/cell_hash.hpp>
#include <blockfold/detail/reducer/recipe.hpp>
#include <blockfold/reducer/builtin.hpp>
#include <blockfold/reducer/each.hpp>

namespace blockfold {

/// Gives a hash of the cells' values, levels and global indices, as a `Digest`. It is the same on any split
/// and backend. Every NaN counts as the same value, and -0 differs from +0.
struct Fingerprint {
  /// A number to add to every cell's level. Cells of a box are on level 0, so this says which level a box
  /// stands for.
  int level = 0;
};

namespace detail {

/// From what a reducer is told of a cell in a box to its global place.
template <int Rank>
struct BoxIndexer {
  static constexpr int rank = Rank;

  Box<Rank, std::int64_t> box;

  KOKKOS_FORCEINLINE_FUNCTION GlobalCell<Rank> operator()(std::int64_t position) const {
    if (box.size() >> 32 != 0) return {0, cell_at(box, position)};
    return {0, cell_in_small_box(box, static_cast<std::uint32_t>(position))};
  }
};

/// The same on a mesh, or on the parts that a projection cuts it into. A part counts as its cell.
template <int Rank, class Sites>
struct MeshIndexer {
  static constexpr int rank = Rank;
  static constexpr bool of_parts = requires(const Sites& own) { own.parts; };

  Sites sites;

  KOKKOS_FORCEINLINE_FUNCTION GlobalCell<Rank> operator()(const PieceCell<Rank + 1>& at) const {
    Coordinates<Rank + 1> local = at.cell;
    if constexpr (of_parts) local = sites.parts.cell_of(at.cell);
    GlobalCell<Rank> cell{sites.blocks[local[0]].level, sites.blocks[local[0]].box.begin};
    for (int axis = 0; axis < Rank; ++axis) cell.index[axis] += local[axis + 1];
    return cell;
  }
};

template <class Domain>
auto indexer_of(const Domain& domain) {
  if constexpr (Piecewise<Domain>) {
    return MeshIndexer<Domain::rank, decltype(sites_of(domain))>{sites_of(domain)};
  } else {
    return BoxIndexer<Domain::rank>{box_cast<std::int64_t>(domain)};
  }
}

/// The part of a fingerprint that needs no domain.
template <int Rank>
struct DigestSum {
  using state_type = Digest<Rank>;
  static constexpr bool commutative = true;
  static constexpr bool rounds = false;

  KOKKOS_FUNCTION static state_type identity() { return {}; }
  KOKKOS_FUNCTION static void merge(state_type& digest, const state_type& other) { digest += other; }

  template <class Domain>
  KOKKOS_FUNCTION static state_type finish(const state_type& digest, const Domain& /*domain*/) {
    return digest;
  }
};

template <class N, class Indexer>
struct Hashing : DigestSum<Indexer::rank> {
  using portable_type = DigestSum<Indexer::rank>;
  static constexpr bool uses_positions = true;

  Indexer indexer;
  int level;

  template <class Position>
  KOKKOS_FORCEINLINE_FUNCTION void add(Digest<Indexer::rank>& digest, const typename N::element& value,
                                       const Position& position) const {
    auto cell = indexer(position);
    cell.level += level;
    hash::add_at(digest, cell, hash::mix(hash::word_of(N::read(value)) ^ hash::key_of(cell)));
  }
};

/// Whether a leaf must know its domain when it is bound.
template <class Leaf>
using NeedsDomain = std::bool_constant<requires(const Leaf& leaf) { leaf.indexer; }>;

template <class T>
concept Hashable = Number<T> && sizeof(typename NumericTraits<T>::value_type) <= sizeof(std::uint64_t);

template <>
struct Recipe<Fingerprint> : RecipeFor<Takes::cell, Weights::ignored> {
  template <class T, class Binder>
  static auto bind([[maybe_unused]] const Fingerprint& request, [[maybe_unused]] const Binder& binder) {
    if constexpr (HasParts<T>) {
      return binder.template to<T>(each(request));
    } else if constexpr (Hashable<T>) {
      using Indexer = decltype(indexer_of(binder.domain));
      return Hashing<Numbers<T>, Indexer>{{}, indexer_of(binder.domain), request.level};
    } else {
      static_assert(
          sizeof(T) == 0,
          "blockfold::Fingerprint: the field's values must be numbers of at most 64 bits, or arrays "
          "or tuples of them");
      return Counting{};
    }
  }
};

}  // namespace detail
}  // namespace blockfold
