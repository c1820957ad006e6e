#include "cli/commands/commands.hpp"

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <set>
#include <stdexcept>
#include <utility>

#include <blockfold/core/error.hpp>

#include "cli/formats/foreign.hpp"
#include "cli/formats/guard.hpp"
#include "cli/tally/across_ranks.hpp"
#include "common/program.hpp"

namespace cli {
namespace {

/// Its size, and some bytes from all through it.
std::string sample_of(const File& file) {
  std::string sample = std::to_string(file.bytes());
  std::ifstream stream(file.name(), std::ios::binary);
  for (int part = 1; part <= 16; ++part) {
    char bytes[4096] = {};
    stream.clear();
    stream.seekg(std::max<std::int64_t>(file.bytes() / 16 * part - std::ssize(bytes), 0))
        .read(bytes, sizeof bytes);
    sample.append(bytes, sizeof bytes);
  }
  return sample;
}

std::vector<const Field*> all_fields(const Run& run, Source& source) {
  std::vector<const Field*> fields;
  std::vector<std::string> remarks;
  std::string first_misfit;
  for (const std::string& name : source.contents().names) {
    const Field* const found = source.find(name);
    const bool has_failed = found != nullptr && !found->failure.empty();
    if (found != nullptr && !has_failed && !found->problem.empty()) {
      remarks.push_back(source.path() + ": " + name + " " + found->problem + ", and is passed over");
    } else if (std::string why = has_failed ? "" : misfit(run.options, source, source.field(name));
               !why.empty()) {
      if (first_misfit.empty()) first_misfit = why;
      remarks.push_back(why.append("; ").append(name).append(" is passed over"));
    } else {
      fields.push_back(found);
    }
  }
  if (fields.empty() && !first_misfit.empty()) throw blockfold::Error(first_misfit);
  for (const std::string& name : source.contents().external_links)
    remarks.push_back(source.path() + ": " + name + " is a link to another file, and is passed over");
  for (const std::string& remark : remarks) note(run, remark);
  return fields;
}

}  // namespace

void print(const Run& run, const std::string& results) {
  if (run.is_first()) std::fputs(results.c_str(), stdout);
}

void note(const Run& run, const std::string& remark) {
  if (run.is_first() && !is_repeating())
    std::fprintf(stderr, "blockfold: %s\n", apps::printable(remark).c_str());
}

bool attempt(const Run& run, const std::string& key, const std::function<void()>& work) {
  // One cause may stop each field in turn.
  static std::string last_error;
  const Step step(key);
  if (step.has_faulted()) return false;
  try {
    work();
    return true;
  } catch (const std::runtime_error& error) {
    if (std::exchange(last_error, error.what()) != error.what()) note(run, with_cure(error.what()));
    return false;
  }
}

std::unique_ptr<Source> open_source(const Run& run, const std::string& path) {
  std::unique_ptr<Source> source;
  run.ranks.together(
      [&] { source = std::make_unique<Source>(path, run.options.plain, run.options.geometry); });
  if (run.ranks.size() > 1 && !is_same_on_all(run.ranks, sample_of(source->file())))
    source->file().refuse("is not the same file on every rank; with --no-mpi each works by itself");
  for (const std::string& remark : source->contents().remarks) note(run, source->path() + ": " + remark);
  return source;
}

std::vector<const Field*> chosen_fields(const Run& run, Source& source) {
  std::vector<const Field*> fields;
  run.ranks.together([&] {
    if (run.options.fields.empty()) fields = all_fields(run, source);
    for (const std::string& name : run.options.fields) {
      if (const Field& field = source.field(name); std::ranges::count(fields, &field) == 0)
        fields.push_back(&field);
    }
  });
  return fields;
}

std::string misfit(const Options& options, Source& source, const Field& field) {
  try {
    const Selection selection(source, field, options);
    if (!options.along.empty() && options.along != "radius") axis_named(source, field, options.along);
    return "";
  } catch (const blockfold::Error& error) {
    return error.what();
  }
}

void check_readable(const Run& run, const Source& source, const Field& field) {
  run.ranks.together([&] {
    if (!field.failure.empty()) source.file().refuse(field.failure);
  });
  if (!is_same_on_all(run.ranks, hdf5::describe(field.sizes)))
    source.file().refuse(field.name + " grew while the ranks opened it; read a live file without MPI");
}

bool for_each_field(const Run& run, const Source& source, const std::vector<const Field*>& fields,
                    const std::function<void(const Field&)>& work) {
  bool all = true;
  for (const Field* const field : fields) {
    all &= attempt(run, source.path() + '\n' + field->name, [&] {
      check_readable(run, source, *field);
      work(*field);
    });
  }
  return all;
}

bool has_volumes(const Run& run, const Grid& grid) {
  return grid.has_factors && (grid.doubt.empty() || run.options.trust_volumes);
}

void note_doubts(const Run& run, const Source& source, const std::vector<const Field*>& fields) {
  std::set<std::string> doubts;
  for (const Field* const field : fields) {
    if (!field->failure.empty()) continue;
    if (field->grid->is_mesh && !has_volumes(run, *field->grid)) doubts.insert(field->grid->doubt);
    if (!field->grid->is_mesh && !run.options.keys.empty()) doubts.insert("a plain array has no geometry");
  }
  for (const std::string& doubt : doubts)
    note(run, source.path() + ": volumes and integrals are left out, because " + doubt);
}

Value value_of(const Number& number) {
  return number.integer ? Value::integer(*number.integer) : Value::real(number.real);
}

void add_site(Row& row, const std::string& key, const Grid& grid, const std::optional<Site>& site) {
  Shape index;
  Row position;
  for (int axis = 0; site && axis < grid.rank(); ++axis) {
    const Line& line = grid.line(site->block, axis);
    index.push_back(line.first + site->cell[axis]);
    position.emplace(position.begin(), grid.axes[axis].name, Value::real(line.position(site->cell[axis])));
  }
  row.emplace_back(key, site ? Value::integers(index) : Value());
  if (!grid.is_mesh) return;
  row.emplace_back(key + "_level", site ? Value::integer(grid.levels[site->block]) : Value());
  row.emplace_back(key + "_block", site ? Value::integer(site->block) : Value());
  if (grid.has_positions) row.emplace_back(key + "_position", site ? Value::tuple(position) : Value());
}

void show_position(Row& row, const std::string& key) {
  if (std::ranges::count(row, key + "_position", &Row::value_type::first) > 0)
    std::erase_if(row, [&](const Row::value_type& item) { return item.first == key; });
}

}  // namespace cli
