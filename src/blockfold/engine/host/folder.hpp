#pragma once

#include <cstdint>
#include <type_traits>

#include <blockfold/engine/host/pairwise.hpp>
#include <blockfold/engine/host/scalar_fold.hpp>
#include <blockfold/engine/host/tile.hpp>
#include <blockfold/engine/simd/folds.hpp>
#include <blockfold/engine/host/integer_fold.hpp>

// A `Folder` holds one reducer's progress through one thread's run of tiles. The thread calls `add` for each
// tile and then `close`; the caller's thread then appends the runs in order, and stores the state.

namespace blockfold::detail::host {

/// One tile, with all that the folders may know of it.
template <class T, class Walk>
struct Step {
  const Tile<T>& tile;
  const simd::Summary& summary;
  const Walk& walk;
};

/// A type that allows it has each tile summed in `float`, unless that overflows. A tile's chains of roundings
/// are short, and the tiles' sums are still added in the accumulator's type.
template <class Reducer>
struct InFloat : std::type_identity<void> {};

template <class Tag, class N>
  requires(N::relaxed && OneOf<Tag, Sum, Mean, NormL1>)
struct InFloat<Builtin<Tag, N>> {
  using type =
      Builtin<std::conditional_t<OneOf<Tag, NormL1>, NormL1, Sum>, Numbers<typename N::element, float>>;

  static typename Builtin<Tag, N>::state_type state(float total, [[maybe_unused]] int cells) {
    if constexpr (std::is_same_v<Tag, Mean>) {
      return {total, cells};
    } else {
      return total;
    }
  }
};

template <class Reducer, class Step>
typename Reducer::state_type fold_tile(const Reducer& reducer, const Step& step) {
  if (step.tile.size == 0) return reducer.identity();
  if constexpr (simd::HasFold<Reducer>) {
    const auto state = simd::Fold<Reducer>::state(step.tile, step.summary);
    if constexpr (std::is_base_of_v<simd::Checked, simd::Fold<Reducer>>) {
      if (!simd::Fold<Reducer>::is_right(state)) return fold_in_turn(reducer, step.tile, step.walk, 0);
    }
    return state;
  } else if constexpr (SumsIntegers<Reducer>) {
    return sum_integers<Reducer>(step.tile);
  } else if constexpr (requires { requires SumsIntegers<typename Reducer::Total>; }) {
    return {sum_integers<typename Reducer::Total>(step.tile), step.tile.size};
  } else if constexpr (std::is_same_v<Reducer, Counting>) {
    return step.tile.size;
  } else if constexpr (requires { reducer.runs; }) {
    return {fold_scalar(reducer.runs, step.tile, step.walk), true};
  } else {
    if constexpr (!std::is_void_v<typename InFloat<Reducer>::type>) {
      const float total = fold_scalar(typename InFloat<Reducer>::type{}, step.tile, step.walk);
      if (is_finite(total)) return InFloat<Reducer>::state(total, step.tile.size);
    }
    return fold_scalar(reducer, step.tile, step.walk);
  }
}

/// For a reducer that rounds, tiles merge in a fixed tree.
template <class Reducer>
class TreeFolder {
 public:
  static constexpr unsigned wanted = simd::Fold<Reducer>::wanted;

  TreeFolder(const Reducer& /*reducer*/, std::int64_t first_tile) : tree_(first_tile) {}

  template <class Step>
  void add(const Reducer& reducer, const Step& step) {
    add_state(reducer, fold_tile(reducer, step));
  }

  void add_state(const Reducer& reducer, const typename Reducer::state_type& tile) {
    tree_.push(reducer, tile);
  }

  static void close() {}
  void append(const Reducer& reducer, const TreeFolder& later) { tree_.append(reducer, later.tree_); }
  void store(const Reducer& reducer, typename Reducer::state_type& total) { total = tree_.collapse(reducer); }

 private:
  Pairwise<typename Reducer::state_type> tree_;
};

template <class Reducer>
class Folder : public TreeFolder<Reducer> {
 public:
  using TreeFolder<Reducer>::TreeFolder;
};

/// For the others, one running state will do.
template <class Reducer>
struct RunningFolder {
  typename Reducer::state_type state;

  RunningFolder(const Reducer& reducer, std::int64_t /*first_tile*/) : state(reducer.identity()) {}

  static void close() {}
  void append(const Reducer& reducer, const RunningFolder& later) { reducer.merge(state, later.state); }
  void store(const Reducer& /*reducer*/, typename Reducer::state_type& total) const { total = state; }
};

template <class Reducer>
  requires(!Reducer::rounds)
class Folder<Reducer> : public RunningFolder<Reducer> {
 public:
  static constexpr unsigned wanted = simd::Fold<Reducer>::wanted;

  using RunningFolder<Reducer>::RunningFolder;

  template <class Step>
  void add(const Reducer& reducer, const Step& step) {
    reducer.merge(this->state, fold_tile(reducer, step));
  }
};

/// Summarises a tile as far as the folder wants, and adds it.
template <class AnyFolder, class Reducer, class T, class Walk>
void add_tile(AnyFolder& folder, const Reducer& reducer, const Tile<T>& tile, const Walk& walk) {
  simd::Summary summary;
  if constexpr (AnyFolder::wanted != 0) simd::kernels<T>().summarise(&tile, AnyFolder::wanted, &summary);
  folder.add(reducer, Step<T, Walk>{tile, summary, walk});
}

}  // namespace blockfold::detail::host
