#pragma once

#include <blockfold/core/ranks.hpp>

#include "cli/options.hpp"

namespace cli {

/// All that a command works with.
struct Run {
  Options options;
  blockfold::Ranks ranks;
  int threads = 1;

  bool is_first() const { return ranks.rank() == 0; }
};

}  // namespace cli
