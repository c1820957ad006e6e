#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

namespace apps {

/// A TOML input file. Keys are dotted paths, and every error names the file, the line and the key.
class Deck {
 public:
  /// Reads the file and then the overrides, each "KEY=VALUE", and refuses any key that is not in `known`.
  Deck(const std::string& path, const std::vector<std::string>& overrides,
       const std::vector<std::string>& known);
  Deck(const Deck&) = delete;
  Deck(Deck&&) = delete;
  Deck& operator=(const Deck&) = delete;
  Deck& operator=(Deck&&) = delete;
  ~Deck();

  bool has(const std::string& key) const;

  /// A finite number above zero.
  double positive(const std::string& key) const;

  /// A whole number of at least `least`.
  int whole(const std::string& key, int least) const;

  /// Three whole numbers of at least 1.
  std::array<int, 3> sizes(const std::string& key) const;

  /// Three finite numbers.
  std::array<double, 3> numbers(const std::string& key) const;

  /// The place in `names` of a string that is one of them.
  int choice(const std::string& key, const std::vector<std::string>& names) const;

  /// A string that is not empty. In an override it needs no quotes.
  std::string text(const std::string& key) const;

  /// A `text` in which a leading `~` or `~USER` is that home folder, as in a shell.
  std::string path(const std::string& key) const;

  /// Text of any number of lines, and what to call it in "line N of ORIGIN".
  struct Passage {
    std::string text;
    std::string origin;
  };

  /// A string, which may be empty. If its lines are the file's, blank ones come first so that they have the
  /// file's numbers.
  Passage passage(const std::string& key) const;

  /// Throws "FILE:LINE: KEY PROBLEM", or names the override.
  [[noreturn]] void refuse(const std::string& key, const std::string& problem) const;

 private:
  // toml++ stays out of this header, because nvcc cannot compile it.
  struct Contents;
  std::unique_ptr<Contents> contents_;
};

}  // namespace apps
