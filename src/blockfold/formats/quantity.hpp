#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <blockfold/formats/source.hpp>
#include <blockfold/formats/stream.hpp>

// The usual diagnostics of one field or expression. Unlike a text, they keep the digits of integers and of
// `long double` that a double lacks.

namespace blockfold::formats {
namespace detail {
class Subject;
}

/// Holds any 64-bit integer, and any sum of them.
__extension__ using Wide = __int128;

/// A result, which also has every digit if the cells were integers.
struct Number {
  double real = 0;
  std::optional<Wide> integer{};
};

/// What is reduced. Each string is the name of a field, or else an expression in the language of diagnostics.
struct Query {
  std::string value;
  /// If it is not empty, it weighs the sums, means, deviations and norms that are not by volume.
  std::string weight{};
  /// All must hold. In "FIELD > NUMBER", with any comparison, the number is rounded as the field's values
  /// were.
  std::vector<std::string> where{};
  /// Whether to leave out the cells in which the value or the weight is NaN.
  bool skip_nan = false;
};

/// Every sum in it is exact.
struct Statistics {
  struct ByVolume {
    double volume, integral, mean, l1, l2;
  };

  std::int64_t count = 0;
  std::int64_t nans = 0;
  std::int64_t infinities = 0;
  Number min, max, sum, l1;
  double mean = 0;
  double std = 0;
  double l2 = 0;
  /// The sum of the weights, if there are any.
  std::optional<double> weight;
  std::optional<Site> argmin, argmax;
  std::optional<ByVolume> by_volume;
};

/// Bins of equal widths, or of equal ratios.
struct Binning {
  int bins = 1;
  Range range{0, 1};
  bool logarithmic = false;
};

/// The cells whose key is in one bin. Results by volume are 0 if the grid has no volumes.
struct Bin {
  double lower = 0;
  double upper = 0;
  std::int64_t count = 0;
  std::optional<double> weight{};
  double volume = 0;
  /// Only a profile has these.
  Number min{}, max{};
  double mean = 0;
  double integral = 0;
  double volume_mean = 0;
};

/// A query on a file, which must outlive it. Its results are collective, and leave out the cells in which any
/// of its fields has no value.
class Quantity {
 public:
  /// Throws if the query or the bounds do not fit the file. It does not communicate.
  Quantity(const Source& source, const Query& query, const StreamOptions& options = {});

  /// A field that has the same cells.
  const Field& cells() const;

  /// With results by volume if they are wanted and the grid has volumes.
  Statistics statistics(bool by_volume = true) const;

  /// As `to_string` spells a `Digest`. There is none for a field with no axes, more than eight, or numbers
  /// wider than a double.
  std::optional<std::string> fingerprint() const;

  /// The least and the greatest of the finite values, or of those that are also positive.
  Range finite_range(bool positive = false) const;

  /// The bins of the values, and then three for those that are below them, above them and NaN.
  std::vector<Bin> histogram(const Binning& binning) const;

  /// The same by a key, which is an expression of numbers and of `coordinate(axis)`.
  std::vector<Bin> profile(const std::string& key, const Binning& binning) const;

  /// How a key spells an axis's coordinate, so that no field's name can hide it.
  static std::string coordinate(int axis);

 private:
  std::shared_ptr<const detail::Subject> subject_;
};

}  // namespace blockfold::formats
