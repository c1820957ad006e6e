#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>

#include <blockfold/block/block.hpp>

#include "race.hpp"

namespace bench {

using Host = Kokkos::DefaultHostExecutionSpace;

/// Cubic blocks in one array, indexed (block, k, j, i).
using Cells = blockfold::HostBlock<double, 4>;

enum class Job : std::uint8_t { sum, max, five, predicate, norm, argmax, exact };

/// A bare SIMD read of the cells, with and without prefetching, and the same in four streams a thread.
void add_limit(Runs& runs, const Cells& cells);

/// blockfold on the block, and on a lambda over its View.
void add_blockfold(Runs& runs, Job job, const Cells& cells);

/// blockfold's `Fingerprint` of the block.
void add_fingerprint(Runs& runs, const Cells& cells);

/// Its 16 largest cells, and its `ArgMax`.
void add_largest(Runs& runs, const Cells& cells);

/// The covariance of two blocks, "plain" and "exact", and their "dot" product.
void add_covariance(Runs& runs, const Cells& x, const Cells& y);

/// Plain Kokkos in three ways, and Kokkos with an `omp simd` row loop.
void add_kokkos(Runs& runs, Job job, const Cells& cells);

/// Those of Kokkos Kernels, Eigen and OpenBLAS that were found and can do the job. The cells have no ghosts.
void add_libraries(Runs& runs, Job job, const Cells& cells);

/// blockfold on the block, and on a mesh of the same cells in blocks that are allocated one by one.
void add_mesh(Runs& runs, Job job, const Cells& cells);

/// Integrals by volume on a spherical mesh of the cells, and a Kokkos range over rows for the same.
void add_integral(Runs& runs, const Cells& cells);

/// The `Sum` of a wrapped mesh, or else a `for_each` over it. The columns are "right" and "left", for one
/// View of each layout, and "left blocks", for a `LayoutLeft` View for each block.
void add_layouts(Runs& runs, int blocks, int side, bool summing);

/// Building a mesh by splitting and from a list, wrapping the cells, and their exact sum. The blocks are a
/// multiple of 400, and have no ghosts.
void add_mesh_building(Runs& runs, const std::string& column, const Cells& cells);

}  // namespace bench
