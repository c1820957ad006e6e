#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <blockfold/detail/formats/raw/raw_file.hpp>
#include <blockfold/detail/formats/readers/netcdf.hpp>
#include <blockfold/detail/formats/stream/stored_cells.hpp>

namespace blockfold::formats::detail::netcdf {

struct Dimension {
  /// No other in the file has it.
  int id = 0;
  std::string name;
};

struct Variable {
  /// With its groups, as in "ocean/tos".
  std::string path;
  /// The library's numbers for its group and for itself.
  int group = 0;
  int id = 0;
  /// It has none unless each cell is one number.
  std::optional<NumberType> type{};
  std::vector<Dimension> dimensions{};
};

/// One of the library's open files, which this closes.
class Opened {
 public:
  explicit Opened(int id) : id_(id) {}
  Opened(const Opened&) = delete;
  Opened(Opened&&) = delete;
  Opened& operator=(const Opened&) = delete;
  Opened& operator=(Opened&&) = delete;
  ~Opened();

  int id() const { return id_; }

 private:
  int id_;
};

/// A local file, as the netCDF library reads it. Every failure is an `Error` that names the file.
class Library : public std::enable_shared_from_this<Library> {
 public:
  /// A classic file is first seen to hold all that it declares.
  Library(const Path& path, bool is_classic);

  const Path& path() const { return file_.path(); }

  /// Those of all groups, each group's before those of the groups in it.
  const std::vector<Variable>& variables() const { return variables_; }

  /// Stands for the file, as the owner of attributes.
  Variable root() const;

  Shape shape_of(const Variable& variable) const;

  std::vector<std::string> attributes_of(const Variable& variable) const;
  /// Nothing if it is absent, or is neither text nor numbers.
  std::optional<AttributeValue> attribute(const Variable& variable, const char* name) const;
  /// "" unless it is text.
  std::string text(const Variable& variable, const char* name) const;

  /// Of a numeric variable. Threads take turns to read them, because the library serves one at a time.
  std::shared_ptr<const StoredCells> cells_of(const Variable& variable) const;

 private:
  class Cells;

  int open(int mode, std::size_t buffer_bytes) const;
  void add_variables(int group, const std::string& prefix);
  void check(int status, const std::string& action) const;

  RawFile file_;
  std::optional<Opened> buffered_;
  /// A classic file again, for reads that are large enough to need no buffer.
  std::optional<Opened> direct_;
  std::vector<Variable> variables_;
};

}  // namespace blockfold::formats::detail::netcdf
