#include "common/run_folder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace apps {
namespace {

namespace fs = std::filesystem;

constexpr const char* history_name = "history.csv";
constexpr const char* fingerprints_name = "fingerprints.csv";

struct Naming {
  Saved kind;
  const char* prefix;
  const char* extension;
};

/// In the order of `Saved`. The last two have their own extension, so that `*.h5` gives only a run's own
/// states.
constexpr std::array<Naming, 4> namings{{{Saved::snapshot, "snapshot_", ".h5"},
                                         {Saved::checkpoint, "checkpoint_", ".h5"},
                                         {Saved::resume, "resume_", ".hdf5"},
                                         {Saved::tables, "tables_", ".hdf5"}}};

/// A saved state, its XDMF description, or the temporary file of either.
struct RunFile {
  fs::path path;
  Saved kind;
  std::int64_t step;
  /// What follows the name of the state.
  std::string ending;

  bool is_unfinished() const { return ending.find(".tmp") != std::string::npos; }
};

/// A description comes before its state, so removing them in this order never leaves it alone.
std::vector<RunFile> files_in(const fs::path& directory) {
  std::vector<RunFile> files;
  for (const fs::path& path : fs::directory_iterator(directory)) {
    const std::string name = path.filename();
    const std::int64_t step = std::strtoll(name.substr(name.find('_') + 1).c_str(), nullptr, 10);
    for (const Naming& naming : namings) {
      const std::string state = path_of(naming.kind, "", step);
      if (step < 0 || !name.starts_with(state)) continue;
      const std::string ending = name.substr(state.size());
      const std::string word = ending.substr(0, ending.find_last_not_of("0123456789") + 1);
      if (ending.empty() || ending == ".xdmf" || word == ".tmp" || word == ".xdmf.tmp")
        files.push_back({path, naming.kind, step, ending});
    }
  }
  std::ranges::sort(files, std::ranges::greater(), &RunFile::path);
  return files;
}

}  // namespace

std::string path_of(Saved kind, const std::string& directory, std::int64_t step) {
  const Naming& naming = namings.at(static_cast<std::size_t>(kind));
  return fs::path(directory) / fmt::format("{}{:08}{}", naming.prefix, step, naming.extension);
}

std::int64_t latest_step(const std::string& directory) {
  std::int64_t latest = -1;
  for (const RunFile& file : files_in(directory)) {
    const bool is_state = file.kind == Saved::snapshot || file.kind == Saved::checkpoint;
    if (is_state && file.ending.empty()) latest = std::max(latest, file.step);
  }
  if (latest < 0) throw std::runtime_error(directory + " has no snapshot or checkpoint to restart from");
  return latest;
}

RunFolder::RunFolder(const std::string& directory, const Columns& columns, const Arguments& arguments,
                     std::int64_t first_step)
    : directory_(directory), layout_(columns.history, columns.diagnostics) {
  std::error_code error;
  fs::create_directories(directory, error);
  if (error)
    throw std::runtime_error(fmt::format("cannot make the folder {}: {}", directory, error.message()));

  // A file system that has no locks is not an error.
  lock_.reset(opendir(directory.c_str()));
  if (lock_ && flock(dirfd(lock_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw std::runtime_error(directory + " is in use by a run that is still going");

  const fs::path history = directory_ / history_name;
  const fs::path fingerprints = directory_ / fingerprints_name;
  const std::string fingerprints_header = fmt::format("step,{}", fmt::join(columns.fields, ","));
  const bool restarts = !arguments.restart.empty();
  const fs::path origin = restarts ? fs::canonical(arguments.restart).parent_path() : fs::path();
  const bool continues = restarts && fs::equivalent(origin, directory, error);
  const std::string earlier_history =
      restarts ? layout_.continue_from(origin / history_name, first_step) : "";
  const std::string earlier_fingerprints =
      restarts ? StepLog::rows_before(origin / fingerprints_name, fingerprints_header, first_step) : "";

  std::vector<fs::path> others;
  std::vector<fs::path> unfinished;
  for (const RunFile& file : files_in(directory)) {
    const bool lacks_snapshot =
        file.kind == Saved::resume && !fs::exists(path_of(Saved::snapshot, directory, file.step));
    if (file.is_unfinished() || (continues && file.step > first_step && lacks_snapshot)) {
      unfinished.push_back(file.path);
    } else if (!continues || file.step > first_step) {
      others.push_back(file.path);
    } else if (file.kind == Saved::checkpoint) {
      checkpoints_.insert(file.step);
    }
  }
  for (const fs::path& log : {history, fingerprints}) {
    if (!continues && fs::exists(fs::symlink_status(log))) others.push_back(log);
  }
  const auto states_first = [](const fs::path& path) { return std::pair(path.extension() == ".hdf5", path); };
  if (!others.empty() && !arguments.overwrite) {
    throw std::runtime_error(fmt::format("{} is {}; choose another output.directory, or pass --overwrite",
                                         std::ranges::min(others, {}, states_first).string(),
                                         continues ? "later than the restart" : "from another run"));
  }
  if (restarts && !continues && fs::exists(history) && !fs::exists(origin / history_name)) {
    throw std::runtime_error(fmt::format(
        "{} has no history beside it to replace {}; move it there, or choose another output.directory",
        arguments.restart, history.string()));
  }

  // The new logs are on disk before the old ones go, so that a kill cannot lose the earlier rows.
  history_.emplace(history, layout_.header(), earlier_history);
  if (columns.logs_fingerprints || (restarts && fs::exists(origin / fingerprints_name)))
    fingerprints_.emplace(fingerprints, fingerprints_header, earlier_fingerprints);
  for (const fs::path& other : others) fs::remove(other);
  for (const fs::path& other : unfinished) fs::remove(other);
  history_->publish();
  if (fingerprints_) fingerprints_->publish();
}

void RunFolder::add(const std::vector<double>& row, const blockfold::DiagnosticResults& diagnostics) {
  history_->add(layout_.row(row, diagnostics));
}

void RunFolder::add_fingerprints(std::int64_t step, const std::vector<std::string>& digests) {
  fingerprints_->add(fmt::format("{},{}", step, fmt::join(digests, ",")));
}

void RunFolder::sync() const {
  history_->sync();
  if (fingerprints_) fingerprints_->sync();
}

void RunFolder::prune(Saved kind, std::int64_t step) {
  if (kind == Saved::checkpoint) checkpoints_.erase(step);
  for (const std::int64_t old : std::exchange(checkpoints_, {})) {
    const std::string path = path_of(Saved::checkpoint, directory_, old);
    // A checkpoint that cannot be removed is no reason to end the run.
    std::error_code error;
    fs::remove(path + ".xdmf", error);
    fs::remove(path, error);
  }
  if (kind == Saved::checkpoint) checkpoints_.insert(step);
}

}  // namespace apps
