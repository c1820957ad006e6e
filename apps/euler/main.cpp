#include <memory>

#include "common/driver.hpp"
#include "euler/solver.hpp"

namespace {

apps::Plan plan(const apps::Arguments& arguments, double share_here) {
  const euler::Settings settings = euler::read_settings(arguments.deck, arguments.overrides, share_here);
  return {settings.output, [settings](const blockfold::Ranks& ranks) {
            return std::make_unique<euler::Solver>(settings, ranks);
          }};
}

}  // namespace

int main(int argc, char** argv) {
  return apps::drive({.name = "blockfold-euler",
                      .summary = "Solves the equations of compressible flow, in 1, 2 or 3 dimensions.",
                      .sample_deck = "inputs/sod.toml"},
                     plan, argc, argv);
}
