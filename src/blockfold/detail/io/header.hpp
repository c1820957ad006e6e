#pragma once

#include <string>

#include <blockfold/detail/io/hdf5/output_file.hpp>
#include <blockfold/detail/io/reader.hpp>

// The layout of a snapshot, but for its mesh and its cells. docs/files.md describes it.

namespace blockfold::detail {

inline constexpr int format_version = 1;

bool is_snapshot(const hdf5::File& file);

inline std::string dataset_of(const SnapshotField& field) { return "fields/" + field.name; }

/// A field's `sizes`, if it is on this mesh.
hdf5::Shape sizes_on(const StoredMesh& mesh, const SnapshotField& field);

/// The shape of its dataset.
hdf5::Shape stored_shape(const SnapshotHeader& header, const SnapshotField& field);

/// All but the fields.
void write_header(hdf5::OutputFile& file, const SnapshotHeader& header);

/// Once its dataset exists.
void write_attributes(hdf5::OutputFile& file, const SnapshotField& field);

SnapshotHeader read_header(const hdf5::File& file);

}  // namespace blockfold::detail
