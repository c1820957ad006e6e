#include "cli/output/value.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <nlohmann/json.hpp>

#include "common/csv.hpp"
#include "common/program.hpp"

namespace cli {
namespace {

std::string json_string(const std::string& letters) {
  // Bytes that are not UTF-8 are spelled out, so that names stay distinct.
  try {
    return nlohmann::json(letters).dump(-1, ' ', true);
  } catch (const nlohmann::json::type_error&) {
    return nlohmann::json(apps::printable(letters)).dump(-1, ' ', true);
  }
}

std::string nested(char open, const std::vector<std::string>& items, char close) {
  std::string text(1, open);
  for (const std::string& item : items) {
    text += text.size() > 1 ? ",\n  " : "\n  ";
    for (const char letter : item) text.append(1, letter).append(letter == '\n' ? 2 : 0, ' ');
  }
  return text.append(items.empty() ? 0 : 1, '\n') + close;
}

const Value* find(const Row& row, const std::string& key) {
  const auto found = std::ranges::find(row, key, &Row::value_type::first);
  return found != row.end() ? &found->second : nullptr;
}

/// A header, and then the rows with a value for each column.
std::vector<std::vector<Value>> cells_of(const std::vector<Row>& rows, const std::vector<std::string>& keys) {
  std::vector<std::vector<Value>> cells(rows.size() + 1);
  for (const std::string& key : keys) {
    if (!rows.empty() &&
        std::ranges::none_of(rows, [&](const Row& row) { return find(row, key) != nullptr; }))
      continue;
    cells[0].push_back({"", key, key, false});
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const Value* const value = find(rows[index], key);
      cells[index + 1].push_back(value != nullptr ? *value : Value());
    }
  }
  return cells;
}

std::size_t width_of(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0U) != 0x80; });
}

}  // namespace

Value Value::real(double number) {
  if (std::isnan(number)) return {"\"NaN\"", "nan", "nan"};
  const std::string digits = fmt::format("{}", number);
  if (std::isinf(number)) return {number > 0 ? "\"Infinity\"" : "\"-Infinity\"", digits, digits};
  return {digits + (digits.find_first_of(".e") == std::string::npos ? ".0" : ""), digits,
          fmt::format("{:.9g}", number)};
}

Value Value::integer(blockfold::formats::Wide number) {
  const std::string digits = fmt::format("{}", number);
  return {digits, digits, digits};
}

Value Value::boolean(bool truth) {
  return {truth ? "true" : "false", truth ? "true" : "false", truth ? "yes" : "no"};
}

Value Value::text(const std::string& letters) {
  return {json_string(letters), apps::csv_field(apps::printable(letters)), apps::printable(letters), true};
}

Value Value::integers(const std::vector<std::int64_t>& numbers) {
  return {fmt::format("[{}]", fmt::join(numbers, ", ")), fmt::format("{}", fmt::join(numbers, " ")),
          fmt::format("({})", fmt::join(numbers, ","))};
}

Value Value::tuple(const Row& items) {
  Value all{"", "", ""};
  for (const auto& [key, value] : items) {
    const bool first = all.json.empty();
    all.json += fmt::format("{}{}: {}", first ? "" : ", ", json_string(key), value.json);
    all.csv += fmt::format("{}{}={}", first ? "" : " ", key, value.csv);
    all.table += fmt::format("{}{}={}", first ? "" : ",", key, value.table);
  }
  return {'{' + all.json + '}', all.csv, all.table};
}

Value Value::object(const Row& items) {
  std::vector<std::string> lines;
  lines.reserve(items.size());
  for (const auto& [key, value] : items) lines.push_back(json_string(key) + ": " + value.json);
  return {nested('{', lines, '}'), "", ""};
}

Value Value::array(const std::vector<Value>& items) {
  std::vector<std::string> lines;
  lines.reserve(items.size());
  for (const Value& value : items) lines.push_back(value.json);
  return {nested('[', lines, ']'), "", ""};
}

void Columns::fit(const std::vector<Value>& line, bool sets_alignment) {
  columns_.resize(std::max(columns_.size(), line.size()));
  for (std::size_t column = 0; column < line.size(); ++column) {
    columns_[column].width = std::max(columns_[column].width, width_of(line[column].table));
    columns_[column].is_text |= sets_alignment && line[column].is_text;
  }
}

std::string Columns::format(const std::vector<Value>& line) const {
  std::string text;
  for (std::size_t column = 0; column < line.size(); ++column) {
    const std::size_t gap = columns_[column].width - width_of(line[column].table);
    const bool left = columns_[column].is_text;
    text.append(left ? 0 : gap, ' ').append(line[column].table).append(2 + (left ? gap : 0), ' ');
  }
  return text.erase(text.find_last_not_of(' ') + 1) + '\n';
}

std::string as_table(const std::vector<Row>& rows, const std::vector<std::string>& keys) {
  const auto cells = cells_of(rows, keys);
  Columns columns;
  for (const auto& line : cells) columns.fit(line);
  std::string text;
  for (const auto& line : cells) text += columns.format(line);
  return text;
}

std::string as_csv(const std::vector<Row>& rows, const std::vector<std::string>& keys) {
  std::string text;
  for (const auto& line : cells_of(rows, keys)) {
    for (std::size_t column = 0; column < line.size(); ++column)
      text.append(column > 0 ? "," : "").append(line[column].csv);
    text += '\n';
  }
  return text;
}

Row chosen(const Row& row, const std::vector<std::string>& keys) {
  Row items;
  for (const std::string& key : keys) {
    if (const Value* const value = find(row, key)) items.emplace_back(key, *value);
  }
  return items;
}

}  // namespace cli
