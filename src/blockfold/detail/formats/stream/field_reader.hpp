#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cli/model/field.hpp"
#include "cli/stream/batch.hpp"
#include "cli/stream/dataset.hpp"

namespace cli {

/// Reads pieces of a field, and unpacks them. Threads may share one.
class FieldReader {
 public:
  /// One thread's, for one reader.
  struct Scratch {
    Dataset::Scratch dataset;
    Buffer<std::byte> stored;
  };

  FieldReader(const hdf5::File& file, const Field& field);

  const Field& field() const { return *field_; }
  Numbers numbers() const;
  bool is_extended() const { return element_.bytes > 8; }
  bool needs_one_reader() const { return dataset_ && dataset_->needs_one_reader(); }

  /// Runs of pieces that follow the chunks. `job` gives one as a box of blocks and interior cells.
  Tiling jobs() const;
  Slab job(const Tiling& jobs, std::int64_t index) const;

  /// Takes the cells that have no value out of `mask`, unless that is null.
  void read(const Slab& piece, Column& column, Mask* mask, Scratch& scratch) const;

 private:
  template <class T>
  void unpack(const T* stored, std::int64_t count, Column& column, Mask* mask) const;

  template <class T>
  void drop_missing(const T* stored, std::int64_t count, double* values, Mask* mask) const;

  const Field* field_;
  /// A constant field has none, but the bytes of its one value.
  std::optional<Dataset> dataset_;
  std::vector<std::byte> constant_;
  /// As the packing has it.
  NumberType element_;
};

}  // namespace cli
