#pragma once

#include <functional>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include <blockfold/formats.hpp>

#include "cli/output/value.hpp"
#include "cli/run.hpp"

namespace cli {

using formats::Field;
using formats::Grid;
using formats::Quantity;
using formats::Source;

// Each returns the exit status. Every rank runs it, and only the first prints.

int list(const Run& run);
int eval(const Run& run);
int stats(const Run& given);
int profile(const Run& run);
int histogram(const Run& run);
int diff(const Run& run);
int locate(const Run& run);

// What they share.

void print(const Run& run, const std::string& results);

/// One line on standard error.
void note(const Run& run, const std::string& remark);

/// The same for an error. That of a bad text keeps its line and its caret.
void note_error(const Run& run, const std::runtime_error& error);

/// Does a part of the work that the rest can do without, such as a file or a field. If that fails, it says
/// why and returns false. `key` tells it from the other parts.
bool attempt(const Run& run, const std::string& key, const std::function<void()>& work);

Source open_source(const Run& run, const std::string& path);

/// Its passes show their progress under a label, for as long as a copy of it lives.
formats::StreamOptions stream_options(const Run& run, const std::string& label = {});

/// The fields and expressions that the options name. If they name none, all the fields that are things to
/// reduce, with a note on each of the rest.
std::vector<std::string> chosen_names(const Run& run, const Source& source);

/// Why the options cannot apply to a field, or "".
std::string misfit(const Run& run, const Source& source, const std::string& name);

/// Attempts `work(name, quantity)` for each name, and returns whether it was done for all. It adds to
/// `doubts` why any have no results by volume.
bool for_each_quantity(const Run& run, const Source& source, const std::vector<std::string>& names,
                       std::set<std::string>& doubts,
                       const std::function<void(const std::string&, const Quantity&)>& work);

bool has_volumes(const Run& run, const Grid& grid);

void note_doubts(const Run& run, const Source& source, const std::set<std::string>& doubts);

Value value_of(const formats::Number& number);

/// Adds KEY, and on a mesh KEY_level, KEY_block and KEY_position.
void add_site(Row& row, const std::string& key, const Grid& grid, const std::optional<formats::Site>& site);

/// For a table: KEY_position if the grid has coordinates, in place of KEY.
void show_position(Row& row, const std::string& key);

}  // namespace cli
