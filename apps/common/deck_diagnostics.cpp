#include "common/deck_diagnostics.hpp"

#include <string_view>
#include <utility>

#include "common/program.hpp"

namespace apps {
namespace {

namespace bf = blockfold;

/// The library's errors name a call that the deck's author never made.
template <class Work>
auto blaming_the_text(const Work& work) {
  try {
    return work();
  } catch (const bf::Error& error) {
    constexpr std::string_view call = "blockfold::Diagnostics: ";
    const std::string message = error.what();
    throw CaretError(message.substr(message.starts_with(call) ? call.size() : 0));
  }
}

}  // namespace

DeckDiagnostics::DeckDiagnostics(const Deck::Passage& passage, bool team_engine)
    : diagnostics_(
          blaming_the_text([&] { return bf::DiagnosticText(passage.text, printable(passage.origin)); })),
      has_text_(!passage.text.empty()),
      team_engine_(team_engine) {}

std::vector<bf::Diagnostic> DeckDiagnostics::describe(Simulation& simulation) {
  if (!has_text_) return {};
  bind(simulation);
  std::vector<bf::Diagnostic> results = blaming_the_text([&] { return diagnostics_.describe(); });
  // With several ranks only an evaluation refuses tables that are too large, and one of nothing will do.
  evaluate(simulation, std::vector<std::string>{});
  for (const bf::Diagnostic& result : results) {
    has_tables_ = has_tables_ || result.is_table();
    if (!result.is_table()) row_names_.push_back(result.name);
  }
  return results;
}

bf::DiagnosticResults DeckDiagnostics::evaluate_row(Simulation& simulation) {
  return row_names_.empty() ? bf::DiagnosticResults{} : evaluate(simulation, row_names_);
}

void DeckDiagnostics::write_tables(const std::string& path, Simulation& simulation) {
  if (has_tables_) bf::write_diagnostics(path, evaluate(simulation, std::nullopt), simulation.mesh().ranks());
}

void DeckDiagnostics::bind(Simulation& simulation) {
  for (const Field& field : simulation.fields()) diagnostics_.bind(field.name, field.cells);
}

bf::DiagnosticResults DeckDiagnostics::evaluate(Simulation& simulation,
                                                std::optional<std::vector<std::string>> only) {
  // A step may have moved the state to other arrays.
  bind(simulation);
  const bf::DiagnosticOptions options{.time = simulation.time, .only = std::move(only)};
  const Kokkos::DefaultExecutionSpace space;
  return blaming_the_text([&] {
    return simulation.timed([&] {
      return team_engine_ ? diagnostics_.evaluate(bf::Teams(space), options)
                          : diagnostics_.evaluate(space, options);
    });
  });
}

}  // namespace apps
