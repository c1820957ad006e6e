#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include <blockfold/detail/field/array_field.hpp>
#include <blockfold/mesh/mesh_array.hpp>

namespace blockfold {
namespace detail {

struct Wrapper {
  template <int Rank, class View>
  using Array = MeshArray<typename View::value_type, Rank, typename View::memory_space,
                          !std::is_same_v<typename View::array_layout, Kokkos::LayoutRight>>;

  /// One View whose first index is the block. `offset` picks a variable.
  template <int Rank, class View>
  static auto whole(const Mesh<Rank>& mesh, const View& view, std::int64_t offset,
                    const Coordinates<Rank>& ghosts) {
    Array<Rank, View> array = on<View>(mesh, ghosts);
    if (static_cast<std::int64_t>(view.extent(0)) < mesh.block_count()) {
      fail("wrap", name(view) + " has room for " + std::to_string(view.extent(0)) +
                       " blocks, but the mesh has " + std::to_string(mesh.block_count()) + " here");
    }
    Coordinates<Rank, std::int64_t> largest;
    for (int block = 0; block < mesh.block_count(); ++block) {
      for (int axis = 0; axis < Rank; ++axis)
        largest[axis] = std::max<std::int64_t>(largest[axis], mesh.extent(block, axis));
    }
    if (mesh.block_count() > 0) check(view, largest, ghosts, [] { return std::string("the largest block"); });
    array.block_stride_ = static_cast<std::int64_t>(view.stride(0));
    constexpr int first_axis = static_cast<int>(View::rank()) - Rank;
    if (strides_rise(view, first_axis)) array.memory_order = Traversal::second_fastest;
    if (blocks_are_fastest(view, first_axis)) array.memory_order = Traversal::first_fastest;
    array.attach(view.label(), view,
                 [&](int block) { return storage<Rank>(view, block * array.block_stride_ + offset); });
    return array;
  }

  template <int Rank, class View>
  static auto each(const Mesh<Rank>& mesh, const std::vector<View>& views, const Coordinates<Rank>& ghosts) {
    Array<Rank, View> array = on<View>(mesh, ghosts);
    if (std::ssize(views) != mesh.block_count()) {
      fail("wrap", "the list has " + std::to_string(views.size()) + " arrays, but the mesh has " +
                       std::to_string(mesh.block_count()) + " blocks here");
    }
    array.attach(views.empty() ? "" : views[0].label(), views, [&](int block) {
      Coordinates<Rank, std::int64_t> extents;
      for (int axis = 0; axis < Rank; ++axis) extents[axis] = mesh.extent(block, axis);
      check(views[block], extents, ghosts, [block] { return "block " + std::to_string(block); });
      if (strides_rise(views[block], 0)) array.memory_order = Traversal::second_fastest;
      return storage<Rank>(views[block], 0);
    });
    return array;
  }

  template <class View>
  static std::string name(const View& view) {
    return quote(view.label(), "an unlabelled View");
  }

 private:
  template <class View>
  static bool blocks_are_fastest(const View& view, int first_axis) {
    for (int axis = first_axis; axis < static_cast<int>(View::rank()); ++axis) {
      if (view.extent(axis) > 1 && view.stride(axis) < view.stride(0)) return false;
    }
    return true;
  }

  template <class View, int Rank>
  static Array<Rank, View> on(const Mesh<Rank>& mesh, const Coordinates<Rank>& ghosts) {
    Array<Rank, View> array;
    set_domain(array, mesh);
    array.ghosts_ = ghosts;
    return array;
  }

  template <int Rank, class View>
  static BlockStorage<typename View::value_type, Rank> storage(const View& view, std::int64_t offset) {
    BlockStorage<typename View::value_type, Rank> result{view.data() + offset, {}};
    for (int axis = 0; axis < Rank; ++axis)
      result.strides[axis] = static_cast<std::int64_t>(view.stride(View::rank() - Rank + axis));
    return result;
  }

  /// The View's last axes must be a block and its ghosts exactly, so that a wrong width cannot go unnoticed.
  template <int Rank, class View, class Block>
  static void check(const View& view, const Coordinates<Rank, std::int64_t>& extents,
                    const Coordinates<Rank>& ghosts, const Block& block) {
    Box<Rank, std::int64_t> given;
    Box<Rank, std::int64_t> needed;
    for (int axis = 0; axis < Rank; ++axis) {
      given.end[axis] = static_cast<std::int64_t>(view.extent(View::rank() - Rank + axis));
      needed.end[axis] = extents[axis] + 2 * ghosts[axis];
    }
    if (given != needed) {
      fail("wrap",
           name(view) + " has " + to_string(given) + " cells a block, but " + block() + " with ghosts " +
               to_string(ghosts) + " is " + to_string(needed) +
               (Rank > 1 ? "; if an axis has no ghosts, give each its width, as in Ghosts{0, 2, 2}" : ""));
    }
    if (view.data() == nullptr) fail("wrap", name(view) + " has no memory");
  }
};

template <int Expected, class View>
constexpr bool check_wrapped_rank() {
  static_assert(View::rank() == Expected,
                "blockfold::wrap: a View is indexed (block, k, j, i), or (block, variable, k, j, i) with the "
                "variable's number after it, or (k, j, i) in a list");
  return View::rank() == Expected;
}

}  // namespace detail

// No form of `wrap` copies any cells. The `MeshArray` keeps a managed View alive.

/// Returns a `MeshArray` on `mesh` that shares the cells of `view`, which is indexed (block, k, j, i). Each
/// block of the View must have exactly the cells of the largest block, and `ghosts` on each side.
template <int Rank, detail::PlainView View, int Count = 1>
auto wrap(const Mesh<Rank>& mesh, const View& view, const Ghosts<Count>& ghosts = Ghosts<1>(0)) {
  if constexpr (detail::check_wrapped_rank<Rank + 1, View>()) {
    return detail::Wrapper::whole(mesh, view, 0, detail::widths_of<Rank>("wrap", ghosts));
  } else {
    return detail::InvalidField{};
  }
}

/// Returns a `MeshArray` that shares one variable of a View. It allocates a small table, so keep the result.
///
/// @param mesh The blocks. The View may have room for more of them than this process holds.
/// @param view The cells, indexed (block, variable, k, j, i).
/// @param variable The variable's index.
/// @param ghosts The View's ghost cells on each side, such as `Ghosts{2}`, or `Ghosts{0, 2, 2}` in a 2-D run.
template <int Rank, detail::PlainView View, int Count = 1>
auto wrap(const Mesh<Rank>& mesh, const View& view, std::int64_t variable,
          const Ghosts<Count>& ghosts = Ghosts<1>(0)) {
  if constexpr (detail::check_wrapped_rank<Rank + 2, View>()) {
    if (mesh.block_count() > 0 && (variable < 0 || variable >= static_cast<std::int64_t>(view.extent(1)))) {
      detail::fail("wrap", detail::Wrapper::name(view) + " has " + std::to_string(view.extent(1)) +
                               " variables, so there is no variable " + std::to_string(variable));
    }
    return detail::Wrapper::whole(mesh, view, variable * static_cast<std::int64_t>(view.stride(1)),
                                  detail::widths_of<Rank>("wrap", ghosts));
  } else {
    return detail::InvalidField{};
  }
}

/// Refuses a width of ghosts that is a plain number, and could be mistaken for the variable.
template <int Rank, detail::PlainView View>
auto wrap(const Mesh<Rank>& /*mesh*/, const View& /*view*/, std::int64_t /*variable*/,
          std::int64_t /*ghosts*/) {
  static_assert(sizeof(View) == 0, "blockfold::wrap: the width of the ghosts is written as Ghosts{2}");
  return detail::InvalidField{};
}

/// Returns a `MeshArray` on `mesh` that shares the cells of `views`, which has one View for each of this
/// process's blocks. Each must have exactly its block's cells, and `ghosts` on each side.
template <int Rank, detail::PlainView View, int Count = 1>
auto wrap(const Mesh<Rank>& mesh, const std::vector<View>& views,
          const Ghosts<Count>& ghosts = Ghosts<1>(0)) {
  if constexpr (detail::check_wrapped_rank<Rank, View>()) {
    return detail::Wrapper::each(mesh, views, detail::widths_of<Rank>("wrap", ghosts));
  } else {
    return detail::InvalidField{};
  }
}

/// Returns a `MeshArray` on `mesh` that shares the cells of `blocks`, which has one whole `Block` for each of
/// this process's blocks. They must all have the same ghosts.
template <int Rank, class T, class MemorySpace>
auto wrap(const Mesh<Rank>& mesh, const std::vector<Block<T, Rank, MemorySpace>>& blocks) {
  std::vector<typename Block<T, Rank, MemorySpace>::view_type> views;
  Coordinates<Rank> ghosts;
  for (const auto& block : blocks) {
    Coordinates<Rank> own;
    for (int axis = 0; axis < Rank; ++axis) own[axis] = block.ghosts(axis);
    if (!views.empty() && own != ghosts) {
      detail::fail("wrap", "block " + std::to_string(views.size()) + " has ghosts " + to_string(own) +
                               ", but block 0 has " + to_string(ghosts));
    }
    if (!is_whole(block)) {
      detail::fail("wrap", "block " + std::to_string(views.size()) + " must be whole, but is the part " +
                               to_string(block.box()));
    }
    ghosts = own;
    views.push_back(block.view());
  }
  return detail::Wrapper::each(mesh, views, ghosts);
}

}  // namespace blockfold
