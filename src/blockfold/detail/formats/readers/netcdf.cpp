#include <blockfold/detail/formats/readers/netcdf.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstdint>
#include <sstream>
#include <string_view>
#include <utility>

#include <blockfold/core/error.hpp>

#include <blockfold/detail/formats/readers/hdf5_metadata.hpp>
#include <blockfold/detail/formats/readers/objects.hpp>

namespace blockfold::formats::detail {
namespace {

using blockfold::detail::NumberType;
using Kind = NumberType::Kind;

constexpr std::string_view hiding_prefix = "_nc4_non_coord_";

/// What netCDF leaves in the cells that were never written. Its conventions give a byte no such value.
std::optional<StoredNumber> default_fill(NumberType type) {
  if (type.kind == Kind::floating && (type.bytes == 4 || type.bytes == 8)) return 0x1.ep122L;
  if (type.kind == Kind::floating || (type.bytes != 2 && type.bytes != 4 && type.bytes != 8))
    return std::nullopt;
  const std::uint64_t ones = ~std::uint64_t{0} >> (64 - 8 * type.bytes);
  const int margin = type.bytes == 8 ? 1 : 0;
  if (type.kind == Kind::signed_integer) return margin - static_cast<std::int64_t>(ones / 2);
  return ones - margin;
}

/// Older versions of netCDF leave no mark but their default, as the dataset's own fill value.
bool is_netcdf_variable(const Stored& dataset, const std::vector<std::string>& attributes,
                        const StoredNumber& fill) {
  const auto has = [&](const char* name) { return std::ranges::count(attributes, name) > 0; };
  const File& file = dataset.file();
  if (has("_Netcdf4Coordinates") || has("_Netcdf4Dimid") || file.has_attribute("/", "_NCProperties") ||
      file.has_attribute("/", "_nc3_strict"))
    return true;
  const hdf5::Handle properties(H5Dget_create_plist(dataset.id()));
  const auto is_fill = [&](hid_t type, auto own) {
    return H5Pget_fill_value(properties, type, &own) >= 0 && own == fill;
  };
  if (H5Tget_class(dataset.type()) == H5T_FLOAT) return is_fill(H5T_NATIVE_DOUBLE, 0.0);
  return fill < 0 ? is_fill(H5T_NATIVE_INT64, std::int64_t{0}) : is_fill(H5T_NATIVE_UINT64, std::uint64_t{0});
}

class PackingReader {
 public:
  PackingReader(const AttributeFinder& find, NumberType type, Field& field)
      : find_(&find), field_(&field), type_(type) {}

  void read_scaling() {
    Packing& packing = field_->packing;
    if (std::optional<AttributeValue> flag = (*find_)("_Unsigned")) {
      if (flag->type) refuse("_Unsigned", "does not hold text");
      for (char& letter : flag->text)
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
      packing.is_unsigned = flag->text == "true" && type_.kind == Kind::signed_integer;
    }
    for (const auto& [name, number] :
         {std::pair("scale_factor", &packing.scale), std::pair("add_offset", &packing.offset)}) {
      const std::optional<AttributeValue> value = (*find_)(name);
      if (!value) continue;
      if (!value->type) refuse(name, "does not hold numbers");
      if (value->numbers.size() != 1) refuse(name, "needs one number");
      *number = static_cast<double>(value->numbers[0].real());
      packing.epsilon = std::max(packing.epsilon, value->precision.epsilon());
      if (!unpacked_type_ || unpacked_type_->bytes < value->type->bytes) unpacked_type_ = value->type;
    }
  }

  void read_range() const {
    limit("valid_range", 2, 0, false);
    limit("valid_range", 2, 1, true);
    limit("valid_min", 1, 0, false);
    limit("valid_max", 1, 0, true);
    // The way to mark bytes as unsigned, from before `_Unsigned`.
    Packing& packing = field_->packing;
    if (type_ == NumberType::of<std::int8_t>() && packing.least >= 0 && packing.greatest > 127 &&
        packing.greatest <= 255)
      packing.is_unsigned = true;
  }

  void read_fills(const std::function<bool(const StoredNumber&)>& uses_default) const {
    std::vector<StoredNumber>& fills = field_->packing.fills;
    for (const char* const name : {"_FillValue", "missing_value"}) {
      const std::optional<AttributeValue> value = (*find_)(name);
      if (!value) continue;
      for (const StoredNumber& fill : numbers_in(name, *value)) fills.push_back(as_stored(fill));
    }
    const std::optional<StoredNumber> fill = default_fill(type_);
    if (fill && !(*find_)("_FillValue") && uses_default(*fill)) fills.push_back(as_stored(*fill));
  }

 private:
  [[noreturn]] void refuse(const std::string& name, const char* problem) const {
    throw Error("the attribute " + name + " of " + field_->dataset + ' ' + problem);
  }

  /// Some writers spell their numbers out.
  std::vector<StoredNumber> numbers_in(const char* name, AttributeValue value) const {
    std::ranges::replace(value.text, ',', ' ');
    std::istringstream words(value.text);
    for (std::string word; words >> word;) {
      const std::optional<StoredNumber> number = StoredNumber::parse(word);
      if (!number) refuse(name, "does not hold numbers");
      value.numbers.push_back(*number);
    }
    return value.numbers;
  }

  StoredNumber as_stored(const StoredNumber& number) const {
    if (field_->packing.is_unsigned && number < 0) return number + std::ldexp(1.0L, 8 * type_.bytes);
    return field_->precision.digits == 0 ? number : field_->precision.nearest(number.real());
  }

  /// A limit is a stored number, unless it has the floating type of the scale and the cells are integers.
  void limit(const char* name, int count, int index, bool is_upper) const {
    const std::optional<AttributeValue> value = (*find_)(name);
    if (!value) return;
    const std::vector<StoredNumber> numbers = numbers_in(name, *value);
    if (std::ssize(numbers) != count) refuse(name, count == 1 ? "needs one number" : "needs two numbers");
    Packing& packing = field_->packing;
    StoredNumber end = numbers[index];
    if (unpacked_type_ && unpacked_type_->kind == Kind::floating && type_.kind != Kind::floating &&
        value->type == unpacked_type_) {
      end = packing.stored_for(static_cast<double>(end.real()), field_->precision);
      is_upper = is_upper == (packing.scale.value_or(1) > 0);
    } else if (type_.kind == Kind::floating || value->type == type_) {
      end = as_stored(end);
    }
    if (is_upper) {
      packing.greatest = std::min(packing.greatest, end);
    } else {
      packing.least = std::max(packing.least, end);
    }
  }

  const AttributeFinder* find_;
  Field* field_;
  NumberType type_;
  /// The wider of those of the scale and the offset.
  std::optional<NumberType> unpacked_type_;
};

}  // namespace

void read_packing(const AttributeFinder& find, NumberType type,
                  const std::function<bool(const StoredNumber&)>& uses_default, Field& field) {
  PackingReader reader(find, type, field);
  reader.read_scaling();
  reader.read_range();
  reader.read_fills(uses_default);
}

void read_packing(const Stored& dataset, Field& field) {
  const std::vector<std::string> names = attributes_of(dataset.file(), field.dataset);
  const auto find = [&](const char* name) -> std::optional<AttributeValue> {
    if (std::ranges::count(names, name) == 0) return std::nullopt;
    const Stored stored = Stored::attribute(dataset.file(), field.dataset, name);
    if (H5Tget_class(stored.type()) == H5T_STRING) return AttributeValue{.text = stored.one<std::string>()};
    return AttributeValue{stored.element(), precision_of(stored.type()), stored_numbers(stored)};
  };
  const auto uses_default = [&](const StoredNumber& fill) {
    return is_netcdf_variable(dataset, names, fill);
  };
  read_packing(find, dataset.element().value(), uses_default, field);
}

bool is_bare_dimension(const File& file, const std::string& path) {
  // An object that cannot be opened is for its reader to report.
  if (H5Aexists_by_name(file.id(), path.c_str(), "NAME", H5P_DEFAULT) <= 0) return false;
  const Stored name = Stored::attribute(file, path, "NAME");
  return H5Tget_class(name.type()) == H5T_STRING && cells_in(name.shape()) == 1 &&
         name.one<std::string>().starts_with("This is a netCDF dimension but not a netCDF variable");
}

std::string variable_name(std::string path) {
  const std::size_t last = path.rfind('/') + 1;
  if (path.compare(last, hiding_prefix.size(), hiding_prefix) == 0) path.erase(last, hiding_prefix.size());
  return path;
}

std::string hidden_path(std::string name) { return name.insert(name.rfind('/') + 1, hiding_prefix); }

bool is_packing_attribute(const std::string& name) {
  constexpr std::array names{"_FillValue", "missing_value", "valid_range",  "valid_min",
                             "valid_max",  "_Unsigned",     "scale_factor", "add_offset"};
  return std::ranges::count(names, name) > 0;
}

bool is_dimension_attribute(const std::string& name) {
  return name.starts_with("_Netcdf4") || name == "_nc3_strict" || name == "REFERENCE_LIST";
}

}  // namespace blockfold::formats::detail
