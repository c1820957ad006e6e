#include <algorithm>
#include <set>
#include <utility>

#include <blockfold/core/error.hpp>

#include "cli/commands/compare.hpp"
#include "cli/formats/guard.hpp"
#include "cli/formats/netcdf.hpp"
#include "cli/formats/objects.hpp"
#include "cli/stream/counterpart.hpp"
#include "cli/stream/records.hpp"

namespace cli {
namespace {

using Names = std::vector<std::string>;
/// An object's path, and the name of one of its attributes.
using Attribute = std::pair<std::string, std::string>;

bool is_text(const Source& source, const Field& field) {
  return field.type.empty() && field.failure.empty() && !field.dataset.empty() &&
         kind_of(source.file(), field.dataset) == Object::Kind::dataset &&
         !RecordType(Stored::dataset(source.file(), field.dataset).type()).has_numbers();
}

/// Those of a file of arrays that hold numbers, and have not gone into the values of a field.
std::set<Attribute> numeric_attributes(Source& source) {
  std::set<Attribute> found;
  if (!source.contents().is_applied) return found;
  const File& file = source.file();
  std::set<std::string> unpacked;
  std::set<std::string> unreadable;
  for (const std::string& name : source.contents().names) {
    const Field& field = *source.find(name);
    if (field.is_reducible()) unpacked.insert(field.dataset);
    if (!field.failure.empty()) unreadable.insert(field.dataset);
  }
  const Deadline deadline(file.name());
  std::vector<Object> objects = objects_of(file);
  objects.push_back({"/", Object::Kind::group});
  for (const auto& [path, kind] : objects) {
    if (kind == Object::Kind::external_link || unreadable.contains(path)) continue;
    for (const std::string& name : attributes_of(file, path)) {
      if (is_dimension_attribute(name) || (unpacked.contains(path) && source.contents().is_applied(name)))
        continue;
      if (RecordType(Stored::attribute(file, path, name).type()).has_numbers()) found.emplace(path, name);
    }
  }
  return found;
}

/// One run of the command. The files agree until something shows otherwise, or is not compared.
class Diff {
 public:
  explicit Diff(const Run& run)
      : run_(&run),
        first_(open_source(run, run.options.files[0])),
        reference_(open_source(run, run.options.files[1])) {}

  /// Those that the options name, or else all.
  void compare_all_fields() {
    Names ours;
    Names theirs;
    run_->ranks.together([&] {
      ours = names_in(*first_);
      theirs = names_in(*reference_);
    });
    if (ours.empty() && theirs.empty()) first_->file().refuse("has no fields to compare");
    const std::set<std::string> in_first(ours.begin(), ours.end());
    const std::set<std::string> in_reference(theirs.begin(), theirs.end());
    for (const std::string& name : theirs) {
      if (!in_first.contains(name)) disagree(first_->path() + ": has no field " + name);
    }
    for (const std::string& name : ours) {
      if (in_reference.contains(name)) {
        compare({first_.get(), first_->find(name)}, {reference_.get(), reference_->find(name)});
      } else {
        disagree(reference_->path() + ": has no field " + name);
      }
    }
  }

  /// The numbers that are not in fields. They get a row only if they differ.
  void compare_the_rest() {
    for (const Source* const source : {first_.get(), reference_.get()}) {
      for (const std::string& name : source->contents().external_links)
        disagree(source->path() + ": " + name +
                 " is a link to another file, which is compared only if it is named");
    }
    const Contents& ours = first_->contents();
    const Contents& theirs = reference_->contents();
    if (ours.time && theirs.time)
      add_if_different("@time", compare_numbers(run_->options, *ours.time, *theirs.time));
    if (ours.step && theirs.step)
      add_if_different("@step", compare_numbers(run_->options, *ours.step, *theirs.step));
    try_to(first_->path(), [&] { run_->ranks.together([&] { compare_attributes(); }); });
  }

  int report() const {
    const bool agree = agree_ && !has_failed_;
    Row by_name;
    std::vector<Row> rows;
    for (const auto& [name, row] : rows_) {
      by_name.emplace_back(name, Value::object(row));
      rows.emplace_back(row).emplace_back("field", Value::text(name));
    }
    const Names keys{"field",  "count",        "beyond",         "l1", "l2", "linf", "volume_l1", "volume_l2",
                     "argmax", "argmax_level", "argmax_position"};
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
  Names names_in(Source& source) const {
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
      const std::string why = field->is_reducible() ? misfit(options, source, *field)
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
    try_to(first_->path() + '\n' + name, [&] {
      for (const Side& side : {first, reference}) check_readable(*run_, *side.source, *side.field);
      if (!first.field->problem.empty() || !reference.field->problem.empty())
        return compare_datasets(*first.field, *reference.field);
      // A field that lacks an axis of the selection is compared whole.
      Run run = *run_;
      if (!misfit(run.options, *first_, *first.field).empty() ||
          !misfit(run.options, *reference_, *reference.field).empty())
        run.options.bounds.clear();
      const Comparison comparison = compare_fields(run, first, reference);
      chose_nothing = comparison.mismatch.empty() && comparison.count == 0 && !run.options.bounds.empty() &&
                      first.field->cells() > 0;
      add(name, comparison);
    });
    if (chose_nothing) first_->file().refuse("--region and --index choose no cell of " + name);
  }

  /// Several fields may share a dataset, so the row has its name.
  void compare_datasets(const Field& first, const Field& reference) {
    if (!compared_.emplace(first.dataset, reference.dataset).second) return;
    Comparison comparison;
    if (first.problem.empty() || reference.problem.empty()) {
      comparison.mismatch = "their types or their places differ";
    } else {
      run_->ranks.together([&] {
        comparison = compare_stored(run_->options, Stored::dataset(first_->file(), first.dataset),
                                    Stored::dataset(reference_->file(), reference.dataset));
      });
      if (comparison.mismatch.empty() && first.grid->is_mesh && reference.grid->is_mesh)
        comparison.mismatch = compare_blocks(*first.grid, *reference.grid, run_->options);
    }
    add(first.dataset, comparison);
  }

  void compare_attributes() {
    const std::set<Attribute> ours = numeric_attributes(*first_);
    const std::set<Attribute> theirs = numeric_attributes(*reference_);
    std::set<Attribute> all = ours;
    all.insert(theirs.begin(), theirs.end());
    for (const Attribute& attribute : all) {
      const auto& [path, key] = attribute;
      const std::string name = (path == "/" ? "" : path) + '@' + key;
      if (ours.contains(attribute) && theirs.contains(attribute)) {
        add_if_different(name, compare_stored(run_->options, Stored::attribute(first_->file(), path, key),
                                              Stored::attribute(reference_->file(), path, key)));
      } else {
        disagree((ours.contains(attribute) ? reference_ : first_)->path() + ": has no numeric attribute " +
                 name);
      }
    }
  }

  void try_to(const std::string& key, const std::function<void()>& work) {
    if (!attempt(*run_, key, work)) has_failed_ = true;
  }

  void add(const std::string& name, const Comparison& comparison) {
    if (!comparison.mismatch.empty())
      return disagree(first_->path() + " and " + reference_->path() + ": " + name +
                      " cannot be compared, because " + comparison.mismatch);
    agree_ = agree_ && comparison.beyond == 0;
    rows_.emplace_back(name, comparison.row);
  }

  void add_if_different(const std::string& name, const Comparison& comparison) {
    if (!comparison.mismatch.empty() || comparison.beyond > 0) add(name, comparison);
  }

  void disagree(const std::string& reason) {
    note(*run_, reason);
    agree_ = false;
  }

  const Run* run_;
  std::unique_ptr<Source> first_;
  std::unique_ptr<Source> reference_;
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
