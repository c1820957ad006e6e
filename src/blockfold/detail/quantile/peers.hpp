#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <blockfold/core/ranks.hpp>
#include <blockfold/detail/quantile/request.hpp>
#include <blockfold/detail/ranks/stages.hpp>

namespace blockfold::detail::quantile {

/// The ranks that search together, or this process alone. Each collective throws, on every rank, what an
/// earlier `attempt` threw on any. It may be a stage of a started call, so its arguments must stay where they
/// are, and what needs its result must go in `then`.
class Peers {
 public:
  Peers() = default;

  Peers(const Transport* transport, Stages* stages) : transport_(transport), stages_(stages) {}

  bool alone() const { return transport_ == nullptr; }

  template <class Work>
  void attempt(const Work& work) {
    alone() ? work() : failure_.attempt(transport_->rank(), work);
  }

  template <class Work>
  void then(const Work& work) const {
    detail::then(stages_, work);
  }

  /// A `while` loop whose body may have collectives.
  template <class Condition, class Body>
  void repeat(const Condition& condition, const Body& body) const {
    if (stages_ == nullptr) {
      while (condition()) body();
      return;
    }
    stages_->add([this, condition, body] {
      if (!condition()) return;
      body();
      repeat(condition, body);
    });
  }

  /// Adds up tallies of `tally_words` each.
  void sum(std::span<Word> tallies, int tally_words) const;

  void maximise(std::span<Word> words) const;

  /// Replaces this rank's samples with those of every rank in turn, and says where its own now begin.
  void gather(std::vector<Sample>& samples, std::int64_t& first_own) const;

 private:
  const Transport* transport_ = nullptr;
  Stages* stages_ = nullptr;
  Failure failure_;
  /// Whether a collective has shown every rank to be in this search.
  mutable bool met_ = false;
};

}  // namespace blockfold::detail::quantile
