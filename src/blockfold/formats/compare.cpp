#include <blockfold/formats/compare.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include <blockfold/detail/formats/input.hpp>
#include <blockfold/detail/formats/quantity/subject.hpp>
#include <blockfold/detail/formats/readers/hdf5_metadata.hpp>
#include <blockfold/detail/formats/readers/netcdf.hpp>
#include <blockfold/detail/formats/readers/objects.hpp>
#include <blockfold/detail/formats/stream/counterpart.hpp>
#include <blockfold/detail/formats/stream/records.hpp>

namespace blockfold::formats {

using namespace detail;

namespace {

/// |a − b|, except that NaN is no distance from NaN, nor an infinity from itself.
double distance_between(double a, double b) {
  return a == b || (std::isnan(a) && std::isnan(b)) ? 0 : std::fabs(a - b);
}

long double distance_between(const StoredNumber& a, const StoredNumber& b) {
  return a == b || (std::isnan(a.real()) && std::isnan(b.real())) ? 0 : std::fabs(a - b);
}

template <class Real>
bool is_tolerated(Real distance, Real reference, const Tolerance& tolerance) {
  return distance == 0 || (std::isfinite(distance) &&
                           distance <= tolerance.absolute + tolerance.relative * std::fabs(reference));
}

/// One thread's.
struct Room {
  Counterpart::Room other;
  /// Only on a common grid.
  Counterpart::Room own;
  /// 1 for each cell that is beyond the tolerance, and otherwise 0.
  Buffer<double> beyond;
};

/// Replaces a column's values by their distances from the room's.
void subtract(Column& own, Room& room, std::int64_t count, bool is_reference, const Tolerance& tolerance,
              Numbers result) {
  const Column& other = room.other.column;
  const bool are_doubles = own.has_only_doubles() && other.has_only_doubles();
  double* const beyond = room.beyond.room_for(count);
  for (std::int64_t index = 0; index < count; ++index) {
    double distance = distance_between(own.values[index], other.values[index]);
    bool agree = is_tolerated(distance, (is_reference ? own : other).values[index], tolerance);
    if (!are_doubles || std::isinf(distance)) {
      const long double gap = distance_between(own.exact(index), other.exact(index));
      agree = is_tolerated(gap, (is_reference ? own : other).exact(index).real(), tolerance);
      distance = static_cast<double>(gap);
      if (result != Numbers::real) {
        const Wide difference = own.integer(index) - other.integer(index);
        own.integers[index] = static_cast<std::int64_t>(difference < 0 ? -difference : difference);
      }
    }
    beyond[index] = agree ? 0 : 1;
    own.values[index] = distance;
  }
  own.numbers = result;
  own.is_extended = false;
}

/// `pair(visit)` gives it the numbers, and returns any mismatch.
template <class Pair>
Comparison compare_pairs(const Tolerance& tolerance, const Pair& pair) {
  Comparison result;
  long double largest = 0;
  result.mismatch = pair([&](const StoredNumber& first, const StoredNumber& reference) {
    const long double distance = distance_between(first, reference);
    ++result.count;
    result.beyond += is_tolerated(distance, reference.real(), tolerance) ? 0 : 1;
    if (std::isnan(distance) || distance > largest) largest = distance;
  });
  result.largest.real = static_cast<double>(largest);
  return result;
}

Comparison compare_stored(const Stored& first, const Stored& reference, const Tolerance& tolerance) {
  return compare_pairs(tolerance, [&](const auto& visit) { return pair_numbers(first, reference, visit); });
}

/// `supply` has the model, and its transform fills `rooms`.
Comparison measure_distances(const Source& source, Supply supply, Numbers numbers,
                             const std::vector<Room>& rooms, const StreamOptions& options) {
  Comparison comparison;
  comparison.grid = supply.model->grid;
  supply.missing = Missing::kept_if_stored;
  const Subject subject(source, std::move(supply), numbers, options);
  Request request(subject);
  const auto is_beyond = [&](const Computation& cells) { return rooms[cells.worker].beyond.data(); };
  request.add("beyond", "count", "", {.where = request.derive("verdict", is_beyond)});
  const Statistics& distances = comparison.distances.emplace(measure(subject, request, true));
  comparison.count = distances.count;
  comparison.beyond = static_cast<std::int64_t>(request["beyond"].value());
  if (distances.count > 0) comparison.largest = distances.max;
  return comparison;
}

Comparison not_compared(std::string why) {
  Comparison comparison;
  comparison.mismatch = std::move(why);
  return comparison;
}

/// Why the options do not fit a common grid, or "".
std::string misfit_of(const CommonGrid& common, const std::array<Side, 2>& sides,
                      const StreamOptions& options) {
  for (const int side : {0, 1}) {
    const Grid& grid = *sides[side].field->grid;
    if (!common.averages(side)) continue;
    const std::string need = "an average needs the volumes of " + sides[side].source->path();
    if (grid.measure) return need + " as a product along the axes, and they are a field of their own";
    if (grid.has_positions && !grid.doubt.empty() && !options.trust_volumes)
      return need + ", and " + grid.doubt + "; StreamOptions::trust_volumes takes those between the faces";
  }
  for (const Bounds& bounds : options.bounds) {
    if ((bounds.by_index || !common.field().grid->has_positions) &&
        common.has_mixed_indices(sides[0].source->axis_named(common.field(), bounds.axis)))
      return "each is the coarser somewhere, so an index along " + bounds.axis + " could be either's";
  }
  return "";
}

/// Each block is cut up to suit the side that has more cells in it.
Jobs jobs_on(const Field& common, const std::vector<Counterpart>& both) {
  std::vector<Shape> shapes(common.grid->blocks());
  for (std::int64_t block = 0; block < std::ssize(shapes); ++block)
    shapes[block] = std::max(both[0].demand(block), both[1].demand(block)).second;
  return {common, std::move(shapes)};
}

Comparison compare_averages(const std::array<Side, 2>& sides, const CommonGrid& common,
                            const Tolerance& tolerance, const StreamOptions& options) {
  if (std::string why = misfit_of(common, sides, options); !why.empty()) return not_compared(std::move(why));
  std::vector<Counterpart> both;
  Supply supply{.model = &common.field()};
  sides[0].source->ranks().together([&] {
    for (const int side : {0, 1}) {
      const Counterpart& added =
          both.emplace_back(common, side, input_of(*sides[side].source), *sides[side].field);
      supply.transform_bytes += added.buffer_bytes();
      supply.needs_one_reader = supply.needs_one_reader || added.reader().needs_one_reader();
    }
  });
  const Jobs jobs = jobs_on(common.field(), both);
  supply.jobs = &jobs;
  std::vector<Room> rooms(options.workers());
  supply.transform = [&](int worker, const Batch& batch, Column& column) {
    Room& room = rooms[worker];
    both[0].read(batch, room.own);
    both[1].read(batch, room.other);
    std::swap(column, room.own.column);
    subtract(column, room, batch.size, false, tolerance, Numbers::real);
  };
  return measure_distances(*sides[0].source, std::move(supply), Numbers::real, rooms, options);
}

}  // namespace

Comparison compare_fields(const Side& first, const Side& reference, const Tolerance& tolerance,
                          const StreamOptions& options, Resolution resolution) {
  for (const Side& side : {first, reference})
    side.source->check_readable(side.source->field(side.field->name));
  const std::array fields{with_axes_of(*first.field, *reference.field),
                          with_axes_of(*reference.field, *first.field)};
  const std::array<Side, 2> sides{{{first.source, &fields.front()}, {reference.source, &fields.back()}}};
  // Small blocks are cheap to gather into a large one's pieces, but each would decode a large one's chunk
  // again.
  const bool by_reference = cells_in(reference.field->sizes) > cells_in(first.field->sizes);
  const Side& leader = sides[by_reference ? 1 : 0];
  const Side& follower = sides[by_reference ? 0 : 1];
  const Field& own = *leader.field;
  const Field& other = *follower.field;
  std::optional<Counterpart> counterpart;
  std::optional<CommonGrid> common;
  leader.source->ranks().together([&] {
    // It refuses an absurd size, before any cells are counted.
    const FieldReader reader(input_of(*leader.source), own);
    counterpart.emplace(own, input_of(*follower.source), other, tolerance);
    if (!counterpart->mismatch().empty()) common.emplace(fields[0], fields[1], tolerance);
  });
  if (std::max(own.precision.digits, other.precision.digits) > std::numeric_limits<long double>::digits)
    return not_compared("its type is too wide");
  if (common) {
    const bool nest = common->mismatch().empty();
    if (resolution == Resolution::same)
      return not_compared(counterpart->mismatch() +
                          (nest ? "; Resolution::coarser averages the finer onto the coarser" : ""));
    counterpart.reset();
    return nest ? compare_averages(sides, *common, tolerance, options) : not_compared(common->mismatch());
  }

  const bool is_whole = numbers_of(own) != Numbers::real && numbers_of(own) == numbers_of(other) &&
                        !own.packing.may_lack_values() && !other.packing.may_lack_values();
  const Numbers numbers = is_whole ? Numbers::unsigned_integer : Numbers::real;
  std::vector<Room> rooms(options.workers());
  const auto transform = [&](int worker, const Batch& batch, Column& column) {
    counterpart->read(batch, rooms[worker].other);
    subtract(column, rooms[worker], batch.size, by_reference, tolerance, numbers);
  };
  return measure_distances(*leader.source,
                           {.model = &own,
                            .transform = transform,
                            .transform_bytes = counterpart->buffer_bytes(),
                            .needs_one_reader = counterpart->reader().needs_one_reader()},
                           numbers, rooms, options);
}

Comparison compare_datasets(const Side& first, const Side& reference, const Tolerance& tolerance) {
  Comparison comparison;
  first.source->ranks().together([&] {
    const hdf5::Quiet quiet;
    const auto open = [](const Side& side) {
      return Stored::dataset(input_of(*side.source).file(), side.field->dataset);
    };
    comparison = compare_stored(open(first), open(reference), tolerance);
  });
  if (comparison.mismatch.empty() && first.field->grid->is_mesh && reference.field->grid->is_mesh)
    comparison.mismatch = compare_blocks(*first.field->grid, *reference.field->grid, tolerance);
  return comparison;
}

bool is_text(const Source& source, const Field& field) {
  if (!input_of(source).has_file()) return field.problem == "is not numeric";
  const File& file = input_of(source).file();
  const Watch watch(input_of(source).options());
  return field.type.empty() && field.failure.empty() && !field.dataset.empty() &&
         kind_of(file, field.dataset) == Object::Kind::dataset &&
         !RecordType(Stored::dataset(file, field.dataset).type()).has_numbers();
}

std::set<Attribute> numeric_attributes(const Source& source) {
  const Catalogue& contents = input_of(source).contents();
  std::set<Attribute> found;
  for (const auto& [attribute, numbers] : contents.attributes) found.insert(attribute);
  if (!contents.is_applied || !input_of(source).has_file()) return found;
  const File& file = input_of(source).file();
  std::set<std::string> unpacked;
  std::set<std::string> unreadable;
  for (const std::string& name : contents.names) {
    const Field& field = *source.find(name);
    if (field.is_reducible()) unpacked.insert(field.dataset);
    if (!field.failure.empty()) unreadable.insert(field.dataset);
  }
  const Watch watch(input_of(source).options());
  std::vector<Object> objects = objects_of(file);
  objects.push_back({"/", Object::Kind::group});
  for (const auto& [path, kind] : objects) {
    if (kind == Object::Kind::external_link || unreadable.contains(path)) continue;
    for (const std::string& name : attributes_of(file, path)) {
      if (is_dimension_attribute(name) || (unpacked.contains(path) && contents.is_applied(name))) continue;
      if (RecordType(Stored::attribute(file, path, name).type()).has_numbers()) found.emplace(path, name);
    }
  }
  return found;
}

Comparison compare_attributes(const Source& first, const Source& reference, const Attribute& attribute,
                              const Tolerance& tolerance) {
  const hdf5::Quiet quiet;
  const auto open = [&](const Source& source) {
    return Stored::attribute(input_of(source).file(), attribute.first, attribute.second);
  };
  if (input_of(first).has_file() && input_of(reference).has_file())
    return compare_stored(open(first), open(reference), tolerance);
  const auto numbers_from = [&](const Source& source) {
    const Input& input = input_of(source);
    return input.has_file() ? stored_numbers(open(source)) : input.contents().attributes.at(attribute);
  };
  const std::vector<StoredNumber> ours = numbers_from(first);
  const std::vector<StoredNumber> theirs = numbers_from(reference);
  return compare_pairs(tolerance, [&](const auto& visit) {
    if (ours.size() != theirs.size()) return "their shapes differ";
    for (std::size_t index = 0; index < ours.size(); ++index) visit(ours[index], theirs[index]);
    return "";
  });
}

Comparison compare_numbers(const StoredNumber& first, const StoredNumber& reference,
                           const Tolerance& tolerance) {
  return compare_pairs(tolerance, [&](const auto& visit) {
    visit(first, reference);
    return "";
  });
}

}  // namespace blockfold::formats
