#pragma once

#include <string>
#include <vector>

#include <blockfold/diagnostics/results.hpp>

#include "cli/options.hpp"

namespace cli {

/// What `eval` finds in one file.
struct Evaluation {
  std::string file;
  blockfold::DiagnosticResults results;
  /// The names of the coordinates of a place. Those that it lacks go by their numbers.
  std::vector<std::string> axes;
};

/// Writes to standard output entry by entry, since the text of a table is far larger than the table.
void print_evaluations(const std::vector<Evaluation>& evaluations, Output output, bool of_several_files);

}  // namespace cli
