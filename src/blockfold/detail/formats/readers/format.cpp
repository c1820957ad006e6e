#include <blockfold/detail/formats/readers/format.hpp>

#include <utility>

namespace blockfold::formats::detail {

void Catalogue::add(Field field) {
  if (fields.contains(field.name)) field.name += '#' + std::to_string(names.size() + 1);
  while (fields.contains(field.name)) field.name += '#';
  names.push_back(field.name);
  fields[names.back()] = std::move(field);
}

}  // namespace blockfold::formats::detail
