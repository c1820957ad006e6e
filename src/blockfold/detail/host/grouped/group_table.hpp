#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

#include <blockfold/detail/host/fold/aggregators.hpp>
#include <blockfold/detail/host/grouped/short_stretches.hpp>
#include <blockfold/detail/host/grouped/window_rows.hpp>

namespace blockfold::detail::host {

/// Adds values of one span to a panel's states, for any grouping. Lanes run along a long stretch of values
/// for one output, in the aggregators that an ungrouped call uses, and otherwise across the outputs. Only
/// `add_carefully` and the aggregators take cells that are not moderate.
template <class Fusion, class T, class Walk, bool Masked>
class GroupTable {
  using State = typename Fusion::state_type;
  using Position = OfModerateCell<LazyPosition<Walk>>;
  using OwnAggregators = Aggregators<LeavesOf<Fusion>>;

 public:
  using value_type = T;
  static constexpr bool masked = Masked;

  static constexpr bool small = sizeof(State) <= 32;

  /// One plain sum, which is cheap enough for middling stretches without the aggregators.
  static constexpr bool lone_sum = sizeof(State) <= 8 && OwnAggregators::wanted == simd::want_sum;

  /// A stretch of this many values repays the cost of setting up the aggregators.
  static constexpr int long_stretch = (lone_sum ? 12 : 3) * packet_cells;

  /// `room` is for the aggregators.
  GroupTable(const Fusion& fused, State* states, const Walk& walk, void* room)
      : fused_(&fused), states_(states), walk_(&walk), room_(room) {}

  [[gnu::always_inline]] static int offset_of([[maybe_unused]] const Tile<T>& tile, int index) {
    if constexpr (Masked) {
      return tile.offsets[index];
    } else {
      return index;
    }
  }

  // These go straight to the states, so the aggregators must be closed unless order does not matter.

  [[gnu::always_inline]] void add(int output, const Tile<T>& tile, int index) const {
    fused_->add(states_[output], tile[index], position(tile, index));
  }

  [[gnu::always_inline]] void in_turn(const Tile<T>& tile, int index, int end, int output) const {
    if constexpr (sizeof(State) <= 64) {
      State state = states_[output];
      if constexpr (lone_sum) {
        if (end - index >= packet_cells && (index % packet_cells == 0 || end - index >= 2 * packet_cells))
          index = add_packets(state, tile, index, end);
      }
      for (; index < end; ++index) fused_->add(state, tile[index], position(tile, index));
      states_[output] = state;
    } else {
      for (; index < end; ++index) add(output, tile, index);
    }
  }

  [[gnu::noinline]] void in_turn(const Tile<T>& source, const ShortStretches& stretches) const {
    const Tile<T> tile = source;
    stretches.for_each([&](int begin, int end, int output) {
      tile.prefetch(begin / packet_cells);
      if constexpr (small && !is_columnar<T>) {
        if (tile.lie_together(begin, end - 1)) {
          const T* const cells = &tile[begin];
          State state = states_[output];
          BLOCKFOLD_UNROLL(1)
          for (int step = 0; step < end - begin; ++step)
            fused_->add(state, cells[step], position(tile, begin + step));
          states_[output] = state;
          return;
        }
      }
      for (int index = begin; index < end; ++index) add(output, tile, index);
    });
  }

  /// Whole packets to consecutive outputs.
  [[gnu::always_inline]] void in_lanes(const Tile<T>& tile, int packet, int packets, int output) const {
    State* states = states_ + output;
    for (const int end = packet + packets; packet < end; ++packet, states += packet_cells) {
      tile.prefetch(packet);
      add_packet(states, tile.packet(packet), tile.first + packet * packet_cells);
    }
  }

  /// The same for rows, from `index` up to `end`.
  [[gnu::noinline, gnu::flatten]] void in_rows(const Tile<T>& source, unsigned index, unsigned end,
                                               int output, RowOutputs rows) const {
    const Tile<T> tile = source;
    for (std::int64_t first = output; index < end;) {
      State* states = states_ + first;
      const unsigned row_end = index + rows.cells;
      do {
        auto packet = static_cast<int>(index / packet_cells);
        const unsigned skipped = index % packet_cells;
        if (skipped == 0) {
          for (; index + packet_cells <= row_end; index += packet_cells, ++packet) {
            tile.prefetch(packet);
            add_packet(states, tile.packet(packet), tile.first + index);
            states += packet_cells;
          }
          if (index == row_end) [[likely]]
            break;
          tile.prefetch(packet);
        }
        const unsigned count = std::min(packet_cells - skipped, row_end - index);
        add_lanes(states, count, tile.packet(packet) + skipped, tile.first + index);
        states += count;
        index += count;
      } while (index < row_end);
      if (--rows.left == 0) {
        rows.left = rows.window;
        first += rows.step;
      }
    }
  }

  /// One packet to the states from `states` on. Its first cell is at `place`.
  template <class Cells>
  void add_packet(State* __restrict states, Cells cells, std::int64_t place) const {
    if constexpr (sizeof(State) <= 8) {
      BLOCKFOLD_INDEPENDENT
      BLOCKFOLD_UNROLL(2)
      for (int lane = 0; lane < packet_cells; ++lane) add_lane(states, lane, cells, place);
    } else {
      // Vectors would spend longer taking the states apart than adding to them.
      BLOCKFOLD_UNROLL(16)
      for (int lane = 0; lane < packet_cells; ++lane) add_lane(states, lane, cells, place);
    }
  }

  /// The aggregators stay open for as long as the values go on to one output, and begin at whole packets.
  [[gnu::noinline]] void along(const Tile<T>& tile, int begin, int end, int output) {
    if (output != open_ || begin % packet_cells != 0) {
      close();
      const int head_end =
          end - begin < long_stretch ? end : (begin + packet_cells - 1) / packet_cells * packet_cells;
      in_turn(tile, begin, head_end, output);
      if (head_end == end) return;
      begin = head_end;
    }
    open(output).add(*fused_, tile.slice(begin, end), *walk_);
  }

  [[gnu::noinline]] void add_carefully(int output, const Tile<T>& tile, int index) {
    close();
    fused_->add(states_[output], tile[index], LazyPosition<Walk>(position(tile, index)));
  }

  /// A whole tile, with an output for each value. Neighbours go to different copies of the states, `pitch`
  /// apart, so that none waits for the one before. `prefetch(packet)` is for the keys.
  template <class Prefetch>
  void scatter(const Tile<T>& tile, const int* outputs, std::ptrdiff_t pitch, const Prefetch& prefetch) {
    const int packets = tile.size / packet_cells;
    for (int packet = 0; packet < packets;) {
      const int* const first = outputs + packet * packet_cells;
      const int run = equal_packets(first, packets - packet);
      if (run * packet_cells >= long_stretch) {
        along(tile, packet * packet_cells, (packet + run) * packet_cells, *first);
        packet += run;
        continue;
      }
      close();
      tile.prefetch(packet);
      prefetch(packet);
      scatter_packet(tile.packet(packet), first, pitch, tile, packet * packet_cells);
      ++packet;
    }
    if (packets * packet_cells < tile.size) close();
    for (int index = packets * packet_cells; index < tile.size; ++index) add(outputs[index], tile, index);
  }

  /// The aggregators for an output, which are new unless they were its already.
  OwnAggregators& open(int output) {
    if (output != open_) {
      close();
      aggregators_ = new (room_) OwnAggregators(*fused_, 0);
      open_ = output;
    }
    return *aggregators_;
  }

  bool is_open() const { return open_ >= 0; }

  /// Moves what the aggregators hold to the states.
  void close() {
    if (is_open()) store();
  }

 private:
  [[gnu::always_inline]] Position position(const Tile<T>& tile, int index) const {
    return {{*walk_, tile.first + offset_of(tile, index)}};
  }

  /// Adds values up to the end of the last whole packet, in lanes, and returns where that is.
  int add_packets(State& state, const Tile<T>& tile, int index, int end) const {
    constexpr int half = packet_cells / 2;
    State lanes[half] = {};
    for (; index % packet_cells != 0; ++index) fused_->add(state, tile[index], position(tile, index));
    for (; index + packet_cells <= end; index += packet_cells) {
      const auto cells = tile.packet(index / packet_cells);
      BLOCKFOLD_UNROLL(2)
      for (int lane = 0; lane < half; ++lane) {
        fused_->add(lanes[lane], cells[lane], 0);
        fused_->add(lanes[lane], cells[lane + half], 0);
      }
    }
    for (int width = half / 2; width > 0; width /= 2) {
      for (int lane = 0; lane < width; ++lane) fused_->merge(lanes[lane], lanes[lane + width]);
    }
    fused_->merge(state, lanes[0]);
    return index;
  }

  template <class Cells>
  [[gnu::always_inline]] void add_lane(State* states, int lane, Cells cells, std::int64_t place) const {
    fused_->add(states[lane], cells[lane], Position{{*walk_, place + lane}});
  }

  /// Part of a packet.
  template <class Cells>
  void add_lanes(State* __restrict states, int lanes, Cells cells, std::int64_t place) const {
    BLOCKFOLD_INDEPENDENT
    for (int lane = 0; lane < lanes; ++lane) add_lane(states, lane, cells, place);
  }

  template <class Cells>
  [[gnu::always_inline]] void scatter_packet(Cells cells, const int* outputs, std::ptrdiff_t pitch,
                                             const Tile<T>& tile, int first) const {
    State* const states = states_;
    for (int lane = 0; lane < packet_cells; ++lane)
      fused_->add((states + lane % 4 * pitch)[outputs[lane]], cells[lane], position(tile, first + lane));
  }

  /// How many whole packets have only the first output.
  static int equal_packets(const int* outputs, int packets) {
    if (packets * packet_cells < long_stretch || outputs[0] != outputs[long_stretch - 1]) return 0;
    int run = 0;
    for (; run < packets; ++run) {
      int differences = 0;
      for (int lane = 0; lane < packet_cells; ++lane)
        differences |= outputs[run * packet_cells + lane] ^ outputs[0];
      if (differences != 0) break;
    }
    return run;
  }

  [[gnu::noinline]] void store() {
    aggregators_->close();
    State state = fused_->identity();
    aggregators_->store(*fused_, state);
    fused_->merge(states_[open_], state);
    open_ = -1;
  }

  const Fusion* fused_;
  State* states_;
  const Walk* walk_;
  void* room_;
  OwnAggregators* aggregators_ = nullptr;
  /// The output that the aggregators are for, or -1.
  int open_ = -1;
};

}  // namespace blockfold::detail::host
