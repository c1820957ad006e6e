#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <blockfold/core/error.hpp>
#include <blockfold/core/ranks.hpp>
#include <blockfold/formats/field.hpp>

namespace blockfold::formats {
namespace detail {
class Input;
}

/// How a file is opened.
struct OpenOptions {
  /// Whether to take its arrays as they are, whatever code wrote them.
  bool plain = false;
  /// A mesh's coordinates, whatever its file says.
  std::optional<Geometry> geometry{};
  /// These share the cells of every pass. All must open the same file, and make the same calls on it.
  Ranks ranks{};
  /// Is called with true before metadata are read, and with false afterwards. Damaged metadata can send a
  /// format's own library round a loop for ever, so a program may want to set a timer.
  std::function<void(bool)> watch{};
};

/// What a file holds.
struct Contents {
  std::optional<double> time;
  std::optional<std::int64_t> step;
  /// Null if it has only arrays.
  std::shared_ptr<const Grid> mesh;
  /// Of all the fields, in the file's order.
  std::vector<std::string> names;
  /// Links to other files, which are followed only if they are named.
  std::vector<std::string> external_links;
  /// What the user should know of how the file was read.
  std::vector<std::string> remarks;
};

/// An open file or folder of any known format, which is recognised by its contents. One thread at a time may
/// use the files of a process. Every `Error` begins with the path.
class Source {
 public:
  /// Collective. It reads only metadata.
  explicit Source(const std::string& path, const OpenOptions& options = {});
  Source(Source&&) noexcept;
  Source& operator=(Source&&) noexcept;
  ~Source();

  const std::string& path() const;
  /// As in "Athena++".
  const char* format() const;
  const Contents& contents() const;
  const Ranks& ranks() const;

  /// Null if there is none. A leading slash is ignored. A field lives as long as its source.
  const Field* find(const std::string& name) const;

  /// Throws unless it is there and is a thing to reduce. It may still have a failure.
  const Field& field(const std::string& name) const;

  /// Collective. Throws if a field has a failure, or the ranks see it with different shapes.
  void check_readable(const Field& field) const;

  /// The axis with this name, this number, or on a mesh the name x1, x2 or x3. Throws if there is none.
  int axis_named(const Field& field, const std::string& name) const;

  /// Throws "PATH: PROBLEM".
  [[noreturn]] void refuse(const std::string& problem) const;

 private:
  friend detail::Input& input_of(const Source& source) { return *source.input_; }

  std::unique_ptr<detail::Input> input_;
};

/// An error's message, with the cure if it comes of something that this build's libraries lack.
std::string with_cure(const std::string& message);

}  // namespace blockfold::formats
