#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include <blockfold/detail/formats/quantity/digits.hpp>
#include <blockfold/detail/formats/quantity/subject.hpp>

namespace blockfold::formats::detail {
namespace {

std::optional<Site> site_of(const Grid& grid, const Diagnostic& extreme) {
  const DiagnosticPlace& place = extreme.places[0];
  if (!place.found) return std::nullopt;
  Site site{place.block, {}};
  for (int axis = 0; axis < grid.rank(); ++axis)
    site.cell.push_back(place.index[axis] - grid.line(place.block, axis).first);
  return site;
}

std::int64_t count_in(const Diagnostic& count) { return static_cast<std::int64_t>(count.value()); }

Statistics first_pass(const Subject& subject, Request& request, bool by_volume) {
  request.add("count", "count", "");
  for (const char* const extreme : {"argmin", "argmax"}) request.add(extreme, extreme);
  for (const char* const total : {"sum", "mean", "std", "l1", "l2"}) request.add_weighted(total, total);
  if (subject.is_weighted()) request.add("weight", "sum", part::weight());
  if (by_volume) {
    request.add("volume", "sum", part::volume());
    for (const std::string total : {"sum", "mean", "l1", "l2"})
      request.add("volume " + total, total, part::value(), {.weight = part::volume()});
  }
  request.evaluate();

  const auto of = [&](const char* name) { return request[name].value(); };
  Statistics result;
  result.count = count_in(request["count"]);
  result.min.real = of("argmin");
  result.max.real = of("argmax");
  result.argmin = site_of(subject.grid(), request["argmin"]);
  result.argmax = site_of(subject.grid(), request["argmax"]);
  result.sum.real = of("sum");
  result.l1.real = of("l1");
  result.mean = of("mean");
  result.std = of("std");
  result.l2 = of("l2");
  if (subject.is_weighted()) result.weight = of("weight");
  if (by_volume)
    result.by_volume = {of("volume"), of("volume sum"), of("volume mean"), of("volume l1"), of("volume l2")};
  return result;
}

/// What the first pass leaves open. For most fields that is nothing, and then the file is not read again.
class SecondPass {
 public:
  SecondPass(const Subject& subject, Statistics& result)
      : subject_(&subject),
        result_(&result),
        request_(subject),
        size_(std::max(std::fabs(result.min.real), std::fabs(result.max.real))),
        is_rounded_(subject.is_extended() || (subject.has_integers() && may_be_rounded(size_))) {}

  void run() {
    Statistics& result = *result_;
    const bool has_whole_sums = subject_->has_integers() && !subject_->is_weighted();
    if (result.count > 0) {
      ask_of_reals();
      if (has_whole_sums && may_be_rounded(result.l1.real)) sums_.emplace(request_, result.count);
      if (subject_->has_integers() && is_rounded_) {
        least_.emplace(request_, "argmin", subject_->is_signed());
        greatest_.emplace(request_, "argmax", subject_->is_signed());
      }
    }
    request_.evaluate();
    take_reals();
    if (has_whole_sums) {
      result.sum.integer = sums_ ? sums_->sum() : static_cast<Wide>(result.sum.real);
      result.l1.integer = sums_ ? sums_->l1() : static_cast<Wide>(result.l1.real);
      if (is_rounded_ && result.count > 0)
        result.mean = static_cast<double>(static_cast<long double>(*result.sum.integer) / result.count);
    }
    if (subject_->has_integers() && result.count > 0) {
      take_integer(least_, result.min, result.argmin);
      take_integer(greatest_, result.max, result.argmax);
    }
  }

 private:
  void ask_of_reals() {
    const Statistics& result = *result_;
    if (!std::isfinite(size_)) {
      request_.add("nans", "count", "", {.where = "isnan(" + part::value() + ")"});
      request_.add("infinities", "count", "",
                   {.where = "abs(" + part::value() + ") > " + literal(std::numeric_limits<double>::max())});
    } else if (size_ > 0 && (is_rounded_ || (result.min.real != result.max.real &&
                                             !(result.std > 0x1p-500 && result.std < 0x1p500)))) {
      ask_deviation();
    }
    if (!is_rounded_) return;
    const std::string rest = remainders(request_);
    for (const char* const total : {"sum", "mean"}) request_.add_weighted(total, total, rest);
    request_.add_weighted("l1", "sum", "if(" + part::value() + " < 0, -" + rest + ", " + rest + ")");
    for (const auto& [extreme, value] : {std::pair{"argmin", result.min.real}, {"argmax", result.max.real}}) {
      if (subject_->is_extended() && std::isfinite(value) && value != 0)
        request_.add(extreme, extreme, rest, {.where = part::value() + " == " + literal(value)});
    }
  }

  /// The deviation may be in range when its square is not, so the cells are scaled. Their distances from the
  /// mean have room for the digits that their doubles lack.
  void ask_deviation() {
    const int exponent = std::ilogb(size_);
    const auto scaled = [&](const std::string& term) {
      return term + " * " + literal(std::ldexp(1.0, -exponent / 2)) + " * " +
             literal(std::ldexp(1.0, exponent / 2 - exponent));
    };
    std::string cell = scaled(part::value());
    if (is_rounded_ && std::isfinite(result_->mean))
      cell += " - " + scaled(literal(result_->mean)) + " + " + scaled(remainders(request_));
    request_.add_weighted("std", "std", cell);
  }

  void take_reals() {
    Statistics& result = *result_;
    if (request_.has("nans")) {
      result.nans = count_in(request_["nans"]);
      result.infinities = count_in(request_["infinities"]);
    }
    if (request_.has("std")) result.std = std::ldexp(request_["std"].value(), std::ilogb(size_));
    if (request_.has("sum") && std::isfinite(size_)) {
      result.sum.real += request_["sum"].value();
      result.mean += request_["mean"].value();
      result.l1.real += request_["l1"].value();
    }
    if (request_.has("argmin")) result.argmin = site_of(subject_->grid(), request_["argmin"]);
    if (request_.has("argmax")) result.argmax = site_of(subject_->grid(), request_["argmax"]);
  }

  void take_integer(const std::optional<IntegerExtreme>& extreme, Number& value,
                    std::optional<Site>& site) const {
    if (!extreme) {
      value.integer = static_cast<Wide>(value.real);
      return;
    }
    const auto [found, integer] = extreme->at(0);
    value.integer = integer;
    site = site_of(subject_->grid(), *found);
  }

  const Subject* subject_;
  Statistics* result_;
  Request request_;
  /// The largest magnitude.
  double size_;
  /// Whether the cells' doubles may lack digits.
  bool is_rounded_;
  std::optional<IntegerSums> sums_;
  std::optional<IntegerExtreme> least_;
  std::optional<IntegerExtreme> greatest_;
};

}  // namespace

Statistics measure(const Subject& subject, Request& request, bool by_volume) {
  Statistics result = first_pass(subject, request, by_volume && subject.has_volumes());
  SecondPass(subject, result).run();
  return result;
}

}  // namespace blockfold::formats::detail
