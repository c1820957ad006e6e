#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "cli/formats/source.hpp"
#include "cli/options.hpp"
#include "cli/stream/batch.hpp"

namespace cli {

/// The axis with this name, this number, or on a mesh the name x1, x2 or x3. Throws if there is none.
int axis_named(const Source& source, const Field& field, const std::string& name);

/// The cells of a field that the options choose.
class Selection {
 public:
  struct Test {
    const Field* field;
    Condition condition;

    void apply(const Column& column, Mask& mask) const;
  };

  Selection(Source& source, const Field& field, const Options& options);

  /// Takes out of the mask all that is known, without reading, not to count. Returns whether anything is
  /// left.
  bool mark(Batch& batch) const;

  const std::vector<Test>& tests() const { return tests_; }

 private:
  bool is_allocated(std::int64_t block) const;

  const Field* field_;
  /// For each of the grid's lines, the cells that are chosen, from the first to before the second.
  std::vector<std::pair<std::int64_t, std::int64_t>> ranges_;
  std::vector<Test> tests_;
};

}  // namespace cli
