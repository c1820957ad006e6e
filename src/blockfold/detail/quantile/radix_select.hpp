#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <blockfold/detail/quantile/peers.hpp>
#include <blockfold/detail/quantile/picks.hpp>

namespace blockfold::detail::quantile {

/// Cells in the host's memory, and the picks that are among them or their fellows on other ranks.
struct Candidates {
  Ordinal* ordinals;
  /// Null if there are no weights.
  Word* weights;
  std::int64_t size;
  /// How many all the ranks have.
  std::int64_t total;
  std::span<std::int64_t> picks;
};

/// Finds picks by radix selection: it tallies the candidates in equal bins between the least and the
/// greatest, and goes on with the bins that hold a pick. Only tallies cross ranks.
class RadixSelect {
 public:
  RadixSelect(Picks& picks, const Peers& peers) : picks_(&picks), peers_(&peers) {}

  void add(const Candidates& candidates) { waiting_.push_back(candidates); }

  /// Collective. It reorders the candidates, and may leave that to the stages of the peers.
  void run();

 private:
  struct Bins {
    Candidates cells;
    Word least = 0;
    unsigned shift = 0;
    /// Where their tallies begin, or negative if the candidates are all equal.
    std::int64_t first = -1;

    Word bin_of(Ordinal ordinal) const { return (static_cast<Word>(ordinal) - least) >> shift; }
  };

  void take_batch();
  void find_extremes();
  void lay_out_bins();

  // These take copies, which their stores cannot alias.
  void tally(Bins bins);
  void narrow(Bins bins);

  Picks* picks_;
  const Peers* peers_;
  std::vector<Candidates> waiting_;
  std::vector<Bins> batch_;
  std::vector<Word> extremes_;
  std::vector<Word> tallies_;
};

}  // namespace blockfold::detail::quantile
