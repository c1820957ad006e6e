#include <blockfold/formats/evaluate.hpp>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <blockfold/detail/formats/stream/feed.hpp>

namespace blockfold::formats {
namespace {

using detail::Supply;

/// Gives each field that may lack values a variable that says where it has them.
void add_presence(Supply& supply) {
  const auto presence = [](const detail::Computation& cells) {
    for (std::int64_t index = 0; index < cells.batch.size; ++index)
      cells.room[index] = cells.column->present.keeps(index) ? 1 : 0;
    return cells.room;
  };
  for (int number = 0, count = static_cast<int>(supply.variables.size()); number < count; ++number) {
    const Field* const field = supply.variables[number].field;
    if (field == nullptr || !field->may_lack_values()) continue;
    supply.presence.emplace_back(number, static_cast<int>(supply.variables.size()));
    // No text can spell a name with a line break.
    supply.variables.push_back({"\n" + field->name, field, presence});
  }
}

std::string without_call(const Error& error) {
  const std::string message = error.what();
  return message.starts_with("blockfold::") ? message.substr(message.find(": ") + 2) : message;
}

}  // namespace

TextError::TextError(const std::string& path, const Error& error)
    : Error((path.empty() ? "" : path + ": ") + without_call(error)) {}

DiagnosticResults evaluate(const Source& source, const DiagnosticText& text, const StreamOptions& options) {
  Supply supply{.missing = detail::Missing::marked, .has_letters = true};
  std::vector<const Field*> models;
  source.ranks().together([&] {
    supply.variables = detail::fields_in(source, text);
    models = supply.variables.empty() ? detail::models_of(source)
                                      : std::vector{detail::widest_of(supply.variables)};
    if (models.empty()) source.refuse("has no fields to reduce");
  });
  supply.model = models[0];
  // `integral` uses this without naming it.
  const Field* const volume = source.find("volume");
  if (volume != nullptr && volume->is_reducible() && volume->has_cells_of(*supply.model) &&
      !supply.has("volume"))
    supply.variables.push_back({"volume", volume});
  add_presence(supply);
  supply.add_unread_names(source);
  if (models.size() > 1) {
    detail::check_text(source, supply, text, options);
    source.refuse("has fields of several shapes, and the text names none whose cells it could mean");
  }
  return detail::evaluate_on(source, supply, text, options);
}

}  // namespace blockfold::formats
