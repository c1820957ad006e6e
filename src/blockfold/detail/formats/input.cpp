#include <blockfold/detail/formats/input.hpp>

#include <algorithm>
#include <array>
#include <exception>
#include <set>
#include <utility>

#include <blockfold/core/error.hpp>
#include <blockfold/core/messages.hpp>

#include <blockfold/detail/formats/readers/foreign.hpp>
#include <blockfold/detail/formats/readers/hdf5_metadata.hpp>
#include <blockfold/detail/formats/readers/objects.hpp>
#include <blockfold/detail/formats/readers/plain.hpp>
#include <blockfold/detail/formats/stream/filters.hpp>

namespace blockfold::formats::detail {
namespace {

/// In the order in which they are asked.
constexpr std::array known_formats{
    &athenak_format,   &vtk_format,   &amrex_format,  &blockfold_format, &athena_format,
    &parthenon_format, &flash_format, &chombo_format, &openpmd_format,   &netcdf_format,
};

File open_file(const std::string& path) {
  register_filters();
  try {
    return File::open(path, path);
  } catch (const Error& error) {
    // A writer in SWMR mode lets in readers of that mode. Those are not told if a file is cut short, so it is
    // not tried first.
    if (std::string(error.what()).find("already open for write") != std::string::npos) {
      hdf5::Handle live(H5Fopen(path.c_str(), H5F_ACC_RDONLY | H5F_ACC_SWMR_READ, H5P_DEFAULT));
      if (live >= 0) return {path, std::move(live)};
    }
    refuse_foreign_file(path);
    throw;
  }
}

const Format* format_of(const File& file) {
  for (const Format* const known : known_formats) {
    if (known->recognises != nullptr && known->recognises(file)) return known;
  }
  refuse_foreign_layout(file);
  return &plain_format;
}

/// What a code's file holds beside its fields and its bookkeeping, such as particles, must not go unnoticed.
void add_other_datasets(const File& file, Catalogue& contents) {
  std::set<std::string> known(contents.bookkeeping.begin(), contents.bookkeeping.end());
  for (const auto& [name, field] : contents.fields) known.insert(field.dataset);
  for (const auto& [path, kind] : objects_of(file)) {
    if (known.contains(path) || known.contains(path.substr(0, path.find('/')))) continue;
    if (kind == Object::Kind::external_link) contents.external_links.push_back(path);
    if (kind != Object::Kind::dataset) continue;
    auto [field, dataset] = open_field(file, path, path);
    if (dataset) make_array(field, dataset->shape());
    if (field.is_reducible()) field.problem = "is not among the mesh's fields (OpenOptions::plain reads it)";
    contents.add(std::move(field));
  }
}

}  // namespace

Input::Input(const std::string& path, OpenOptions options) : options_(std::move(options)), path_(path) {
  std::optional<Watch> watch(options_);
  try {
    recognise();
    if (!format_->may_loop) watch.reset();
    contents_ =
        file_ ? format_->read(*file_, options_.geometry) : format_->read_path(path_, options_.geometry);
    if (file_ && !contents_.look_up) add_other_datasets(*file_, contents_);
  } catch (const std::exception& error) {
    std::string problem = cause_of(error, path);
    if (format_ != &plain_format) {
      problem += std::string(" (read as ") + format_->name +
                 (file_ ? "; OpenOptions::plain takes its datasets as they are)" : ")");
    }
    path_.refuse(problem);
  }
  if (options_.geometry && !(contents_.mesh && contents_.mesh->has_positions))
    path_.refuse("has no coordinates for OpenOptions::geometry");
}

void Input::recognise() {
  const auto* const found = std::ranges::find_if(known_formats, [&](const Format* known) {
    return known->recognises_path != nullptr && known->recognises_path(path_);
  });
  if (found != known_formats.end() && !options_.plain) {
    format_ = *found;
    return;
  }
  if (found != known_formats.end() && (!path_.is_file() || H5Fis_hdf5(path_.path().c_str()) <= 0))
    path_.refuse(std::string("is in the format ") + (*found)->name +
                 ", and OpenOptions::plain is for HDF5 files");
  file_.emplace(open_file(path_.path()));
  if (!options_.plain) format_ = format_of(*file_);
  if (format_->read == nullptr) file_.reset();
}

const File& Input::file() const {
  if (!file_) path_.refuse(std::string("is read as ") + format_->name + ", and has no HDF5 datasets");
  return *file_;
}

const Field* Input::find(const std::string& name) {
  for (const std::string& key : {name, name.substr(std::min(name.find_first_not_of('/'), name.size()))}) {
    if (const auto known = contents_.fields.find(key); known != contents_.fields.end()) return &known->second;
    if (!contents_.look_up || key.starts_with('/')) continue;
    const Watch watch(options_);
    if (std::optional<Field> found = contents_.look_up(key))
      return &(contents_.fields[key] = std::move(*found));
  }
  return nullptr;
}

std::string Input::advice_on(const std::string& name) const {
  for (const std::string& known : contents_.names) {
    const auto field = contents_.fields.find(known);
    if (known.ends_with('/' + name)) return "; did you mean " + known + "?";
    if (field != contents_.fields.end() && field->second.dataset == name)
      return "; that dataset's first field is " + known;
  }
  if (format_ != &plain_format && file_ && file_->has(name))
    return "; OpenOptions::plain reads the dataset of that name, as it is";
  return suggest_nearest(name, contents_.names);
}

const Field& Input::field(const std::string& name) {
  const Field* const found = find(name);
  if (found == nullptr) path_.refuse("has no field " + name + advice_on(name));
  if (!found->problem.empty() && found->failure.empty()) path_.refuse(found->name + " " + found->problem);
  return *found;
}

}  // namespace blockfold::formats::detail
