#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <blockfold/detail/formats/raw/raw_file.hpp>

namespace blockfold::formats::detail {

/// The lines that begin an AthenaK file. The files of all ranks have the same.
struct AthenakHeader {
  static constexpr std::string_view signature = "Athena binary output";

  double time = 0;
  std::int64_t cycle = 0;
  int location_bytes = 0;
  int variable_bytes = 0;
  /// How many of the run's cells along each axis were averaged into one.
  std::int64_t coarsening = 1;
  std::vector<std::string> names;
  /// The run's input deck lies between these offsets, and the blocks follow it.
  std::int64_t deck_begin = 0;
  std::int64_t deck_end = 0;

  static AthenakHeader read(const RawFile& file);

  bool is_of_same_output(const AthenakHeader& other) const;
};

/// What the input deck says of the mesh.
struct AthenakDeck {
  struct Direction {
    double lower = 0;
    double upper = 0;
    /// Of the root level, and of a block's interior.
    std::int64_t cells = 1;
    std::int64_t block_cells = 1;
    std::int64_t ghosts = 0;
  };

  /// x1, x2 and x3.
  std::array<Direction, 3> along;
  bool is_curved = false;
  /// Whether one of the run's outputs is of a single block.
  bool writes_one_block = false;

  static AthenakDeck read(const RawFile& file, const AthenakHeader& header);
};

}  // namespace blockfold::formats::detail
