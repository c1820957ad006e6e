#pragma once

#include <string>

#include "cli/formats/format.hpp"

namespace cli {

/// A file, read by the first format that recognises it.
class Source {
 public:
  /// With `plain`, it is taken as datasets whatever wrote it.
  Source(const std::string& path, bool plain, const GivenGeometry& geometry);
  Source(const Source&) = delete;
  Source(Source&&) = delete;
  Source& operator=(const Source&) = delete;
  Source& operator=(Source&&) = delete;
  ~Source() = default;

  const File& file() const { return file_; }
  const std::string& path() const { return file_.name(); }
  const char* format() const { return format_->name; }
  const Contents& contents() const { return contents_; }

  /// Null if there is none. A leading slash is ignored.
  const Field* find(const std::string& name);

  /// Throws unless it is there and is a thing to reduce. It may still have a failure.
  const Field& field(const std::string& name);

 private:
  std::string advice_on(const std::string& name) const;

  File file_;
  const Format* format_ = &plain_format;
  Contents contents_;
};

}  // namespace cli
