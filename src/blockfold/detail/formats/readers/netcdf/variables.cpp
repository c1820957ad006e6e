#include <blockfold/detail/formats/readers/netcdf/variables.hpp>

#include <algorithm>
#include <filesystem>
#include <sstream>
#include <utility>

#include <blockfold/detail/formats/stream/field_reader.hpp>

namespace blockfold::formats::detail::netcdf {

Variables::Variables(std::shared_ptr<const Library> library, Catalogue& contents)
    : library_(std::move(library)) {
  for (const Variable& variable : library_->variables()) {
    const auto found = contents.fields.find(variable.path);
    if (!variable.type || found == contents.fields.end() || !found->second.is_reducible() ||
        found->second.sizes.size() != variable.dimensions.size())
      continue;
    if (places_.emplace(variable.path, static_cast<int>(members_.size())).second)
      members_.push_back({&variable, &found->second});
  }
}

const Member* Variables::find(const std::string& name, const Member& user) const {
  // These are only the names of groups, and no file is looked for.
  std::filesystem::path group = '/' + user.variable->path;
  do {
    group = group.parent_path();
    const auto found = places_.find((group / name).lexically_normal().relative_path().string());
    if (found != places_.end()) return &members_[found->second];
  } while (group.has_relative_path() && name.find('/') == std::string::npos);
  return nullptr;
}

std::vector<std::string> Variables::words(const Member& member, const char* attribute) const {
  std::istringstream text(library_->text(*member.variable, attribute));
  std::vector<std::string> all;
  for (std::string word; text >> word;) all.push_back(word);
  return all;
}

const Member* Variables::named_by(const Member& user, const char* attribute) const {
  const std::vector<std::string> names = words(user, attribute);
  return names.size() == 1 ? find(names[0], user) : nullptr;
}

const Member* Variables::coordinate_of(const Member& member, int axis) const {
  const Dimension& dimension = member.variable->dimensions[axis];
  const Member* const found = find(dimension.name, member);
  if (found == nullptr) return nullptr;
  const std::vector<Dimension>& own = found->variable->dimensions;
  return own.size() == 1 && own[0].id == dimension.id ? found : nullptr;
}

const Member* Variables::bounds_of(const Member& coordinate) const {
  const Member* const found = named_by(coordinate, "bounds");
  if (found == nullptr) return nullptr;
  const Shape& sizes = coordinate.field->sizes;
  const std::vector<Dimension>& own = coordinate.variable->dimensions;
  const std::vector<Dimension>& theirs = found->variable->dimensions;
  const auto is_same = [](const Dimension& one, const Dimension& other) { return one.id == other.id; };
  const bool fits = theirs.size() == own.size() + 1 &&
                    std::equal(own.begin(), own.end(), theirs.begin(), is_same) &&
                    std::equal(sizes.begin(), sizes.end(), found->field->sizes.begin());
  return fits ? found : nullptr;
}

Description Variables::describe(const Member& member) const {
  const auto text = [&](const char* name) { return library_->text(*member.variable, name); };
  const std::string& path = member.variable->path;
  return {path.substr(path.rfind('/') + 1), text("units"), text("standard_name"), text("axis"),
          text("positive")};
}

std::vector<double> Variables::values_of(const Member& member) const {
  const Field& field = *member.field;
  const FieldReader reader(library_->cells_of(*member.variable), field);
  std::vector<double> values;
  values.reserve(cells_in(field.sizes));
  Column column;
  FieldReader::Scratch scratch;
  const Jobs jobs = reader.jobs();
  for (std::int64_t job = 0; job < jobs.size(); ++job) {
    const Slab piece = jobs[job];
    reader.read(piece, column, scratch);
    values.insert(values.end(), column.values.data(), column.values.data() + cells_in(piece.count));
  }
  return values;
}

}  // namespace blockfold::formats::detail::netcdf
