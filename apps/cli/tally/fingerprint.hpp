#pragma once

#include <optional>
#include <string>

#include "cli/stream/sweep.hpp"

// The library's fingerprints, for fields whose rank is known only at run time. They pass as text.

namespace cli {

/// Nothing if the field has no axes or more than eight, or numbers wider than a double. Collective.
std::optional<std::string> fingerprint_of(const Run& run, const Sweep& sweep);

struct GlobalCell {
  int level;
  Shape index;
};

/// The cell in which two fields differ, if there is just one. Throws unless both texts are fingerprints, of
/// one rank.
std::optional<GlobalCell> differing_cell(const std::string& a, const std::string& b);

}  // namespace cli
