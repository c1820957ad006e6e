#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace blockfold::detail {

/// One MPI collective on a message, which is replaced by the result.
struct Round {
  std::span<std::byte> message;
  /// The only rank that gets the result, if not all do.
  std::optional<int> root;
  /// If there are any, nothing is merged. The message is a part of so many words of 8 bytes from each rank in
  /// turn, and this rank's is in place.
  std::span<const int> parts{};
};

/// A sequence of collectives, each of which may depend on the results before it.
class Rounds {
 public:
  Rounds() = default;
  Rounds(const Rounds&) = delete;
  Rounds(Rounds&&) = delete;
  Rounds& operator=(const Rounds&) = delete;
  Rounds& operator=(Rounds&&) = delete;
  virtual ~Rounds() = default;

  /// Takes the result of the last round, and gives the next, if any.
  virtual std::optional<Round> next() = 0;

  /// Sets `later` to its merger with `earlier`, which came from lower ranks. Neither need be aligned.
  virtual void merge(const std::byte* earlier, std::byte* later) noexcept = 0;
};

}  // namespace blockfold::detail
