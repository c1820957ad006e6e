#pragma once

#include <cstdint>
#include <vector>

#include <blockfold/detail/diagnostics/binding.hpp>
#include <blockfold/detail/diagnostics/language/plan.hpp>
#include <blockfold/detail/mesh/layout/measures.hpp>

namespace blockfold::detail::diagnostics {

/// The cells of a mesh or a box that this rank reduces.
struct Domain {
  Domain(const Extent& extent, bool is_reversed);
  Domain(const Domain&) = delete;
  Domain& operator=(const Domain&) = delete;

  /// The patch that holds a place, and the place at which its level ends.
  const Patch& patch_at(std::int64_t place) const;
  std::int64_t end_of_level(const Patch& patch) const;

  /// In order of level.
  std::vector<Patch> patches;
  std::vector<Line> lines;
  layout::Measures measures;
  std::int64_t cells = 0;
};

/// Its coordinates and volumes, with no variables.
Scope scope_of(const Extent& extent, const Ranks& ranks);

}  // namespace blockfold::detail::diagnostics
