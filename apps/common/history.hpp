#pragma once

#include <fstream>
#include <string>
#include <vector>

namespace apps {

/// A run's `history.csv`: a header row, and then rows of numbers that read back as they were.
class History {
 public:
  /// Makes the folder if need be.
  History(const std::string& directory, const std::vector<std::string>& columns);

  /// The row is in the file when this returns.
  void add(const std::vector<double>& row);

 private:
  void write(const std::string& line);

  std::string path_;
  std::ofstream file_;
};

}  // namespace apps
