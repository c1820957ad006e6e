#pragma once

#include <optional>
#include <string>
#include <vector>

#include <blockfold/diagnostics.hpp>

#include "common/deck.hpp"
#include "common/simulation.hpp"

namespace apps {

/// A deck's diagnostics, whose variables are the fields of a snapshot. All but the constructor are
/// collective.
class DeckDiagnostics {
 public:
  /// Refuses bad syntax.
  DeckDiagnostics(const Deck::Passage& passage, bool team_engine);

  /// Refuses any other bad text, and gives the results with no values. Call it before the rest.
  std::vector<blockfold::Diagnostic> describe(Simulation& simulation);

  /// The results that are not tables.
  blockfold::DiagnosticResults evaluate_row(Simulation& simulation);

  /// Writes all the results to a file, if any of them is a table.
  void write_tables(const std::string& path, Simulation& simulation);

 private:
  void bind(Simulation& simulation);
  blockfold::DiagnosticResults evaluate(Simulation& simulation, std::optional<std::vector<std::string>> only);

  blockfold::Diagnostics diagnostics_;
  bool has_text_;
  bool team_engine_;
  bool has_tables_ = false;
  std::vector<std::string> row_names_;
};

}  // namespace apps
