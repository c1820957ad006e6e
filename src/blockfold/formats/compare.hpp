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

// Whether two files hold the same numbers, in any formats and blocks.

namespace blockfold::formats {

/// Numbers agree if |a − b| ≤ `absolute` + `relative` |b|, where b is the reference. NaN and missing values
/// agree only with each other, and an infinity only with itself.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

/// What becomes of two fields whose cells differ.
enum class Resolution : std::uint8_t {
  /// They are not compared.
  same,
  /// Wherever one is finer, its cells are averaged by volume onto the other's, in which they must nest. A
  /// missing cell is left out of an average. Each cell that is compared keeps the index and the level that it
  /// has in the coarser field.
  coarser,
};

/// How two sets of numbers differ.
struct Comparison {
  /// Why the numbers cannot all be compared, or "".
  std::string mismatch;
  std::int64_t count = 0;
  /// How many do not agree.
  std::int64_t beyond = 0;
  Number largest;
  /// For fields: those of |a − b|, and the grid that their sites are on.
  std::optional<Statistics> distances;
  std::shared_ptr<const Grid> grid;
};

/// A field, and the file that has it.
struct Side {
  const Source* source;
  const Field* field;
};

/// Collective. Compares the cells that the options choose, wherever each file keeps them.
Comparison compare_fields(const Side& first, const Side& reference, const Tolerance& tolerance = {},
                          const StreamOptions& options = {}, Resolution resolution = Resolution::same);

/// Collective. Compares the whole datasets of two fields that have a `problem`, such as records or particles,
/// as they are stored.
Comparison compare_datasets(const Side& first, const Side& reference, const Tolerance& tolerance = {});

/// Whether a field's dataset holds no numbers at all.
bool is_text(const Source& source, const Field& field);

/// An object's path, and the name of one of its attributes.
using Attribute = std::pair<std::string, std::string>;

/// Those of a file of arrays that hold numbers, and have not gone into the values of a field.
std::set<Attribute> numeric_attributes(const Source& source);

/// Both files must have it.
Comparison compare_attributes(const Source& first, const Source& reference, const Attribute& attribute,
                              const Tolerance& tolerance = {});

/// The same for one number from each.
Comparison compare_numbers(long double first, long double reference, const Tolerance& tolerance = {});

}  // namespace blockfold::formats
