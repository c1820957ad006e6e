#include <blockfold/formats/source.hpp>

#include <algorithm>
#include <fstream>

#include <blockfold/core/agreement.hpp>
#include <blockfold/detail/formats/input.hpp>

namespace blockfold::formats {
namespace {

/// Its size, and some bytes from all through it.
std::string sample_of(const detail::Path& path) {
  if (!path.is_file()) return "";
  std::ifstream stream(path.path(), std::ios::binary | std::ios::ate);
  const std::int64_t size = stream.tellg();
  std::string sample = std::to_string(size);
  for (int part = 1; part <= 16; ++part) {
    char bytes[4096] = {};
    stream.clear();
    stream.seekg(std::max<std::int64_t>(size / 16 * part - std::ssize(bytes), 0)).read(bytes, sizeof bytes);
    sample.append(bytes, sizeof bytes);
  }
  return sample;
}

/// Thousands of files would take too long, so the first and the last stand for them.
std::string sample_of(const detail::Input& input) {
  const std::vector<detail::Path>& files = input.contents().files;
  if (files.empty()) return sample_of(input.path());
  return std::to_string(files.size()) + ' ' + sample_of(files.front()) + sample_of(files.back());
}

}  // namespace

Source::Source(const std::string& path, const OpenOptions& options) {
  options.ranks.together([&] { input_ = std::make_unique<detail::Input>(path, options); });
  if (ranks().size() > 1 && !is_same_on_all(ranks(), sample_of(*input_)))
    refuse("is not the same file on every rank; with no OpenOptions::ranks each works by itself");
}

Source::Source(Source&&) noexcept = default;
Source& Source::operator=(Source&&) noexcept = default;
Source::~Source() = default;

const std::string& Source::path() const { return input_->path().name(); }
const char* Source::format() const { return input_->format(); }
const Contents& Source::contents() const { return input_->contents(); }
const Ranks& Source::ranks() const { return input_->options().ranks; }
const Field* Source::find(const std::string& name) const { return input_->find(name); }
const Field& Source::field(const std::string& name) const { return input_->field(name); }
void Source::refuse(const std::string& problem) const { input_->path().refuse(problem); }

void Source::check_readable(const Field& field) const {
  ranks().together([&] {
    if (!field.failure.empty()) refuse(field.failure);
  });
  if (!is_same_on_all(ranks(), detail::hdf5::describe(field.sizes)))
    refuse(field.name + " grew while the ranks opened it; read a live file without MPI");
}

int Source::axis_named(const Field& field, const std::string& name) const {
  const Grid& grid = *field.grid;
  std::string known;
  for (int axis = 0; axis < grid.rank(); ++axis) {
    if (name == grid.axes[axis].name || name == std::to_string(axis) ||
        (grid.is_mesh && name == 'x' + std::to_string(grid.rank() - axis)))
      return axis;
    known += (axis == 0 ? ", only " : ", ") + grid.axes[axis].name;
  }
  if (grid.has_dimensions() && find(name) != nullptr)
    known += "; Query::where takes a condition on the field " + name;
  refuse(field.name + " has no axis " + name + known);
}

std::string with_cure(const std::string& message) {
  const auto says = [&](const char* words) { return message.find(words) != std::string::npos; };
  if (says("this HDF5 lacks filter"))
    return message + "; set HDF5_PLUGIN_PATH to a folder with its plugin, such as that of hdf5plugin";
  if (says("bad version number") || says("bad superblock version"))
    return message +
           "; unless it is damaged, a newer HDF5 wrote it: build blockfold with that, or write it with "
           "h5py's libver='v110'";
  return message;
}

}  // namespace blockfold::formats
