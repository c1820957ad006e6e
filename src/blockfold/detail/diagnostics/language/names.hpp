#pragma once

#include <map>
#include <string_view>
#include <vector>

#include <blockfold/detail/diagnostics/language/graph.hpp>

namespace blockfold::detail::diagnostics {

/// What an expression stands for: a node, or else the axes of a grouping.
struct Meaning {
  struct Axis {
    int scale;
    std::string key;
  };

  int node = none;
  /// Those of a grouping or a table.
  // NOLINTNEXTLINE(readability-redundant-member-init): lets a braced list omit it.
  std::vector<Axis> axes{};
};

/// What the names of a text stand for. In its own definition a name is the variable or the built-in name.
class Names {
 public:
  explicit Names(Graph& graph);

  /// The definitions' numbers, with each after those that it uses. It refuses a cycle.
  std::vector<int> order() const;

  void define(int definition, const Meaning& meaning) { meanings_[definition] = meaning; }
  const Meaning& meaning_of(int definition) const { return meanings_[definition]; }

  Meaning look_up(const std::string& name, const Spot& spot);

  /// What `integral` weighs by.
  int volume(const Spot& spot);

  /// Refuses an `integral` that would pass over a field named `volume`. All lines must have been defined.
  void check_integral(const Spot& spot) const;

  /// The distance from a point, whose nodes are in the order x, y, z. With none it is the origin.
  int radius(const std::vector<int>& centre, const Spot& spot);

  /// Whether it is a built-in name for where each cell is.
  bool is_of_cells(std::string_view name) const;

  /// `none` if no coordinate has the name.
  int axis_of(std::string_view name) const;

 private:
  int definition_of(std::string_view name, const Definition* user) const;
  int used_by(const Term& term, const Definition* user) const;
  bool has_volumes() const;
  /// Whether it is a result that is named after what it reduces, as `level = max(level)` is.
  bool reduces_its_namesake(int definition) const;
  int built_in(const std::string& name, const Spot& spot);
  [[noreturn]] void refuse_unknown(const std::string& name, const Spot& spot) const;

  Graph* graph_;
  const StreamLayout* layout_;
  std::vector<const Definition*> definitions_;
  std::map<std::string_view, int> defined_;
  std::map<std::string_view, int> variables_;
  std::vector<Meaning> meanings_;
};

}  // namespace blockfold::detail::diagnostics
