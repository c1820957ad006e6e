#include "cli/output/evaluations.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <limits>
#include <utility>

#include "cli/output/value.hpp"

namespace cli {
namespace {

using blockfold::Diagnostic;
using blockfold::DiagnosticAxis;
using Kind = Diagnostic::Kind;
using Line = std::vector<Value>;

void put(const std::string& text) { std::fputs(text.c_str(), stdout); }

Value value_at(const Diagnostic& result, std::int64_t entry) {
  if (result.kind == Kind::fingerprint) return Value::text(result.fingerprints[entry]);
  const double value = result.values[entry];
  return result.kind == Kind::count ? Value::integer(std::llround(value)) : Value::real(value);
}

Value position_of(const Evaluation& evaluation, const blockfold::DiagnosticPlace& place) {
  Row position;
  for (std::size_t axis = place.position.size(); axis-- > 0;) {
    position.emplace_back(axis < evaluation.axes.size() ? evaluation.axes[axis] : std::to_string(axis),
                          Value::real(place.position[axis]));
  }
  return place.found ? Value::tuple(position) : Value();
}

// JSON.

std::string json_at(const Evaluation& evaluation, const Diagnostic& result, std::int64_t entry) {
  if (result.kind != Kind::place) return value_at(result, entry).json;
  const blockfold::DiagnosticPlace& place = result.places[entry];
  return Value::tuple({{"value", value_at(result, entry)},
                       {"index", place.found ? Value::integers(place.index) : Value()},
                       {"level", place.found ? Value::integer(place.level) : Value()},
                       {"block", place.found ? Value::integer(place.block) : Value()},
                       {"position", position_of(evaluation, place)}})
      .json;
}

void put_list(std::int64_t count, const std::function<void(std::int64_t)>& put_item,
              const char* between = ", ") {
  put("[");
  for (std::int64_t item = 0; item < count; ++item) {
    if (item > 0) put(between);
    put_item(item);
  }
  put("]");
}

void put_json_table(const Evaluation& evaluation, const Diagnostic& table, const std::string& indent) {
  const std::vector<DiagnosticAxis>& axes = table.axes;
  const auto put_entries = [&](std::int64_t first, std::int64_t count, std::int64_t step = 1) {
    put_list(count, [&](std::int64_t item) { put(json_at(evaluation, table, first + item * step)); });
  };
  const auto put_key = [&](const std::string& key) { put(",\n" + indent + "  \"" + key + "\": "); };
  put("{\n" + indent + "  \"keys\": ");
  put_list(std::ssize(axes), [&](std::int64_t axis) { put(Value::text(axes[axis].key).json); });
  put_key("kinds");
  constexpr std::array kinds{R"("bins")", R"("logbins")", R"("cells")"};
  put_list(std::ssize(axes),
           [&](std::int64_t axis) { put(kinds[static_cast<std::size_t>(axes[axis].kind)]); });
  put_key("edges");
  put_list(std::ssize(axes), [&](std::int64_t axis) {
    put_list(axes[axis].bins + 1, [&](std::int64_t edge) { put(Value::real(axes[axis].edges[edge]).json); });
  });
  put_key("values");
  const std::int64_t row = axes.back().entries();
  if (axes.size() == 1) {
    put_entries(0, axes[0].bins);
  } else {
    const std::string between = ",\n" + indent + "    ";
    put_list(axes[0].bins, [&](std::int64_t bin) { put_entries(bin * row, axes[1].bins); }, between.c_str());
  }

  constexpr std::array outside{"under", "over", "nan"};
  for (int side = 0; side < 3 && std::ranges::any_of(axes, &DiagnosticAxis::has_outside); ++side) {
    put_key(outside[side]);
    if (axes.size() == 1) {
      put(json_at(evaluation, table, axes[0].bins + side));
      continue;
    }
    put_list(2, [&](std::int64_t axis) {
      if (!axes[axis].has_outside()) return put("null");
      if (axis == 0) return put_entries((axes[0].bins + side) * row, axes[1].bins);
      put_entries(axes[1].bins + side, axes[0].bins, row);
    });
  }
  if (axes.size() == 2 && std::ranges::all_of(axes, &DiagnosticAxis::has_outside)) {
    put_key("corners");
    put_list(3, [&](std::int64_t side) { put_entries((axes[0].bins + side) * row + axes[1].bins, 3); });
  }
  put('\n' + indent + '}');
}

void put_json(const Evaluation& evaluation, bool names_file) {
  put("{\n");
  if (names_file) put(R"(  "file": )" + Value::text(evaluation.file).json + ",\n");
  if (evaluation.results.time) put(R"(  "time": )" + Value::real(*evaluation.results.time).json + ",\n");
  put(R"(  "results": {)");
  for (const Diagnostic& result : evaluation.results) {
    put((&result == evaluation.results.all.data() ? "\n    " : ",\n    ") + Value::text(result.name).json +
        ": ");
    if (result.is_table()) {
      put_json_table(evaluation, result, "    ");
    } else {
      put(json_at(evaluation, result, 0));
    }
  }
  put("\n  }\n}");
}

// Tables and CSV.

/// The results that have one grouping, or none. Each has a column, and a place has two.
struct Sheet {
  const Evaluation* evaluation;
  std::vector<const Diagnostic*> results;

  const std::vector<DiagnosticAxis>& axes() const { return results[0]->axes; }

  std::int64_t entries() const {
    std::int64_t count = 1;
    for (const DiagnosticAxis& axis : axes()) count *= axis.entries();
    return count;
  }

  std::int64_t bin_of(std::int64_t entry, std::size_t axis) const {
    return axis + 1 < axes().size() ? entry / axes().back().entries() : entry % axes().back().entries();
  }

  /// An entry outside the bins has a row only if it shows that some cell went there.
  bool has_row(std::int64_t entry) const {
    bool is_inside = true;
    for (std::size_t axis = 0; axis < axes().size(); ++axis)
      is_inside = is_inside && bin_of(entry, axis) < axes()[axis].bins;
    return is_inside || std::ranges::any_of(results, [&](const Diagnostic* result) {
             return !result->values.empty() && std::isfinite(result->values[entry]) &&
                    result->values[entry] != 0;
           });
  }

  void add_edges(Line& line, std::int64_t entry) const {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    for (std::size_t number = 0; number < axes().size(); ++number) {
      const DiagnosticAxis& axis = axes()[number];
      const std::int64_t bin = bin_of(entry, number);
      const auto [lower, upper] = bin < axis.bins       ? std::pair(axis.edges[bin], axis.edges[bin + 1])
                                  : bin == axis.under() ? std::pair(-infinity, axis.edges.front())
                                  : bin == axis.over()  ? std::pair(axis.edges.back(), infinity)
                                                        : std::pair(std::nan(""), std::nan(""));
      line.insert(line.end(), {Value::real(lower), Value::real(upper)});
    }
  }

  void add_result(Line& line, const Diagnostic& result, std::int64_t entry) const {
    const bool is_here = std::ranges::count(results, &result) > 0;
    line.push_back(is_here ? value_at(result, entry) : Value());
    if (result.kind == Kind::place)
      line.push_back(is_here ? position_of(*evaluation, result.places[entry]) : Value());
  }
};

void add_heading(Line& line, const Diagnostic& result) {
  line.push_back(Value::text(result.name));
  if (result.kind == Kind::place) line.push_back(Value::text(result.name + "_position"));
}

/// The single numbers come first.
std::vector<Sheet> sheets_of(const Evaluation& evaluation) {
  const auto same = [](const DiagnosticAxis& a, const DiagnosticAxis& b) {
    return a.kind == b.kind && a.key == b.key && a.edges == b.edges;
  };
  std::vector<Sheet> sheets;
  for (const Diagnostic& result : evaluation.results) {
    auto sheet = std::ranges::find_if(
        sheets, [&](const Sheet& one) { return std::ranges::equal(one.axes(), result.axes, same); });
    if (sheet == sheets.end())
      sheet = sheets.insert(result.is_table() ? sheets.end() : sheets.begin(), {&evaluation, {}});
    sheet->results.push_back(&result);
  }
  return sheets;
}

Value time_of(const Evaluation& evaluation) {
  return evaluation.results.time ? Value::real(*evaluation.results.time) : Value();
}

void put_csv(const std::vector<Evaluation>& evaluations, bool names_files) {
  const bool has_times =
      std::ranges::any_of(evaluations, [](const Evaluation& one) { return one.results.time.has_value(); });
  const auto put_line = [](const Line& line) {
    for (const Value& value : line) put((&value == line.data() ? "" : ",") + value.csv);
    put("\n");
  };
  Line heading;
  if (names_files) heading.push_back(Value::text("file"));
  if (has_times) heading.push_back(Value::text("time"));
  std::size_t most_axes = 0;
  for (const Diagnostic& result : evaluations[0].results) most_axes = std::max(most_axes, result.axes.size());
  if (most_axes > 0) heading.insert(heading.end(), {Value::text("lower"), Value::text("upper")});
  if (most_axes > 1) heading.insert(heading.end(), {Value::text("lower2"), Value::text("upper2")});
  const std::size_t before_results = heading.size();
  for (const Diagnostic& result : evaluations[0].results) add_heading(heading, result);
  put_line(heading);

  for (const Evaluation& evaluation : evaluations) {
    for (const Sheet& sheet : sheets_of(evaluation)) {
      for (std::int64_t entry = 0; entry < sheet.entries(); ++entry) {
        if (!sheet.has_row(entry)) continue;
        Line line;
        if (names_files) line.push_back(Value::text(evaluation.file));
        if (has_times) line.push_back(time_of(evaluation));
        sheet.add_edges(line, entry);
        line.resize(before_results);
        for (const Diagnostic& result : evaluation.results) sheet.add_result(line, result, entry);
        put_line(line);
      }
    }
  }
}

/// `make(number)` gives each line twice, first for the widths. An empty line is left out. The first is the
/// heading.
void put_aligned(std::int64_t count, const std::function<Line(std::int64_t)>& make) {
  Columns columns;
  for (std::int64_t number = 0; number < count; ++number) columns.fit(make(number), number > 0);
  for (std::int64_t number = 0; number < count; ++number) {
    if (const Line line = make(number); !line.empty()) put(columns.format(line));
  }
}

/// For one file a line for each, and for several a column.
bool put_numbers(const std::vector<Evaluation>& evaluations, bool names_files) {
  if (sheets_of(evaluations[0])[0].results[0]->is_table()) return false;
  std::vector<Line> lines(1);
  if (names_files) lines[0] = {Value::text("file"), Value::text("time")};
  for (const Evaluation& evaluation : evaluations) {
    const Sheet sheet = sheets_of(evaluation)[0];
    if (names_files) lines.push_back({Value::text(evaluation.file), time_of(evaluation)});
    if (!names_files && evaluation.results.time) lines.push_back({Value::text("time"), time_of(evaluation)});
    for (const Diagnostic* const result : sheet.results) {
      if (!names_files) lines.push_back({Value::text(result->name)});
      if (names_files && &evaluation == evaluations.data()) add_heading(lines[0], *result);
      sheet.add_result(lines.back(), *result, 0);
    }
  }
  put_aligned(std::ssize(lines), [&](std::int64_t number) { return lines[number]; });
  return true;
}

void put_sheet(const Sheet& sheet) {
  put_aligned(sheet.entries() + 1, [&](std::int64_t number) {
    Line line;
    if (number == 0) {
      for (const DiagnosticAxis& axis : sheet.axes())
        line.insert(line.end(), {Value::text(axis.key + " from"), Value::text("to")});
      for (const Diagnostic* const result : sheet.results) add_heading(line, *result);
    } else if (sheet.has_row(number - 1)) {
      sheet.add_edges(line, number - 1);
      for (const Diagnostic* const result : sheet.results) sheet.add_result(line, *result, number - 1);
    }
    return line;
  });
}

void put_tables(const std::vector<Evaluation>& evaluations, bool names_files) {
  bool has_begun = put_numbers(evaluations, names_files);
  for (const Evaluation& evaluation : evaluations) {
    for (const Sheet& sheet : sheets_of(evaluation)) {
      if (sheet.axes().empty()) continue;
      if (std::exchange(has_begun, true)) put("\n");
      if (names_files) put(Value::text(evaluation.file).table + '\n');
      put_sheet(sheet);
    }
  }
}

}  // namespace

void print_evaluations(const std::vector<Evaluation>& evaluations, Output output, bool of_several_files) {
  if (output == Output::csv) return put_csv(evaluations, of_several_files);
  if (output == Output::table) return put_tables(evaluations, of_several_files);
  if (of_several_files) {
    put_list(std::ssize(evaluations), [&](std::int64_t file) { put_json(evaluations[file], true); });
  } else {
    put_json(evaluations[0], false);
  }
  put("\n");
}

}  // namespace cli
