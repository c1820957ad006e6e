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

/// Declares all that the library needs of MPI, so that only the MPI component has to include mpi.h.
class Transport {
 public:
  /// Describes a buffer of `bytes` to send to, or receive from, the rank `peer`.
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

  /// Returns this process's number among the ranks.
  virtual int rank() const = 0;
  /// Returns the number of ranks.
  virtual int size() const = 0;

  /// Returns the communicator, as `MPI_Comm_c2f` gives it.
  virtual int communicator() const = 0;

  /// Runs `rounds` to their end, after finishing any that were started on this communicator. `met` says that
  /// an earlier collective has shown every rank to be in this call. The call is collective.
  virtual void run(Rounds& rounds, bool met) const = 0;

  /// Issues the round `first`, which has already been taken from `rounds`, and returns without waiting.
  /// `rounds` must stay at its address until `test` says that it has ended. The call is collective.
  virtual void start(Rounds& rounds, const Round& first) const = 0;

  /// Advances all the rounds that were started, without waiting, and returns whether `rounds` has ended.
  virtual bool test(const Rounds& rounds) const = 0;

  /// Returns the `numbers` of every rank, joined in the order of the ranks, and sets `counts` to how many
  /// each rank gave. The call is collective.
  virtual std::vector<std::int64_t> gather_all(std::span<const std::int64_t> numbers,
                                               std::vector<int>& counts) const = 0;

  /// Sends the messages in `sends` and receives those in `receives`, on a duplicate of the communicator, so
  /// that none can be mistaken for one of the user's. If `signature` differs between ranks, their lists may
  /// not match. The first exchange then throws on all ranks, and a later one ends the job. The call is
  /// collective.
  virtual void exchange(std::span<const Message> sends, std::span<const Message> receives,
                        Signature signature) const = 0;
};

}  // namespace detail

/// Stands for the MPI processes that share a call or a mesh. Make one with `mpi_ranks(communicator)`.
class Ranks {
 public:
  /// Stands for this process alone, and needs no MPI.
  Ranks() = default;
  /// Wraps the `transport` that `mpi_ranks` makes. Call that function, and not this constructor.
  explicit Ranks(std::shared_ptr<const detail::Transport> transport) : transport_(std::move(transport)) {}

  /// Returns this process's number among the ranks.
  int rank() const { return transport_ ? transport_->rank() : 0; }
  /// Returns the number of ranks.
  int size() const { return transport_ ? transport_->size() : 1; }

  /// Runs `work()`, which must not communicate, and then makes one collective call. If `work` threw on any
  /// rank, every rank throws an `Error` with the message of the lowest such rank. With only one rank, the
  /// exception passes through unchanged.
  template <class Work>
  void together(const Work& work) const {
    if (size() == 1) return static_cast<void>(work());
    detail::Failure failure;
    failure.attempt(rank(), work);
    throw_on_all(failure);
  }

 private:
  /// Returns the transport of `ranks`, which is null for a default-constructed `Ranks`.
  friend const detail::Transport* transport_of(const Ranks& ranks) { return ranks.transport_.get(); }

  void throw_on_all(const detail::Failure& failure) const;

  std::shared_ptr<const detail::Transport> transport_;
};

}  // namespace blockfold
