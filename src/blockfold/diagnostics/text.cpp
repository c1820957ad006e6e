#include <blockfold/diagnostics/text.hpp>

#include <map>
#include <set>
#include <utility>

#include <blockfold/detail/diagnostics/language/syntax.hpp>
#include <blockfold/detail/diagnostics/quiet_arithmetic.hpp>

namespace blockfold {

using namespace detail::diagnostics;

void DiagnosticText::add(std::string_view text, std::string_view origin) {
  const QuietArithmetic quiet;
  Definitions all = definitions_;
  for (Definition& definition : parse(text, origin))
    all.push_back(std::make_shared<const Definition>(std::move(definition)));
  if (all.size() > most_definitions) {
    const Definition& extra = *all[most_definitions];
    extra.refuse(extra.name_at, "there may be at most " + std::to_string(most_definitions) + " definitions");
  }
  std::map<std::string_view, const Definition*> named;
  for (const auto& definition : all) {
    const auto [first, is_new] = named.emplace(definition->name, definition.get());
    if (!is_new)
      definition->refuse(definition->name_at,
                         show(definition->name) + " is defined already, on " + first->second->where);
  }
  definitions_ = std::move(all);
}

std::vector<std::string> DiagnosticText::inputs() const {
  std::set<std::string_view> defined;
  for (const auto& definition : definitions_) defined.insert(definition->name);
  std::set<std::string_view> listed;
  std::vector<std::string> names;
  for (const auto& definition : definitions_) {
    // `cells(x)` means the coordinate, even where a variable is named x.
    std::set<const Term*> coordinates;
    for (const Term& term : definition->terms) {
      if (term.kind == Term::Kind::call && term.name == "cells" && !term.arguments.empty())
        coordinates.insert(&definition->terms[term.arguments[0]]);
    }
    for (const Term& term : definition->terms) {
      if (coordinates.contains(&term)) continue;
      if (term.kind == Term::Kind::name && (term.name == definition->name || !defined.contains(term.name)) &&
          listed.insert(term.name).second)
        names.push_back(term.name);
    }
  }
  return names;
}

std::string DiagnosticText::quote(std::string_view name) {
  std::string quoted = "`";
  for (const char letter : name) quoted.append(letter == '`' ? 2 : 1, letter);
  return quoted + "`";
}

}  // namespace blockfold
