#include "cli/tally/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "cli/tally/across_ranks.hpp"
#include "cli/tally/extreme.hpp"
#include "cli/tally/integer_totals.hpp"
#include "cli/tally/real_totals.hpp"

namespace cli {
namespace {

/// All that one thread has seen, as plain data.
struct Totals {
  std::int64_t count = 0;
  std::int64_t nans = 0;
  std::int64_t infinities = 0;
  Extreme least{false};
  Extreme greatest{true};
  IntegerTotals integers;
  RealTotals reals;

  void add(Workers::Room& room, const Field& field, const Batch& batch, bool by_volume) {
    const Numbers numbers = batch.column.numbers;
    const std::int64_t* const whole = batch.column.integers.data();
    const auto [low, high] = numbers == Numbers::real
                                 ? inspect(room, Cells(batch.column.values.data(), batch.size))
                             : numbers == Numbers::signed_integer
                                 ? integers.add(whole, batch.size)
                                 : integers.add(reinterpret_cast<const std::uint64_t*>(whole), batch.size);
    count += batch.size;
    least.offer(field, batch, low);
    greatest.offer(field, batch, high);
    if (batch.column.is_extended) reals.add_remainders(batch.column, batch.size);
    if (numbers == Numbers::real || by_volume)
      reals.add(room, batch.column.values.data(), by_volume ? batch.volumes.data() : nullptr, batch.size);
  }

  /// Counts the cells that are not finite, and returns the indices of the extremes.
  std::pair<std::int64_t, std::int64_t> inspect(Workers::Room& room, const Cells& values) {
    const auto [low, high] =
        blockfold::reduce(room.instance, room.workspace, values, blockfold::ArgMin{}, blockfold::ArgMax{});
    if (!std::isfinite(low.value) || !std::isfinite(high.value)) {
      const std::span cells(values.data(), values.size());
      nans += std::ranges::count_if(cells, [](double cell) { return std::isnan(cell); });
      infinities += std::ranges::count_if(cells, [](double cell) { return std::isinf(cell); });
    }
    return {low.index[0], high.index[0]};
  }

  void merge(const Field& field, const Totals& other) {
    count += other.count;
    nans += other.nans;
    infinities += other.infinities;
    least.merge(field, other.least);
    greatest.merge(field, other.greatest);
    integers.merge(other.integers);
    reals.merge(other.reals);
  }

  Statistics finish(const Field& field, Numbers numbers, bool by_volume) const {
    Statistics result;
    result.count = count;
    result.nans = nans;
    result.infinities = infinities;
    result.argmin = least.site(field);
    result.argmax = greatest.site(field);
    result.min.real = count > 0 ? least.value() : std::numeric_limits<double>::infinity();
    result.max.real = count > 0 ? greatest.value() : -std::numeric_limits<double>::infinity();
    if (numbers == Numbers::real) {
      reals.finish(result);
    } else {
      integers.finish(result);
      if (count > 0)
        std::tie(result.min.integer, result.max.integer) = std::pair(least.integer(), greatest.integer());
    }
    if (by_volume) result.by_volume = reals.by_volume();
    return result;
  }
};

}  // namespace

Statistics measure(const Run& run, const Sweep& sweep, bool by_volume,
                   const std::optional<Transform>& transform) {
  const Field& field = sweep.field();
  std::vector<Totals> totals(run.workers.count());
  sweep.pass([&](int worker, Batch& batch) {
    if (transform) transform->apply(worker, batch);
    if (by_volume) batch.find_volumes();
    batch.compact();
    if (batch.size > 0) totals[worker].add(run.workers.room(worker), field, batch, by_volume);
  });
  for (int worker = 1; worker < run.workers.count(); ++worker) totals[0].merge(field, totals[worker]);
  merge_across(run.ranks, std::span(totals.data(), 1),
               [&](Totals& all, const Totals& later) { all.merge(field, later); });
  return totals[0].finish(field, transform ? transform->numbers : sweep.numbers(), by_volume);
}

}  // namespace cli
