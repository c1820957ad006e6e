#include <blockfold/detail/formats/stream/field_reader.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>

#include <blockfold/detail/formats/stream/limits.hpp>

namespace blockfold::formats::detail {
namespace {

using Kind = NumberType::Kind;

/// Nothing if a `T` cannot be that number.
template <class T>
std::optional<T> as_stored(const StoredNumber& fill) {
  if constexpr (std::is_integral_v<T>) {
    const std::optional<Wide> whole = fill.integer();
    if (!whole || *whole != static_cast<T>(*whole)) return std::nullopt;
    return static_cast<T>(*whole);
  } else {
    const auto rounded = static_cast<T>(fill.real());
    if (std::isinf(rounded) && std::isfinite(fill.real())) return std::nullopt;
    return rounded;
  }
}

/// An end of the valid range, in the cheapest type that every `T` is compared with exactly.
template <class T>
auto as_limit(const StoredNumber& end) {
  if constexpr (std::numeric_limits<T>::digits <= std::numeric_limits<double>::digits) {
    return static_cast<double>(end.real());
  } else {
    return end;
  }
}

std::shared_ptr<const StoredCells> stored_cells(const Input& input, const Field& field) {
  const hdf5::Quiet quiet;
  return field.open_cells ? field.open_cells() : std::make_shared<Dataset>(input, field.dataset);
}

}  // namespace

Numbers numbers_of(const Field& field) {
  if (field.precision.digits > 0 || field.packing.is_scaled()) return Numbers::real;
  return field.type.starts_with("int") && !field.packing.is_unsigned ? Numbers::signed_integer
                                                                     : Numbers::unsigned_integer;
}

FieldReader::FieldReader(const Input& input, const Field& field)
    : FieldReader(stored_cells(input, field), field) {
  if (field.packing.is_unsigned && element_.bytes != cells_->stored_bytes())
    input.path().refuse(field.name + " is marked _Unsigned, but has an unusual width");
}

FieldReader::FieldReader(std::shared_ptr<const StoredCells> cells, const Field& field)
    : field_(&field), numbers_(numbers_of(field)), cells_(std::move(cells)), element_(cells_->element()) {
  if (field.packing.is_unsigned) element_.kind = Kind::unsigned_integer;
}

std::int64_t FieldReader::buffer_bytes() const {
  const std::int64_t copies = element_ == NumberType::of<double>() ? 1 : is_extended() ? 7 : 3;
  return cells_->scratch_bytes() + copies * piece_cells * std::int64_t{sizeof(double)};
}

template <class T>
void FieldReader::drop_missing(const T* stored, std::int64_t count, Column& column) const {
  double* const values = column.values.data();
  const auto drop_if = [&](const auto& is_missing) {
    // Most pieces have none, and then need no mask.
    int found = 0;
    for (std::int64_t index = 0; index < count; ++index) found |= is_missing(stored[index]) ? 1 : 0;
    if (found == 0) return;
    column.present.keep_if([&](std::int64_t index) { return !is_missing(stored[index]); });
    for (std::int64_t index = 0; index < count; ++index)
      values[index] = is_missing(stored[index]) ? std::numeric_limits<double>::quiet_NaN() : values[index];
  };
  // Doubles are unpacked in place, so NaN comes first, before the other missing cells become it.
  const Packing& packing = field_->packing;
  if (std::ranges::any_of(packing.fills, [](const StoredNumber& fill) { return std::isnan(fill.real()); }))
    drop_if([](T cell) { return std::isnan(cell); });
  for (const StoredNumber& number : packing.fills) {
    if (const std::optional<T> fill = as_stored<T>(number))
      drop_if([fill = *fill](T cell) { return cell == fill; });
  }
  if (packing.has_range()) {
    drop_if([least = as_limit<T>(packing.least), greatest = as_limit<T>(packing.greatest)](T cell) {
      return cell < least || cell > greatest;
    });
  }
}

template <class T>
void FieldReader::unpack(const T* stored, std::int64_t count, Column& column) const {
  double* const values = column.values.data();
  if constexpr (!std::is_same_v<T, double>) std::copy_n(stored, count, values);
  if constexpr (std::is_integral_v<T>) {
    if (column.numbers != Numbers::real) std::copy_n(stored, count, column.integers.room_for(count));
  }
  if constexpr (std::is_same_v<T, long double>) {
    std::transform(stored, stored + count, column.extended.room_for(count), [&](long double cell) {
      return cell * field_->packing.scale.value_or(1) + field_->packing.offset.value_or(0);
    });
  }
  drop_missing(stored, count, column);
  if (const std::optional<double> scale = field_->packing.scale) {
    for (std::int64_t index = 0; index < count; ++index) values[index] *= *scale;
  }
  if (const std::optional<double> offset = field_->packing.offset) {
    for (std::int64_t index = 0; index < count; ++index) values[index] += *offset;
  }
}

void FieldReader::read(const Slab& piece, Column& column, Scratch& scratch) const {
  Slab slab{field_->origin, Shape(field_->origin.size(), 1)};
  for (std::size_t axis = 0; axis < piece.begin.size(); ++axis) {
    if (field_->axes[axis] < 0) continue;
    slab.begin[field_->axes[axis]] += piece.begin[axis];
    slab.count[field_->axes[axis]] = piece.count[axis];
  }
  const std::int64_t count = cells_in(piece.count);
  column.numbers = numbers();
  column.is_extended = is_extended();
  column.present.keep_all(count);
  auto* stored = reinterpret_cast<std::byte*>(column.values.room_for(count));
  if (element_ != NumberType::of<double>()) stored = scratch.stored.room_for(count * element_.bytes);
  cells_->read(slab, stored, scratch.cells);
  if (is_extended()) return unpack(reinterpret_cast<const long double*>(stored), count, column);

  const NumberType element = element_.kind == Kind::boolean ? NumberType::of<std::uint8_t>() : element_;
  const auto unpack_as = [&]<class... T>(T... /*zeros*/) {
    ((element == NumberType::of<T>() ? unpack(reinterpret_cast<const T*>(stored), count, column) : void()),
     ...);
  };
  unpack_as(double{}, float{}, std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{}, std::uint8_t{},
            std::uint16_t{}, std::uint32_t{}, std::uint64_t{});
}

}  // namespace blockfold::formats::detail
