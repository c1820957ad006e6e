#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

namespace apps {

/// A CSV file of a run: a header, and then rows whose first column is the step.
class StepLog {
 public:
  /// The rows of such a file before a step, or "" if there is no file. Throws if it has another header.
  static std::string rows_before(const std::filesystem::path& path, const std::string& header,
                                 std::int64_t step);

  /// Puts the header and any earlier rows on disk under a temporary name.
  StepLog(std::filesystem::path path, const std::string& header, const std::string& rows);

  /// Gives the file its own name, in place of any that had it.
  void publish() const;

  /// The row is in the file when this returns.
  void add(const std::string& row);

  void sync() const;

 private:
  std::filesystem::path temporary() const { return path_.string() + ".tmp"; }
  void write(const std::string& text);
  [[noreturn]] void refuse_write() const;

  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, Close> file_;
};

}  // namespace apps
