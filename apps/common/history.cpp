#include "common/history.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <filesystem>
#include <stdexcept>
#include <system_error>

namespace apps {

History::History(const std::string& directory, const std::vector<std::string>& columns)
    : path_(std::filesystem::path(directory) / "history.csv") {
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  if (error)
    throw std::runtime_error(fmt::format("cannot make the folder {}: {}", directory, error.message()));
  file_.open(path_, std::ios::binary);
  write(fmt::format("{}", fmt::join(columns, ",")));
}

void History::add(const std::vector<double>& row) { write(fmt::format("{}", fmt::join(row, ","))); }

void History::write(const std::string& line) {
  file_ << line << '\n' << std::flush;
  if (!file_)
    throw std::runtime_error(
        fmt::format("cannot write {}: {}", path_, std::generic_category().message(errno)));
}

}  // namespace apps
