#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

namespace test {

struct Outcome {
  int status;
  std::string output;
  std::string errors;
};

/// Runs the programs as a user would, in a folder of its own.
class ProgramTest : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  std::string path(const std::string& name) const { return folder_ / name; }
  void write(const std::string& name, const std::string& text) const;
  std::string read(const std::string& name) const;

  /// `launcher` goes before the program on the command line.
  Outcome run(const std::string& program, const std::string& arguments,
              const std::string& launcher = "") const;

 private:
  std::filesystem::path folder_;
};

/// Expects a status of 1, no output, and one line of errors that contains `text`.
void expect_refusal(const Outcome& outcome, const std::string& text);

}  // namespace test
