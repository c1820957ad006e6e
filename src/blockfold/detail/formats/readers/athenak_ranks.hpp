#pragma once

#include <string>
#include <vector>

#include <blockfold/detail/formats/raw/path.hpp>

// With single_file_per_rank, each rank of AthenaK writes a file of the same name in a folder of its own:
// bin/rank_00000000, bin/rank_00000001 and so on.

namespace blockfold::formats::detail {

struct RankFiles {
  /// In the order of the ranks.
  std::vector<Path> paths;
  /// The first rank's file that is not there. Nothing says how many ranks there were, so it may never have
  /// been. It is "" for a file that is not in a rank's folder.
  std::string first_absent;
};

/// Whether it is a rank's folder with AthenaK's files, or the folder of such folders.
bool holds_rank_files(const Path& folder);

/// All the files of an output, from one of them, or from such a folder if that holds only one output.
RankFiles rank_files(const Path& path);

}  // namespace blockfold::formats::detail
