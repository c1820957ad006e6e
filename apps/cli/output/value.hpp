#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <blockfold/formats/quantity.hpp>

namespace cli {

struct Value;

/// Keys and their values, in order.
using Row = std::vector<std::pair<std::string, Value>>;

/// A result as each kind of output writes it. By default it is missing.
struct Value {
  std::string json = "null";
  std::string csv;
  std::string table = "-";
  bool is_text = false;

  /// JSON and CSV have every digit, and a table nine. JSON has NaN and the infinities as strings.
  static Value real(double number);
  static Value integer(blockfold::formats::Wide number);
  static Value boolean(bool truth);

  /// From anywhere: it stays text in a spreadsheet and on a terminal.
  static Value text(const std::string& letters);

  static Value integers(const std::vector<std::int64_t>& numbers);

  /// On one line.
  static Value tuple(const Row& items);

  /// For JSON alone, with a line for each item.
  static Value object(const Row& items);
  static Value array(const std::vector<Value>& items);
};

/// Lines up the values of a table.
class Columns {
 public:
  /// Makes room for a line. If it `sets_alignment`, each column in which it has text is flush left.
  void fit(const std::vector<Value>& line, bool sets_alignment = true);

  std::string format(const std::vector<Value>& line) const;

 private:
  struct Column {
    std::size_t width = 0;
    bool is_text = false;
  };

  std::vector<Column> columns_;
};

/// Of `keys`, those that some row has are the columns.
std::string as_table(const std::vector<Row>& rows, const std::vector<std::string>& keys);
std::string as_csv(const std::vector<Row>& rows, const std::vector<std::string>& keys);

/// The items of a row that have one of the keys, in their order.
Row chosen(const Row& row, const std::vector<std::string>& keys);

}  // namespace cli
