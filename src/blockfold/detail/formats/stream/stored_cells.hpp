#pragma once

#include <cstddef>
#include <cstdint>

#include <blockfold/detail/formats/stream/buffer.hpp>
#include <blockfold/detail/io/number_type.hpp>
#include <blockfold/formats/shape.hpp>

namespace blockfold::formats::detail {

using blockfold::detail::NumberType;

/// Where a field's cells come from: an array of any rank, which several threads read at once. The field's
/// `origin` and `axes` say which part of the array it is.
class StoredCells {
 public:
  /// One thread's, for one array.
  struct Scratch {
    Buffer<std::byte> cells;
    Buffer<std::byte> spare;
    /// Where the chunk that `cells` holds begins.
    Shape chunk;
    /// For an array that is made of others: the one that used the members above last, and room of its own.
    const StoredCells* user = nullptr;
    Buffer<std::byte> span;
  };

  StoredCells() = default;
  StoredCells(const StoredCells&) = delete;
  StoredCells(StoredCells&&) = delete;
  StoredCells& operator=(const StoredCells&) = delete;
  StoredCells& operator=(StoredCells&&) = delete;
  virtual ~StoredCells() = default;

  /// What `read` gives, in this machine's byte order.
  virtual NumberType element() const = 0;

  /// Of a cell in the file, which differs if `read` widens it.
  virtual int stored_bytes() const { return element().bytes; }

  /// How many cells along an axis are best read by the same thread.
  virtual std::int64_t chunk(int /*axis*/) const { return 1; }

  /// Whether threads would only fight over it.
  virtual bool needs_one_reader() const { return false; }

  /// The most that a thread's `Scratch` takes.
  virtual std::int64_t scratch_bytes() const { return 0; }

  /// Fills `cells` with a box, last axis fastest. An error begins with the path of the source.
  virtual void read(const Slab& slab, std::byte* cells, Scratch& scratch) const = 0;
};

}  // namespace blockfold::formats::detail
