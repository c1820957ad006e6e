#include <algorithm>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <system_error>
#include <utility>

#include <blockfold/core/agreement.hpp>
#include <blockfold/core/messages.hpp>

#include "cli/commands/commands.hpp"
#include "cli/guard.hpp"

namespace cli {
namespace {

using Keys = std::vector<std::string>;

Keys keys_of(const Options& options) {
  Keys all{"count", "min", "max",    "sum",      "mean",        "std",       "l1",       "l2",
           "nan",   "inf", "volume", "integral", "volume_mean", "volume_l1", "volume_l2"};
  if (!options.weight.empty()) all.insert(all.begin() + 1, "weight");
  for (const char* const extreme : {"argmin", "argmax"}) {
    for (const char* const part : {"", "_level", "_block", "_position"})
      all.push_back(std::string(extreme) + part);
  }
  if (options.keys.empty() && options.output == Output::table) {
    std::erase_if(all, [](const std::string& key) {
      return key.starts_with("volume_l") || key.ends_with("_level") || key.ends_with("_block");
    });
  }
  Keys wanted = options.keys.empty() || options.keys == Keys{"all"} ? all : options.keys;
  // It costs a pass of its own, so it must be asked for.
  all.emplace_back("fingerprint");
  if (options.fingerprint) wanted.emplace_back("fingerprint");
  Keys keys;
  for (const std::string& key : wanted) {
    if (std::ranges::count(all, key) == 0)
      throw std::runtime_error("--keys: there is no key " + key + blockfold::suggest_nearest(key, all));
    if (std::ranges::count(keys, key) == 0) keys.push_back(key);
  }
  return keys;
}

Row row_of(const formats::Statistics& result, const Grid& grid) {
  Row row{{"count", Value::integer(result.count)},
          {"min", value_of(result.min)},
          {"max", value_of(result.max)},
          {"sum", value_of(result.sum)},
          {"mean", Value::real(result.mean)},
          {"std", Value::real(result.std)},
          {"l1", value_of(result.l1)},
          {"l2", Value::real(result.l2)},
          {"nan", Value::integer(result.nans)},
          {"inf", Value::integer(result.infinities)}};
  if (result.weight) row.emplace_back("weight", Value::real(*result.weight));
  if (const auto& weighted = result.by_volume) {
    row.insert(row.end(), {{"volume", Value::real(weighted->volume)},
                           {"integral", Value::real(weighted->integral)},
                           {"volume_mean", Value::real(weighted->mean)},
                           {"volume_l1", Value::real(weighted->l1)},
                           {"volume_l2", Value::real(weighted->l2)}});
  }
  add_site(row, "argmin", grid, result.argmin);
  add_site(row, "argmax", grid, result.argmax);
  return row;
}

/// The default table has room for one mean. Of netCDF's fields that is the one by area, if there is one.
void keep_one_mean(Row& row, bool prefers_volumes) {
  const bool by_volume =
      prefers_volumes && std::ranges::count(row, "volume_mean", &Row::value_type::first) > 0;
  std::erase_if(
      row, [&](const Row::value_type& item) { return item.first == (by_volume ? "mean" : "volume_mean"); });
}

struct Report {
  /// What is said of the file.
  Row about;
  std::vector<std::pair<std::string, Row>> fields;
  /// Whether it fails --require-finite.
  bool is_spoilt = false;
};

/// Says so, and returns false, if some cells are not finite.
bool check_finite(const Run& run, const std::string& label, const formats::Statistics& result) {
  if (result.nans == 0 && result.infinities == 0) return true;
  note(run, label + " is not finite: of its " + std::to_string(result.count) + " cells, " +
                std::to_string(result.nans) + " are NaN and " + std::to_string(result.infinities) +
                " infinite");
  return false;
}

/// Adds a report unless all the file's fields fail. Returns whether none does.
bool report_on(const Run& run, const Source& source, const Keys& keys, std::vector<Report>& reports) {
  Report report;
  if (run.options.files.size() > 1) report.about.emplace_back("file", Value::text(source.path()));
  if (source.contents().time) report.about.emplace_back("time", Value::real(*source.contents().time));
  const bool by_volume = std::ranges::any_of(
      keys, [](const std::string& key) { return key == "integral" || key.starts_with("volume"); });
  std::set<std::string> doubts;
  const auto add = [&](const std::string& name, const Quantity& quantity) {
    Row row;
    if (keys != Keys{"fingerprint"} || run.options.require_finite) {
      const formats::Statistics result = quantity.statistics(by_volume);
      row = row_of(result, *quantity.cells().grid);
      if (run.options.require_finite && !check_finite(run, source.path() + ": " + name, result))
        report.is_spoilt = true;
    }
    if (std::ranges::count(keys, "fingerprint") != 0) {
      if (const auto digest = quantity.fingerprint()) row.emplace_back("fingerprint", Value::text(*digest));
    }
    if (run.options.keys.empty() && run.options.output == Output::table)
      keep_one_mean(row, quantity.cells().grid->has_dimensions() && run.options.weight.empty());
    report.fields.emplace_back(name, chosen(row, keys));
  };
  const bool all = for_each_quantity(run, source, chosen_names(run, source), doubts, add);
  if (!all && report.fields.empty()) return false;
  if (by_volume) note_doubts(run, source, doubts);
  reports.push_back(std::move(report));
  return all;
}

/// One that is missing is still taken for a file if it is named like the first: with its extension, or with
/// other digits alone.
bool is_file(const std::filesystem::path& word, const std::filesystem::path& first) {
  const auto letters = [](std::string text) {
    std::erase_if(text, [](char letter) { return letter >= '0' && letter <= '9'; });
    return text;
  };
  std::error_code error;
  return exists(word, error) || (first.has_extension() && word.extension() == first.extension()) ||
         (letters(word) != word && letters(word) == letters(first));
}

/// Makes each of the options' words a field or a file. A field of the first file is never taken for a file.
/// `first` is null if that cannot be opened.
void sort_words(Run& run, const Source* first) {
  Options& options = run.options;
  std::string kinds;
  run.ranks.together([&] {
    for (const std::string& word : options.words) {
      const bool is_field = !is_file(word, options.files[0]) ||
                            (first != nullptr && !word.starts_with("./") && first->find(word) != nullptr);
      (is_field ? options.fields : options.files).push_back(word);
      kinds += is_field ? 'v' : 'f';
    }
  });
  if (!is_same_on_all(run.ranks, kinds))
    throw std::runtime_error("the ranks do not see the same files; with --no-mpi each works by itself");
}

std::string as_json(const std::vector<Report>& reports, bool several) {
  std::vector<Value> files;
  for (const Report& report : reports) {
    Row fields;
    for (const auto& [name, row] : report.fields) fields.emplace_back(name, Value::object(row));
    Row file = report.about;
    file.emplace_back("fields", Value::object(fields));
    files.push_back(Value::object(file));
  }
  return (several ? Value::array(files) : files[0]).json + '\n';
}

std::string as_rows(const std::vector<Report>& reports, const Options& options, Keys keys) {
  const bool is_table = options.output == Output::table;
  std::vector<Row> rows;
  for (const Report& report : reports) {
    for (const auto& [name, results] : report.fields) {
      Row& row = rows.emplace_back(results);
      row.insert(row.end(), report.about.begin(), report.about.end());
      row.emplace_back("field", Value::text(name));
      if (!is_table || !options.keys.empty()) continue;
      show_position(row, "argmin");
      show_position(row, "argmax");
    }
  }
  keys.insert(keys.begin(), "field");
  if (options.files.size() > 1 || !is_table) keys.insert(keys.begin(), {"file", "time"});
  return is_table ? as_table(rows, keys) : as_csv(rows, keys);
}

}  // namespace

int stats(const Run& given) {
  Run run = given;
  const Options& options = run.options;
  const Keys keys = keys_of(options);
  std::unique_ptr<Source> source;
  const auto open = [&](const std::string& path) {
    return attempt(run, "open " + path, [&] { source = std::make_unique<Source>(open_source(run, path)); });
  };
  bool all = open(options.files[0]);
  sort_words(run, source.get());
  std::vector<Report> reports;
  for (std::size_t index = 0; index < options.files.size(); ++index) {
    if (index > 0) all &= open(options.files[index]);
    if (!source) continue;
    bool is_whole = false;
    attempt(run, "reduce " + options.files[index],
            [&] { is_whole = report_on(run, *std::exchange(source, {}), keys, reports); });
    source.reset();
    all &= is_whole;
  }
  if (!reports.empty())
    print(run, options.output == Output::json ? as_json(reports, options.files.size() > 1)
                                              : as_rows(reports, options, keys));
  if (!all) return failure_status;
  return std::ranges::any_of(reports, &Report::is_spoilt) ? 1 : 0;
}

}  // namespace cli
