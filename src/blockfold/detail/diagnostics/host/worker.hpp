#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include <blockfold/detail/diagnostics/engine.hpp>
#include <blockfold/detail/diagnostics/host/lookahead.hpp>
#include <blockfold/detail/diagnostics/host/operation_loops.hpp>
#include <blockfold/detail/diagnostics/host/tile.hpp>
#include <blockfold/detail/diagnostics/host/total_fold.hpp>
#include <blockfold/detail/host/kernels/moment_kernels.hpp>
#include <blockfold/detail/quantile/host_sieve.hpp>

namespace blockfold::detail::diagnostics {

/// Where a worker gets its variables.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  /// The column of a variable, which has whole packets. It may be written to `room`.
  virtual const double* load(int variable, const Tile& tile, double* room) const = 0;
};

/// One host thread's part in the passes of one plan. It keeps its memory from each to the next.
class Worker {
 public:
  /// A sieve has fewer copies of its tallies than there are workers if they are large, so each copy has a
  /// lock.
  void begin(const Task& task, int copy, std::mutex* lock);

  void add(const Tile& tile, const Source& source);

  /// Hands over all but the totals. One worker does so at a time.
  void end();

  Lookahead& lookahead() { return lookahead_; }
  TotalFold* total(int leaf) { return totals_[leaf].get(); }

  // For `follow`.
  void take(const Step& step);
  void find_outputs(const Section& section, const PartChoice& choice);

 private:
  struct alignas(64) Packet {
    double cells[host::packet_cells];
  };

  double* room_for(int node);
  Inputs inputs_of(const Leaf& leaf) const;
  const double* volumes(double* room);
  void compute(int number);
  void fold(int number);
  void fold_product(int number);
  void fold_moments(const Moments& moments);
  const simd::Survey* survey_of(int node) const;
  bool is_beaten(int number) const;
  void sift(const Inputs& inputs, const int* outputs);
  void draw(const Inputs& inputs, const int* outputs);

  const Task* task_ = nullptr;
  const Tile* tile_ = nullptr;
  const Source* source_ = nullptr;

  /// The columns, and then a packet for each single number.
  std::vector<Packet> memory_;
  /// By node.
  std::vector<Operand> operands_;
  alignas(64) std::array<int, tile_cells> outputs_{};
  Shares shares_;
  Lookahead lookahead_;
  /// How many the pass has.
  std::size_t steps_ = 0;
  /// Most tiles have the same volume in every cell as the one before, so that has a column of its own.
  alignas(64) std::array<double, tile_cells> even_volumes_{};

  /// Of the nodes whose moments were taken in this tile.
  std::vector<std::pair<int, simd::Survey>> surveys_;

  /// By leaf.
  std::vector<std::unique_ptr<TotalFold>> totals_;
  std::vector<std::vector<Word>> words_;

  std::optional<quantile::HostSieve> sieve_;
  std::mutex* lock_ = nullptr;
  std::vector<quantile::Sample> drawn_;
  /// How many cells a draw has passed, and which it takes next.
  std::int64_t seen_ = 0;
  std::int64_t wanted_ = 0;
};

/// The workers of a plan.
class Crew {
 public:
  /// Readies so many workers. Each begins on its own thread, when it is first asked for.
  void begin(const Task& task, int workers);
  Worker& worker(int number);
  void end();

 private:
  struct Member {
    Worker worker;
    bool has_begun = false;
    std::mutex lock;
  };

  const Task* task_ = nullptr;
  std::vector<std::unique_ptr<Member>> members_;
};

}  // namespace blockfold::detail::diagnostics
