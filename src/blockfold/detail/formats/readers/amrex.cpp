#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <string_view>

#include <blockfold/detail/formats/readers/amrex_fabs.hpp>

// AMReX's plotfiles: a folder with a text Header, and for each level a list of boxes and files of their
// values.

namespace blockfold::formats::detail {
namespace {

/// A code may give the format a name of its own, and these are the ones in use.
constexpr std::array<std::string_view, 3> plotfile_names{"HyperCLaw-V", "NavierStokes-V", "CartGrid-V"};

bool is_plotfile(const Path& path) {
  const Path header = path.is_folder() ? path.other(path.path() + "/Header") : path;
  // The list of level 0 tells a plotfile whose Header has another name for the format, or is damaged or lost.
  const std::filesystem::path name = header.path();
  return std::ranges::any_of(plotfile_names,
                             [&](std::string_view start) { return header.starts_with(start); }) ||
         (name.filename() == "Header" && Path(name.parent_path() / "Level_0/Cell_H").is_file());
}

Lengths scan_lengths(Scanner& text, int rank, std::string_view what) {
  Lengths lengths{};
  for (int axis = 1; axis <= rank; ++axis) lengths[layout::axes - axis] = text.real(what);
  text.line(what);
  return lengths;
}

/// The Header up to its lists of boxes. Its lines may also have entries for levels that were not written.
Patches scan_domain(Scanner& text, Catalogue& contents) {
  Patches patches;
  text.line("the name of the format");
  patches.names.resize(text.integer("the number of variables", 1, most_patch_components));
  text.line("the number of variables");
  for (std::string& name : patches.names) name = text.line("the names of the variables");
  patches.rank = static_cast<int>(text.integer("the number of dimensions", 1, layout::axes));
  contents.time = text.real("the time");
  patches.levels.resize(text.integer("the finest level", 0, most_patch_levels - 1) + 1);
  patches.lower = scan_lengths(text, patches.rank, "the lower corner");
  patches.upper = scan_lengths(text, patches.rank, "the upper corner");

  const std::vector<std::string> ratios = words_of(text.line("the ratios"));
  for (std::size_t level = 0; level < std::min(ratios.size(), patches.levels.size() - 1); ++level)
    patches.levels[level].ratio = text.as_integer(ratios[level], "a ratio", 1, most_patch_index);
  for (PatchLevel& level : patches.levels) level.domain = scan_box(text, patches.rank);
  text.line("the domains");
  contents.step = text.integer("the step", -Scanner::unbounded, Scanner::unbounded);
  text.line("the steps");
  for (PatchLevel& level : patches.levels)
    level.widths = scan_lengths(text, patches.rank, "the widths of the cells");
  patches.set_amrex_metric(text.integer("the coordinate system", -1, 1 << 10));
  text.word("the width of the boundary");
  return patches;
}

std::vector<layout::Region> scan_level(Scanner& text, int level, int rank, Fabs& fabs) {
  text.integer("the number of the next level", level, level);
  const std::int64_t count = text.count("the number of boxes", 4);
  text.line("the time of a level");
  text.line("the step of a level");
  // The level's own list has the same boxes as indices, which are exact.
  for (std::int64_t line = 0; line < count * rank; ++line) text.line("the corners of the boxes");
  return fabs.add_level(text.line("the path of a level"), count);
}

/// A mapped mesh, as over terrain, adds an array of its nodes' displacements to the Header.
bool has_displacements(Scanner& text) {
  for (int words = 0; words < 1000 && text.has_more(); ++words) {
    if (text.word("the further arrays").starts_with("amrexvec_nu")) return true;
  }
  return false;
}

Catalogue read_plotfile(const Path& path, const GivenGeometry& geometry) {
  const std::string parent = std::filesystem::path(path.path()).parent_path();
  const Path folder = path.is_folder() ? path : path.other(parent.empty() ? "." : parent);
  const RawFile header(path.is_folder() ? path.member("Header") : path);
  Scanner text(header);
  Catalogue contents;
  Patches patches = scan_domain(text, contents);
  Fabs fabs(folder, patches.rank, std::ssize(patches.names));
  for (int level = 0; level < std::ssize(patches.levels); ++level)
    patches.levels[level].boxes = scan_level(text, level, patches.rank, fabs);
  if (has_displacements(text)) patches.doubt = "its nodes are displaced, and the displacements are not read";

  const std::shared_ptr<const RawBlocks> blocks = fabs.finish();
  patches.bytes = fabs.bytes();
  contents.files = fabs.files();
  const Field model = lay_out(patches, geometry, path, contents);
  for (std::int64_t component = 0; component < std::ssize(patches.names); ++component) {
    Field field = raw_field(patches.names[component], model, blocks, component);
    field.ghosts.assign(fabs.ghosts().begin() + patches.first_axis(), fabs.ghosts().end());
    contents.add(std::move(field));
  }
  return contents;
}

}  // namespace

const Format amrex_format{
    .name = "AMReX", .recognises_path = is_plotfile, .read_path = read_plotfile, .may_loop = false};

}  // namespace blockfold::formats::detail
