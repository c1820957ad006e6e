#include <blockfold/detail/formats/readers/athenak_ranks.hpp>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <system_error>

#include <blockfold/core/messages.hpp>
#include <blockfold/detail/formats/readers/athenak_header.hpp>

namespace blockfold::formats::detail {
namespace {

namespace fs = std::filesystem;

bool is_rank_folder(const std::string& name) {
  return name.size() == 13 && name.starts_with("rank_") &&
         name.find_first_not_of("0123456789", 5) == std::string::npos;
}

std::string rank_folder(std::size_t rank) {
  const std::string number = std::to_string(rank);
  return std::string("rank_").append(8 - std::min<std::size_t>(number.size(), 8), '0') + number;
}

/// A spelling of a folder's path that ends in a rank's name, if it has one.
std::optional<fs::path> as_rank_folder(const fs::path& folder) {
  std::error_code error;
  for (const fs::path& spelling :
       {(folder / "").lexically_normal().parent_path(), fs::canonical(folder / ".", error)}) {
    if (is_rank_folder(spelling.filename().string())) return spelling;
  }
  return std::nullopt;
}

/// AthenaK's files in a rank's folder, or in the first one that a folder holds. Two are enough to tell.
std::vector<fs::path> first_outputs(const Path& folder) {
  std::optional<fs::path> rank = as_rank_folder(folder.path());
  if (!rank) {
    const std::vector<std::string> names = folder.entries();
    const auto first = std::ranges::find_if(names, is_rank_folder);
    if (first == names.end()) return {};
    rank = fs::path(folder.path()) / *first;
  }
  std::vector<fs::path> files;
  for (const std::string& name : Path(rank->string()).entries()) {
    if (files.size() < 2 && Path((*rank / name).string()).starts_with(AthenakHeader::signature))
      files.push_back(*rank / name);
  }
  return files;
}

}  // namespace

bool holds_rank_files(const Path& folder) { return folder.is_folder() && !first_outputs(folder).empty(); }

RankFiles rank_files(const Path& path) {
  fs::path file = path.path();
  if (path.is_folder()) {
    const std::vector<fs::path> outputs = first_outputs(path);
    if (outputs.empty()) path.refuse("holds no output");
    file = outputs[0];
    if (outputs.size() > 1)
      path.refuse("holds several outputs; name any rank's file of one, such as " + printable(file.string()));
  }
  std::optional<fs::path> own = as_rank_folder(file.has_parent_path() ? file.parent_path() : ".");
  if (std::error_code error; !own && fs::is_symlink(file, error)) {
    file = fs::canonical(file, error);
    own = as_rank_folder(file.parent_path());
  }
  if (!own) return {{path}, ""};

  const fs::path top = own->parent_path();
  RankFiles files;
  std::size_t unbroken = 0;
  for (const std::string& name : Path(top.empty() ? "." : top.string()).entries()) {
    const fs::path other = top / name / file.filename();
    std::error_code error;
    if (!is_rank_folder(name) || !fs::exists(other, error)) continue;
    if (name == rank_folder(unbroken)) ++unbroken;
    files.paths.push_back(path.other(other.string()));
  }
  if (files.paths.empty()) files.paths.push_back(path);
  files.first_absent = printable((top / rank_folder(unbroken) / file.filename()).string());
  return files;
}

}  // namespace blockfold::formats::detail
