#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "cli/commands/commands.hpp"
#include "cli/guard.hpp"

namespace cli {
namespace {

using formats::Attribute;
using formats::Comparison;
using formats::Side;
using Names = std::vector<std::string>;

/// The norms over the size of the domain. They do not grow with the cells of a plain array, as its sums do.
void add_means(Row& row, const Comparison& comparison) {
  const formats::Statistics& distances = *comparison.distances;
  if (const auto& by_volume = distances.by_volume) {
    row.insert(row.end(), {{"mean", Value::real(by_volume->mean)},
                           {"rms", Value::real(by_volume->l2 / std::sqrt(by_volume->volume))}});
  } else if (!comparison.grid->is_mesh) {
    row.insert(row.end(),
               {{"mean", Value::real(distances.mean)},
                {"rms", Value::real(distances.l2 / std::sqrt(static_cast<double>(distances.count)))}});
  }
}

Row row_of(const Comparison& comparison, bool with_means) {
  Row row{{"count", Value::integer(comparison.count)}, {"beyond", Value::integer(comparison.beyond)}};
  const std::optional<formats::Statistics>& distances = comparison.distances;
  if (distances) row.insert(row.end(), {{"l1", value_of(distances->l1)}, {"l2", Value::real(distances->l2)}});
  row.emplace_back("linf", value_of(comparison.largest));
  if (!distances) return row;
  if (distances->by_volume)
    row.insert(row.end(), {{"volume_l1", Value::real(distances->by_volume->l1)},
                           {"volume_l2", Value::real(distances->by_volume->l2)}});
  if (with_means) add_means(row, comparison);
  add_site(row, "argmax", *comparison.grid, comparison.largest.real != 0 ? distances->argmax : std::nullopt);
  std::erase_if(row, [](const Row::value_type& item) { return item.first == "argmax_block"; });
  return row;
}

/// One run of the command. The files agree until something shows otherwise, or is not compared.
class Diff {
 public:
  explicit Diff(const Run& run)
      : run_(&run),
        tolerance_{run.options.atol, run.options.rtol},
        first_(open_source(run, run.options.files[0])),
        reference_(open_source(run, run.options.files[1])) {}

  /// Those that the options name, or else all.
  void compare_all_fields() {
    Names ours;
    Names theirs;
    run_->ranks.together([&] {
      ours = names_in(first_);
      theirs = names_in(reference_);
    });
    if (ours.empty() && theirs.empty()) first_.refuse("has no fields to compare");
    const std::set<std::string> in_first(ours.begin(), ours.end());
    const std::set<std::string> in_reference(theirs.begin(), theirs.end());
    for (const std::string& name : theirs) {
      if (!in_first.contains(name)) disagree(first_.path() + ": has no field " + name);
    }
    for (const std::string& name : ours) {
      if (in_reference.contains(name)) {
        compare({&first_, first_.find(name)}, {&reference_, reference_.find(name)});
      } else {
        disagree(reference_.path() + ": has no field " + name);
      }
    }
  }

  /// The numbers that are not in fields. They get a row only if they differ.
  void compare_the_rest() {
    for (const Source* const source : {&first_, &reference_}) {
      for (const std::string& name : source->contents().external_links)
        disagree(source->path() + ": " + name +
                 " is a link to another file, which is compared only if it is named");
    }
    const formats::Contents& ours = first_.contents();
    const formats::Contents& theirs = reference_.contents();
    if (ours.time && theirs.time)
      add_if_different("@time", compare_numbers(*ours.time, *theirs.time, tolerance_));
    if (ours.step && theirs.step)
      add_if_different("@step", compare_numbers(*ours.step, *theirs.step, tolerance_));
    try_to(first_.path(), [&] { run_->ranks.together([&] { compare_all_attributes(); }); });
  }

  int report() const {
    const bool agree = agree_ && !has_failed_;
    Row by_name;
    std::vector<Row> rows;
    for (const auto& [name, row] : rows_) {
      by_name.emplace_back(name, Value::object(row));
      rows.emplace_back(row).emplace_back("field", Value::text(name));
    }
    const Names keys{"field",     "count", "beyond", "l1",     "l2",           "linf",           "volume_l1",
                     "volume_l2", "mean",  "rms",    "argmax", "argmax_level", "argmax_position"};
    if (run_->options.output == Output::json) {
      print(
          *run_,
          Value::object({{"agree", Value::boolean(agree)}, {"fields", Value::object(by_name)}}).json + '\n');
    } else if (!rows.empty()) {
      print(*run_, run_->options.output == Output::csv ? as_csv(rows, keys) : as_table(rows, keys));
    }
    return has_failed_ ? failure_status : agree ? 0 : 1;
  }

 private:
  /// Throws if the options fit no field, or name one that is missing or is text.
  Names names_in(const Source& source) const {
    const Options& options = run_->options;
    Names names;
    std::string first_misfit;
    bool any_fits = false;
    for (const std::string& name : options.fields.empty() ? source.contents().names : options.fields) {
      const Field* field = source.find(name);
      if (field != nullptr && options.fields.empty() && is_text(source, *field)) {
        note(*run_, source.path() + ": " + name + " is not numeric, and is passed over");
        continue;
      }
      if (field == nullptr || field->dataset.empty() || is_text(source, *field)) field = &source.field(name);
      if (options.fields.empty() || std::ranges::count(names, field->name) == 0) names.push_back(field->name);
      const std::string why = field->is_reducible() ? misfit(*run_, source, field->name)
                              : options.bounds.empty() || !field->failure.empty()
                                  ? ""
                                  : source.path() + ": " + field->name + " " + field->problem +
                                        ", so it is compared whole or not at all";
      if (!why.empty() && !options.fields.empty()) throw blockfold::Error(why);
      if (first_misfit.empty()) first_misfit = why;
      any_fits = any_fits || why.empty();
    }
    if (!any_fits && !first_misfit.empty()) throw blockfold::Error(first_misfit);
    return names;
  }

  void compare(const Side& first, const Side& reference) {
    const std::string& name = first.field->name;
    bool chose_nothing = false;
    try_to(first_.path() + '\n' + name, [&] {
      for (const Side& side : {first, reference}) side.source->check_readable(*side.field);
      if (!first.field->problem.empty() || !reference.field->problem.empty())
        return compare_whole(first, reference);
      // A field that lacks an axis of the selection is compared whole.
      Run run = *run_;
      if (!misfit(run, first_, name).empty() || !misfit(run, reference_, reference.field->name).empty())
        run.options.bounds.clear();
      const Comparison comparison =
          compare_fields(first, reference, tolerance_, stream_options(run, first_.path() + ": " + name),
                         run.options.coarsen ? formats::Resolution::coarser : formats::Resolution::same);
      chose_nothing = comparison.mismatch.empty() && comparison.count == 0 && !run.options.bounds.empty() &&
                      first.field->cells() > 0;
      add(name, comparison);
    });
    if (chose_nothing) first_.refuse("--region and --index choose no cell of " + name);
  }

  /// Several fields may share a dataset, so the row has its name.
  void compare_whole(const Side& first, const Side& reference) {
    if (!compared_.emplace(first.field->dataset, reference.field->dataset).second) return;
    Comparison comparison;
    if (first.field->problem.empty() || reference.field->problem.empty()) {
      comparison.mismatch = "their types or their places differ";
    } else {
      comparison = compare_datasets(first, reference, tolerance_);
    }
    add(first.field->dataset, comparison);
  }

  void compare_all_attributes() {
    const std::set<Attribute> ours = numeric_attributes(first_);
    const std::set<Attribute> theirs = numeric_attributes(reference_);
    std::set<Attribute> all = ours;
    all.insert(theirs.begin(), theirs.end());
    for (const Attribute& attribute : all) {
      const auto& [path, key] = attribute;
      const std::string name = (path == "/" ? "" : path) + '@' + key;
      if (ours.contains(attribute) && theirs.contains(attribute)) {
        add_if_different(name, compare_attributes(first_, reference_, attribute, tolerance_));
      } else {
        disagree((ours.contains(attribute) ? reference_ : first_).path() + ": has no numeric attribute " +
                 name);
      }
    }
  }

  void try_to(const std::string& key, const std::function<void()>& work) {
    blame(first_.path() + " or " + reference_.path());
    if (!attempt(*run_, key, work)) has_failed_ = true;
  }

  void add(const std::string& name, const Comparison& comparison) {
    if (!comparison.mismatch.empty())
      return disagree(first_.path() + " and " + reference_.path() + ": " + name +
                      " cannot be compared, because " + comparison.mismatch);
    agree_ = agree_ && comparison.beyond == 0;
    rows_.emplace_back(name, row_of(comparison, run_->options.coarsen));
  }

  void add_if_different(const std::string& name, const Comparison& comparison) {
    if (!comparison.mismatch.empty() || comparison.beyond > 0) add(name, comparison);
  }

  void disagree(const std::string& reason) {
    note(*run_, reason);
    agree_ = false;
  }

  const Run* run_;
  formats::Tolerance tolerance_;
  Source first_;
  Source reference_;
  std::vector<std::pair<std::string, Row>> rows_;
  std::set<std::pair<std::string, std::string>> compared_;
  bool agree_ = true;
  bool has_failed_ = false;
};

}  // namespace

int diff(const Run& run) {
  Diff diff(run);
  diff.compare_all_fields();
  if (run.options.fields.empty()) diff.compare_the_rest();
  return diff.report();
}

}  // namespace cli
