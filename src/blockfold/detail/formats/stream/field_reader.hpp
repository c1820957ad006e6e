#pragma once

#include <cstdint>
#include <memory>

#include <blockfold/detail/formats/stream/batch.hpp>
#include <blockfold/detail/formats/stream/dataset.hpp>
#include <blockfold/detail/formats/stream/jobs.hpp>
#include <blockfold/formats/field.hpp>

namespace blockfold::formats::detail {

/// What a field's values are once they are unpacked.
Numbers numbers_of(const Field& field);

/// Reads pieces of a field, and unpacks them. Threads may share one.
class FieldReader {
 public:
  /// One thread's, for one reader.
  struct Scratch {
    StoredCells::Scratch cells;
    Buffer<std::byte> stored;
  };

  FieldReader(const Input& input, const Field& field);
  FieldReader(std::shared_ptr<const StoredCells> cells, const Field& field);

  const Field& field() const { return *field_; }
  Numbers numbers() const { return numbers_; }
  bool is_extended() const { return element_.bytes > 8; }
  bool needs_one_reader() const { return cells_->needs_one_reader(); }

  /// The most that a thread's `Scratch` and `Column` take.
  std::int64_t buffer_bytes() const;

  Jobs jobs() const { return {*field_, *cells_}; }

  void read(const Slab& piece, Column& column, Scratch& scratch) const;

 private:
  template <class T>
  void unpack(const T* stored, std::int64_t count, Column& column) const;

  template <class T>
  void drop_missing(const T* stored, std::int64_t count, Column& column) const;

  const Field* field_;
  Numbers numbers_;
  std::shared_ptr<const StoredCells> cells_;
  /// As the packing has it.
  NumberType element_;
};

}  // namespace blockfold::formats::detail
