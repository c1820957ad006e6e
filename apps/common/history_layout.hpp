#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <blockfold/diagnostics/results.hpp>

namespace apps {

/// The columns of `history.csv`: the app's own, and then those of the deck's diagnostics that are not tables.
class HistoryLayout {
 public:
  /// A result that would repeat a column's name gets "diagnostics." in front.
  HistoryLayout(std::vector<std::string> own, const std::vector<blockfold::Diagnostic>& results);

  /// Returns the rows of an earlier history before a step. If it had other diagnostics, its columns stay and
  /// the new ones follow them, with NaN wherever a column was not evaluated.
  std::string continue_from(const std::filesystem::path& path, std::int64_t step);

  std::string header() const;

  /// `results` are those that the constructor was given, with or without the tables.
  std::string row(const std::vector<double>& own, const blockfold::DiagnosticResults& results) const;

 private:
  /// As the header spells them.
  std::vector<std::string> columns_;
  std::size_t own_count_;
  /// The column of each value of the diagnostics.
  std::vector<std::size_t> places_;
};

}  // namespace apps
