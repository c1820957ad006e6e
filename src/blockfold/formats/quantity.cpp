#include <blockfold/formats/quantity.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <tuple>

#include <blockfold/detail/formats/quantity/digits.hpp>
#include <blockfold/detail/formats/quantity/subject.hpp>

namespace blockfold::formats {
namespace {

using detail::literal;
using detail::Request;
using detail::Subject;
namespace part = detail::part;

std::string grouping_of(const std::string& key, const Binning& binning) {
  if (!std::isfinite(binning.range.lower) || !std::isfinite(binning.range.upper))
    throw Error("blockfold::formats::Quantity: the ends of the bins must be finite");
  return (binning.logarithmic ? "logbins(" : "bins(") + key + ", " + std::to_string(binning.bins) + ", " +
         literal(binning.range.lower) + ", " + literal(binning.range.upper) + ')';
}

/// Evaluates the request with what every bin has.
std::vector<Bin> count_bins(const Subject& subject, Request& request) {
  request.add("count", "count", "");
  if (subject.is_weighted()) request.add("weight", "sum", part::weight());
  if (subject.has_volumes()) request.add("volume", "sum", part::volume());
  request.evaluate();

  const std::vector<double>& edges = request["count"].axes[0].edges;
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  std::vector<Bin> bins;
  for (std::size_t upper = 1; upper < edges.size(); ++upper) bins.push_back({edges[upper - 1], edges[upper]});
  bins.insert(bins.end(), {{Range().lower, edges.front()}, {edges.back(), Range().upper}, {nan, nan}});
  for (std::int64_t entry = 0; entry < std::ssize(bins); ++entry) {
    bins[entry].count = static_cast<std::int64_t>(request["count"].value(entry));
    if (subject.is_weighted()) bins[entry].weight = request["weight"].value(entry);
    if (subject.has_volumes()) bins[entry].volume = request["volume"].value(entry);
  }
  return bins;
}

/// Adds what doubles lack to a profile's means and extremes.
void add_digits(const Subject& subject, const std::string& grouping, std::vector<Bin>& bins) {
  const auto is_rounded = [](const Bin& bin) {
    return bin.count > 0 && (detail::may_be_rounded(bin.min.real) || detail::may_be_rounded(bin.max.real));
  };
  Request request(subject, grouping);
  std::optional<detail::IntegerExtreme> least;
  std::optional<detail::IntegerExtreme> greatest;
  if (subject.has_integers() && std::ranges::any_of(bins, is_rounded)) {
    least.emplace(request, "min", subject.is_signed());
    greatest.emplace(request, "max", subject.is_signed());
  }
  if (least || subject.is_extended()) request.add_weighted("mean", "mean", detail::remainders(request));
  request.evaluate();
  for (std::int64_t entry = 0; entry < std::ssize(bins); ++entry) {
    Bin& bin = bins[entry];
    if (request.has("mean") && std::isfinite(bin.mean)) bin.mean += request["mean"].value(entry);
    if (!subject.has_integers() || bin.count == 0) continue;
    bin.min.integer = least ? least->at(entry).second : static_cast<Wide>(bin.min.real);
    bin.max.integer = greatest ? greatest->at(entry).second : static_cast<Wide>(bin.max.real);
  }
}

}  // namespace

Quantity::Quantity(const Source& source, const Query& query, const StreamOptions& options)
    : subject_(std::make_shared<Subject>(source, query, options)) {}

const Field& Quantity::cells() const { return *subject_->supply().model; }

std::string Quantity::coordinate(int axis) { return Subject::coordinate(axis); }

Statistics Quantity::statistics(bool by_volume) const {
  Request request(*subject_);
  return measure(*subject_, request, by_volume);
}

std::optional<std::string> Quantity::fingerprint() const {
  subject_->source().check_readable(cells());
  const int rank = subject_->grid().rank();
  if (rank < 1 || rank > detail::most_hashed_axes || subject_->is_extended()) return std::nullopt;
  if (subject_->has_integers()) return fingerprint_of_integers(*subject_);
  Request request(*subject_);
  request.add("fingerprint", "fingerprint");
  request.evaluate();
  return request["fingerprint"].fingerprints[0];
}

Range Quantity::finite_range(bool positive) const {
  Request request(*subject_);
  const std::string usable = "abs(" + part::value() + ") <= " + literal(std::numeric_limits<double>::max()) +
                             (positive ? " and " + part::value() + " > 0" : "");
  for (const char* const extreme : {"min", "max"})
    request.add(extreme, extreme, part::value(), {.where = usable});
  request.evaluate();
  return {request["min"].value(), request["max"].value()};
}

std::vector<Bin> Quantity::histogram(const Binning& binning) const {
  Request request(*subject_, grouping_of(part::value(), binning));
  return count_bins(*subject_, request);
}

std::vector<Bin> Quantity::profile(const std::string& key, const Binning& binning) const {
  const Subject& subject = *subject_;
  const std::string grouping = grouping_of(key, binning);
  Request request(subject, grouping);
  for (const char* const extreme : {"min", "max"}) request.add(extreme, extreme);
  request.add_weighted("mean", "mean");
  if (subject.has_volumes()) {
    request.add("integral", "sum", part::value(), {.weight = part::volume()});
    request.add("volume mean", "mean", part::value(), {.weight = part::volume()});
  }
  std::vector<Bin> bins = count_bins(subject, request);
  for (std::int64_t entry = 0; entry < std::ssize(bins); ++entry) {
    Bin& bin = bins[entry];
    bin.min.real = request["min"].value(entry);
    bin.max.real = request["max"].value(entry);
    bin.mean = request["mean"].value(entry);
    if (!subject.has_volumes()) continue;
    bin.integral = request["integral"].value(entry);
    bin.volume_mean = request["volume mean"].value(entry);
  }
  add_digits(subject, grouping, bins);
  return bins;
}

}  // namespace blockfold::formats
