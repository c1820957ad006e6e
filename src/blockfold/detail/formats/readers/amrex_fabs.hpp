#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <blockfold/detail/formats/raw/raw_blocks.hpp>
#include <blockfold/detail/formats/raw/scanner.hpp>
#include <blockfold/detail/formats/readers/patches.hpp>

namespace blockfold::formats::detail {

/// Reads "((0,0) (7,7) (0,0))". Throws unless the box has cells, and its values are at their centres.
layout::Region scan_box(Scanner& text, int rank);

/// The values of a plotfile. AMReX calls those of one box a FAB, and lists each level's in a file like
/// Cell_H.
class Fabs {
 public:
  Fabs(Path folder, int rank, std::int64_t components)
      : folder_(std::move(folder)), rank_(rank), components_(components) {}

  /// Reads the list of the next level, which has `count` FABs, and returns their boxes. `prefix` is as in
  /// "Level_0/Cell".
  std::vector<layout::Region> add_level(const std::string& prefix, std::int64_t count);

  /// Checks that every FAB is in its file, as its list describes it.
  std::shared_ptr<const RawBlocks> finish();

  const std::vector<Path>& files() const { return files_; }
  /// The size of the files, once they are checked.
  std::int64_t bytes() const { return bytes_; }
  /// The widest on any level.
  const layout::Point& ghosts() const { return ghosts_; }

 private:
  struct Fab {
    layout::Region box;
    layout::Point ghosts;
    bool has_header;
    int file = 0;
    std::int64_t offset = 0;
  };

  layout::Point scan_ghosts(Scanner& text) const;
  void scan_encoding(Scanner& text);
  int number_of(const Path& file);
  void check_header(const Fab& fab, Scanner& text);
  RawBlock locate(const Fab& fab, Scanner& text);

  Path folder_;
  int rank_;
  std::int64_t components_;
  std::vector<Fab> fabs_;
  std::optional<Encoding> encoding_;
  /// A sound header up to its box. A header that repeats it is parsed only from there.
  std::string preamble_;
  layout::Point ghosts_{};
  std::vector<Path> files_;
  /// By the true path.
  std::map<std::string, int> numbers_;
  std::int64_t bytes_ = 0;
};

}  // namespace blockfold::formats::detail
