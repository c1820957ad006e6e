#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include <blockfold/detail/formats/raw/path.hpp>

namespace blockfold::formats::detail {

/// Reading through a hole of up to this many bytes is cheaper than another call.
inline constexpr std::int64_t widest_hole = 12 << 10;
/// What is read through holes stays in a core's own cache until the wanted bytes are picked out.
inline constexpr std::int64_t longest_read = 1 << 18;

/// An open regular file, which several threads may read at once.
class RawFile {
 public:
  explicit RawFile(Path path);
  RawFile(const RawFile&) = delete;
  RawFile(RawFile&&) = delete;
  RawFile& operator=(const RawFile&) = delete;
  RawFile& operator=(RawFile&&) = delete;
  ~RawFile();

  const Path& path() const { return path_; }
  int descriptor() const { return descriptor_; }
  /// When it was opened.
  std::int64_t bytes() const { return bytes_; }

  /// Throws unless all the bytes are there.
  void read(std::int64_t offset, std::int64_t count, void* to) const;

 private:
  Path path_;
  int descriptor_;
  std::int64_t bytes_ = 0;
};

/// The files of one output. There may be thousands, so only a few stay open. Threads may share the set.
class FileSet {
 public:
  explicit FileSet(std::vector<Path> paths) : paths_(std::move(paths)) {}

  const std::vector<Path>& paths() const { return paths_; }

  /// It stays open while the pointer lives.
  std::shared_ptr<const RawFile> open(int number) const;

 private:
  std::vector<Path> paths_;
  mutable std::mutex mutex_;
  /// A file's place is the remainder of its number.
  mutable std::array<std::pair<int, std::shared_ptr<const RawFile>>, 16> kept_;
};

}  // namespace blockfold::formats::detail
