#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <blockfold/core/ranks.hpp>
#include <blockfold/detail/ranks/column.hpp>
#include <blockfold/detail/ranks/failure.hpp>
#include <blockfold/detail/ranks/rounds.hpp>
#include <blockfold/detail/ranks/signature.hpp>
#include <blockfold/detail/ranks/stages.hpp>
#include <blockfold/detail/ranks/state_table.hpp>

// How states cross ranks. Every message begins with a signature and a mark of any error, so ranks that are in
// different calls, or were given different arguments, notice before they merge anything. The text of an error
// takes a round of its own.

namespace blockfold::detail {

/// This rank as errors and located cells name it, which they do only if there are others.
inline int owner_in(const Ranks& ranks) { return ranks.size() > 1 ? ranks.rank() : Failure::unknown_rank; }

/// How a call uses its ranks.
struct Delivery {
  /// Where its collectives go, or null if it blocks.
  Stages* stages = nullptr;
  /// The only rank that wants the result, if not all do.
  std::optional<int> root;

  bool reaches(const Ranks& ranks) const { return !root || *root == ranks.rank(); }

  /// Makes the root part of what the ranks must agree on. Throws if there is no such rank.
  void sign(Signature& signature, const Ranks& ranks) const;
};

/// What one rank brings to a collective. Its states are merged in place.
struct Contribution {
  /// Either a table, or else a column of `rows` states.
  StateTable* table = nullptr;
  Column column{};
  std::size_t rows = 1;
  /// Whether a short round must first show that the ranks would send messages of one size. A table with
  /// exact totals always has that round, which also settles their digits.
  bool compares_first = false;
  /// Whether an earlier collective has shown every rank to be in this call.
  bool met = false;
  Failure failure{};
  Signature signature{};
  /// Is called on the root, if there is one, with the merged states in place. All ranks learn what it throws.
  std::function<void()> check_on_root = nullptr;
};

/// One state, on whose size the ranks have not agreed.
Contribution one_state(const Transport* transport, const Column& state, const Failure& failure,
                       Signature signature);

/// The rounds that merge the contributions of all ranks. Making one runs them, or adds them to the
/// stages of its delivery. With no transport there is nothing to merge.
class Collective final : Rounds {
 public:
  /// If there is a root, the ranks must have agreed on it, or compare first.
  Collective(const Transport* transport, Contribution own, const Delivery& delivery = {});
  Collective(const Collective&) = delete;
  Collective(Collective&&) = delete;
  Collective& operator=(const Collective&) = delete;
  Collective& operator=(Collective&&) = delete;
  ~Collective() override = default;

  /// Once the rounds have ended, throws on all ranks if any had a failure, their signatures differ, or a
  /// merge threw.
  void check() const { own_.failure.throw_if_any(); }

 private:
  enum class Step : std::uint8_t { none, comparing, merging, confirming, explaining };

  std::optional<Round> next() override;
  void merge(const std::byte* earlier, std::byte* later) noexcept override;

  std::optional<Round> next_on_the_way_to_root(bool merged);
  Round begin_states();
  Round send_states();
  Round send(Step step, std::span<const Column> columns, std::size_t first, std::size_t count);
  Round send_aside(Step step, const Column& column);
  void receive();

  const Transport* transport_;
  Contribution own_;
  std::optional<int> root_;
  bool root_lacks_states_ = false;

  DigitRanges digits_;
  std::vector<Column> table_columns_;
  Column aside_;
  std::size_t rows_sent_ = 0;

  /// The round in progress, whose message has some rows of some columns.
  Step step_ = Step::none;
  std::span<const Column> columns_;
  std::size_t first_ = 0;
  std::size_t count_ = 0;
  std::vector<std::byte> message_;
};

/// The first message of every grouped call has so many bytes after its header, so that ranks with any two
/// groupings can compare them.
inline constexpr std::size_t proposal_bytes = sizeof(DigitRanges);

/// A collective and its `check`, at once or as stages.
void merge_in_turn(const Transport& transport, Contribution own, Stages* stages);

/// One collective. Throws on all ranks if any had failure, or their signatures differ.
void check_agreement(const Transport& transport, const Failure& failure, Signature signature = {});

/// The same, and it also merges states of `state_bytes` each. If they are many, the ranks must already have
/// agreed on their number. Throws on all ranks if `merge` does.
void merge_states(const Transport& transport, std::span<std::byte> states, std::size_t state_bytes,
                  MergeBytes merge, const void* context, const Failure& failure, Signature signature = {});

/// The same for one state, on whose size the ranks have not agreed.
void merge_state(const Transport& transport, std::span<std::byte> state, MergeBytes merge,
                 const void* context, const Failure& failure, Signature signature);

}  // namespace blockfold::detail
