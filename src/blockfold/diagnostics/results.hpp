#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace blockfold {

/// Describes one axis of a table of results.
struct DiagnosticAxis {
  /// Names the groupings of the language: bins of equal width, bins of equal ratio, and the cells of a level.
  enum class Kind : std::uint8_t { bins, logbins, cells };

  /// The grouping that made the axis.
  Kind kind = Kind::bins;
  /// The key of the bins, or the coordinate of the cells, as the text writes it.
  std::string key;
  /// The number of bins or cells.
  std::int64_t bins = 0;
  /// The `bins + 1` edges of the bins or cells. It is empty until the table has been evaluated.
  std::vector<double> edges;

  /// Returns whether three more entries follow the bins, for the keys that are in no bin. Only an axis of
  /// `cells` lacks them.
  bool has_outside() const { return kind != Kind::cells; }
  /// Returns the index of the entry for keys below the first edge, if `has_outside()` is true.
  std::int64_t under() const { return bins; }
  /// Returns the index of the entry for keys above the last edge, if `has_outside()` is true.
  std::int64_t over() const { return bins + 1; }
  /// Returns the index of the entry for keys that are NaN, if `has_outside()` is true.
  std::int64_t nan() const { return bins + 2; }
  /// Returns the number of entries along the axis, including any that follow the bins.
  std::int64_t entries() const { return bins + (has_outside() ? 3 : 0); }
};

/// Says where `argmin` or `argmax` found its cell.
struct DiagnosticPlace {
  /// Whether there was any cell. If not, all the other members hold zeros.
  bool found = false;
  /// The rank that had the cell.
  int owner = 0;
  /// The number of the cell's block, among the blocks of all ranks.
  std::int64_t block = 0;
  /// The refinement level of that block.
  int level = 0;
  /// The cell's global indices on that level, in the order of the axes.
  std::vector<std::int64_t> index;
  /// The cell's coordinates, in the same order.
  std::vector<double> position;
};

/// Holds the result of one line of a text. With no axes it has one entry. Otherwise it is a table, whose last
/// axis varies fastest.
struct Diagnostic {
  /// Says what each entry holds.
  enum class Kind : std::uint8_t {
    /// Each entry has a value.
    number,
    /// Each entry has a value that is a whole number.
    count,
    /// Each entry has a value, and the place of the cell that holds it.
    place,
    /// Each entry has a fingerprint, and no value.
    fingerprint,
  };

  /// The name that the line defines.
  std::string name;
  /// The kind of the entries.
  Kind kind = Kind::number;
  /// The axes of the table, one for each grouping. There are at most two.
  std::vector<DiagnosticAxis> axes;

  /// The value of each entry. It is empty for fingerprints, and until the line has been evaluated.
  std::vector<double> values;
  /// The place of each entry, if the kind is `place` and the line has been evaluated.
  std::vector<DiagnosticPlace> places;
  /// The fingerprint of each entry, as `to_string` writes a `Digest`, if the kind is `fingerprint` and the
  /// line has been evaluated.
  std::vector<std::string> fingerprints;

  /// Returns whether the result has any axes.
  bool is_table() const { return !axes.empty(); }

  /// Returns the value of a result that is not a table. It throws for a table, or if there are no values.
  double value() const;
  /// Returns the value at index `entry` of a table with one axis. It throws if there is no such value.
  double value(std::int64_t entry) const;
  /// Returns the value at index `row` of the first axis and `column` of the second, in a table with two axes.
  /// It throws if there is no such value.
  double value(std::int64_t row, std::int64_t column) const;
};

/// Holds the results of one evaluation. A line that defines a field, with a value in each cell, has no
/// result.
struct DiagnosticResults {
  /// The time that the evaluation was given, if any.
  std::optional<double> time;
  /// The results, in the order of the text.
  std::vector<Diagnostic> all;

  /// Returns the result called `name`. If there is none it throws, and suggests any name that is similar.
  const Diagnostic& operator[](std::string_view name) const;

  /// Returns the result called `name`, or null if there is none.
  const Diagnostic* find(std::string_view name) const;

  /// Returns an iterator to the first result.
  auto begin() const { return all.begin(); }
  /// Returns the iterator past the last result.
  auto end() const { return all.end(); }
};

/// Holds the options of one evaluation, which must be the same on every rank.
struct DiagnosticOptions {
  // NOLINTBEGIN(readability-redundant-member-init): lets a braced list omit them.
  /// The value of the name `time`. If it is empty, a text that uses that name is refused.
  std::optional<double> time{};
  /// The names of the results that are wanted, or nothing for all of them. Work that only the other results
  /// need is skipped.
  std::optional<std::vector<std::string>> only{};
  // NOLINTEND(readability-redundant-member-init)
};

}  // namespace blockfold
