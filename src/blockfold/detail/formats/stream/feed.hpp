#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <blockfold/detail/formats/stream/field_reader.hpp>
#include <blockfold/detail/formats/stream/region.hpp>
#include <blockfold/formats/evaluate.hpp>

// From the fields of a file to the pieces that a user or a text of diagnostics takes.

namespace blockfold::formats::detail {

/// What a variable is computed from.
struct Computation {
  int worker;
  const Batch& batch;
  /// Its field's, or null if it has none.
  const Column* column;
  /// For a value of each of the batch's cells.
  double* room;
};

/// With neither a field nor a function it is only a name, which a message may suggest.
struct Variable {
  std::string name;
  const Field* field = nullptr;
  /// Returns the values. If it is empty, they are the field's.
  std::function<const double*(const Computation&)> compute{};
  /// Whether a cell counts even where the field has no value.
  bool is_optional = false;
};

/// The field whose cells some variables are to have: the first that has the most axes, and if possible a
/// mesh.
const Field* widest_of(const std::vector<Variable>& variables);

/// What becomes of a cell in which a field has no value, and is NaN.
enum class Missing : std::uint8_t {
  left_out,
  /// Only the field's column marks it.
  marked,
  /// It is left out only if its block is not allocated.
  kept_if_stored,
};

/// The variables of a stream.
struct Supply {
  /// They all have its cells.
  const Field* model = nullptr;
  std::vector<Variable> variables{};
  Missing missing = Missing::left_out;
  /// Whether the axes of an array are z, y and x, and not their numbers.
  bool has_letters = false;
  /// As in `StreamLayout`.
  std::vector<std::pair<int, int>> presence{};
  /// If it is set, it changes the model's column before any variable is taken from that.
  std::function<void(int worker, const Batch&, Column&)> transform{};
  /// The most that a thread takes for that, and whether only one may do it.
  std::int64_t transform_bytes = 0;
  bool needs_one_reader = false;
  /// These are set if the model is in no file, and the transform makes its column. No variable may then have
  /// another field.
  const Jobs* jobs = nullptr;

  bool has(const std::string& name) const;

  /// Adds the names of the file's other fields.
  void add_unread_names(const Source& source);

  /// If the model's volumes come from a measure, adds them as a variable and returns true.
  bool add_measure(const std::string& name, const StreamOptions& options);

  /// The model, and the variables' fields, each once. Throws unless they have its cells, or can be repeated
  /// over them.
  std::vector<const Field*> fields(const Source& source) const;
};

/// Passes over the cells that the options choose, shared among the ranks and their threads.
class Feed {
 public:
  /// Collective. The arguments must outlive it.
  Feed(const Source& source, const Supply& supply, const StreamOptions& options);

  int workers() const { return workers_; }

  /// Visits this rank's pieces, with the values of these variables. It does not communicate.
  void pass(std::span<const int> variables, const std::function<void(int, const Piece&)>& visit) const;

 private:
  class Worker;

  const Source* source_;
  const Supply* supply_;
  const StreamOptions* options_;
  std::vector<const Field*> fields_;
  std::deque<FieldReader> readers_;
  /// The reader whose chunks the jobs follow.
  const FieldReader* leader_ = nullptr;
  std::optional<Region> region_;
  int workers_ = 1;
};

/// A variable for each field that a text names.
std::vector<Variable> fields_in(const Source& source, const DiagnosticText& text);

/// The fields that could stand for the file's cells in a text that names none: one for each set of cells.
std::vector<const Field*> models_of(const Source& source);

/// Throws a `TextError` if the text does not fit. It does not communicate.
void check_text(const Source& source, const Supply& supply, const DiagnosticText& text,
                const StreamOptions& options);

/// Collective.
DiagnosticResults evaluate_on(const Source& source, const Supply& supply, const DiagnosticText& text,
                              const StreamOptions& options);

}  // namespace blockfold::formats::detail
