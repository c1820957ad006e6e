#pragma once

#include <dirent.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/arguments.hpp"
#include "common/history_layout.hpp"
#include "common/step_log.hpp"

namespace apps {

/// The kinds of file that a run writes at a step. All but the last have the format of a snapshot.
enum class Saved : std::uint8_t {
  /// What the user asked for, which is never pruned.
  snapshot,
  /// Kept until a later state is safe.
  checkpoint,
  /// The state before a last step that was cut short. It has the number of that step's snapshot.
  resume,
  /// The results of the deck's diagnostics on the snapshot of that step.
  tables
};

std::string path_of(Saved kind, const std::string& directory, std::int64_t step);

/// The last step that a folder has a snapshot or a checkpoint of. Throws if there is none.
std::int64_t latest_step(const std::string& directory);

/// A run's folder and its logs. `history.csv` has rows of numbers that read back as they were, and
/// `fingerprints.csv` has a column for each field.
class RunFolder {
 public:
  struct Columns {
    /// The first is the step.
    std::vector<std::string> history;
    std::vector<blockfold::Diagnostic> diagnostics;
    std::vector<std::string> fields;
    bool logs_fingerprints = false;
  };

  /// Refuses a folder that holds another run's output, or states after a restart's, unless they are to be
  /// overwritten. After a restart each log has the rows before `first_step` of the one beside the snapshot.
  RunFolder(const std::string& directory, const Columns& columns, const Arguments& arguments,
            std::int64_t first_step);

  /// The row is in the file when these return.
  void add(const std::vector<double>& row, const blockfold::DiagnosticResults& diagnostics);
  void add_fingerprints(std::int64_t step, const std::vector<std::string>& digests);

  /// Puts the logs on disk. Call it before saving a state, because a restart from that state needs their
  /// rows.
  void sync() const;

  /// Call this once a state is whole and on disk. It removes the checkpoints from before.
  void prune(Saved kind, std::int64_t step);

 private:
  struct Close {
    void operator()(DIR* folder) const { closedir(folder); }
  };

  std::unique_ptr<DIR, Close> lock_;
  std::filesystem::path directory_;
  HistoryLayout layout_;
  std::optional<StepLog> history_;
  std::optional<StepLog> fingerprints_;
  /// The steps of the folder's checkpoints.
  std::set<std::int64_t> checkpoints_;
};

}  // namespace apps
