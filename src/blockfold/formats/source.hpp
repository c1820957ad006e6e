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

/// Says how a `Source` opens a file.
struct OpenOptions {
  /// Whether to take the datasets of an HDF5 file as plain arrays, whatever code wrote them.
  bool plain = false;
  /// The coordinate system of the mesh, in place of the one that the file names.
  std::optional<Geometry> geometry{};
  /// The ranks that share the cells of every pass over the file. All of them must open the same file, and
  /// make the same collective calls on it.
  Ranks ranks{};
  /// A function that is called with true before metadata are read, and with false afterwards. Damaged
  /// metadata can make a format's own library loop for ever, so a program may want to set a timer here.
  std::function<void(bool)> watch{};
};

/// Describes what a file holds.
struct Contents {
  /// The simulation's time, if the file gives one.
  std::optional<double> time;
  /// The number of the simulation's step, if the file gives one.
  std::optional<std::int64_t> step;
  /// The grid of the file's mesh. It is null if the file has only plain arrays.
  std::shared_ptr<const Grid> mesh;
  /// The names of all the fields, in the file's order.
  std::vector<std::string> names;
  /// The paths of the file's links to other files. A link is followed only if you ask for a field by its
  /// path.
  std::vector<std::string> external_links;
  /// Notes on how the file was read, which a program should show to its user.
  std::vector<std::string> remarks;
};

/// Holds an open file or folder of any known format, which is recognised by its contents. In one process,
/// only one thread at a time may use any `Source`. The message of every `Error` begins with the path.
class Source {
 public:
  /// Opens the file or folder at `path` as `options` says, and reads only its metadata. The call is
  /// collective over `options.ranks`.
  explicit Source(const std::string& path, const OpenOptions& options = {});
  /// Takes over the file of another source, which must not be used afterwards.
  Source(Source&&) noexcept;
  /// Closes this source's file, and takes over that of another.
  Source& operator=(Source&&) noexcept;
  /// Closes the file.
  ~Source();

  /// Returns the path that the constructor was given.
  const std::string& path() const;
  /// Returns the name of the file's format, such as "Athena++".
  const char* format() const;
  /// Returns what the file holds.
  const Contents& contents() const;
  /// Returns the ranks that share the file's cells.
  const Ranks& ranks() const;

  /// Returns the field called `name`, or null if there is none. A leading slash in the name is ignored. A
  /// field lives as long as its source.
  const Field* find(const std::string& name) const;

  /// Returns the field called `name`. It throws if there is none, or if the field's `problem` says that it
  /// cannot be reduced. A field with a `failure` is returned, and `check_readable` reports the failure.
  const Field& field(const std::string& name) const;

  /// Throws if `field` has a `failure`, or if the ranks see it with different sizes. The call is collective.
  void check_readable(const Field& field) const;

  /// Returns the number of the axis of `field` that `name` stands for, and throws if there is none. The name
  /// may be that of a coordinate, the axis's number, or on a mesh x1, x2 or x3, of which x1 is the last axis.
  int axis_named(const Field& field, const std::string& name) const;

  /// Throws an `Error` whose message is the path, a colon and then `problem`.
  [[noreturn]] void refuse(const std::string& problem) const;

 private:
  friend detail::Input& input_of(const Source& source) { return *source.input_; }

  std::unique_ptr<detail::Input> input_;
};

/// Returns an error's `message`, with advice added if the cause is that this build's HDF5 lacks a filter or
/// may be too old for the file.
std::string with_cure(const std::string& message);

}  // namespace blockfold::formats
