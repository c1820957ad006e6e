#pragma once

#include <Kokkos_Core.hpp>
#include <string>

#include <blockfold/detail/support/floating.hpp>
#include <blockfold/field/field.hpp>
#include <blockfold/field/weighted.hpp>
#include <blockfold/mesh/mesh.hpp>

// The computed fields of a mesh.

namespace blockfold {
namespace detail {

template <int Rank>
struct VolumeField : FieldOn<Mesh<Rank>> {
  using value_type = double;
  using space = void;
  static constexpr Layout layout = Layout::right;
  static constexpr bool masked = false;
  static constexpr bool rereadable = true;
  template <class Execution>
  static constexpr bool readable_from = true;

  /// The mesh's own, which are held here to spare each cell a load.
  Mirrored<BlockEntry<Rank>> blocks;
  Mirrored<double> factors;

  static std::string name() { return "the volumes"; }

  template <bool OnHost, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION bool load(const Cell& cell, double& volume) const {
    const auto& offsets = blocks[cell[0]].offsets;
    volume = factors[offsets[0] + cell[1]];
    if constexpr (Rank > 1) volume = as_rounded(volume * factors[offsets[1] + cell[2]]);
    if constexpr (Rank > 2) volume = as_rounded(volume * factors[offsets[2] + cell[3]]);
    return true;
  }
};

}  // namespace detail

/// Returns the field whose cell is `function(block, k, j, i)`. Nothing is computed until it is reduced.
///
/// @tparam Space Where a call runs if it names no instance. By default that is Kokkos's default space.
/// @param mesh The cells of the field.
/// @param function Takes a block's number and a cell's indices, and returns the cell's value. The indices
///     start at 0 in the interior, so add the width of the ghosts to read a View of your own.
/// @param layout Pass `Kokkos::LayoutLeft{}` if the function reads arrays in which the block is fastest.
template <class Space = void, int Rank, class Function, class Layout = Kokkos::LayoutRight>
auto field(const Mesh<Rank>& mesh, const Function& function, const Layout& /*layout*/ = Layout()) {
  return detail::function_field<Space, detail::given_layout<Layout>()>(mesh, function);
}

/// Returns the field of the volumes of the cells of `mesh`. A face or a node gets the volume of the
/// half-cells around it. It throws for a staggered mesh that has several levels, or blocks with their own
/// faces.
template <int Rank>
auto volumes(const Mesh<Rank>& mesh) {
  const auto& data = data_of(mesh);
  if (data && data->staggered != detail::layout::Point{} &&
      (data->layout->is_refined() || data->layout->has_own_faces())) {
    detail::fail("volumes",
                 to_string(mesh) +
                     " has no volumes, because it has several levels or blocks with their own faces; "
                     "pass a field of your own to weighted");
  }
  detail::VolumeField<Rank> result;
  set_domain(result, mesh);
  result.blocks = tables_of(mesh).blocks;
  result.factors = tables_of(mesh).factors;
  return result;
}

/// Returns `source`, which is a field on a mesh, with each cell weighted by its volume. The `Sum` of the
/// result is the integral, and its `Mean` is the mean by volume.
template <class Source>
auto by_volume(const Source& source) {
  if constexpr (requires { volumes(source.mesh()); }) {
    return weighted(source, volumes(source.mesh()));
  } else {
    static_assert(
        std::is_same_v<Source, detail::InvalidField>,
        "blockfold::by_volume: expected a field on a mesh; wrap your View, or use weighted(field, volumes)");
    return detail::InvalidField{};
  }
}

}  // namespace blockfold
