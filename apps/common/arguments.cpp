#include "common/arguments.hpp"

#include <CLI/CLI.hpp>

#include <blockfold/core/config.hpp>

namespace apps {

std::optional<int> Arguments::parse(const App& app, int argc, char** argv, bool speak) {
  CLI::App parser(app.summary, app.name);
  parser.add_option("deck", deck, std::string("A TOML file, such as ") + app.sample_deck)->required();
  parser.add_option("--set", overrides, "Override a key of the deck, as in --set mesh.block=16,16,16")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  const auto named = [](const std::string& path) { return path.empty() ? "needs a snapshot" : ""; };
  parser
      .add_option("--restart", restart,
                  "Go on from a snapshot or a checkpoint, or from the latest in a folder")
      ->type_name("PATH")
      ->check(named);
  parser.add_flag("--overwrite", overwrite, "Replace another run's history and snapshots");
  // `drive` acts on this one, before MPI would start.
  parser.add_flag("--no-mpi")
      ->description("Under a launcher, make a separate run in each task")
      ->disable_flag_override();
  if (app.has_team_engine)
    parser.add_flag("--team-engine", team_engine, "Reduce with the GPU's engine, even on a host");
  parser.set_version_flag("--version", BLOCKFOLD_VERSION);
  try {
    parser.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return speak ? parser.exit(error) : error.get_exit_code();
  }
  return std::nullopt;
}

}  // namespace apps
