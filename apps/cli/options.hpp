#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <blockfold/mesh/geometry.hpp>

namespace cli {

struct Range {
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();
};

/// From --region or --index. It takes in its lower end, and not its upper.
struct Bounds {
  std::string axis;
  bool by_index;
  Range range;
};

/// From --where.
struct Condition {
  std::string field;
  std::string comparison;
  /// The number, as doubles and as cells with more digits are compared with it.
  double real;
  long double wide;
};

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
  std::vector<Condition> conditions;
  bool skip_nan = false;

  std::vector<std::string> keys;
  bool fingerprint = false;

  std::string along;
  std::vector<double> centre;
  /// 0 if the command is to choose.
  int bins = 0;
  std::optional<Range> range;
  bool logarithmic = false;

  double atol = 0;
  double rtol = 0;
};

/// Returns an exit status if the command line asked for help or the version, which it prints only if
/// `speak`. Throws if the line is wrong.
std::optional<int> parse(int argc, char** argv, const std::string& version, bool speak, Options& options);

}  // namespace cli
