#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <blockfold/core/ranks.hpp>
#include <blockfold/detail/quantile/request.hpp>

namespace blockfold::detail::quantile {

/// The ranks that search together, or this process alone. Each collective throws, on every rank, what an
/// earlier `attempt` threw on any.
class Peers {
 public:
  explicit Peers(const Transport* transport = nullptr) : transport_(transport) {}

  bool alone() const { return transport_ == nullptr; }

  template <class Work>
  void attempt(const Work& work) {
    alone() ? work() : failure_.attempt(transport_->rank(), work);
  }

  /// Adds up tallies of `tally_words` each.
  void sum(std::span<Word> tallies, int tally_words) const;

  void maximise(std::span<Word> words) const;

  /// Replaces this rank's samples with those of every rank in turn, and says where its own now begin.
  std::int64_t gather(std::vector<Sample>& samples) const;

 private:
  const Transport* transport_;
  Failure failure_;
};

}  // namespace blockfold::detail::quantile
