#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <blockfold/core/pack.hpp>
#include <blockfold/engine/host/derived_tile.hpp>
#include <blockfold/engine/host/folder.hpp>
#include <blockfold/reducer/compound.hpp>

// The folders of reducers that are built from others.

namespace blockfold::detail::host {

template <class Fusion, std::size_t Part>
using PartOf = std::remove_cvref_t<decltype(item<Part>(std::declval<Fusion>().parts))>;

template <std::size_t Part, class Reducer>
struct FolderSlot : Slot<Part, Folder<Reducer>> {
  FolderSlot(const Reducer& reducer, std::int64_t first_tile)
      : Slot<Part, Folder<Reducer>>{Folder<Reducer>(reducer, first_tile)} {}
};

/// The folders for the places `I` of a fused reducer.
template <class Fusion, class Places>
struct Folders;

template <class Fusion, std::size_t... I>
struct Folders<Fusion, std::index_sequence<I...>> : FolderSlot<I, PartOf<Fusion, I>>... {
  static constexpr unsigned wanted = (Folder<PartOf<Fusion, I>>::wanted | ...);

  Folders(const Fusion& fusion, std::int64_t first_tile)
      : FolderSlot<I, PartOf<Fusion, I>>(item<I>(fusion.parts), first_tile)... {}

  template <class Step>
  void add(const Fusion& fusion, const Step& step) {
    (item<I>(*this).add(item<I>(fusion.parts), step), ...);
  }

  void close() { (item<I>(*this).close(), ...); }

  void append(const Fusion& fusion, const Folders& later) {
    (item<I>(*this).append(item<I>(fusion.parts), item<I>(later)), ...);
  }

  void store(const Fusion& fusion, typename Fusion::state_type& state) {
    (item<I>(*this).store(item<I>(fusion.parts), item<I>(state)), ...);
  }
};

template <class Formula, class... Parts>
class Folder<Derived<Formula, Parts...>>
    : public Folders<Fused<Parts...>, std::index_sequence_for<Parts...>> {
  using Base = Folders<Fused<Parts...>, std::index_sequence_for<Parts...>>;

 public:
  using Base::Base;
};

/// The projected values make a tile of their own, with its own summary.
template <class Projection, class Reducer>
class Folder<Projected<Projection, Reducer>> : public Folder<Reducer> {
 public:
  static constexpr unsigned wanted = 0;

  using Folder<Reducer>::Folder;

  template <class T, class Walk>
  void add(const Reducer& reducer, const Step<T, Walk>& step) {
    using U = decltype(Projection::of(std::declval<const T&>()));
    DerivedTile<U, T> room;
    const Tile<U> tile = room.template project<Projection>(step.tile);
    simd::Summary summary;
    if constexpr (Folder<Reducer>::wanted != 0) {
      if (tile.size > 0) simd::kernels<U>().summarise(&tile, Folder<Reducer>::wanted, &summary);
    }
    Folder<Reducer>::add(reducer, Step<U, Walk>{tile, summary, step.walk});
  }
};

}  // namespace blockfold::detail::host
