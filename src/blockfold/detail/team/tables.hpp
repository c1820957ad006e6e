#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>

#include <blockfold/detail/team/scratch.hpp>
#include <blockfold/detail/team/thread_fold.hpp>

// The ways in which a team adds cells to outputs that their keys choose. None uses a floating-point atomic or
// lets timing decide an order, so results repeat. Every thread of the team makes a table, gives it each of
// its batches with `add`, and then calls `finish`.

namespace blockfold::detail::team {

/// Cells that a thread has loaded.
template <class T, class Position, int Size>
struct KeyedBatch {
  static constexpr int size = Size;

  T values[Size];
  Position positions[Size];
  /// Negative where there is no cell.
  int outputs[Size];
};

/// The tables in global memory that one thread writes to.
template <class Fusion, class Shared = typename Fusion::state_type>
struct Outlets {
  int outputs;
  /// Its team's, with a part for each output.
  typename ThreadFold<Fusion>::Part* parts;
  /// One that it shares with other threads, for spills and flushes.
  Shared* states;
  /// Where every leaf is atomic, a `SingleTable` takes only the outputs from this one on, as many as it has.
  int first = 0;

  /// For a reducer that does not spill, it is never touched.
  KOKKOS_FORCEINLINE_FUNCTION auto& shared(int output) const {
    return states[ThreadFold<Fusion>::spills ? output : 0];
  }
};

/// For few outputs. The team's scratch has as many copies of the table as fit, a power of two, and the
/// threads that share a copy take turns. Neighbouring threads have neighbouring copies, so a warp adds with
/// all its lanes, and at the same speed whatever the keys.
template <class Member, class Fusion>
class CopiedTable {
  using Fold = ThreadFold<Fusion>;
  using Part = typename Fold::Part;

 public:
  static std::size_t scratch_bytes(int outputs, int copies) {
    return scratch_for<Part>(std::int64_t{outputs} * copies);
  }

  KOKKOS_FUNCTION CopiedTable(const Member& team, const Fusion& fused, const Outlets<Fusion>& outlets,
                              int copies)
      : team_(team),
        fused_(fused),
        outlets_(outlets),
        copies_(copies),
        parts_(take_scratch<Part>(team.team_scratch(0), outlets.outputs * copies)) {
    for (int entry = team.team_rank(); entry < outlets.outputs * copies; entry += team.team_size())
      parts_[entry] = Fold::start(fused);
  }

  template <class Batch>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Batch& batch) {
    const int copy = team_.team_rank() & (copies_ - 1);
    for (int turn = 0; turn < team_.team_size(); turn += copies_) {
      team_.team_barrier();
      if (team_.team_rank() != turn + copy) continue;
      for (int index = 0; index < Batch::size; ++index) {
        const int output = batch.outputs[index];
        if (output < 0) continue;
        Fold::add(fused_, parts_[output * copies_ + copy], outlets_.shared(output), batch.values[index],
                  batch.positions[index]);
      }
    }
  }

  KOKKOS_FUNCTION void finish() {
    team_.team_barrier();
    for (int output = team_.team_rank(); output < outlets_.outputs; output += team_.team_size()) {
      // Each output begins at another copy, so that neighbouring threads read different banks.
      Part part = Fold::start(fused_);
      for (int copy = output; copy < output + copies_; ++copy)
        Fold::merge(fused_, part, outlets_.shared(output), parts_[output * copies_ + (copy & (copies_ - 1))]);
      outlets_.parts[output] = part;
    }
  }

 private:
  const Member& team_;
  const Fusion& fused_;
  Outlets<Fusion> outlets_;
  int copies_;
  Part* parts_;
};

/// For many outputs. A thread adds up its cells for as long as they have one output, and then sends that part
/// on. Counts, extrema and exact totals go by atomics to a table that the teams share. For any other reducer
/// each team has a table, and each output there belongs to one of its threads: a sender marks itself in the
/// owner's mask, and the owner merges the parts in the order of the bits.
template <class Member, class Fusion, class Shared = typename Fusion::state_type>
class SingleTable {
  using Fold = ThreadFold<Fusion>;
  using Part = typename Fold::Part;
  using Mask = std::uint32_t;
  static constexpr int mask_bits = 32;

  struct Parcel {
    Part part;
    int output;
  };

  KOKKOS_FUNCTION static int masks_for(int team_size) {
    return (team_size + mask_bits - 1) / mask_bits * team_size;
  }

 public:
  static std::size_t scratch_bytes(int team_size) {
    return Fold::atomic ? 0 : scratch_for<Parcel>(team_size) + scratch_for<Mask>(masks_for(team_size));
  }

  KOKKOS_FUNCTION SingleTable(const Member& team, const Fusion& fused, const Outlets<Fusion, Shared>& outlets,
                              [[maybe_unused]] int scratch_level)
      : team_(team), fused_(fused), outlets_(outlets), part_(Fold::start(fused)) {
    if constexpr (!Fold::atomic) {
      const int threads = team.team_size();
      parcels_ = take_scratch<Parcel>(team.team_scratch(scratch_level), threads);
      masks_ = take_scratch<Mask>(team.team_scratch(scratch_level), masks_for(threads));
      while (2 * owners_ <= threads) owners_ *= 2;
      for (int mask = team.team_rank(); mask < masks_for(threads); mask += threads) masks_[mask] = 0;
      team.team_barrier();
    }
  }

  template <class Batch>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Batch& batch) {
    for (int index = 0; index < Batch::size; ++index) {
      int output = batch.outputs[index];
      if constexpr (Fold::atomic && Fold::spills)
        output = output - outlets_.first < outlets_.outputs ? output - outlets_.first : -1;
      const bool changes = output >= 0 && output != output_;
      send(changes ? output_ : -1);
      if (changes) {
        output_ = output;
        part_ = Fold::start(fused_);
      }
      if (output >= 0)
        Fold::add(fused_, part_, outlets_.shared(output), batch.values[index], batch.positions[index]);
    }
  }

  KOKKOS_FUNCTION void finish() { send(output_); }

 private:
  /// A thread with a negative `output` sends nothing.
  KOKKOS_FORCEINLINE_FUNCTION void send(int output) {
    if constexpr (Fold::atomic) {
      if (output >= 0) Fold::flush(fused_, outlets_.states[output], part_);
    } else {
      const int thread = team_.team_rank();
      const int threads = team_.team_size();
      if (output >= 0) {
        parcels_[thread] = {part_, output};
        Kokkos::atomic_or(&masks_[thread / mask_bits * threads + (output & (owners_ - 1))],
                          Mask{1} << static_cast<unsigned>(thread % mask_bits));
      }
      team_.team_barrier();
      for (int first = 0, mask = thread; first < threads; first += mask_bits, mask += threads) {
        for (Mask senders = masks_[mask]; senders != 0; senders &= senders - 1) {
          const Parcel& parcel = parcels_[first + Kokkos::Experimental::countr_zero_builtin(senders)];
          Fold::merge(fused_, outlets_.parts[parcel.output], outlets_.shared(parcel.output), parcel.part);
        }
        masks_[mask] = 0;
      }
      team_.team_barrier();
    }
  }

  const Member& team_;
  const Fusion& fused_;
  Outlets<Fusion, Shared> outlets_;
  /// The thread's cells since its output last changed.
  Part part_;
  int output_ = -1;
  /// How many threads own outputs, a power of two.
  int owners_ = 1;
  Parcel* parcels_ = nullptr;
  Mask* masks_ = nullptr;
};

}  // namespace blockfold::detail::team
