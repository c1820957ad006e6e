#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace blockfold {

/// One axis of a table.
struct DiagnosticAxis {
  enum class Kind : std::uint8_t { bins, logbins, cells };

  Kind kind = Kind::bins;
  /// The key or the coordinate, as the text spells it.
  std::string key;
  std::int64_t bins = 0;
  /// One more than the bins. It is empty until the table has been evaluated.
  std::vector<double> edges;

  /// Unless the axis is of `cells`, three entries follow the bins: for keys below the first edge, above the
  /// last, and NaN.
  bool has_outside() const { return kind != Kind::cells; }
  std::int64_t under() const { return bins; }
  std::int64_t over() const { return bins + 1; }
  std::int64_t nan() const { return bins + 2; }
  std::int64_t entries() const { return bins + (has_outside() ? 3 : 0); }
};

/// Where `argmin` or `argmax` found its cell. If there was none, `found` is false and the rest is zero.
struct DiagnosticPlace {
  bool found = false;
  /// The rank that had the cell.
  int owner = 0;
  /// The block's number among those of all ranks.
  std::int64_t block = 0;
  int level = 0;
  /// The global index on that level, and the coordinates, both in the order of the axes.
  std::vector<std::int64_t> index;
  std::vector<double> position;
};

/// The result of one line. With no axes it has one entry. Otherwise it is a table, whose last axis is
/// fastest.
struct Diagnostic {
  enum class Kind : std::uint8_t {
    number,
    /// The values are whole numbers.
    count,
    /// Each value has a place.
    place,
    /// It has fingerprints and no values.
    fingerprint,
  };

  std::string name;
  Kind kind = Kind::number;
  std::vector<DiagnosticAxis> axes;

  /// Each has an item for every entry, if the kind has any and the line has been evaluated.
  std::vector<double> values;
  std::vector<DiagnosticPlace> places;
  /// As `to_string` spells a `Digest`.
  std::vector<std::string> fingerprints;

  bool is_table() const { return !axes.empty(); }

  /// The value of a result that is not a table, or of a table's entry. Throws unless there is an index for
  /// each axis.
  double value() const;
  double value(std::int64_t entry) const;
  double value(std::int64_t row, std::int64_t column) const;
};

/// What one evaluation gives, in the order of the text. Derived fields are not among them.
struct DiagnosticResults {
  std::optional<double> time;
  std::vector<Diagnostic> all;

  /// Throws, with the nearest name, if there is no such result.
  const Diagnostic& operator[](std::string_view name) const;

  /// Null if there is no such result.
  const Diagnostic* find(std::string_view name) const;

  auto begin() const { return all.begin(); }
  auto end() const { return all.end(); }
};

/// What an evaluation is told. It must be the same on every rank.
struct DiagnosticOptions {
  // NOLINTBEGIN(readability-redundant-member-init): lets a braced list omit them.
  /// The value of `time`. A text that uses that name is refused if there is none.
  std::optional<double> time{};
  /// The results that are wanted, if not all are. Nothing that only the others need is computed.
  std::optional<std::vector<std::string>> only{};
  // NOLINTEND(readability-redundant-member-init)
};

}  // namespace blockfold
