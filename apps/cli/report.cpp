#include "cli/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <nlohmann/json.hpp>

#include "common/program.hpp"

namespace cli {
namespace {

using Json = nlohmann::ordered_json;

Json json_number(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
  return value;
}

Json json_place(const Place& place) { return place ? Json(*place) : Json(nullptr); }

std::string text_place(const Place& place) {
  return place ? fmt::format("({})", fmt::join(*place, ",")) : "-";
}

}  // namespace

std::string as_table(const std::vector<Statistics>& fields) {
  std::vector<std::vector<std::string>> rows{
      {"field", "count", "min", "max", "sum", "mean", "std", "l1", "l2", "argmin", "argmax"}};
  for (const Statistics& field : fields) {
    std::vector<std::string> row{apps::printable(field.name), std::to_string(field.count)};
    for (const double value : {field.min, field.max, field.sum, field.mean, field.std, field.l1, field.l2}) {
      row.push_back(fmt::format("{:.9g}", value));
    }
    row.push_back(text_place(field.argmin));
    row.push_back(text_place(field.argmax));
    rows.push_back(row);
  }

  std::vector<std::size_t> widths(rows[0].size());
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (const auto& row : rows) {
    text += fmt::format("{:<{}}", row[0], widths[0]);
    for (std::size_t column = 1; column < row.size(); ++column)
      text += fmt::format("  {:>{}}", row[column], widths[column]);
    text += '\n';
  }
  return text;
}

std::string as_json(const std::vector<Statistics>& fields) {
  Json all = Json::object();
  for (const Statistics& field : fields) {
    all[field.name] = {{"count", field.count},
                       {"min", json_number(field.min)},
                       {"max", json_number(field.max)},
                       {"sum", json_number(field.sum)},
                       {"mean", json_number(field.mean)},
                       {"std", json_number(field.std)},
                       {"l1", json_number(field.l1)},
                       {"l2", json_number(field.l2)},
                       {"argmin", json_place(field.argmin)},
                       {"argmax", json_place(field.argmax)}};
  }
  return Json{{"fields", all}}.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace cli
