#pragma once

#include <optional>
#include <string>
#include <vector>

#include <blockfold/detail/formats/stream/feed.hpp>
#include <blockfold/formats/quantity.hpp>

namespace blockfold::formats::detail {

/// How a text spells the parts of a subject. No expression of a user's has these names.
namespace part {
inline std::string value() { return "`the value`"; }
inline std::string weight() { return "`the weight`"; }
inline std::string volume() { return "`the volume`"; }
}  // namespace part

/// A number as a text spells it. It must be finite.
std::string literal(double number);

/// A query as definitions and variables, on which any reductions can be made.
class Subject {
 public:
  Subject(const Source& source, const Query& query, StreamOptions options);

  /// The model's column, as the supply transforms it into these numbers.
  Subject(const Source& source, Supply supply, Numbers numbers, StreamOptions options);

  const Source& source() const { return *source_; }
  const StreamOptions& options() const { return options_; }
  const Supply& supply() const { return supply_; }
  const Grid& grid() const { return *supply_.model->grid; }
  const std::vector<std::string>& conditions() const { return conditions_; }
  bool has_volumes() const { return options_.has_volumes(grid()); }
  bool is_weighted() const { return is_weighted_; }
  bool has_integers() const { return numbers_ != Numbers::real; }
  bool is_signed() const { return numbers_ == Numbers::signed_integer; }
  bool is_extended() const { return is_extended_; }

  /// Spells the coordinate along an axis.
  static std::string coordinate(int axis);

 private:
  friend class Request;

  /// Makes a name stand for a field or an expression.
  void bind(const std::string& name, const std::string& word);
  void define(const std::string& name, const std::string& expression);
  void add_condition(const std::string& condition);
  void add_built_ins();
  void refuse_slips(const Query& query, const Supply& named) const;

  const Source* source_;
  StreamOptions options_;
  Supply supply_;
  DiagnosticText definitions_;
  /// The names of all that a cell must meet.
  std::vector<std::string> conditions_;
  Numbers numbers_ = Numbers::real;
  bool is_extended_ = false;
  bool is_weighted_ = false;
};

/// Some reductions of a subject's cells, which are evaluated together.
class Request {
 public:
  /// `by` is the grouping of them all, if they have one.
  explicit Request(const Subject& subject, std::string by = {})
      : subject_(&subject), supply_(subject.supply_), by_(std::move(by)) {}

  struct Options {
    std::string weight{};
    /// Beside the subject's own conditions.
    std::string where{};
  };

  void add(const std::string& name, const std::string& reduction, const std::string& argument,
           const Options& options);
  void add(const std::string& name, const std::string& reduction,
           const std::string& argument = part::value()) {
    add(name, reduction, argument, {});
  }

  /// The same, with the subject's weight if it has one.
  void add_weighted(const std::string& name, const std::string& reduction,
                    const std::string& argument = part::value());

  /// Adds a variable that is computed from the subject's column, and returns how a text spells it.
  std::string derive(const std::string& name, std::function<const double*(const Computation&)> compute);

  /// Collective, unless nothing was added.
  void evaluate();

  bool has(const std::string& name) const { return results_.find(result_name(name)) != nullptr; }
  const Diagnostic& operator[](const std::string& name) const { return results_[result_name(name)]; }

 private:
  static std::string result_name(const std::string& name) { return "its " + name; }

  const Subject* subject_;
  Supply supply_;
  std::string by_;
  std::string lines_;
  DiagnosticResults results_;
};

/// Completes and evaluates a request, which may hold other reductions already.
Statistics measure(const Subject& subject, Request& request, bool by_volume);

}  // namespace blockfold::formats::detail
