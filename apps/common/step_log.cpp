#include "common/step_log.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace apps {

std::string StepLog::rows_before(const std::filesystem::path& path, const std::string& header,
                                 std::int64_t step) {
  std::ifstream file(path, std::ios::binary);
  std::string rows;
  std::string line;
  const auto next_line = [&] {
    if (std::getline(file, line) && line.ends_with('\r')) line.pop_back();
    return !file.fail();
  };
  if (next_line() && line != header)
    throw std::runtime_error(path.string() + ": has other columns than this program writes");
  // A last line that was cut short is left out.
  while (next_line() && !file.eof() && std::strtoll(line.c_str(), nullptr, 10) < step)
    rows.append(line).push_back('\n');
  return rows;
}

StepLog::StepLog(std::filesystem::path path, const std::string& header, const std::string& rows)
    : path_(std::move(path)), file_(std::fopen(temporary().c_str(), "wb")) {
  if (!file_) refuse_write();
  write(header + '\n' + rows);
  sync();
}

void StepLog::publish() const { std::filesystem::rename(temporary(), path_); }

void StepLog::add(const std::string& row) { write(row + '\n'); }

void StepLog::sync() const {
  if (fsync(fileno(file_.get())) != 0) refuse_write();
}

void StepLog::write(const std::string& text) {
  if (std::fputs(text.c_str(), file_.get()) < 0 || std::fflush(file_.get()) != 0) refuse_write();
}

void StepLog::refuse_write() const {
  throw std::runtime_error(
      fmt::format("cannot write {}: {}", path_.string(), std::generic_category().message(errno)));
}

}  // namespace apps
