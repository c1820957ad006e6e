#pragma once

#include <CLI/CLI.hpp>

#include "race.hpp"

namespace bench {

/// The options that all the benchmark's programs take.
inline void add_race_options(CLI::App& app, RaceOptions& options) {
  app.add_option("--repetitions", options.repetitions, "Rounds in which every rival is timed once")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_option("--seconds", options.seconds, "The least time for one rival in one round")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_flag("--verbose", options.verbose, "Also print the time of every variant of every rival");
}

}  // namespace bench
