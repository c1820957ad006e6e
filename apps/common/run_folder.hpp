#pragma once

#include <dirent.h>

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "common/arguments.hpp"

namespace apps {

/// The kinds of file that hold a run's state. Each is a snapshot to the library.
enum class Saved : std::uint8_t {
  /// What the user asked for, which is never pruned.
  snapshot,
  /// Kept until a later state is safe.
  checkpoint,
  /// The state before a last step that was cut short. It has the number of that step's snapshot.
  resume
};

std::string path_of(Saved kind, const std::string& directory, std::int64_t step);

/// The last step that a folder has a snapshot or a checkpoint of. Throws if there is none.
std::int64_t latest_step(const std::string& directory);

/// A run's folder and its `history.csv`: a header, and then rows of numbers that read back as they were. The
/// first column is the step.
class RunFolder {
 public:
  /// Refuses a folder that holds another run's output, or states after a restart's, unless they are to be
  /// overwritten. After a restart the history has the rows before `first_step` of the one beside the
  /// snapshot.
  RunFolder(const std::string& directory, const std::vector<std::string>& columns, const Arguments& arguments,
            std::int64_t first_step);

  /// The row is in the file when this returns.
  void add(const std::vector<double>& row);

  /// Puts the history on disk, which must come before any state that a restart would take its rows for.
  void sync() const;

  /// Call this once a state is whole and on disk. It removes the checkpoints from before.
  void prune(Saved kind, std::int64_t step);

 private:
  void write(const std::string& text);
  [[noreturn]] void refuse_write() const;

  struct Close {
    void operator()(DIR* folder) const { closedir(folder); }
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::unique_ptr<DIR, Close> lock_;
  std::filesystem::path path_;
  std::unique_ptr<std::FILE, Close> file_;
  /// The steps of the folder's checkpoints.
  std::set<std::int64_t> checkpoints_;
};

}  // namespace apps
