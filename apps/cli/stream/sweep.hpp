#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "cli/stream/field_reader.hpp"
#include "cli/stream/run.hpp"
#include "cli/stream/selection.hpp"

namespace cli {

/// A pass over the cells of a field that the options choose, shared among the ranks and their threads. The
/// constructor and `pass` are collective.
class Sweep {
 public:
  /// With `keep_fills`, a cell that has a fill value stays, as NaN.
  Sweep(const Run& run, Source& source, const Field& field, bool keep_fills = false);

  const Field& field() const { return *field_; }
  Numbers numbers() const { return readers_[0].numbers(); }
  bool is_extended() const { return readers_[0].is_extended(); }

  /// Calls `visit(worker, batch)` for each piece that may have such a cell. Its mask says which.
  void pass(const std::function<void(int, Batch&)>& visit) const;

 private:
  struct Room;

  bool load(Room& room) const;

  const Run* run_;
  const Source* source_;
  const Field* field_;
  bool keep_fills_;
  std::optional<Selection> selection_;
  /// The field's, and then one for each test.
  std::deque<FieldReader> readers_;
};

}  // namespace cli
