#include "apps/program.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>

namespace test {

void ProgramTest::SetUp() {
  std::string pattern = std::filesystem::temp_directory_path() / "blockfold-XXXXXX";
  ASSERT_NE(mkdtemp(pattern.data()), nullptr);
  folder_ = pattern;
}

void ProgramTest::TearDown() { std::filesystem::remove_all(folder_); }

void ProgramTest::write(const std::string& name, const std::string& text) const {
  std::ofstream(path(name), std::ios::binary) << text;
}

Outcome ProgramTest::run(const std::string& program, const std::string& arguments) const {
  const std::string command =
      "cd '" + path("") + "' && >output 2>errors '" PROGRAMS "/" + program + "' " + arguments;
  const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
  const auto read = [this](const std::string& name) {
    std::ifstream file(path(name));
    return std::string(std::istreambuf_iterator<char>(file), {});
  };
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read("output"), read("errors")};
}

void expect_refusal(const Outcome& outcome, const std::string& text) {
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.output, "");
  EXPECT_THAT(outcome.errors, testing::HasSubstr(text));
  EXPECT_EQ(std::ranges::count(outcome.errors, '\n'), 1) << outcome.errors;
}

}  // namespace test
