#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <blockfold/formats/stream.hpp>

namespace cli {

namespace formats = blockfold::formats;
using formats::Bounds;
using formats::Range;

enum class Output : std::uint8_t { table, csv, json };

struct Options {
  std::string command;
  std::vector<std::string> files;
  std::vector<std::string> fields;
  /// For `stats`: more files and fields, which only the first file can tell apart.
  std::vector<std::string> words;
  Output output = Output::table;
  bool plain = false;
  std::optional<blockfold::Geometry> geometry;
  bool trust_volumes = false;

  std::vector<Bounds> bounds;
  std::vector<std::string> conditions;
  std::string weight;
  bool skip_nan = false;

  std::vector<std::string> keys;
  bool fingerprint = false;
  bool require_finite = false;

  std::string along;
  std::vector<double> centre;
  /// 0 if the command is to choose.
  int bins = 0;
  std::optional<Range> range;
  bool logarithmic = false;

  /// For `eval`: the text, and the HDF5 file for the results, if any.
  std::vector<std::string> text_files;
  std::vector<std::string> lines;
  std::string destination;

  double atol = 0;
  double rtol = 0;
  bool coarsen = false;
};

/// Returns an exit status if the command line asked for help or the version, which it prints only if
/// `speak`. Throws if the line is wrong.
std::optional<int> parse(int argc, char** argv, const std::string& version, bool speak, Options& options);

}  // namespace cli
