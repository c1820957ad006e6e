#pragma once

#include <vector>

#include <blockfold/detail/io/hdf5/output_file.hpp>
#include <blockfold/io/contents.hpp>

// The group /mesh of a snapshot. An axis here is one of the layout's three.

namespace blockfold::detail {

const char* name_of(Geometry geometry);

std::vector<double> faces_of(const StoredMesh& mesh, int block, int axis);

/// The most cells that any block has along each axis.
layout::Point largest_block(const StoredMesh& mesh);

void write_mesh(hdf5::OutputFile& file, const StoredMesh& mesh);

/// Its blocks are within their levels, but may overlap.
StoredMesh read_mesh(const hdf5::File& file);

}  // namespace blockfold::detail
