#include <memory>

#include "common/driver.hpp"
#include "heat/solver.hpp"

namespace {

apps::Plan plan(const apps::Arguments& arguments, double share_here) {
  heat::Settings settings = heat::read_settings(arguments.deck, arguments.overrides, share_here);
  settings.team_engine = arguments.team_engine;
  return {settings.output, [settings](const blockfold::Ranks& ranks) {
            return std::make_unique<heat::Solver>(settings, ranks);
          }};
}

}  // namespace

int main(int argc, char** argv) {
  return apps::drive({.name = "blockfold-heat",
                      .summary = "Solves the 3-D heat equation, and reports its extrema and its errors.",
                      .sample_deck = "inputs/heat3d.toml",
                      .has_team_engine = true},
                     plan, argc, argv);
}
