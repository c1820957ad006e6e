#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <blockfold/detail/formats/raw/path.hpp>
#include <blockfold/detail/formats/shapes.hpp>
#include <blockfold/detail/io/hdf5/stored.hpp>
#include <blockfold/formats/source.hpp>

// What every reader gives: a `Format`, which recognises a file and makes its `Catalogue`.

namespace blockfold::formats::detail {

using hdf5::File;
using hdf5::Stored;

/// The one that the user asked for, if any.
using GivenGeometry = std::optional<blockfold::Geometry>;

/// What a reader finds in a file.
struct Catalogue : Contents {
  std::map<std::string, Field> fields;

  /// For an output of several files: those that hold its cells. The ranks check that they see the same ones.
  std::vector<Path> files;

  /// For a code's own layout: the root's datasets and groups that only describe the mesh or the run.
  std::vector<std::string> bookkeeping;

  /// For a file of arrays: it finds a field that `fields` lacks, when that is wanted.
  std::function<std::optional<Field>(const std::string&)> look_up;
  /// For the same: whether an attribute of a field has gone into its values.
  std::function<bool(const std::string&)> is_applied;

  /// For a file of arrays that is not HDF5: its numeric attributes that have not gone into a field's values,
  /// by their variable, or "/", and their name.
  using Attributes = std::map<std::pair<std::string, std::string>, std::vector<StoredNumber>>;
  Attributes attributes;

  /// A name that is taken gets "#" and the number of the field.
  void add(Field field);
};

/// A format has one way to recognise its files, or both, and one way to read them.
struct Format {
  const char* name;
  /// For a layout within HDF5.
  bool (*recognises)(const File& file) = nullptr;
  Catalogue (*read)(const File& file, const GivenGeometry& geometry) = nullptr;
  /// Is asked about a file or a folder before HDF5 is.
  bool (*recognises_path)(const Path& path) = nullptr;
  /// Runs with no HDF5 file open, even if `recognises` claimed one.
  Catalogue (*read_path)(const Path& path, const GivenGeometry& geometry) = nullptr;
  /// False if no library reads its metadata. It is then not watched, since thousands of files take a while.
  bool may_loop = true;
};

extern const Format athenak_format;
extern const Format vtk_format;
extern const Format blockfold_format;
extern const Format athena_format;
extern const Format parthenon_format;
extern const Format flash_format;
extern const Format amrex_format;
extern const Format chombo_format;
extern const Format openpmd_format;
extern const Format netcdf_format;
extern const Format plain_format;

}  // namespace blockfold::formats::detail
