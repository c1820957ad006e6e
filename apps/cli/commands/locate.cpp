#include <cerrno>
#include <charconv>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include "cli/commands/commands.hpp"
#include "cli/tally/fingerprint.hpp"

namespace cli {
namespace {

/// A log of fingerprints, a row at a time: the step, and then a column for each field.
class Log {
 public:
  explicit Log(const std::filesystem::path& given)
      : path_(is_directory(given) ? given / "fingerprints.csv" : given), file_(path_, std::ios::binary) {
    if (!file_) throw std::runtime_error(path_ + ": " + std::generic_category().message(errno));
    if (!read_line() || row_.size() < 2 || row_[0] != "step")
      throw std::runtime_error(path_ + ": is not a log of fingerprints, whose header is step,FIELD,...");
    columns_ = row_;
  }

  const std::string& path() const { return path_; }
  const std::vector<std::string>& columns() const { return columns_; }
  const std::vector<std::string>& row() const { return row_; }
  std::int64_t step() const { return step_; }

  /// False at the end.
  bool next() {
    if (!read_line()) return false;
    const std::int64_t earlier = step_;
    const char* const end = row_[0].data() + row_[0].size();
    const auto [stop, error] = std::from_chars(row_[0].data(), end, step_);
    if (error != std::errc() || stop != end || step_ <= earlier)
      refuse("the steps must be whole numbers from 0 that increase");
    if (row_.size() != columns_.size()) refuse("the row does not have the header's columns");
    for (std::size_t column = 1; column < row_.size(); ++column) {
      try {
        differing_cell(row_[column], row_[column]);
      } catch (const std::runtime_error&) {
        refuse(columns_[column] + " is not a fingerprint");
      }
    }
    return true;
  }

  [[noreturn]] void refuse(const std::string& problem) const {
    throw std::runtime_error(path_ + ':' + std::to_string(lines_) + ": " + problem);
  }

 private:
  /// A last line that a kill cut short is left out.
  bool read_line() {
    std::string line;
    if (!std::getline(file_, line) || file_.eof()) return false;
    ++lines_;
    row_.assign(1, "");
    for (const char letter : line) {
      if (letter == ',') {
        row_.emplace_back();
      } else if (letter != '\r') {
        row_.back() += letter;
      }
    }
    return true;
  }

  std::string path_;
  std::ifstream file_;
  std::vector<std::string> columns_;
  std::vector<std::string> row_;
  std::int64_t lines_ = 0;
  std::int64_t step_ = -1;
};

/// Moves both logs on to the next step that they share, if there is one.
bool next_shared(Log& a, Log& b) {
  bool more = a.next() && b.next();
  while (more && a.step() != b.step()) more = (a.step() < b.step() ? a : b).next();
  return more;
}

/// A row for each field that differs in the logs' present rows.
std::vector<Row> differences(const Log& a, const Log& b, const Value& agreed) {
  std::vector<Row> rows;
  for (std::size_t column = 1; column < a.row().size(); ++column) {
    if (a.row()[column] == b.row()[column]) continue;
    if (a.row()[column].size() != b.row()[column].size())
      a.refuse(a.columns()[column] + " has another number of axes in " + b.path());
    const std::optional<GlobalCell> cell = differing_cell(a.row()[column], b.row()[column]);
    rows.push_back({{"step", Value::integer(a.step())},
                    {"field", Value::text(a.columns()[column])},
                    {"cells", Value::text(cell ? "one" : "several")},
                    {"level", cell ? Value::integer(cell->level) : Value()},
                    {"index", cell ? Value::integers(cell->index) : Value()},
                    {"last_agreed", agreed}});
  }
  return rows;
}

}  // namespace

int locate(const Run& run) {
  std::vector<Row> rows;
  std::int64_t steps = 0;
  Value agreed;
  run.ranks.together([&] {
    Log a(run.options.files[0]);
    Log b(run.options.files[1]);
    if (a.columns() != b.columns())
      throw std::runtime_error(a.path() + ": has other fields than " + b.path());
    for (; rows.empty() && next_shared(a, b); ++steps) {
      rows = differences(a, b, agreed);
      agreed = Value::integer(a.step());
    }
    if (steps == 0) throw std::runtime_error(a.path() + ": has no step in common with " + b.path());
  });
  if (rows.empty())
    note(run, "the logs agree at every step that both have, " + std::to_string(steps) +
                  " in all, up to step " + agreed.csv);

  const std::vector<std::string> keys{"step", "field", "cells", "level", "index", "last_agreed"};
  if (run.options.output == Output::json) {
    std::vector<Value> objects;
    objects.reserve(rows.size());
    for (const Row& row : rows) objects.push_back(Value::object(row));
    print(run, Value::array(objects).json + '\n');
  } else if (!rows.empty()) {
    print(run, run.options.output == Output::csv ? as_csv(rows, keys) : as_table(rows, keys));
  }
  return rows.empty() ? 0 : 1;
}

}  // namespace cli
