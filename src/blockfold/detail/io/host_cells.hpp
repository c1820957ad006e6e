#pragma once

#include <Kokkos_Core.hpp>
#include <memory>
#include <type_traits>
#include <vector>

#include <blockfold/io/contents.hpp>
#include <blockfold/mesh/mesh_array.hpp>

namespace blockfold::detail {

template <int Rank, class Array>
std::vector<int> ghost_widths(const Array& array) {
  std::vector<int> ghosts(Rank);
  for (int axis = 0; axis < Rank; ++axis) ghosts[axis] = array.ghosts(axis);
  return ghosts;
}

/// Of an array whose blocks are contiguous and on the host.
template <class Array>
HostCells cells_in_place(const Array& array) {
  HostCells cells{{}, std::make_shared<Array>(array)};
  for (int block = 0; block < array.mesh().block_count(); ++block) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): a const array is only written from.
    cells.blocks.push_back(const_cast<typename Array::value_type*>(array.view(block).data()));
  }
  return cells;
}

/// The array's own cells if they will do, and otherwise a copy.
template <class T, int Rank, class Memory, bool Strided>
HostCells host_cells(const MeshArray<T, Rank, Memory, Strided>& array) {
  bool in_place = !Strided && std::is_same_v<Memory, Kokkos::HostSpace>;
  for (int block = 0; in_place && block < array.mesh().block_count(); ++block) {
    const auto view = array.view(block);
    for (int axis = 1; axis < Rank; ++axis)
      in_place = in_place && view.stride(axis - 1) == view.stride(axis) * view.extent(axis);
  }
  return in_place ? cells_in_place(array) : cells_in_place(copy_to_host(array));
}

template <class T, int Rank, class Memory>
HostCells host_cells(const Block<T, Rank, Memory>& block) {
  if constexpr (std::is_same_v<Memory, Kokkos::HostSpace>) {
    return {{block.view().data()}, std::make_shared<Block<T, Rank, Memory>>(block)};
  } else {
    const TransferSpace<Memory, Kokkos::HostSpace> execution;
    const auto copy = block.to_host(execution);
    execution.fence("blockfold::write_snapshot");
    return host_cells(copy);
  }
}

}  // namespace blockfold::detail
