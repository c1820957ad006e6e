#pragma once

#include <cstdint>
#include <memory>

#include <blockfold/detail/quantile/peers.hpp>
#include <blockfold/detail/quantile/request.hpp>
#include <blockfold/detail/quantile/sieve.hpp>

namespace blockfold::detail::quantile {

/// This rank's cells, as the search sees them. The memory that a member returns is the host's, and is valid
/// until `draw` or `reserve` is called again.
class Cells {
 public:
  Cells() = default;
  Cells(const Cells&) = delete;
  Cells& operator=(const Cells&) = delete;
  virtual ~Cells() = default;

  /// Masked ones included.
  virtual std::int64_t size() const = 0;

  /// How many copies of the tallies a pass has a use for.
  virtual int most_copies() const = 0;

  /// One cell at random from each of `count` equal runs.
  virtual const Sample* draw(std::int64_t count, Word seed) = 0;

  virtual Word* reserve(std::int64_t words) = 0;

  /// One pass, for a sieve in the memory that was reserved.
  virtual void pass(const Sieve& sieve) = 0;
};

/// Finds the quantiles of every group. It is collective unless `transport` is null.
Answers search(const Request& request, Cells& cells, const Transport* transport);

/// The same, but it may leave its work to the stages of the peers.
void search(const Request& request, std::unique_ptr<Cells> cells, const Peers& peers, Answers& answers);

/// Writes the cells of a group, masked ones included, and says how many it has.
struct GroupReader {
  std::int64_t (*read)(const void* source, std::int64_t group, Sample* cells);
  const void* source;
  std::int64_t most_cells;
};

/// Answers for the groups from `first` up to `end`, from a copy of one group at a time.
void search_each(const Request& request, const GroupReader& reader, std::int64_t first, std::int64_t end,
                 Answers& answers);

}  // namespace blockfold::detail::quantile
