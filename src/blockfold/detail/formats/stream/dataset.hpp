#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <blockfold/detail/io/hdf5/stored.hpp>

#include <blockfold/detail/formats/input.hpp>
#include <blockfold/detail/formats/shapes.hpp>
#include <blockfold/detail/formats/stream/holdings.hpp>
#include <blockfold/detail/formats/stream/stored_cells.hpp>

namespace blockfold::formats::detail {

/// All 1 if it is contiguous.
Shape chunk_of(const hdf5::Stored& dataset);

/// What numbers of a type are read as, if they are converted: one of 64 bits, or `long double` if they have
/// more digits than a double.
NumberType widened(const hdf5::Stored& stored);
hdf5::Handle memory_type(NumberType element);

/// A numeric dataset that several threads read at once.
///
/// HDF5 serves one thread at a time. So a contiguous dataset is read straight from the file, and chunks that
/// are at most shuffled and compressed by gzip or lzf are decoded here. HDF5 reads the rest.
class Dataset final : public StoredCells {
 public:
  /// Throws if its size is absurd, or contradicts its storage.
  Dataset(const hdf5::File& file, const std::string& path, const OpenOptions& options);
  Dataset(const Input& input, const std::string& path) : Dataset(input.file(), path, input.options()) {}

  /// The stored type if C++ has it, and otherwise the widened one.
  NumberType element() const override { return element_; }
  int stored_bytes() const override { return stored_bytes_; }
  std::int64_t chunk(int axis) const override { return chunk_[axis]; }

  /// Whether its chunks pass through the one that HDF5 keeps.
  bool needs_one_reader() const override { return needs_one_reader_; }

  std::int64_t scratch_bytes() const override;
  void read(const Slab& slab, std::byte* cells, Scratch& scratch) const override;

 private:
  void choose_type();
  void use_file();
  void use_chunks(hid_t properties);

  void read_bytes(std::int64_t offset, std::int64_t count, std::byte* cells) const;
  void read_contiguous(const Slab& slab, std::byte* cells, Scratch& scratch) const;
  /// These two return false if a chunk was never written.
  bool read_chunks(const Slab& slab, std::byte* cells, Scratch& scratch) const;
  bool load_chunk(const Shape& begin, Scratch& scratch) const;

  hdf5::Stored stored_;
  Holdings holdings_;
  NumberType element_;
  int stored_bytes_ = 0;
  bool is_standard_ = false;
  bool is_swapped_ = false;
  Shape chunk_;
  bool needs_one_reader_ = false;

  int descriptor_ = -1;
  std::int64_t address_ = 0;

  bool decodes_chunks_ = false;
  std::vector<H5Z_filter_t> filters_;
};

}  // namespace blockfold::formats::detail
