#pragma once

#include <optional>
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

/// A file or a folder, read by the first format that recognises it.
class Input {
 public:
  Input(const std::string& path, OpenOptions options);
  Input(const Input&) = delete;
  Input(Input&&) = delete;
  Input& operator=(const Input&) = delete;
  Input& operator=(Input&&) = delete;
  ~Input() = default;

  const OpenOptions& options() const { return options_; }
  const Path& path() const { return path_; }
  /// Whether it is read through HDF5. If not, `file` throws.
  bool has_file() const { return file_.has_value(); }
  const File& file() const;
  const char* format() const { return format_->name; }
  const Catalogue& contents() const { return contents_; }

  const Field* find(const std::string& name);
  const Field& field(const std::string& name);

 private:
  void recognise();
  std::string advice_on(const std::string& name) const;

  OpenOptions options_;
  Path path_;
  std::optional<File> file_;
  const Format* format_ = &plain_format;
  Catalogue contents_;
};

}  // namespace blockfold::formats::detail
