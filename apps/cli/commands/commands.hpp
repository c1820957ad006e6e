#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cli/formats/source.hpp"
#include "cli/output/value.hpp"
#include "cli/stream/run.hpp"
#include "cli/tally/statistics.hpp"

namespace cli {

// Each returns the exit status. Every rank runs it, and only the first prints.

int list(const Run& run);
int stats(const Run& given);
int profile(const Run& run);
int histogram(const Run& run);
int diff(const Run& run);
int locate(const Run& run);

// What they share.

void print(const Run& run, const std::string& results);

/// One line on standard error.
void note(const Run& run, const std::string& remark);

/// Does a part of the work that the rest can do without, such as a file or a field. If that fails, it says
/// why and returns false. `key` tells it from the other parts.
bool attempt(const Run& run, const std::string& key, const std::function<void()>& work);

std::unique_ptr<Source> open_source(const Run& run, const std::string& path);

/// Those that the options name. If they name none, all that are things to reduce, with a note on each of the
/// rest.
std::vector<const Field*> chosen_fields(const Run& run, Source& source);

/// Why the options cannot apply to a field, or "".
std::string misfit(const Options& options, Source& source, const Field& field);

/// Throws if a field has a failure, or the ranks see different shapes. Collective.
void check_readable(const Run& run, const Source& source, const Field& field);

/// Attempts `work` on each field, and returns whether it was done for all.
bool for_each_field(const Run& run, const Source& source, const std::vector<const Field*>& fields,
                    const std::function<void(const Field&)>& work);

bool has_volumes(const Run& run, const Grid& grid);

/// Says once why fields of a mesh have no results by volume.
void note_doubts(const Run& run, const Source& source, const std::vector<const Field*>& fields);

Value value_of(const Number& number);

/// Adds KEY, and on a mesh KEY_level, KEY_block and KEY_position.
void add_site(Row& row, const std::string& key, const Grid& grid, const std::optional<Site>& site);

/// For a table: KEY_position if the grid has coordinates, in place of KEY.
void show_position(Row& row, const std::string& key);

}  // namespace cli
