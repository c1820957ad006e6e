#pragma once

#include <string>

#include <blockfold/detail/formats/readers/format.hpp>
#include <blockfold/formats/source.hpp>

namespace blockfold::formats::detail {

/// While it lives, this thread reads a file's metadata.
class Watch {
 public:
  explicit Watch(const OpenOptions& options) : options_(&options) { tell(true); }
  Watch(const Watch&) = delete;
  Watch(Watch&&) = delete;
  Watch& operator=(const Watch&) = delete;
  Watch& operator=(Watch&&) = delete;
  ~Watch() { tell(false); }

 private:
  void tell(bool begins) const {
    if (options_->watch) options_->watch(begins);
  }

  const OpenOptions* options_;
  hdf5::Quiet quiet_;
};

/// A file, read by the first format that recognises it.
class Input {
 public:
  Input(const std::string& path, OpenOptions options);
  Input(const Input&) = delete;
  Input(Input&&) = delete;
  Input& operator=(const Input&) = delete;
  Input& operator=(Input&&) = delete;
  ~Input() = default;

  const OpenOptions& options() const { return options_; }
  const File& file() const { return file_; }
  const char* format() const { return format_->name; }
  const Catalogue& contents() const { return contents_; }

  const Field* find(const std::string& name);
  const Field& field(const std::string& name);

 private:
  std::string advice_on(const std::string& name) const;

  OpenOptions options_;
  File file_;
  const Format* format_ = &plain_format;
  Catalogue contents_;
};

}  // namespace blockfold::formats::detail
