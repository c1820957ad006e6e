#include "cli/commands/compare.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>

#include "cli/formats/guard.hpp"
#include "cli/stream/counterpart.hpp"
#include "cli/stream/records.hpp"
#include "cli/tally/across_ranks.hpp"

namespace cli {
namespace {

/// |a − b|, except that NaN is no distance from NaN, nor an infinity from itself.
template <class Real>
Real distance_between(Real a, Real b) {
  return a == b || (std::isnan(a) && std::isnan(b)) ? 0 : std::fabs(a - b);
}

template <class Real>
bool is_tolerated(Real distance, Real reference, const Options& options) {
  return distance == 0 ||
         (std::isfinite(distance) && distance <= options.atol + options.rtol * std::fabs(reference));
}

/// Replaces a batch's values by their distances from `other`'s, and returns how many are beyond the
/// tolerance.
std::int64_t subtract(Batch& batch, const Column& other, bool is_reference, const Options& options,
                      Numbers result) {
  Column& own = batch.column;
  const bool are_doubles = own.has_only_doubles() && other.has_only_doubles();
  std::int64_t beyond = 0;
  for (std::int64_t index = 0; index < batch.size; ++index) {
    double distance = distance_between(own.values[index], other.values[index]);
    bool agree = is_tolerated(distance, (is_reference ? own : other).values[index], options);
    if (!are_doubles || std::isinf(distance)) {
      const long double gap = distance_between(own.exact(index), other.exact(index));
      agree = is_tolerated(gap, (is_reference ? own : other).exact(index), options);
      distance = static_cast<double>(gap);
      if (result != Numbers::real)
        own.integers[index] = static_cast<std::int64_t>(static_cast<std::uint64_t>(gap));
    }
    beyond += !agree && batch.mask.keeps(index) ? 1 : 0;
    own.values[index] = distance;
  }
  own.numbers = result;
  own.is_extended = false;
  return beyond;
}

Row row_of(const Statistics& result, std::int64_t beyond, const Grid& grid) {
  Row row{{"count", Value::integer(result.count)},
          {"beyond", Value::integer(beyond)},
          {"l1", value_of(result.l1)},
          {"l2", Value::real(result.l2)},
          {"linf", result.count > 0 ? value_of(result.max) : Value::real(0)}};
  if (result.by_volume)
    row.insert(row.end(), {{"volume_l1", Value::real(result.by_volume->l1)},
                           {"volume_l2", Value::real(result.by_volume->l2)}});
  add_site(row, "argmax", grid, result.max.real != 0 ? result.argmax : std::nullopt);
  std::erase_if(row, [](const Row::value_type& item) { return item.first == "argmax_block"; });
  return row;
}

/// `pair(visit)` gives it the numbers, and returns any mismatch.
template <class Pair>
Comparison compare_pairs(const Options& options, const Pair& pair) {
  Comparison result;
  long double largest = 0;
  result.mismatch = pair([&](long double first, long double reference) {
    const long double distance = distance_between(first, reference);
    ++result.count;
    result.beyond += is_tolerated(distance, reference, options) ? 0 : 1;
    if (std::isnan(distance) || distance > largest) largest = distance;
  });
  result.row = {{"count", Value::integer(result.count)},
                {"beyond", Value::integer(result.beyond)},
                {"linf", Value::real(static_cast<double>(largest))}};
  return result;
}

}  // namespace

Comparison compare_fields(const Run& run, const Side& first, const Side& reference) {
  // Small blocks are cheap to gather into a large one's pieces, but each would decode a large one's chunk
  // again.
  const bool by_reference = cells_in(reference.field->sizes) > cells_in(first.field->sizes);
  const Side& leader = by_reference ? reference : first;
  const Side& follower = by_reference ? first : reference;
  const Field own = with_axes_of(*leader.field, *follower.field);
  const Field other = with_axes_of(*follower.field, *leader.field);
  const Sweep sweep(run, *leader.source, own, true);
  std::optional<Counterpart> counterpart;
  run.ranks.together([&] { counterpart.emplace(own, follower.source->file(), other, run.options); });
  Comparison comparison;
  comparison.mismatch =
      std::max(own.precision.digits, other.precision.digits) > std::numeric_limits<long double>::digits
          ? "its type is too wide"
          : counterpart->mismatch();
  if (!comparison.mismatch.empty()) return comparison;

  blame(first.source->path() + " or " + reference.source->path());
  const bool is_whole = sweep.numbers() != Numbers::real && sweep.numbers() == counterpart->numbers() &&
                        !own.packing.may_lack_values() && !other.packing.may_lack_values();
  const Numbers numbers = is_whole ? Numbers::unsigned_integer : Numbers::real;
  std::vector<Counterpart::Room> rooms(run.workers.count());
  std::vector<std::int64_t> beyond(run.workers.count());
  const auto transform = [&](int worker, Batch& batch) {
    counterpart->read(batch, rooms[worker]);
    beyond[worker] += subtract(batch, rooms[worker].column, by_reference, run.options, numbers);
  };
  const Statistics result = measure(run, sweep, has_volumes(run, *own.grid), Transform{numbers, transform});
  for (const std::int64_t more : beyond) comparison.beyond += more;
  merge_across(run.ranks, std::span(&comparison.beyond, 1),
               [](std::int64_t& all, std::int64_t later) { all += later; });
  comparison.count = result.count;
  comparison.row = row_of(result, comparison.beyond, *own.grid);
  return comparison;
}

Comparison compare_stored(const Options& options, const Stored& first, const Stored& reference) {
  blame(first.file().name() + " or " + reference.file().name());
  return compare_pairs(options, [&](const auto& visit) { return pair_numbers(first, reference, visit); });
}

Comparison compare_numbers(const Options& options, long double first, long double reference) {
  return compare_pairs(options, [&](const auto& visit) {
    visit(first, reference);
    return "";
  });
}

}  // namespace cli
