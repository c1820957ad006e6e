#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <blockfold/detail/ranks/failure.hpp>
#include <blockfold/detail/ranks/rounds.hpp>
#include <blockfold/detail/ranks/signature.hpp>

namespace blockfold {
namespace detail {

/// All that the library needs of MPI, so that only the MPI component includes it.
class Transport {
 public:
  struct Message {
    int peer;
    std::span<std::byte> bytes;
  };

  Transport() = default;
  Transport(const Transport&) = delete;
  Transport(Transport&&) = delete;
  Transport& operator=(const Transport&) = delete;
  Transport& operator=(Transport&&) = delete;
  virtual ~Transport() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;

  /// The communicator, as `MPI_Comm_c2f` gives it.
  virtual int communicator() const = 0;

  /// Collective. Runs the rounds to their end, after any that were started. `met` says that an earlier
  /// collective has shown every rank to be in this call.
  virtual void run(Rounds& rounds, bool met) const = 0;

  /// Collective, but it does not wait. Issues the first round, which has been taken from the others. They
  /// must stay where they are until `test` says that they have ended.
  virtual void start(Rounds& rounds, const Round& first) const = 0;

  /// Moves on all rounds that were started, without waiting, and returns whether these have ended.
  virtual bool test(const Rounds& rounds) const = 0;

  /// Every rank's numbers in turn. `counts` gets how many each gave.
  virtual std::vector<std::int64_t> gather_all(std::span<const std::int64_t> numbers,
                                               std::vector<int>& counts) const = 0;

  /// Collective. No message can be mistaken for one of the caller's. If the ranks' signatures differ, so may
  /// their lists: the first exchange then throws on all of them, and a later one ends the job.
  virtual void exchange(std::span<const Message> sends, std::span<const Message> receives,
                        Signature signature) const = 0;
};

}  // namespace detail

/// The MPI processes that share a call or a mesh. Make one with `mpi_ranks(communicator)`.
class Ranks {
 public:
  /// Stands for this process alone, and needs no MPI.
  Ranks() = default;
  /// Is for `mpi_ranks`, which makes the `transport`.
  explicit Ranks(std::shared_ptr<const detail::Transport> transport) : transport_(std::move(transport)) {}

  /// Returns this process's number among the ranks.
  int rank() const { return transport_ ? transport_->rank() : 0; }
  /// Returns the number of ranks.
  int size() const { return transport_ ? transport_->size() : 1; }

  /// Runs `work()`, which must not communicate, and then makes one collective call. If `work` threw on any
  /// rank, every rank throws an `Error` with the message of the lowest such rank.
  template <class Work>
  void together(const Work& work) const {
    if (size() == 1) return static_cast<void>(work());
    detail::Failure failure;
    failure.attempt(rank(), work);
    throw_on_all(failure);
  }

 private:
  /// Null for this process alone.
  friend const detail::Transport* transport_of(const Ranks& ranks) { return ranks.transport_.get(); }

  void throw_on_all(const detail::Failure& failure) const;

  std::shared_ptr<const detail::Transport> transport_;
};

}  // namespace blockfold
