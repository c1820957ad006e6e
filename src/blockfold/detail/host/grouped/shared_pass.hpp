#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <type_traits>

#include <blockfold/core/workspace.hpp>
#include <blockfold/detail/host/grouped/mappers.hpp>
#include <blockfold/detail/host/grouped/panel_states.hpp>
#include <blockfold/detail/host/grouped/small_windows.hpp>
#include <blockfold/detail/host/schedule.hpp>

// With keys, any thread may meet any output. If the reducers give the same bits in any order, the threads can
// share one table instead of keeping a copy each. It is cut into stripes with a lock each. A thread collects
// its cells in a bucket for each stripe, and so takes a lock once for many cells.

namespace blockfold::detail::host {

template <class Leaf>
using NeedsOrder = std::bool_constant<Leaf::rounds || !Leaf::commutative || Locates<Leaf>::value>;

/// A bucket keeps neither the order of its cells nor their positions. Several buckets share a tile's buffer,
/// so that must be of the full size.
template <class F, class Fusion, class Partition>
concept MayShareTable = Partition::scatters && !any_leaf<NeedsOrder, Fusion>() &&
                        tile_cells<typename F::value_type> == max_tile_cells;

/// One pass over a field, for a partition by keys that `suits` it.
template <Traversal Order, class F, class Fusion, class Partition, class Sink>
class SharedPass {
  using T = typename F::value_type;
  using Cells = BoxOf<typename F::domain_type>;
  using States = PanelStates<Fusion>;
  using RestState = typename States::RestState;

  static constexpr int most_stripes = 128;
  static constexpr int bucket_cells = 256;
  static constexpr int tile_buckets = max_tile_cells / bucket_cells;

  struct alignas(128) Stripe {
    States panel;
    std::mutex mutex;
    bool begun = false;

    Stripe(RestState* room, std::int64_t outputs, const PlaneSource& source)
        : panel(room, outputs, 1, source) {}
  };

  struct alignas(128) alignas(RestState) alignas(TileBuffer<T>) Worker {
    TileBuffer<T> buffer;
    TileBuffer<T> values[most_stripes / tile_buckets];
    /// Counted from the stripe's first. Buckets fill at the same rate, so they must not be a power of two
    /// apart.
    int outputs[most_stripes][bucket_cells + packet_cells];
    std::array<int, most_stripes> sizes;

    auto bucket(unsigned stripe) {
      return values[stripe / tile_buckets].cursor() + stripe % tile_buckets * bucket_cells;
    }
  };

 public:
  /// A copy of the table for each thread is quicker. So the table is shared only if one copy is too large for
  /// a core's cache, and the copies of one output together take more than a cache line.
  static bool suits(const F& field, const Partition& partition, int threads) {
    constexpr auto bytes = static_cast<std::int64_t>(States::output_bytes(1));
    const std::int64_t copies = workers_for(field, threads);
    return copies > 1 && copies * bytes > 64 && partition.outputs() * bytes > (1 << 19);
  }

  SharedPass(const F& field, const Fusion& fused, const Partition& partition, const Sink& sink)
      : field_(&field),
        fused_(&fused),
        partition_(&partition),
        sink_(&sink),
        rest_(States::Parts::rest(fused)),
        // The output that follows the last is for the cells that have none.
        shift_(static_cast<unsigned>(
            std::bit_width(static_cast<std::uint64_t>(partition.outputs()) / most_stripes))),
        stripe_count_(static_cast<int>(partition.outputs() >> shift_) + 1) {}

  template <class Execution>
  void run(const std::string& label, const Execution& execution, Arenas& arenas) {
    count_ = workers_for(*field_, threads_of(execution));
    const std::int64_t stripe_room = divide_up(std::int64_t{sizeof(Stripe)} * stripe_count_, sizeof(Worker));
    const std::int64_t state_room =
        divide_up(std::int64_t{States::rest_bytes} * stripe_count_ * stripe_outputs(), sizeof(Worker));
    workers_ = arenas.host.reserve<Worker>(execution, count_ + stripe_room + state_room);
    stripes_ = reinterpret_cast<Stripe*>(workers_ + count_);
    auto* const states = reinterpret_cast<RestState*>(workers_ + count_ + stripe_room);

    PlaneLender lender(arenas.growing);
    for (int stripe = 0; stripe < stripe_count_; ++stripe) {
      new (stripes_ + stripe) Stripe(States::Parts::has_rest ? states + stripe * stripe_outputs() : nullptr,
                                     stripe_outputs(), lender.source());
    }
    const auto destroy = [this](Stripe* stripes) { std::destroy_n(stripes, stripe_count_); };
    const std::unique_ptr<Stripe, decltype(destroy)> guard(stripes_, destroy);
    on_workers(label, execution, count_, [this](int worker) { work(worker); });
    on_workers(label, execution, count_, [this](int worker) { deliver(worker); });
  }

 private:
  static int workers_for(const F& field, int threads) {
    return static_cast<int>(std::clamp<std::int64_t>(domain_of(field).size() / max_tile_cells, 1, threads));
  }

  std::int64_t stripe_outputs() const { return std::int64_t{1} << shift_; }

  void work(int index) const {
    Worker& worker = workers_[index];
    worker.sizes.fill(0);
    const std::int64_t cells = domain_of(*field_).size();
    const auto boundary = [&](int share) {
      return share == count_ ? cells : share_begin(cells, count_, share) / packet_cells * packet_cells;
    };
    spans_between<true, Order>(
        domain_of(*field_), boundary(index), boundary(index + 1),
        [&](const Cells& box, std::int64_t place, std::int64_t count) {
          with_walk_of<Order>(*field_, box, [&](const auto& walk) {
            Tiles<F, Order> tiles(*field_, walk, place, worker.buffer);
            Mapper<Order, Partition> mapper(*partition_, box, walk, {place, 0, 0, partition_->outputs(), 0});
            for (; count > 0; count -= max_tile_cells) {
              const auto size = static_cast<int>(std::min<std::int64_t>(count, max_tile_cells));
              const Tile<T> tile = tiles.next(size);
              TileBuffer<int> outputs;
              mapper.find(tile, size, outputs);
              collect(worker, tile, outputs.cursor(), mapper);
            }
          });
        });
    // Each worker begins at another stripe, so that none waits.
    for (int turn = 0; turn < stripe_count_; ++turn)
      empty(worker, (turn + index * stripe_count_ / count_) % stripe_count_);
  }

  /// A bucket always has room for a packet.
  void collect(Worker& worker, const Tile<T>& tile, const int* outputs,
               const Mapper<Order, Partition>& mapper) const {
    const unsigned shift = shift_;
    const auto within = static_cast<int>(stripe_outputs() - 1);
    const auto filled = [&](unsigned stripe, int size) {
      worker.sizes[stripe] = size;
      if (size > bucket_cells - packet_cells) empty(worker, stripe);
    };
    for (int first = 0; first < tile.size; first += packet_cells) {
      const int count = std::min(packet_cells, tile.size - first);
      const auto cells = tile.packet(first / packet_cells);
      const int* const each = outputs + first;
      int differences = ~0;
      if (count == packet_cells) {
        tile.prefetch(first / packet_cells);
        mapper.prefetch(first / packet_cells);
        differences = 0;
        BLOCKFOLD_UNROLL(4)
        for (int lane = 0; lane < packet_cells; ++lane) differences |= each[lane] ^ each[0];
      }
      if ((differences & ~within) == 0) {
        const unsigned stripe = static_cast<unsigned>(each[0]) >> shift;
        const int size = worker.sizes[stripe];
        const auto bucket = worker.bucket(stripe) + size;
        int* const places = worker.outputs[stripe] + size;
        BLOCKFOLD_INDEPENDENT
        for (int lane = 0; lane < packet_cells; ++lane) {
          put(bucket, lane, cells[lane]);
          places[lane] = each[lane] & within;
        }
        filled(stripe, size + packet_cells);
        continue;
      }
      for (int lane = 0; lane < count; ++lane) {
        const int output = each[lane];
        const unsigned stripe = static_cast<unsigned>(output) >> shift;
        const int size = worker.sizes[stripe];
        put(worker.bucket(stripe), size, cells[lane]);
        worker.outputs[stripe][size] = output & within;
        filled(stripe, size + 1);
      }
    }
  }

  [[gnu::noinline]] void empty(Worker& worker, unsigned index) const {
    const int size = std::exchange(worker.sizes[index], 0);
    if (size == 0) return;
    const auto cells = worker.bucket(index);
    const int* const outputs = worker.outputs[index];
    Stripe& stripe = stripes_[index];
    const std::scoped_lock lock(stripe.mutex);
    begin(stripe);
    if constexpr (States::Parts::has_rest) {
      RestState* const states = stripe.panel.states;
      for (int cell = 0; cell < size; ++cell) rest_.add(states[outputs[cell]], cells[cell], NoPosition{});
    }
    if constexpr (States::Parts::tables > 0) {
      const BufferedTile<T> values(cells, size);
      States::Parts::add(*fused_, values.tile(size, 0, nullptr), {outputs, {}, {}},
                         stripe.panel.totals.data());
    }
  }

  void begin(Stripe& stripe) const {
    if (!std::exchange(stripe.begun, true)) stripe.panel.clear(rest_, stripe_outputs());
  }

  void deliver(int worker) const {
    for (int index = worker; index < stripe_count_; index += count_) {
      const std::int64_t first = index * stripe_outputs();
      begin(stripes_[index]);
      stripes_[index].panel.deliver(*fused_, *sink_, domain_of(*field_), first, 0,
                                    std::min(stripe_outputs(), partition_->outputs() - first), {});
    }
  }

  const F* field_;
  const Fusion* fused_;
  const Partition* partition_;
  const Sink* sink_;
  typename States::Rest rest_;
  /// A stripe has 2 to this power of the outputs.
  unsigned shift_;
  int stripe_count_;
  int count_ = 0;
  Worker* workers_ = nullptr;
  Stripe* stripes_ = nullptr;
};

}  // namespace blockfold::detail::host
