#include <algorithm>
#include <string>
#include <string_view>

#include <blockfold/detail/formats/stream/feed.hpp>

namespace blockfold::formats::detail {
namespace {

StreamLayout layout_of(const Supply& supply, const StreamOptions& options) {
  const Grid& grid = *supply.model->grid;
  StreamLayout layout;
  for (const Variable& variable : supply.variables) layout.variables.push_back(variable.name);
  layout.presence = supply.presence;
  // Coordinates of an unknown kind are not known to be lengths, so they give no radius.
  const bool is_unknown = grid.is_mesh && !(grid.metric && grid.has_positions);
  for (int axis = 0; axis < grid.rank(); ++axis) {
    const Extent& extent = grid.extent(axis);
    layout.coordinates.push_back({.name = supply.has_letters ? grid.name_in_text(axis) : grid.axes[axis].name,
                                  .is_angle = grid.axes[axis].is_angle || is_unknown,
                                  .axis = extent.cells,
                                  .first = extent.first,
                                  .is_staggered = extent.is_staggered,
                                  .is_reversed = extent.is_reversed});
  }
  layout.geometry = grid.metric.value_or(Geometry::cartesian);
  if (!options.has_volumes(grid))
    layout.no_volumes = grid.is_mesh ? grid.doubt : "a plain array has no geometry";
  return layout;
}

DiagnosticStream plan(const Source& source, const Supply& supply, const DiagnosticText& text,
                      const StreamOptions& options, int workers) {
  try {
    return {text, layout_of(supply, options), workers, source.ranks()};
  } catch (const Error& error) {
    throw TextError(source.path(), error);
  }
}

}  // namespace

std::vector<Variable> fields_in(const Source& source, const DiagnosticText& text) {
  std::vector<Variable> variables;
  for (const std::string& name : text.inputs()) {
    if (source.find(name) == nullptr) continue;
    const Field& field = source.field(name);
    if (!field.failure.empty()) source.refuse(field.failure);
    variables.push_back({name, &field});
  }
  return variables;
}

std::vector<const Field*> models_of(const Source& source) {
  std::vector<const Field*> models;
  for (const std::string& name : source.contents().names) {
    const Field* const field = source.find(name);
    if (field == nullptr || !field->is_reducible()) continue;
    if (field->grid == source.contents().mesh) return {field};
    if (std::ranges::none_of(models, [&](const Field* model) { return model->has_cells_of(*field); }))
      models.push_back(field);
  }
  return models;
}

void check_text(const Source& source, const Supply& supply, const DiagnosticText& text,
                const StreamOptions& options) {
  plan(source, supply, text, options, 1);
}

DiagnosticResults evaluate_on(const Source& source, const Supply& supply, const DiagnosticText& text,
                              const StreamOptions& options) {
  Supply measured = supply;
  if (!supply.has("volume")) measured.add_measure("volume", options);
  const Feed feed(source, measured, options);
  const auto add_all = [&](StreamPass& pass) {
    feed.pass(pass.variables(), [&](int worker, const Piece& piece) { pass.add(worker, piece); });
  };
  DiagnosticStream stream = plan(source, measured, text, options, feed.workers());
  try {
    return stream.evaluate(add_all, {.time = source.contents().time});
  } catch (const Error& error) {
    // Some text is known to be bad only now, such as bins whose ends are results.
    if (std::string_view(error.what()).ends_with('^')) throw TextError(source.path(), error);
    throw;
  }
}

}  // namespace blockfold::formats::detail
