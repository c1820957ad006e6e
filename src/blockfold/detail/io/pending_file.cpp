#include <blockfold/detail/io/pending_file.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <system_error>
#include <utility>

#include <blockfold/core/error.hpp>

namespace blockfold::detail {

/// The folder of a target. The writer of TARGET.tmpN holds a lock on byte N of the folder, which tells its
/// file from one that a kill left. A lock on the file itself would shut out HDF5 and MPI-IO, which take their
/// own.
class PendingFile::Folder {
 public:
  static constexpr int numbers = 1000000;

  explicit Folder(const std::string& target)
      : target_(std::filesystem::absolute(target)),
        descriptor_(open(target_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {}
  Folder(const Folder&) = delete;
  Folder(Folder&&) = delete;
  Folder& operator=(const Folder&) = delete;
  Folder& operator=(Folder&&) = delete;
  ~Folder() { close(descriptor_); }

  void claim([[maybe_unused]] int number) const {
#ifdef F_OFD_SETLK
    struct flock lock = lock_on(number, F_RDLCK);
    fcntl(descriptor_, F_OFD_SETLK, &lock);
#endif
  }

  void remove_abandoned() const {
    const std::string prefix = target_.filename().string() + ".tmp";
    std::error_code error;
    for (std::filesystem::directory_iterator entry(target_.parent_path(), error), end; entry != end;
         entry.increment(error)) {
      const std::string name = entry->path().filename();
      if (!name.starts_with(prefix)) continue;
      const auto number = std::strtol(name.c_str() + prefix.size(), nullptr, 10);
      const bool is_ours = number >= 0 && number < numbers && name == prefix + std::to_string(number);
      if (is_ours && !is_claimed(static_cast<int>(number))) unlink(entry->path().c_str());
    }
  }

  /// Some file systems cannot sync a folder. Each name then still leads to a whole file.
  void sync() const { fsync(descriptor_); }

 private:
  static struct flock lock_on(int number, short type) {
    struct flock lock{};
    lock.l_type = type;
    lock.l_whence = SEEK_SET;
    lock.l_start = number;
    lock.l_len = 1;
    return lock;
  }

  /// False where there are no such locks.
  bool is_claimed([[maybe_unused]] int number) const {
#ifdef F_OFD_GETLK
    struct flock lock = lock_on(number, F_WRLCK);
    return fcntl(descriptor_, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
#else
    return false;
#endif
  }

  std::filesystem::path target_;
  int descriptor_;
};

PendingFile::PendingFile(const std::string& target, std::string name) : name_(std::move(name)) {
  // A symbolic link stays one, and what it leads to is replaced.
  std::error_code error;
  target_ = std::filesystem::weakly_canonical(target, error);
  if (error) throw Error(name_ + ": cannot be written: " + error.message());
  struct stat old{};
  const bool replaces = stat(target_.c_str(), &old) == 0;
  if (target.empty() || target.ends_with('/') || (replaces && !S_ISREG(old.st_mode)))
    throw Error(name_ + ": is not the name of a regular file");
  if (replaces && access(target_.c_str(), W_OK) != 0) refuse();

  folder_ = std::make_unique<Folder>(target_);
  folder_->remove_abandoned();
  std::random_device random;
  while (descriptor_ < 0) {
    const auto number = static_cast<int>(random() % Folder::numbers);
    folder_->claim(number);
    path_ = target_ + ".tmp" + std::to_string(number);
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0 && errno != EEXIST) refuse();
  }
  if (replaces) fchmod(descriptor_, (old.st_mode & 0777U) | S_IRUSR | S_IWUSR);
}

PendingFile::~PendingFile() {
  if (!path_.empty()) unlink(path_.c_str());
  close(descriptor_);
}

void PendingFile::sync() const {
  if (fsync(descriptor_) != 0) refuse();
}

void PendingFile::commit() {
  sync();
  if (std::rename(path_.c_str(), target_.c_str()) != 0) refuse();
  path_.clear();
  folder_->sync();
}

void PendingFile::remove_abandoned(const std::string& target) { Folder(target).remove_abandoned(); }

void PendingFile::remove(const std::string& target, const std::string& name) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(target, error)) return;
  if (std::filesystem::remove(target, error)) Folder(target).sync();
  if (error) throw Error(name + ": cannot be removed: " + error.message());
}

void PendingFile::refuse() const {
  throw Error(name_ + ": cannot be written: " + std::generic_category().message(errno));
}

}  // namespace blockfold::detail
