#pragma once

#include <optional>
#include <string>

#include <blockfold/formats/shape.hpp>

// The library's fingerprints, for fields whose rank is known only at run time. They pass as text.

namespace cli {

struct GlobalCell {
  int level;
  blockfold::formats::Shape index;
};

/// The cell in which two fields differ, if there is just one. Throws unless both texts are fingerprints, of
/// one rank.
std::optional<GlobalCell> differing_cell(const std::string& a, const std::string& b);

}  // namespace cli
