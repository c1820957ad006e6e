#include <blockfold/detail/io/hdf5/handle.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <limits>
#include <string_view>

namespace blockfold::detail::hdf5 {
namespace {

using Kind = NumberType::Kind;

std::vector<hsize_t> to_sizes(const Shape& shape) { return {shape.begin(), shape.end()}; }

/// HDF5 converts whatever bits a type names, even if they lie outside it.
bool has_sound_bits(hid_t type, std::size_t bits) {
  const std::size_t precision = H5Tget_precision(type);
  const int offset = H5Tget_offset(type);
  if (precision == 0 || offset < 0 || precision + offset > bits) return false;
  if (H5Tget_class(type) != H5T_FLOAT) return true;
  std::size_t sign = 0;
  std::size_t exponent = 0;
  std::size_t exponent_bits = 0;
  std::size_t mantissa = 0;
  std::size_t mantissa_bits = 0;
  return H5Tget_fields(type, &sign, &exponent, &exponent_bits, &mantissa, &mantissa_bits) >= 0 &&
         sign < bits && exponent_bits > 0 && exponent_bits <= 30 && mantissa_bits > 0 &&
         exponent + exponent_bits <= sign && mantissa + mantissa_bits <= exponent;
}

}  // namespace

std::string last_cause() {
  std::string cause = "unknown cause";
  const auto keep = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep, &cause);
  // The system's reason comes amid a dump of addresses and sizes.
  constexpr std::string_view mark = "error message = '";
  if (const std::size_t at = cause.find(mark); at != std::string::npos) {
    cause.erase(0, at + mark.size());
    cause.resize(std::min(cause.find('\''), cause.size()));
  }
  std::erase(cause, '\n');
  return cause;
}

std::int64_t cells_in(const Shape& shape) {
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  std::int64_t cells = 1;
  for (const std::int64_t extent : shape)
    cells = extent != 0 && cells > most / extent ? most : cells * extent;
  return cells;
}

std::string describe(const Shape& shape) {
  std::string text;
  for (const std::int64_t extent : shape) text.append(text.empty() ? "" : "×").append(std::to_string(extent));
  return shape.empty() ? "scalar" : text;
}

Handle make_space(const Shape& shape) {
  if (shape.empty()) return Handle(H5Screate(H5S_SCALAR));
  return Handle(H5Screate_simple(static_cast<int>(shape.size()), to_sizes(shape).data(), nullptr));
}

Handle select(const Shape& shape, const Slab& slab) {
  Handle space = make_space(shape);
  if (!shape.empty() && H5Sselect_hyperslab(space, H5S_SELECT_SET, to_sizes(slab.begin).data(), nullptr,
                                            to_sizes(slab.count).data(), nullptr) < 0) {
    return {};
  }
  return space;
}

Handle native_type(NumberType element) {
  if (element.kind == Kind::boolean) {
    Handle type(H5Tenum_create(H5T_NATIVE_INT8));
    for (const std::int8_t value : {std::int8_t{0}, std::int8_t{1}})
      H5Tenum_insert(type, value == 0 ? "FALSE" : "TRUE", &value);
    return type;
  }
  if (element.kind == Kind::floating)
    return Handle(H5Tcopy(element.bytes == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE));
  const hid_t integers[] = {H5T_NATIVE_INT8, H5T_NATIVE_INT16, H5T_NATIVE_INT32, H5T_NATIVE_INT64};
  Handle type(H5Tcopy(integers[std::countr_zero(static_cast<unsigned>(element.bytes))]));
  if (element.kind == Kind::unsigned_integer) H5Tset_sign(type, H5T_SGN_NONE);
  return type;
}

std::optional<NumberType> element_of(hid_t type) {
  const H5T_class_t family = H5Tget_class(type);
  const std::size_t bytes = H5Tget_size(type);
  if (family == H5T_ENUM && H5Tequal(type, native_type(NumberType::of<bool>())) > 0)
    return NumberType::of<bool>();
  if (family != H5T_INTEGER && family != H5T_FLOAT) return std::nullopt;
  if (bytes > (family == H5T_FLOAT ? 16U : 8U) || !has_sound_bits(type, 8 * bytes)) return std::nullopt;
  return NumberType{family == H5T_FLOAT                 ? Kind::floating
                    : H5Tget_sign(type) == H5T_SGN_NONE ? Kind::unsigned_integer
                                                        : Kind::signed_integer,
                    static_cast<int>(bytes)};
}

}  // namespace blockfold::detail::hdf5
