#include "common/history_layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <utility>

#include <blockfold/core/messages.hpp>

#include "common/csv.hpp"
#include "common/step_log.hpp"

namespace apps {
namespace {

using blockfold::Diagnostic;

constexpr const char* no_value = "nan";

/// A place has its cell's index, like the apps' own. Its block and rank would depend on the split.
std::vector<std::string> columns_of(const Diagnostic& result, const std::string& prefix) {
  const std::string name = prefix + blockfold::printable(result.name);
  if (result.kind != Diagnostic::Kind::place) return {csv_field(name)};
  return {csv_field(name), csv_field(name + "_i"), csv_field(name + "_j"), csv_field(name + "_k")};
}

void add_values(std::vector<std::string>& values, const Diagnostic& result) {
  if (result.kind == Diagnostic::Kind::fingerprint) return values.push_back(result.fingerprints.at(0));
  values.push_back(fmt::format("{}", result.values.at(0)));
  if (result.kind != Diagnostic::Kind::place) return;
  const blockfold::DiagnosticPlace& place = result.places.at(0);
  for (const int axis : {2, 1, 0})
    values.push_back(place.found ? std::to_string(place.index.at(axis)) : no_value);
}

}  // namespace

HistoryLayout::HistoryLayout(std::vector<std::string> own, const std::vector<Diagnostic>& results)
    : columns_(std::move(own)), own_count_(columns_.size()) {
  for (const Diagnostic& result : results) {
    if (result.is_table()) continue;
    std::string prefix;
    while (std::ranges::find_first_of(columns_, columns_of(result, prefix)) != columns_.end())
      prefix += "diagnostics.";
    for (std::string& column : columns_of(result, prefix)) {
      places_.push_back(columns_.size());
      columns_.push_back(std::move(column));
    }
  }
}

std::string HistoryLayout::continue_from(const std::filesystem::path& path, std::int64_t step) {
  const std::string earlier_header = StepLog::header_of(path);
  std::vector<std::string> merged = csv_fields(earlier_header);
  const auto own = std::span(columns_).first(own_count_);
  const bool is_of_this_app = std::ranges::mismatch(own, merged).in1 == own.end();
  const std::string rows = StepLog::rows_before(path, is_of_this_app ? earlier_header : header(), step);
  if (rows.empty()) return "";

  std::string padding;
  for (std::size_t& place : places_) {
    const std::string& column = columns_[place];
    place = std::ranges::find(merged, column) - merged.begin();
    if (place < merged.size()) continue;
    merged.push_back(column);
    padding.append(",").append(no_value);
  }
  columns_ = std::move(merged);
  std::string padded;
  for (const char letter : rows) {
    if (letter == '\n') padded += padding;
    padded += letter;
  }
  return padded;
}

std::string HistoryLayout::header() const { return fmt::format("{}", fmt::join(columns_, ",")); }

std::string HistoryLayout::row(const std::vector<double>& own,
                               const blockfold::DiagnosticResults& results) const {
  std::vector<std::string> cells(columns_.size(), no_value);
  std::ranges::transform(own, cells.begin(), [](double value) { return fmt::format("{}", value); });
  std::vector<std::string> values;
  for (const Diagnostic& result : results) {
    if (!result.is_table()) add_values(values, result);
  }
  for (std::size_t index = 0; index < places_.size(); ++index) cells[places_[index]] = values.at(index);
  return fmt::format("{}", fmt::join(cells, ","));
}

}  // namespace apps
