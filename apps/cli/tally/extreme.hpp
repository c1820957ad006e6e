#pragma once

#include <cstdint>
#include <optional>

#include "cli/model/field.hpp"
#include "cli/stream/batch.hpp"

namespace cli {

/// The least or the greatest cell so far, as plain data. NaN wins, and a tie goes by `precedes`, so the order
/// of the pieces does not matter.
class Extreme {
 public:
  Extreme() = default;
  explicit Extreme(bool greatest) : sign_(greatest ? -1 : 1) {}

  /// `index` is the batch's first extreme cell, among its doubles if its values have more digits.
  void offer(const Field& field, const Batch& batch, std::int64_t index);
  void merge(const Field& field, const Extreme& other);

  std::optional<Site> site(const Field& field) const;
  double value() const { return value_; }
  Wide integer() const { return sign_ * score_; }

 private:
  /// Lower is better.
  Wide score(const Column& column, std::int64_t index) const;
  void consider(const Field& field, Wide score, double value, const Site& site);

  Wide score_ = 0;
  double value_ = 0;
  /// Negative until there is a cell.
  std::int64_t block_ = -1;
  std::int64_t offset_ = 0;
  int sign_ = 1;
};

}  // namespace cli
