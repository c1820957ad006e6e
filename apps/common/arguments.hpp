#pragma once

#include <optional>
#include <string>
#include <vector>

namespace apps {

/// What one of the PDE apps is, for its command line.
struct App {
  const char* name;
  const char* summary;
  const char* sample_deck;
  bool has_team_engine = false;
};

struct Arguments {
  std::string deck;
  std::vector<std::string> overrides;
  /// A snapshot, a checkpoint, a folder of them, or "".
  std::string restart;
  bool overwrite = false;
  bool team_engine = false;

  /// Returns an exit status if the line asked for help or the version, or was wrong. It prints that only if
  /// `speak`.
  std::optional<int> parse(const App& app, int argc, char** argv, bool speak);
};

}  // namespace apps
