#include <blockfold/detail/formats/raw/raw_file.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string>
#include <system_error>

namespace blockfold::formats::detail {

// Without O_NONBLOCK, opening a pipe would wait for its writer.
RawFile::RawFile(Path path)
    : path_(std::move(path)), descriptor_(::open(path_.path().c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) path_.refuse(std::generic_category().message(errno));
  struct stat status{};
  if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    close(descriptor_);
    path_.refuse("is not a regular file");
  }
  bytes_ = status.st_size;
}

RawFile::~RawFile() { close(descriptor_); }

void RawFile::read(std::int64_t offset, std::int64_t count, void* to) const {
  for (std::int64_t done = 0; done < count;) {
    const ssize_t got = pread(descriptor_, static_cast<char*>(to) + done, count - done, offset + done);
    if (got == 0) path_.refuse("is cut short: it needs " + std::to_string(offset + count) + " bytes or more");
    if (got < 0 && errno != EINTR) path_.refuse("cannot be read: " + std::generic_category().message(errno));
    done += std::max<ssize_t>(got, 0);
  }
}

std::shared_ptr<const RawFile> FileSet::open(int number) const {
  auto& [holder, kept] = kept_[number % kept_.size()];
  {
    const std::scoped_lock lock(mutex_);
    if (kept && holder == number) return kept;
  }
  // A parallel file system is slow to open a file, and the other threads need not wait for it.
  auto file = std::make_shared<const RawFile>(paths_[number]);
  const std::scoped_lock lock(mutex_);
  holder = number;
  kept = file;
  return file;
}

}  // namespace blockfold::formats::detail
