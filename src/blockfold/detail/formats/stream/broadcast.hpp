#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <blockfold/detail/formats/stream/field_reader.hpp>
#include <blockfold/detail/formats/stream/limits.hpp>

namespace blockfold::formats::detail {

/// Repeats a field along the dimensions of another that it lacks, as a map of areas is the same at all times.
/// It is one thread's.
class Broadcast {
 public:
  /// The most that it holds.
  static constexpr std::int64_t buffer_bytes = 3 * piece_cells * std::int64_t{sizeof(double)};

  /// Nothing unless the field has fewer dimensions than the model, which has them all in the same order.
  static std::optional<Broadcast> of(const Field& field, const Field& model);

  /// As `FieldReader::read`, for a piece of the model.
  void read(const FieldReader& reader, const Slab& piece, Column& column, FieldReader::Scratch& scratch);

 private:
  explicit Broadcast(std::vector<int> axes) : axes_(std::move(axes)) {}

  /// For each of the field's axes, the model's.
  std::vector<int> axes_;
  /// The field's own piece that was read last, and its values.
  Slab held_;
  Column own_;
};

/// The volumes of a batch on a grid with a measure, from the values of that. A cell that has none gets 0.
void find_measured_volumes(const Grid& grid, const Batch& batch, const Column& measure, double* volumes);

}  // namespace blockfold::formats::detail
