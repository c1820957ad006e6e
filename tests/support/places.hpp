#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <tuple>
#include <vector>

#include "support/mesh_groups.hpp"

// The right answers of `Fingerprint`, `Largest` and `Smallest`, which all depend on where a cell is.

namespace test {

struct PlacedCell {
  double value;
  Index3 index;
  int level = 0;
};

using PlacedCells = std::vector<PlacedCell>;

inline bf::Digest<3> true_digest(const PlacedCells& cells) {
  constexpr std::uint64_t g = 0xd1342543de82ef95;
  bf::Digest<3> digest;
  for (const auto& [value, index, level] : cells) {
    const auto [k, j, i] = std::bit_cast<std::array<std::uint64_t, 3>>(index);
    const std::uint64_t key =
        0x9e3779b97f4a7c15 * static_cast<std::uint64_t>(level + 1) + g * i + g * g * j + g * g * g * k;
    std::uint64_t x = key ^ (std::isnan(value) ? 0x7ff8000000000000 : std::bit_cast<std::uint64_t>(value));
    for (const int turn : {0, 32, 32, 32}) {
      x = std::rotl(x, turn);
      x ^= std::uint64_t{static_cast<std::uint32_t>(x)} * 0xd2b74406;
    }
    int word = 0;
    for (const std::uint64_t factor : {std::uint64_t{1}, static_cast<std::uint64_t>(level), k, j, i})
      digest.words[word++] += factor * x;
  }
  return digest;
}

/// The cells are on two levels at most, the second twice as fine. `sign` is 1 for the least first, or -1.
template <class List>
void expect_ranked(const List& list, PlacedCells cells, int sign) {
  const auto order = [sign](const PlacedCell& cell) {
    Index3 middle = cell.index;
    for (std::int64_t& index : middle) index = (2 * index + 1) * (2 - cell.level);
    const bool number = !std::isnan(cell.value);
    return std::tuple(number, number ? sign * cell.value : 0, number && !std::signbit(sign * cell.value),
                      middle);
  };
  const auto ranked = static_cast<std::ptrdiff_t>(std::min(list.size(), cells.size()));
  std::ranges::partial_sort(cells, cells.begin() + ranked, {}, order);
  for (std::size_t n = 0; n < list.size(); ++n) {
    EXPECT_EQ(list[n].found, n < cells.size()) << "entry " << n;
    if (n >= cells.size()) continue;
    EXPECT_EQ(to_string(list[n].index), to_string(bf::Coordinates<3, std::int64_t>(cells[n].index)))
        << "entry " << n;
    EXPECT_TRUE(list[n].value == cells[n].value || (std::isnan(list[n].value) && std::isnan(cells[n].value)));
    if constexpr (requires { list[n].level; }) {
      EXPECT_EQ(list[n].level, cells[n].level);
    }
  }
}

/// `arguments` end with the field.
template <class... Arguments>
void check_places(const PlacedCells& cells, const Arguments&... arguments) {
  const auto [digest, largest, smallest] =
      bf::reduce(arguments..., bf::Fingerprint{}, bf::Largest<16>{}, bf::Smallest<2>{});
  EXPECT_EQ(to_string(digest), to_string(true_digest(cells)));
  expect_ranked(largest, cells, -1);
  expect_ranked(smallest, cells, 1);
}

/// `arguments` end with the grouping, which takes a cell to `output_of(cell)`.
template <class... Arguments>
void check_grouped_places(const PlacedCells& cells,
                          const std::function<std::int64_t(const PlacedCell&)>& output_of,
                          const Arguments&... arguments) {
  const auto [digests, largest] = bf::reduce(arguments..., bf::Fingerprint{}, bf::Largest<3>{});
  std::vector<PlacedCells> groups(digests.size());
  for (const PlacedCell& cell : cells) groups.at(output_of(cell)).push_back(cell);
  for (std::size_t output = 0; output < groups.size(); ++output) {
    EXPECT_EQ(to_string(digests.data()[output]), to_string(true_digest(groups[output])))
        << "output " << output;
    expect_ranked(largest.data()[output], groups[output], -1);
  }
}

/// Those that count, of an array on a mesh of `refined_blocks`.
inline PlacedCells placed_cells(const bf::Mesh<3>& mesh, const std::function<double(const Spot&)>& value) {
  const bf::Box<3> covered{{2, 2, 4}, {4, 6, 16}};
  PlacedCells cells;
  for (const Spot& spot : spots_of(mesh)) {
    if (spot.level > 0 || !covered.contains(spot.global))
      cells.push_back({value(spot), spot.global, spot.level});
  }
  return cells;
}

}  // namespace test
