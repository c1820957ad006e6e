#include <blockfold/detail/formats/readers/netcdf.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <sstream>
#include <string_view>
#include <utility>

#include <blockfold/detail/formats/readers/objects.hpp>

namespace blockfold::formats::detail {
namespace {

using blockfold::detail::NumberType;
using Kind = NumberType::Kind;

constexpr std::string_view hiding_prefix = "_nc4_non_coord_";

/// Some writers spell their numbers out.
std::vector<long double> numbers_in(const Stored& attribute) {
  if (H5Tget_class(attribute.type()) != H5T_STRING) return attribute.all<long double>();
  auto text = attribute.one<std::string>();
  std::ranges::replace(text, ',', ' ');
  std::istringstream words(text);
  std::vector<long double> numbers;
  for (std::string word; words >> word;) {
    char* end = nullptr;
    numbers.push_back(std::strtold(word.c_str(), &end));
    if (*end != 0) attribute.refuse("does not hold numbers");
  }
  return numbers;
}

/// What netCDF leaves in the cells that were never written. Its conventions give a byte no such value.
std::optional<long double> default_fill(NumberType type) {
  if (type.kind == Kind::floating && (type.bytes == 4 || type.bytes == 8)) return 0x1.ep122L;
  if (type.kind == Kind::floating || (type.bytes != 2 && type.bytes != 4 && type.bytes != 8))
    return std::nullopt;
  const int margin = type.bytes == 8 ? 2 : 1;
  return type.kind == Kind::signed_integer ? margin - std::ldexp(1.0L, 8 * type.bytes - 1)
                                           : std::ldexp(1.0L, 8 * type.bytes) - margin;
}

class PackingReader {
 public:
  PackingReader(const Stored& dataset, Field& field)
      : dataset_(&dataset),
        field_(&field),
        type_(dataset.element().value()),
        names_(attributes_of(dataset.file(), field.dataset)) {}

  void read_scaling() {
    Packing& packing = field_->packing;
    std::string flag = has("_Unsigned") ? attribute("_Unsigned").one<std::string>() : "";
    for (char& letter : flag) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    packing.is_unsigned = flag == "true" && type_.kind == Kind::signed_integer;
    for (const auto& [name, number] :
         {std::pair("scale_factor", &packing.scale), std::pair("add_offset", &packing.offset)}) {
      if (!has(name)) continue;
      const Stored stored = attribute(name);
      *number = stored.one<double>();
      packing.epsilon = std::max(packing.epsilon, precision_of(stored.type()).epsilon());
      if (!unpacked_type_ || unpacked_type_->bytes < stored.element()->bytes)
        unpacked_type_ = stored.element();
    }
  }

  void read_range() const {
    if (has("valid_range")) {
      limit("valid_range", 2, 0, false);
      limit("valid_range", 2, 1, true);
    }
    if (has("valid_min")) limit("valid_min", 1, 0, false);
    if (has("valid_max")) limit("valid_max", 1, 0, true);
    // The way to mark bytes as unsigned, from before `_Unsigned`.
    Packing& packing = field_->packing;
    if (type_ == NumberType::of<std::int8_t>() && packing.least >= 0 && packing.greatest > 127 &&
        packing.greatest <= 255)
      packing.is_unsigned = true;
  }

  void read_fills() const {
    std::vector<long double>& fills = field_->packing.fills;
    for (const char* const name : {"_FillValue", "missing_value"}) {
      if (!has(name)) continue;
      for (const long double fill : numbers_in(attribute(name))) fills.push_back(as_stored(fill));
    }
    const std::optional<long double> fill = default_fill(type_);
    if (fill && !has("_FillValue") && is_netcdf_variable(*fill)) fills.push_back(as_stored(*fill));
  }

 private:
  bool has(const char* name) const { return std::ranges::count(names_, name) > 0; }
  Stored attribute(const char* name) const {
    return Stored::attribute(dataset_->file(), field_->dataset, name);
  }

  /// Older versions of netCDF leave no mark but their default, as the dataset's own fill value.
  bool is_netcdf_variable(long double fill) const {
    const File& file = dataset_->file();
    if (has("_Netcdf4Coordinates") || has("_Netcdf4Dimid") || file.has_attribute("/", "_NCProperties") ||
        file.has_attribute("/", "_nc3_strict"))
      return true;
    const hdf5::Handle properties(H5Dget_create_plist(dataset_->id()));
    long double own = 0;
    return H5Pget_fill_value(properties, H5T_NATIVE_LDOUBLE, &own) >= 0 && own == fill;
  }

  long double as_stored(long double number) const {
    if (field_->packing.is_unsigned && number < 0) return number + std::ldexp(1.0L, 8 * type_.bytes);
    return field_->precision.nearest(number);
  }

  /// A limit is a stored number, unless it has the floating type of the scale and the cells are integers.
  void limit(const char* name, int count, int index, bool is_upper) const {
    const Stored stored = attribute(name);
    const std::vector<long double> numbers = numbers_in(stored);
    if (std::ssize(numbers) != count) stored.refuse(count == 1 ? "needs one number" : "needs two numbers");
    Packing& packing = field_->packing;
    long double end = numbers[index];
    if (unpacked_type_ && unpacked_type_->kind == Kind::floating && type_.kind != Kind::floating &&
        stored.element() == unpacked_type_) {
      end = packing.stored_for(static_cast<double>(end), field_->precision);
      is_upper = is_upper == (packing.scale.value_or(1) > 0);
    } else if (type_.kind == Kind::floating || stored.element() == type_) {
      end = as_stored(end);
    }
    if (is_upper) {
      packing.greatest = std::min(packing.greatest, end);
    } else {
      packing.least = std::max(packing.least, end);
    }
  }

  const Stored* dataset_;
  Field* field_;
  NumberType type_;
  /// Of the attributes.
  std::vector<std::string> names_;
  /// The wider of those of the scale and the offset.
  std::optional<NumberType> unpacked_type_;
};

}  // namespace

void read_packing(const Stored& dataset, Field& field) {
  PackingReader reader(dataset, field);
  reader.read_scaling();
  reader.read_range();
  reader.read_fills();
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
