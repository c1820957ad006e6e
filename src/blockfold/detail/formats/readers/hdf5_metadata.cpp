#include <blockfold/detail/formats/readers/hdf5_metadata.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <blockfold/core/error.hpp>

namespace blockfold::formats::detail {

bool has_most(const File& file, const std::string& object, std::initializer_list<const char*> attributes) {
  const auto has = [&](const char* name) { return file.has_attribute(object, name); };
  return 2 * std::ranges::count_if(attributes, has) > std::ssize(attributes);
}

Field field_in(const Stored& dataset, const std::string& path, const std::string& name) {
  Field field;
  field.name = name;
  field.dataset = path;
  const H5T_class_t family = H5Tget_class(dataset.type());
  if (const auto element = dataset.element()) {
    field.type = element->name();
    field.precision = precision_of(dataset.type());
  } else if (family == H5T_INTEGER || family == H5T_FLOAT) {
    field.failure = path + " has a type of number that is too wide, or damaged";
  } else {
    field.problem = family == H5T_STRING ? "is not numeric" : "does not hold one plain number in each cell";
  }
  return field;
}

Field failed_field(const File& file, const std::string& path, const std::string& name,
                   const std::exception& error) {
  Field field;
  field.name = name;
  field.dataset = path;
  field.failure = cause_of(error, file);
  return field;
}

std::pair<Field, std::optional<Stored>> open_field(const File& file, const std::string& path,
                                                   const std::string& name) {
  try {
    Stored dataset = Stored::dataset(file, path);
    Field field = field_in(dataset, path, name);
    return {std::move(field), std::move(dataset)};
  } catch (const Error& error) {
    return {failed_field(file, path, name, error), std::nullopt};
  }
}

Precision precision_of(hid_t type) {
  std::size_t unused = 0;
  std::size_t fraction = 0;
  if (H5Tget_class(type) != H5T_FLOAT ||
      H5Tget_fields(type, &unused, &unused, &unused, &unused, &fraction) < 0)
    return {};
  return {static_cast<int>(fraction) + (H5Tget_norm(type) == H5T_NORM_IMPLIED ? 1 : 0),
          1 - static_cast<int>(std::min<std::size_t>(H5Tget_ebias(type), 1U << 30U))};
}

std::vector<StoredNumber> stored_numbers(const Stored& stored) {
  using Kind = blockfold::detail::NumberType::Kind;
  const auto convert = [](const auto& numbers) {
    return std::vector<StoredNumber>(numbers.begin(), numbers.end());
  };
  const auto element = stored.element();
  if (element && element->kind == Kind::signed_integer) return convert(stored.all<std::int64_t>());
  if (element && element->kind == Kind::unsigned_integer) return convert(stored.all<std::uint64_t>());
  return convert(stored.all<long double>());
}

void check_shape(const Stored& dataset, const Shape& shape) {
  if (dataset.shape() != shape)
    dataset.refuse("is " + hdf5::describe(dataset.shape()) + ", but the file's other metadata make it " +
                   hdf5::describe(shape));
}

}  // namespace blockfold::formats::detail
