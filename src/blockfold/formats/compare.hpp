#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include <blockfold/formats/quantity.hpp>
#include <blockfold/formats/source.hpp>
#include <blockfold/formats/stream.hpp>

// These functions check whether two files hold the same numbers, whatever their formats and blocks.

namespace blockfold::formats {

/// Says how far two numbers may differ. They agree if |a − b| ≤ `absolute` + `relative` |b|, where b is the
/// reference. NaN and missing values agree only with each other, and an infinity only with itself.
struct Tolerance {
  /// The difference that is allowed whatever the size of the numbers.
  double absolute = 0;
  /// The further difference that is allowed, as a fraction of the reference's magnitude.
  double relative = 0;
};

/// Says what `compare_fields` does with two fields that do not have the same cells.
enum class Resolution : std::uint8_t {
  /// The fields are not compared, and `Comparison::mismatch` says why.
  same,
  /// Wherever one field is finer, its cells are averaged by volume onto those of the other, in which they
  /// must nest. A missing cell is left out of an average. Each cell that is compared keeps the index and the
  /// level that it has in the coarser field.
  coarser,
};

/// Describes how two sets of numbers differ.
struct Comparison {
  /// The reason why the numbers cannot all be compared. It is empty if they can.
  std::string mismatch;
  /// The number of pairs that were compared.
  std::int64_t count = 0;
  /// The number of pairs that do not agree within the tolerance.
  std::int64_t beyond = 0;
  /// The largest |a − b| of any pair.
  Number largest;
  /// The statistics of |a − b|. Only `compare_fields` sets them, and only if there is no mismatch.
  std::optional<Statistics> distances;
  /// The grid to which the `Site`s in `distances` refer. It is null if there are no distances.
  std::shared_ptr<const Grid> grid;
};

/// Names one side of a comparison.
struct Side {
  /// The file that holds the field.
  const Source* source;
  /// The field, as `source` gave it.
  const Field* field;
};

/// Compares the field `first` with the field `reference`, cell by cell, within `tolerance`. The two files may
/// divide the cells into different blocks. The bounds in `options` choose the cells, and `resolution` says
/// what to do if the fields' cells differ. The call is collective.
Comparison compare_fields(const Side& first, const Side& reference, const Tolerance& tolerance = {},
                          const StreamOptions& options = {}, Resolution resolution = Resolution::same);

/// Compares the whole HDF5 datasets of `first` and `reference` as they are stored, within `tolerance`. Use it
/// for fields that have a `Field::problem`, such as records or particles. The call is collective.
Comparison compare_datasets(const Side& first, const Side& reference, const Tolerance& tolerance = {});

/// Returns whether the dataset of `field`, in the file `source`, holds no numbers at all.
bool is_text(const Source& source, const Field& field);

/// Names an attribute by the path of the object that has it, and then by its own name.
using Attribute = std::pair<std::string, std::string>;

/// Returns the attributes that hold numbers in `source`, if that is a file of arrays, such as plain HDF5 or
/// netCDF. It leaves out those that have already been applied to a field's values, such as a scale factor.
std::set<Attribute> numeric_attributes(const Source& source);

/// Compares the numbers of `attribute` in the file `first` with those in the file `reference`, within
/// `tolerance`. Both files must have the attribute.
Comparison compare_attributes(const Source& first, const Source& reference, const Attribute& attribute,
                              const Tolerance& tolerance = {});

/// Compares the number `first` with the number `reference`, within `tolerance`.
Comparison compare_numbers(const StoredNumber& first, const StoredNumber& reference,
                           const Tolerance& tolerance = {});

}  // namespace blockfold::formats
