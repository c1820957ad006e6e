#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <blockfold/core/coordinates.hpp>
#include <blockfold/detail/reducer/digest_words.hpp>

namespace blockfold {

/// The result of `Fingerprint`. Its words are a format, so they may be stored and compared with later ones.
template <int Rank>
struct Digest {
  /// The sum of the cells' hashes; that of each hash times its cell's level; and for each axis, that of each
  /// hash times its cell's index. They all wrap.
  std::uint64_t words[Rank + 2] = {};

  /// Adds the digest `other`, of another part of the field, so that this one describes both parts.
  KOKKOS_FORCEINLINE_FUNCTION Digest& operator+=(const Digest& other) {
    for (int word = 0; word < Rank + 2; ++word) words[word] += other.words[word];
    return *this;
  }

  /// Returns whether `a` and `b` have the same words.
  KOKKOS_FUNCTION friend bool operator==(const Digest& a, const Digest& b) {
    for (int word = 0; word < Rank + 2; ++word) {
      if (a.words[word] != b.words[word]) return false;
    }
    return true;
  }

  /// Returns the digest that `to_string` wrote as `text`. It throws an `Error` for any other text.
  static Digest parse(std::string_view text) {
    Digest digest;
    detail::parse_words(text, digest.words);
    return digest;
  }
};

/// Returns the words of `digest` in hexadecimal, with hyphens between them.
template <int Rank>
std::string to_string(const Digest<Rank>& digest) {
  return detail::describe_words(digest.words);
}

/// A cell by its level, and its global index on that level.
template <int Rank>
struct GlobalCell {
  int level = 0;
  Coordinates<Rank, std::int64_t> index{};
};

/// Finds the one cell in which two fields differ, from their fingerprints alone. A cell that only one of the
/// fields has also counts as a difference.
///
/// @param a, b The fingerprints of the two fields.
/// @param limit A bound on the size of every index. The chance of a wrong answer is about `limit` in 2^63.
/// @return The cell, or nothing if the fields are equal or differ in more than one cell.
template <int Rank>
std::optional<GlobalCell<Rank>> differing_cell(const Digest<Rank>& a, const Digest<Rank>& b,
                                               std::int64_t limit = std::int64_t{1} << 31) {
  std::array<std::int64_t, Rank + 1> place{};
  if (!detail::solve_for_cell(a.words, b.words, limit, place)) return std::nullopt;
  GlobalCell<Rank> cell{.level = static_cast<int>(place[0])};
  for (int axis = 0; axis < Rank; ++axis) cell.index[axis] = place[axis + 1];
  return cell;
}

}  // namespace blockfold
