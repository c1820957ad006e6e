#include <blockfold/detail/diagnostics/language/names.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <string>

#include <blockfold/detail/diagnostics/language/reductions.hpp>

namespace blockfold::detail::diagnostics {

Names::Names(Graph& graph) : graph_(&graph), layout_(&graph.plan().layout) {
  for (const auto& definition : definitions_of(graph.plan().text)) {
    defined_.emplace(definition->name, static_cast<int>(definitions_.size()));
    definitions_.push_back(definition.get());
  }
  for (int variable = 0; variable < std::ssize(layout_->variables); ++variable)
    variables_.emplace(layout_->variables[variable], variable);
  meanings_.resize(definitions_.size());
}

int Names::definition_of(std::string_view name, const Definition* user) const {
  const auto found = defined_.find(name);
  return found != defined_.end() && definitions_[found->second] != user ? found->second : none;
}

bool Names::has_volumes() const { return layout_->no_volumes.empty() || variables_.contains("volume"); }

int Names::used_by(const Term& term, const Definition* user) const {
  if (term.kind == Term::Kind::name) return definition_of(term.name, user);
  const bool is_integral = term.kind == Term::Kind::call && term.name == "integral";
  return is_integral && !has_volumes() ? definition_of("volume", user) : none;
}

std::vector<int> Names::order() const {
  enum class Mark : std::uint8_t { waiting, open, done };
  struct Visit {
    int definition;
    std::size_t term = 0;
  };
  std::vector<Mark> marks(definitions_.size());
  std::vector<int> sorted;
  std::vector<Visit> path;
  const auto enter = [&](int definition) {
    if (marks[definition] != Mark::waiting) return;
    marks[definition] = Mark::open;
    path.push_back({definition});
  };
  for (int first = 0; first < std::ssize(definitions_); ++first) {
    enter(first);
    while (!path.empty()) {
      const Definition* const user = definitions_[path.back().definition];
      if (path.back().term == user->terms.size()) {
        marks[path.back().definition] = Mark::done;
        sorted.push_back(path.back().definition);
        path.pop_back();
        continue;
      }
      const Term& term = user->terms[path.back().term++];
      const int used = used_by(term, user);
      if (used == none) continue;
      if (marks[used] == Mark::open) {
        std::string cycle;
        for (auto visit = std::ranges::find(path, used, &Visit::definition); visit != path.end(); ++visit)
          cycle += cycle.size() < 200 ? show(definitions_[visit->definition]->name) + " -> " : "";
        user->refuse(term.begin, "the definitions make a cycle: " + cycle + show(definitions_[used]->name));
      }
      enter(used);
    }
  }
  return sorted;
}

Meaning Names::look_up(const std::string& name, const Spot& spot) {
  const auto variable = variables_.find(name);
  const int definition = definition_of(name, spot.definition);
  if (definition == none)
    return {variable != variables_.end() ? graph_->input(Op::variable, variable->second)
                                         : built_in(name, spot)};
  // Either guess could give a wrong number with no sign of it.
  if (variable != variables_.end() || (name == "volume" && has_volumes()) ||
      reduces_its_namesake(definition)) {
    spot.refuse(show(name) + " may be the cells' own or the definition on " +
                definitions_[definition]->where + "; rename that definition");
  }
  return meanings_[definition];
}

bool Names::is_of_cells(std::string_view name) const {
  return axis_of(name) != none || name == "radius" || name == "level";
}

bool Names::reduces_its_namesake(int definition) const {
  const Definition& line = *definitions_[definition];
  const auto is_namesake = [&](const Term& term) {
    return term.name == line.name && (term.kind == Term::Kind::name || term.name == "radius");
  };
  return is_of_cells(line.name) && graph_->is_result(meanings_[definition].node) &&
         std::ranges::any_of(line.terms, is_namesake);
}

void Names::check_integral(const Spot& spot) const {
  const int definition = definition_of("volume", spot.definition);
  if (definition == none || !has_volumes()) return;
  const int node = meanings_[definition].node;
  if (node == none || graph_->is_result(node)) return;
  spot.refuse("integral may mean the cells' own volume or the definition on " +
              definitions_[definition]->where + "; rename that definition, and give it to sum as the weight");
}

int Names::axis_of(std::string_view name) const {
  const auto found = std::ranges::find(layout_->coordinates, name, &StreamLayout::Coordinate::name);
  return found != layout_->coordinates.end() ? static_cast<int>(found - layout_->coordinates.begin()) : none;
}

int Names::built_in(const std::string& name, const Spot& spot) {
  if (const int axis = axis_of(name); axis != none) return graph_->input(Op::position, axis);
  if (name == "radius") return radius({}, spot);
  if (name == "volume") return volume(spot);
  if (name == "level") return graph_->input(Op::level);
  if (name == "time") return graph_->input(Op::time);
  if (name == "pi") return graph_->constant(std::numbers::pi);
  refuse_unknown(name, spot);
}

void Names::refuse_unknown(const std::string& name, const Spot& spot) const {
  if (name == spot.definition->name)
    spot.refuse("the definitions make a cycle: " + show(name) + " uses itself");
  std::vector<std::string> known = layout_->variables;
  for (const Definition* definition : definitions_) {
    if (definition != spot.definition) known.push_back(definition->name);
  }
  for (const auto& coordinate : layout_->coordinates) known.push_back(coordinate.name);
  known.insert(known.end(), {"radius", "volume", "level", "time", "pi"});
  std::string hint = suggest(name, known);
  if (std::ranges::count(reducers(), name, &Reducer::name) > 0) hint = "; a reduction needs parentheses";
  constexpr std::string_view usual_coordinates[] = {"x", "y", "z", "r", "theta", "phi"};
  if (hint.empty() && std::ranges::count(usual_coordinates, name) > 0) {
    for (const auto& coordinate : layout_->coordinates)
      hint.append(hint.empty() ? "; the coordinates here are " : ", ").append(show(coordinate.name));
  }
  if (hint.empty()) {
    hint = layout_->variables.empty() ? "; there are no variables" : "; the variables are";
    for (const std::string& variable : layout_->variables) {
      const bool is_full = hint.size() > 100;
      hint += (&variable == layout_->variables.data() ? " " : ", ") + (is_full ? "..." : show(variable));
      if (is_full) break;
    }
  }
  spot.refuse("unknown name " + show(name) + hint);
}

int Names::volume(const Spot& spot) {
  if (const auto found = variables_.find("volume"); found != variables_.end())
    return graph_->input(Op::variable, found->second);
  if (has_volumes()) return graph_->input(Op::volume);
  const int definition = definition_of("volume", spot.definition);
  if (definition == none) spot.refuse("the cells have no volumes: " + layout_->no_volumes);
  if (meanings_[definition].node == none || !meanings_[definition].axes.empty())
    spot.refuse("the volume on " + definitions_[definition]->where + " must be a field or a number");
  return meanings_[definition].node;
}

/// The squares are added in the order of the axes, as by the library's `radius`.
int Names::radius(const std::vector<int>& centre, const Spot& spot) {
  const int rank = graph_->plan().rank();
  if (!centre.empty() && std::ssize(centre) != rank && (centre.size() != 3 || rank > 3)) {
    spot.refuse("radius takes " + std::to_string(rank) + " coordinates here, not " +
                std::to_string(centre.size()));
  }
  for (int index = 0; index < std::ssize(centre); ++index) {
    if (graph_->constant_of(centre[index]) == 0) continue;
    if (layout_->geometry != Geometry::cartesian)
      spot.refuse("on a grid that is not Cartesian the centre must be the origin");
    if (index >= rank)
      spot.refuse("there are only " + std::to_string(rank) + " axes, so the centre must be 0 on the rest");
  }
  int squares = none;
  for (int axis = 0; axis < rank; ++axis) {
    if (layout_->coordinates[axis].is_angle) continue;
    int distance = graph_->input(Op::position, axis);
    if (!centre.empty() && graph_->constant_of(centre[rank - 1 - axis]) != 0)
      distance = graph_->operation(Op::subtract, distance, centre[rank - 1 - axis]);
    const int square = graph_->operation(Op::multiply, distance, distance);
    squares = squares != none ? graph_->operation(Op::add, squares, square) : square;
  }
  if (squares == none) spot.refuse("the cells have no radius, because no coordinate is a length");
  return graph_->operation(Op::sqrt, squares);
}

}  // namespace blockfold::detail::diagnostics
