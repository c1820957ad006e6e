#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace blockfold::formats::detail {

/// A file or a folder, and how errors name it.
class Path {
 public:
  /// One that the user named.
  explicit Path(const std::string& path) : path_(path), name_(path) {}

  const std::string& path() const { return path_; }
  /// What an error begins with: the user's path, and then this one if it is another.
  const std::string& name() const { return name_; }

  bool is_folder() const;
  bool is_file() const;

  /// The names in a folder, sorted. There are none if it cannot be listed.
  std::vector<std::string> entries() const;

  /// False unless it is a regular file that can be read.
  bool starts_with(std::string_view signature) const;

  /// Another path that belongs to the same output. It must not be one that a file's contents gave.
  Path other(const std::string& path) const;

  /// What this folder holds at a path that a file's contents gave. Throws if that leads out of the folder,
  /// by ".." or by a link. It need not exist.
  Path member(const std::string& relative) const;

  /// Throws "NAME: PROBLEM".
  [[noreturn]] void refuse(const std::string& problem) const;

 private:
  Path(std::string path, std::string name) : path_(std::move(path)), name_(std::move(name)) {}

  std::string path_;
  std::string name_;
};

/// An error's message, without the name of the file if it begins with that.
std::string cause_of(const std::exception& error, const std::string& name);

/// Some of a file's text for a message: in quotes, short, and safe to print.
std::string excerpt(std::string_view text);

}  // namespace blockfold::formats::detail
