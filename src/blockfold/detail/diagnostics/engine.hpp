#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <blockfold/detail/diagnostics/host/log_guide.hpp>
#include <blockfold/detail/diagnostics/language/schedule.hpp>
#include <blockfold/detail/diagnostics/parts.hpp>
#include <blockfold/detail/diagnostics/tally.hpp>
#include <blockfold/detail/host/kernels/bin_kernels.hpp>
#include <blockfold/detail/quantile/sieve.hpp>

// An engine evaluates the fields of a pass into columns, for some cells at a time, and folds the columns.

namespace blockfold::detail::diagnostics {

/// What the passes so far have found.
struct Known {
  /// For each node that is a single number or a table.
  std::vector<std::vector<double>> values;
  /// For each scale. Only bins have a grid, and only logarithmic ones a guide.
  std::vector<std::vector<double>> edges;
  std::vector<simd::BinGrid> grids;
  std::vector<LogGuide> guides;
};

/// One pass, and what is to become of its leaves.
struct Task {
  const Plan& plan;
  const Pass& pass;
  const Known& known;
  /// This rank, as a place names it.
  int owner;

  /// Where the leaves go, unless the pass is for quantiles.
  std::vector<Tally>* tallies = nullptr;
  /// In a pass for quantiles the cells go to a sieve, or else one cell from about every `spacing` goes to
  /// `drawn`.
  const quantile::Sieve* sieve = nullptr;
  std::vector<quantile::Sample>* drawn = nullptr;
  double spacing = 1;
  quantile::Word seed = 0;
};

class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  /// Takes all of this rank's cells.
  virtual void run(const Task& task) = 0;

  /// How many copies of a sieve's tallies it has a use for.
  virtual int most_copies() const = 0;
};

/// Which part of each cell is in hand, on each scale of a grouping.
struct PartChoice {
  std::array<Parts, 2> parts;
  std::array<std::int64_t, 2> part{};
};

/// Takes the steps of a pass for some cells, which are on the level of this patch. `cells.take(step)`
/// takes one, and `cells.find_outputs(section, choice)` comes before those that are grouped.
template <class Cells>
void follow(const Task& task, const Patch& patch, Cells& cells) {
  for (const Section& section : task.pass.sections) {
    for (const Step& step : section.before) cells.take(step);
    if (section.grouping == ungrouped) continue;
    PartChoice choice;
    const std::vector<int>& scales = task.plan.groupings[section.grouping].scales;
    for (std::size_t index = 0; index < scales.size(); ++index) {
      const Scale& scale = task.plan.scales[scales[index]];
      if (scale.is_cells()) choice.parts[index] = Parts(task.plan, scale, patch.lines[scale.axis]);
    }
    for (choice.part[0] = 0; choice.part[0] < choice.parts[0].split; ++choice.part[0]) {
      for (choice.part[1] = 0; choice.part[1] < choice.parts[1].split; ++choice.part[1]) {
        cells.find_outputs(section, choice);
        for (const Step& step : section.by_part) cells.take(step);
      }
    }
  }
}

}  // namespace blockfold::detail::diagnostics
