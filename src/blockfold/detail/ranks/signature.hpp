#pragma once

#include <cstdint>
#include <string_view>

namespace blockfold::detail {

/// A hash of all that must be equal on every rank.
struct Signature {
  std::uint64_t hash = 0;

  void sign(std::uint64_t word) {
    hash = (hash + word + 1) * 0x9e3779b97f4a7c15U;
    hash ^= hash >> 29U;
  }

  void sign(std::string_view text) {
    for (const char letter : text) sign(static_cast<unsigned char>(letter));
  }

  bool operator==(const Signature&) const = default;
};

}  // namespace blockfold::detail
