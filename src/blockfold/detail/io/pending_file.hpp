#pragma once

#include <memory>
#include <string>

namespace blockfold::detail {

/// A new file beside its target, which it replaces only on `commit`. Otherwise it is removed: by
/// the destructor or, after a kill, by the next one for that target.
class PendingFile {
 public:
  /// `name` is what an error begins with.
  PendingFile(const std::string& target, std::string name);
  PendingFile(const PendingFile&) = delete;
  PendingFile(PendingFile&&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  PendingFile& operator=(PendingFile&&) = delete;
  ~PendingFile();

  /// Removes what killed writers left beside a target.
  static void remove_abandoned(const std::string& target);

  /// Removes a target, if there is one, and puts that change on disk.
  static void remove(const std::string& target, const std::string& name);

  const std::string& path() const { return path_; }

  /// With its symbolic links resolved.
  const std::string& target() const { return target_; }

  /// Puts the file on disk, whoever wrote it.
  void sync() const;

  void commit();

 private:
  class Folder;

  [[noreturn]] void refuse() const;

  std::string name_;
  std::string target_;
  std::string path_;
  std::unique_ptr<Folder> folder_;
  int descriptor_ = -1;
};

}  // namespace blockfold::detail
