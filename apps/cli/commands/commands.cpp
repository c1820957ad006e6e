#include "cli/commands/commands.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <memory>
#include <utility>

#include "cli/flags.hpp"
#include "cli/guard.hpp"
#include "common/program.hpp"
#include "common/progress.hpp"

namespace cli {
namespace {

formats::Query query_of(const Options& options, const std::string& name) {
  return {name, options.weight, options.conditions, options.skip_nan};
}

std::vector<std::string> all_fields(const Run& run, const Source& source) {
  std::vector<std::string> names;
  std::vector<std::string> remarks;
  std::string first_misfit;
  for (const std::string& name : source.contents().names) {
    const Field* const found = source.find(name);
    const bool has_failed = found != nullptr && !found->failure.empty();
    if (found != nullptr && !has_failed && !found->problem.empty()) {
      remarks.push_back(source.path() + ": " + name + " " + found->problem + ", and is passed over");
    } else if (std::string why = has_failed ? "" : misfit(run, source, source.field(name).name);
               !why.empty()) {
      if (first_misfit.empty()) first_misfit = why;
      remarks.push_back(why.append("; ").append(name).append(" is passed over"));
    } else {
      names.push_back(name);
    }
  }
  if (names.empty() && !first_misfit.empty()) throw blockfold::Error(first_misfit);
  for (const std::string& name : source.contents().external_links)
    remarks.push_back(source.path() + ": " + name + " is a link to another file, and is passed over");
  for (const std::string& remark : remarks) note(run, remark);
  return names;
}

}  // namespace

void print(const Run& run, const std::string& results) {
  if (run.is_first()) std::fputs(results.c_str(), stdout);
}

void note(const Run& run, const std::string& remark) {
  if (run.is_first() && !is_repeating())
    std::fprintf(stderr, "blockfold: %s\n", apps::printable(with_flags(remark)).c_str());
}

void note_error(const Run& run, const std::runtime_error& error) {
  std::string message = formats::with_cure(error.what());
  std::string below;
  for (int line = 0; line < 2 && dynamic_cast<const formats::TextError*>(&error) != nullptr; ++line) {
    const std::size_t end = message.rfind('\n');
    if (end == std::string::npos) break;
    below.insert(0, apps::printable(message.substr(end + 1)) + '\n');
    message.erase(end);
  }
  note(run, message);
  if (run.is_first() && !is_repeating()) std::fputs(below.c_str(), stderr);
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
    if (std::exchange(last_error, error.what()) != error.what()) note_error(run, error);
    return false;
  }
}

Source open_source(const Run& run, const std::string& path) {
  const auto watch = [path](bool begins) { set_deadline(path, begins); };
  Source source(path, {run.options.plain, run.options.geometry, run.ranks, watch});
  for (const std::string& remark : source.contents().remarks) note(run, source.path() + ": " + remark);
  return source;
}

formats::StreamOptions stream_options(const Run& run, const std::string& label) {
  const auto progress = std::make_shared<apps::Progress>(run.is_first(), label);
  return {run.options.bounds, run.options.trust_volumes, run.threads,
          [progress](double share) { progress->show(share); }};
}

std::vector<std::string> chosen_names(const Run& run, const Source& source) {
  // Every name is looked up before any work. This is outside a collective, which would cut a long message
  // short.
  std::vector<std::string> names;
  for (const std::string& word : run.options.fields) {
    if (source.find(word) == nullptr) const Quantity checked(source, {word});
    const std::string& name = source.find(word) != nullptr ? source.field(word).name : word;
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  run.ranks.together([&] {
    if (run.options.fields.empty()) names = all_fields(run, source);
  });
  return names;
}

std::string misfit(const Run& run, const Source& source, const std::string& name) {
  try {
    const Quantity quantity(source, query_of(run.options, name), stream_options(run));
    if (!run.options.along.empty() && run.options.along != "radius")
      source.axis_named(quantity.cells(), run.options.along);
    return "";
  } catch (const blockfold::Error& error) {
    const std::string message = error.what();
    return dynamic_cast<const formats::TextError*>(&error) != nullptr ? message.substr(0, message.find('\n'))
                                                                      : message;
  }
}

bool for_each_quantity(const Run& run, const Source& source, const std::vector<std::string>& names,
                       std::set<std::string>& doubts,
                       const std::function<void(const std::string&, const Quantity&)>& work) {
  bool all = true;
  for (const std::string& name : names) {
    all &= attempt(run, source.path() + '\n' + name, [&] {
      if (const Field* const field = source.find(name)) source.check_readable(*field);
      const Quantity quantity(source, query_of(run.options, name),
                              stream_options(run, source.path() + ": " + name));
      const Grid& grid = *quantity.cells().grid;
      if (grid.is_mesh && !has_volumes(run, grid)) doubts.insert(grid.doubt);
      if (!grid.is_mesh && !run.options.keys.empty()) doubts.insert("a plain array has no geometry");
      work(name, quantity);
    });
  }
  return all;
}

bool has_volumes(const Run& run, const Grid& grid) { return stream_options(run).has_volumes(grid); }

void note_doubts(const Run& run, const Source& source, const std::set<std::string>& doubts) {
  for (const std::string& doubt : doubts)
    note(run, source.path() + ": volumes and integrals are left out, because " + doubt);
}

Value value_of(const formats::Number& number) {
  return number.integer ? Value::integer(*number.integer) : Value::real(number.real);
}

void add_site(Row& row, const std::string& key, const Grid& grid, const std::optional<formats::Site>& site) {
  formats::Shape index;
  Row position;
  for (int axis = 0; site && axis < grid.rank(); ++axis) {
    const formats::Line& line = grid.line(site->block, axis);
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
