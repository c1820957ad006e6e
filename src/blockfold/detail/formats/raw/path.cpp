#include <blockfold/detail/formats/raw/path.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <system_error>

#include <blockfold/core/error.hpp>
#include <blockfold/core/messages.hpp>

namespace blockfold::formats::detail {

bool Path::is_folder() const {
  std::error_code error;
  return std::filesystem::is_directory(path_, error);
}

bool Path::is_file() const {
  std::error_code error;
  return std::filesystem::is_regular_file(path_, error);
}

std::vector<std::string> Path::entries() const {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(path_, error), end; !error && entry != end;
       entry.increment(error))
    names.push_back(entry->path().filename().string());
  std::ranges::sort(names);
  return names;
}

bool Path::starts_with(std::string_view signature) const {
  std::string head(signature.size(), '\0');
  return is_file() && std::ifstream(path_, std::ios::binary).read(head.data(), std::ssize(head)) &&
         head == signature;
}

Path Path::other(const std::string& path) const {
  return path == path_ ? *this : Path(path, name_ + ": " + printable(path));
}

Path Path::member(const std::string& relative) const {
  namespace fs = std::filesystem;
  const auto refuse_it = [&](const std::string& why) { refuse("names " + excerpt(relative) + ", " + why); };
  const fs::path inner = fs::path(relative).lexically_normal();
  if (relative.empty() || relative.find('\0') != std::string::npos) refuse_it("which is not a path");
  if (inner.is_absolute() || *inner.begin() == "..") refuse_it("which is outside its folder");
  std::error_code error;
  const fs::path folder = fs::canonical(path_, error);
  if (error) refuse(error.message());
  const fs::path target = fs::weakly_canonical(folder / inner, error);
  if (error) refuse_it("which cannot be followed: " + error.message());
  if (std::ranges::mismatch(folder, target).in1 != folder.end()) refuse_it("which leads outside its folder");
  return {target.string(), name_ + ": " + printable(inner.string())};
}

void Path::refuse(const std::string& problem) const { throw Error(name_ + ": " + problem); }

std::string cause_of(const std::exception& error, const std::string& name) {
  std::string cause = error.what();
  if (cause.starts_with(name + ": ")) cause.erase(0, name.size() + 2);
  return cause;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t most = 40;
  return '"' + printable(text.substr(0, most)) + (text.size() > most ? "...\"" : "\"");
}

}  // namespace blockfold::formats::detail
