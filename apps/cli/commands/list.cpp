#include <algorithm>
#include <map>

#include "cli/commands/commands.hpp"
#include "cli/flags.hpp"
#include "cli/guard.hpp"

namespace cli {
namespace {

Row describe_file(const Source& source) {
  const formats::Contents& contents = source.contents();
  Row row{{"format", Value::text(source.format())}};
  if (contents.time) row.emplace_back("time", Value::real(*contents.time));
  if (contents.step) row.emplace_back("step", Value::integer(*contents.step));
  if (!contents.mesh) return row;

  const Grid& grid = *contents.mesh;
  std::map<int, std::int64_t> counts;
  std::int64_t blocks = 0;
  for (std::int64_t block = 0; block < grid.blocks(); ++block) {
    if (grid.is_left_out(block)) continue;
    ++counts[grid.levels[block]];
    ++blocks;
  }
  Row levels;
  for (const auto& [level, count] : counts) levels.emplace_back(std::to_string(level), Value::integer(count));
  row.insert(row.end(), {{"geometry", Value::text(grid.geometry)},
                         {"blocks", Value::integer(blocks)},
                         {"levels", Value::integer(std::ssize(counts))},
                         {"blocks_by_level", Value::tuple(levels)}});
  Row domain;
  for (int axis = grid.rank(); grid.has_positions && blocks > 0 && axis-- > 0;) {
    const Value lower = Value::real(grid.span(axis).first);
    const Value upper = Value::real(grid.span(axis).second);
    domain.emplace_back(grid.axes[axis].name, Value{'[' + lower.json + ", " + upper.json + ']', "",
                                                    lower.table + ':' + upper.table});
  }
  if (!domain.empty()) row.emplace_back("domain", Value::tuple(domain));
  return row;
}

Row describe_field(const Field& field) {
  if (!field.failure.empty()) return {{"note", Value::text(field.failure)}};
  Row row{{"type", field.type.empty() ? Value() : Value::text(field.type)},
          {"shape", Value::integers(field.sizes)}};
  // A file may declare more than can be counted.
  if (formats::cells_in(field.sizes) <
      (std::int64_t{1} << 62) / std::max<std::int64_t>(field.grid->blocks(), 1))
    row.emplace_back("cells", Value::integer(field.cells()));
  if (field.ghosts != formats::Shape(field.ghosts.size()))
    row.emplace_back("ghosts", Value::integers(field.ghosts));
  const formats::Packing& packing = field.packing;
  const bool is_packed = packing.is_scaled() || packing.is_unsigned;
  const std::string remark = !field.problem.empty()     ? with_flags(field.problem)
                             : !field.allocated.empty() ? "is sparse"
                             : is_packed                ? "is packed"
                             : field.is_constant        ? "is constant"
                             : !packing.fills.empty()   ? "has a fill value"
                             : packing.has_range()      ? "has a valid range"
                                                        : "";
  if (!remark.empty()) row.emplace_back("note", Value::text(remark));
  return row;
}

}  // namespace

int list(const Run& run) {
  const Source source = open_source(run, run.options.files[0]);
  Row file = describe_file(source);
  Row by_name;
  std::vector<Row> rows;
  int status = 0;
  for (const std::string& name : source.contents().names) {
    const Field* const found = source.find(name);
    const Field& field = found != nullptr ? *found : source.field(name);
    if (!field.failure.empty()) {
      note(run, formats::with_cure(source.path() + ": " + field.failure));
      status = failure_status;
    }
    rows.push_back(describe_field(field));
    by_name.emplace_back(name, Value::tuple(rows.back()));
    rows.back().emplace_back("field", Value::text(name));
  }

  for (const std::string& name : source.contents().external_links)
    note(run, source.path() + ": " + name + " is a link to another file, which is followed if it is named");

  const std::vector<std::string> keys{"field", "type", "shape", "ghosts", "cells", "note"};
  if (run.options.output == Output::json) {
    file.emplace_back("fields", Value::object(by_name));
    print(run, Value::object(file).json + '\n');
  } else if (run.options.output == Output::csv) {
    print(run, as_csv(rows, keys));
  } else {
    for (const auto& [key, value] : file) print(run, key + ": " + value.table + '\n');
    print(run, '\n' + as_table(rows, keys));
  }
  return status;
}

}  // namespace cli
