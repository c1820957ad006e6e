#pragma once

#include <Kokkos_Core.hpp>
#include <Kokkos_ScatterView.hpp>
#include <string>

#include "device_cub.hpp"
#include "device_rivals.hpp"

// The rivals of a grouped call on the device. Each leaves its results there, and waits for them.

namespace bench {

using FlatRange = Kokkos::RangePolicy<Kokkos::IndexType<unsigned>>;

struct Adding {
  using Scatter = Kokkos::Experimental::ScatterSum;
  using Reducer = Kokkos::Sum<double>;

  template <class T>
  KOKKOS_FUNCTION T operator()(T a, T b) const {
    return a + b;
  }
  KOKKOS_FUNCTION static void atomically(double& total, double value) { Kokkos::atomic_add(&total, value); }
};

/// For values that are not negative, so that outputs can start as zeros.
struct Maximising {
  using Scatter = Kokkos::Experimental::ScatterMax;
  using Reducer = Kokkos::Max<double>;

  KOKKOS_FUNCTION double operator()(double a, double b) const { return a > b ? a : b; }
  KOKKOS_FUNCTION static void atomically(double& total, double value) { Kokkos::atomic_max(&total, value); }
};

struct KeyedValue {
  unsigned output;
  double value;
};

template <class Scatter, class Cells>
struct ScatterCells {
  Scatter scatter;
  Cells cells;

  KOKKOS_FUNCTION void operator()(unsigned index) const {
    const KeyedValue cell = cells.keyed(index);
    scatter.access()(cell.output).update(cell.value);
  }
};

/// A flat range over `count` cells, each of which is `cells.keyed(index)`. On a GPU it uses atomics.
template <class Combine = Adding, class Cells>
Run scatter_view_rival(const Line& outputs, unsigned count, const Cells& cells) {
  using Scatter = Kokkos::Experimental::ScatterView<double*, Line::array_layout, Line::device_type,
                                                    typename Combine::Scatter>;
  return {"ScatterView", "", [=, scatter = Scatter(outputs)]() mutable {
            const Kokkos::DefaultExecutionSpace device;
            Kokkos::deep_copy(device, outputs, 0);
            scatter.reset_except(device, outputs);
            Kokkos::parallel_for("rival", FlatRange(0, count), ScatterCells<Scatter, Cells>{scatter, cells});
            scatter.contribute_into(device, outputs);
            device.fence("rival");
            return Results{};
          }};
}

/// Cells in `count` segments of one `length`, each within one output: `cells.value(segment, n)` belongs to
/// `cells.output(segment)`. If there are as many segments as outputs, those numbers are the same.
template <class Combine, class Cells>
struct Segments {
  using Team = Kokkos::TeamPolicy<>::member_type;

  Line outputs;
  unsigned count;
  unsigned length;
  Cells cells;

  KOKKOS_FUNCTION bool share_outputs() const { return count != outputs.size(); }

  KOKKOS_FUNCTION KeyedValue keyed(unsigned index) const {
    return {cells.output(index / length), cells.value(index / length, index % length)};
  }

  KOKKOS_FUNCTION void deliver(unsigned segment, double total) const {
    if (share_outputs()) {
      Combine::atomically(outputs(cells.output(segment)), total);
    } else {
      outputs(segment) = total;
    }
  }

  KOKKOS_FUNCTION void operator()(unsigned segment) const {
    double total = 0;
    for (unsigned n = 0; n < length; ++n) total = Combine{}(total, cells.value(segment, n));
    deliver(segment, total);
  }

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const auto segment = static_cast<unsigned>(team.league_rank());
    double total = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, length),
        [&](unsigned n, double& part) { part = Combine{}(part, cells.value(segment, n)); },
        typename Combine::Reducer(total));
    if (team.team_rank() == 0) deliver(segment, total);
  }

  /// `queue()` delivers every segment.
  template <class Queue>
  Run rival(const std::string& column, const std::string& variant, const Queue& queue) const {
    return {column, variant, [queue, outputs = outputs, shared = share_outputs()] {
              const Kokkos::DefaultExecutionSpace device;
              if (shared) Kokkos::deep_copy(device, outputs, 0);
              queue();
              device.fence("rival");
              return Results{};
            }};
  }
};

#ifdef KOKKOS_ENABLE_CUDA
template <class All>
struct SegmentValue {
  All all;

  KOKKOS_FUNCTION double operator()(int index) const { return all.keyed(index).value; }
};

struct SegmentStart {
  int length;

  KOKKOS_FUNCTION int operator()(int segment) const { return segment * length; }
};

template <class All>
struct DeliverTotals {
  All all;
  Line totals;

  KOKKOS_FUNCTION void operator()(unsigned segment) const { all.deliver(segment, totals(segment)); }
};

template <class Combine, class Cells>
Run cub_segments(const Segments<Combine, Cells>& all) {
  using All = Segments<Combine, Cells>;
  const Line totals = all.share_outputs() ? Line("totals", all.count) : all.outputs;
  const auto reduce = with_cub_scratch([=](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    const auto starts = values_of(SegmentStart{static_cast<int>(all.length)});
    return cub::DeviceSegmentedReduce::Reduce(scratch, bytes, values_of(SegmentValue<All>{all}),
                                              totals.data(), static_cast<int>(all.count), starts, starts + 1,
                                              Combine{}, 0.0, stream);
  });
  return all.rival("CUB", "", [=] {
    reduce();
    if (all.share_outputs())
      Kokkos::parallel_for("rival", FlatRange(0, all.count), DeliverTotals<All>{all, totals});
  });
}
#endif

/// Kokkos with a thread for each segment and with a team, `ScatterView`, and CUB on CUDA.
template <class Combine = Adding, class Cells>
void add_segment_rivals(Runs& runs, const Line& outputs, unsigned count, unsigned length,
                        const Cells& cells) {
  const Segments<Combine, Cells> all{outputs, count, length, cells};
  runs.push_back(
      all.rival("Kokkos", "flat", [=] { Kokkos::parallel_for("rival", FlatRange(0, count), all); }));
  runs.push_back(all.rival("Kokkos", "teams", [=] {
    Kokkos::parallel_for("rival", Kokkos::TeamPolicy<>(static_cast<int>(count), Kokkos::AUTO), all);
  }));
  runs.push_back(scatter_view_rival<Combine>(outputs, count * length, all));
#ifdef KOKKOS_ENABLE_CUDA
  runs.push_back(cub_segments(all));
#endif
}

/// The output of a key among even bins. After them come one for the keys below, and one for those above.
struct EvenBins {
  unsigned count;
  double lower;
  double upper;
  double scale = count / (upper - lower);

  KOKKOS_FUNCTION unsigned operator()(double key) const {
    return key < lower ? count : key >= upper ? count + 1 : static_cast<unsigned>((key - lower) * scale);
  }
};

}  // namespace bench
