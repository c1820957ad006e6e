#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <blockfold/formats/source.hpp>
#include <blockfold/formats/stored_number.hpp>
#include <blockfold/formats/stream.hpp>

// A `Quantity` gives the usual diagnostics of one field or expression. Unlike `evaluate`, which works in
// doubles, it keeps the further digits of 64-bit integers and of `long double`.

namespace blockfold::formats {
namespace detail {
class Subject;
}

/// Holds one result, with every digit if the cells were integers.
struct Number {
  /// The result as a double, which may be rounded.
  double real = 0;
  /// The exact result, if the cells are integers and the result is an extreme or an unweighted sum.
  std::optional<Wide> integer{};
};

/// Says what a `Quantity` reduces. Each string is the name of a field, or else an expression in the language
/// of diagnostics.
struct Query {
  /// The value to reduce.
  std::string value;
  /// The weight of each cell in the sums, means, deviations and norms that are not by volume. If it is empty,
  /// those results are unweighted.
  std::string weight{};
  /// The conditions that a cell must all meet. In one of the form "FIELD > NUMBER", with any comparison, the
  /// number is first rounded as the field's values were.
  std::vector<std::string> where{};
  /// Whether to leave out the cells in which the value or the weight is NaN.
  bool skip_nan = false;
};

/// Holds the statistics of the chosen cells. Every sum in them is accumulated exactly.
struct Statistics {
  /// Holds the results that weigh each value x by its cell's volume V.
  struct ByVolume {
    /// These are Σ V, Σ V x, Σ V x / Σ V, Σ V |x| and √(Σ V x²), in that order.
    double volume, integral, mean, l1, l2;
  };

  /// The number of cells.
  std::int64_t count = 0;
  /// The number of cells that are NaN.
  std::int64_t nans = 0;
  /// The number of cells that are infinite.
  std::int64_t infinities = 0;
  /// The least value, the greatest value, the sum of the values, and the sum of their magnitudes.
  Number min, max, sum, l1;
  /// The mean of the values.
  double mean = 0;
  /// The standard deviation. Its variance divides by the count, or by the total weight.
  double std = 0;
  /// The square root of the sum of the values' squares.
  double l2 = 0;
  /// The sum of the weights, if the query has a weight.
  std::optional<double> weight;
  /// The cells that hold `min` and `max`. They are empty if there are no cells.
  std::optional<Site> argmin, argmax;
  /// The results by volume, if they were asked for and the grid has volumes.
  std::optional<ByVolume> by_volume;
};

/// Describes the bins of a histogram or a profile.
struct Binning {
  /// The number of bins.
  int bins = 1;
  /// The lower edge of the first bin and the upper edge of the last. Both must be finite.
  Range range{0, 1};
  /// Whether the bins have equal ratios, and not equal widths.
  bool logarithmic = false;
};

/// Holds the results for the cells whose key is in one bin. The results by volume are 0 if the grid has no
/// volumes. Only a profile sets the members from `min` on.
struct Bin {
  /// The lower edge of the bin.
  double lower = 0;
  /// The upper edge of the bin.
  double upper = 0;
  /// The number of cells.
  std::int64_t count = 0;
  /// The sum of the cells' weights, if the query has a weight.
  std::optional<double> weight{};
  /// The sum of the cells' volumes.
  double volume = 0;
  /// The least and the greatest value.
  Number min{}, max{};
  /// The mean of the values, which is weighted if the query has a weight.
  double mean = 0;
  /// The sum of each value times its cell's volume.
  double integral = 0;
  /// The mean of the values, weighted by volume.
  double volume_mean = 0;
};

/// Applies a `Query` to a file, which must outlive it. Each function that reduces the cells is collective,
/// reads the file again, and leaves out the cells in which any of the query's fields has no value.
class Quantity {
 public:
  /// Prepares `query` on the file `source`, which will be read as `options` says. It throws if the query or
  /// the bounds do not fit the file. It does not communicate.
  Quantity(const Source& source, const Query& query, const StreamOptions& options = {});

  /// Returns a field of the file that has the same cells as the quantity, and so gives its grid.
  const Field& cells() const;

  /// Returns the statistics of the values. They include the results by volume if `by_volume` is true and the
  /// grid has volumes.
  Statistics statistics(bool by_volume = true) const;

  /// Returns the fingerprint of the values, as `to_string` writes a `Digest`. It returns nothing for a field
  /// with no axes, with more than eight, or with numbers wider than a double.
  std::optional<std::string> fingerprint() const;

  /// Returns the least and the greatest of the finite values. If `positive` is true, it takes only values
  /// above zero.
  Range finite_range(bool positive = false) const;

  /// Sorts the cells by their values into the bins of `binning`, and returns those bins. Three more follow
  /// them, for the values that are below the first bin, above the last bin, and NaN.
  std::vector<Bin> histogram(const Binning& binning) const;

  /// Sorts the cells by `key` into the bins of `binning`, and returns those bins with the statistics of their
  /// values. Three more follow them, as in `histogram`. The key is an expression made of numbers and of the
  /// names that `coordinate` returns.
  std::vector<Bin> profile(const std::string& key, const Binning& binning) const;

  /// Returns the name that a profile's key uses for the coordinate along `axis`. Unlike a name such as x, it
  /// is not hidden by a field that is named after the coordinate.
  static std::string coordinate(int axis);

 private:
  std::shared_ptr<const detail::Subject> subject_;
};

}  // namespace blockfold::formats
