#include "cli/options.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <map>
#include <sstream>
#include <stdexcept>

#include <blockfold/core/messages.hpp>

namespace cli {
namespace {

std::string trimmed(const std::string& text) {
  constexpr const char* spaces = " \t\r\n";
  const std::size_t first = text.find_first_not_of(spaces);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(spaces) + 1 - first);
}

std::optional<double> to_number(const std::string& text) {
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != 0 || std::isnan(number)) return std::nullopt;
  return number;
}

/// "LOWER:UPPER", either of which may be left out.
std::optional<Range> to_range(const std::string& text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos) return std::nullopt;
  const auto end = [](const std::string& part, double otherwise) {
    return trimmed(part).empty() ? otherwise : to_number(trimmed(part));
  };
  const std::optional<double> lower = end(text.substr(0, colon), Range().lower);
  const std::optional<double> upper = end(text.substr(colon + 1), Range().upper);
  if (!lower || !upper || !(*lower < *upper)) return std::nullopt;
  return Range{*lower, *upper};
}

Bounds to_bounds(const std::string& text, bool by_index) {
  const std::size_t equals = std::min(text.find('='), text.size());
  const std::string given = trimmed(text.substr(std::min(equals + 1, text.size())));
  std::optional<Range> range = to_range(given);
  if (const std::optional<double> one = to_number(given); one && by_index && std::isfinite(*one))
    range = {*one, *one + 1};
  const auto is_index = [](double end) { return std::isinf(end) || (end >= 0 && end == std::floor(end)); };
  if (!range || equals == 0 || (by_index && (!is_index(range->lower) || !is_index(range->upper)))) {
    throw std::runtime_error(
        by_index ? "--index " + text +
                       ": expected AXIS=N or AXIS=FIRST:END, with whole numbers from 0 that increase"
                 : "--region " + text + ": expected AXIS=LOWER:UPPER, with numbers that increase");
  }
  return {trimmed(text.substr(0, equals)), by_index, *range};
}

void check_condition(const std::string& text) {
  const std::string bare = trimmed(text);
  const std::size_t sign = bare.find_first_of("<>=(");
  if (sign == std::string::npos || (sign == 0 && bare[0] != '(') ||
      bare.find_last_of("<>=") + 1 == bare.size())
    throw std::runtime_error("--where " + text + ": expected a condition such as 'density>2', in quotes");
}

/// CLI11 would take "010" for eight, and "" for zero.
int to_bins(const std::string& text) {
  const std::optional<double> bins = to_number(text);
  if (!bins || *bins < 1 || *bins > 4096 || *bins != std::floor(*bins))
    throw std::runtime_error("--bins " + text + ": expected a whole number from 1 to 4096");
  return static_cast<int>(*bins);
}

double to_tolerance(const std::string& text) {
  const std::optional<double> tolerance = to_number(text);
  if (!tolerance || !std::isfinite(*tolerance) || *tolerance < 0)
    throw std::runtime_error("--atol and --rtol must be finite, and at least 0");
  return *tolerance;
}

blockfold::Geometry to_geometry(const std::string& name) {
  using enum blockfold::Geometry;
  const std::map<std::string, blockfold::Geometry> known{{"cartesian", cartesian},
                                                         {"cylindrical", cylindrical},
                                                         {"cylindrical_rz", cylindrical_rz},
                                                         {"spherical", spherical}};
  if (const auto found = known.find(name); found != known.end()) return found->second;
  throw std::runtime_error("--geometry " + name +
                           ": expected cartesian, cylindrical, cylindrical_rz or spherical");
}

/// CLI11 would take "[a,b]" for two words, and "++" for none. A first letter that no one types hides them.
constexpr char disguise = '\x01';

std::string disguised(const std::string& word) {
  const bool is_special = word == "++" || (word.starts_with('[') && word.ends_with(']'));
  return is_special || word.starts_with(disguise) ? disguise + word : word;
}

std::string as_typed(const std::string& word) { return word.substr(word.starts_with(disguise) ? 1 : 0); }

/// The words of the command line that need more than CLI11 does to them.
struct Words {
  std::vector<std::string> rest, regions, indices, centre;
  std::string first, second;
  std::string atol = "0";
  std::string rtol = "0";
  std::optional<std::string> range, bins, geometry;
  bool csv = false;
  bool json = false;
};

class Parser {
 public:
  Parser(const std::string& version, Options& options) : options_(&options) {
    app_.set_version_flag("--version", version);
    app_.require_subcommand(1);
    app_.footer(
        "Examples:\n"
        "  blockfold list out.00010.athdf\n"
        "  blockfold eval out.*.athdf -e 'mass = integral(dens)' --csv\n"
        "  blockfold stats out.*.athdf dens --csv\n"
        "  blockfold profile blast.h5 density --along radius\n"
        "  blockfold diff new.h5 reference.h5 --rtol 1e-12\n"
        "  mpirun -n 8 blockfold stats large.phdf\n\n"
        "blockfold COMMAND --help has its options. The status is 2 after an error.");
    add_command("list", "Print a file's format, time, mesh and fields", "blockfold list out.00010.athdf");
    add_eval();
    add_stats();
    add_profile();
    add_bins(add_reduction("histogram", "Count the cells, and add up their volumes, by value",
                           "blockfold histogram snapshot.h5 density --log --bins 40"));
    add_diff();
    add_locate();
  }

  std::optional<int> parse(int argc, char** argv, bool speak) {
    const std::vector<std::string> commands{"list",      "eval", "stats", "profile",
                                            "histogram", "diff", "locate"};
    if (argc > 1 && argv[1][0] != '-' && std::ranges::count(commands, argv[1]) == 0) {
      const std::string nearest = blockfold::suggest_nearest(argv[1], commands);
      throw std::runtime_error(std::string("there is no command ") + argv[1] +
                               (nearest.empty() ? "; see --help" : nearest));
    }
    try {
      std::vector<std::string> last_first;
      for (int word = argc - 1; word > 0; --word) last_first.push_back(disguised(argv[word]));
      app_.parse(last_first);
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() != 0) throw std::runtime_error(std::string(error.what()) + "; see --help");
      std::ostringstream unheard;
      return app_.exit(error, speak ? std::cout : unheard);
    }
    finish();
    return std::nullopt;
  }

 private:
  template <class Values>
  static CLI::Option* add_repeated(CLI::App* command, const char* name, Values& values, const char* form,
                                   const char* help) {
    return command->add_option(name, values, help)->type_name(form)->allow_extra_args(false);
  }

  CLI::App* add_bare_command(const char* name, const char* summary, const std::string& examples) {
    CLI::App* const command = app_.add_subcommand(name, summary);
    command->footer("Examples:\n  " + examples);
    command->add_flag("--json", words_.json, "Print JSON, with every digit");
    command->add_flag("--csv", words_.csv, "Print CSV, with every digit")->excludes("--json");
    // `main` has acted on this already.
    command->add_flag("--no-mpi")->description("Work alone, even under mpirun or srun");
    return command;
  }

  /// One that reads HDF5.
  CLI::App* add_command(const char* name, const char* summary, const std::string& examples) {
    CLI::App* const command = add_bare_command(name, summary, examples);
    command->add_option("file", words_.first, "An HDF5 file, or another code's output")->required();
    command->add_flag("--plain", options_->plain, "Take the datasets as they are, whatever code wrote them");
    command
        ->add_option("--geometry", words_.geometry,
                     "A mesh's coordinates, whatever its file says: cartesian, cylindrical (r, phi, z), "
                     "cylindrical_rz (r, z, phi) or spherical")
        ->type_name("NAME")
        ->excludes("--plain");
    return command;
  }

  void add_fields(CLI::App* command, const char* help) {
    command->add_option("fields", words_.rest, help);
    add_repeated(command, "-f,--field", options_->fields, "NAME",
                 "A field, even if a file has the same name");
    add_bounds(command);
  }

  void add_bounds(CLI::App* command) {
    add_repeated(command, "--region", words_.regions, "AXIS=LOWER:UPPER",
                 "Only cells whose middle is in this range; an end may be left out")
        ->delimiter(',');
    add_repeated(command, "--index", words_.indices, "AXIS=N|FIRST:END",
                 "Only cells at these indices, counted on the coarsest level")
        ->delimiter(',');
    command->add_flag("--trust-volumes", options_->trust_volumes,
                      "Use the volumes between the faces even for a slice or an unknown metric");
  }

  CLI::App* add_reduction(const char* name, const char* summary, const std::string& examples,
                          const char* help = "Fields or expressions; by default all the fields") {
    CLI::App* const command = add_command(name, summary, examples);
    add_fields(command, help);
    add_repeated(command, "--where", options_->conditions, "'FIELD>X'",
                 "Only cells that meet this, or any other condition");
    command->add_option("--weight", options_->weight, "A field or an expression that weighs each cell")
        ->type_name("FIELD");
    command->add_flag("--skip-nan", options_->skip_nan, "Leave out cells that are NaN");
    return command;
  }

  void add_eval() {
    CLI::App* const command = add_command(
        "eval", "Evaluate diagnostics that are written as text",
        "blockfold eval snapshot.h5 -e 'mass = integral(density)' -e 'peak = argmax(pressure)'\n"
        "  blockfold eval out.*.athdf -f diagnostics.txt --csv\n"
        "  blockfold eval blast.h5 -e 'column = integral(density, by = [cells(y), cells(x)])' -o column.h5");
    command->add_option("files", words_.rest, "More files");
    add_repeated(command, "-e,--line", options_->lines, "'NAME = ...'", "A definition");
    add_repeated(command, "-f,--text", options_->text_files, "FILE", "A file of definitions, one to a line");
    command->add_option("-o,--output", options_->destination, "Write the results to this HDF5 file")
        ->type_name("FILE");
    add_bounds(command);
  }

  void add_stats() {
    CLI::App* const command =
        add_reduction("stats", "Print the extrema, sums, norms and integrals of fields",
                      "blockfold stats snapshot.h5\n"
                      "  blockfold stats out.*.athdf dens Etot --keys integral,max --csv\n"
                      "  blockfold stats snapshot.h5 'pressure / density' --weight 'density * volume'\n"
                      "  blockfold stats snapshot.h5 pressure --region x=0:0.5 --where 'density>2'",
                      "More files, and fields or expressions; by default all the fields");
    add_repeated(command, "--keys", options_->keys, "KEY,...", "The results to print, or all")
        ->delimiter(',');
    command->add_flag("--fingerprint", options_->fingerprint,
                      "Also print a hash of each field, which does not depend on its blocks");
    command->add_flag("--require-finite", options_->require_finite,
                      "Give a status of 1 if any chosen cell is NaN or infinite");
  }

  void add_bins(CLI::App* command) {
    command->add_option("--bins", words_.bins, "How many bins, up to 4096")->type_name("N");
    command->add_option("--range", words_.range, "The ends of the bins; by default those of the data")
        ->type_name("LOWER:UPPER");
    command->add_flag("--log", options_->logarithmic, "Space the bins by equal ratios");
  }

  void add_profile() {
    CLI::App* const command =
        add_reduction("profile", "Print the mean of fields along a coordinate or a radius",
                      "blockfold profile snapshot.h5 density --along z\n"
                      "  blockfold profile blast.h5 density --along radius --centre 0.5,0.5,0.5 --csv");
    command->add_option("--along", options_->along, "An axis, or radius")->required()->type_name("AXIS");
    add_repeated(command, "--centre,--center", words_.centre, "X,Y,Z",
                 "Where the radius is 0; by default the origin")
        ->delimiter(',');
    add_bins(command);
  }

  void add_diff() {
    CLI::App* const command =
        add_command("diff", "Compare two files; the status is 0 if they agree and 1 if not",
                    "blockfold diff new.h5 reference.h5\n"
                    "  blockfold diff new.h5 reference.h5 density --atol 1e-14 --rtol 1e-12\n"
                    "  blockfold diff 64.athdf 512.athdf dens --coarsen");
    command->add_option("reference", words_.second, "The file to compare it with")->required();
    add_fields(command, "Fields; by default all");
    command->add_option("--atol", words_.atol, "Cells agree if |a - b| <= atol + rtol |b|; by default 0")
        ->type_name("X");
    command->add_option("--rtol", words_.rtol, "By default 0")->type_name("X");
    command->add_flag("--coarsen", options_->coarsen,
                      "Wherever one file is finer, average its cells by volume onto the other's");
  }

  void add_locate() {
    CLI::App* const command = add_bare_command(
        "locate", "Name the step, field and cell where two logs of fingerprints part; the status is then 1",
        "blockfold locate four_ranks/fingerprints.csv one_rank/fingerprints.csv");
    command->add_option("log", words_.first, "A log, or a folder that has fingerprints.csv")->required();
    command->add_option("reference", words_.second, "The one to compare it with")->required();
  }

  void finish() {
    Options& options = *options_;
    options.command = app_.get_subcommands()[0]->get_name();
    options.output = words_.json ? Output::json : words_.csv ? Output::csv : Output::table;
    options.files = {as_typed(words_.first)};
    if (options.command == "diff" || options.command == "locate")
      options.files.push_back(as_typed(words_.second));
    for (std::string& name : options.fields) name = as_typed(name);
    std::vector<std::string>& rest = options.command == "stats"  ? options.words
                                     : options.command == "eval" ? options.files
                                                                 : options.fields;
    for (const std::string& word : words_.rest) rest.push_back(as_typed(word));
    options.weight = as_typed(options.weight);
    if (options.command == "eval" && options.lines.empty() && options.text_files.empty())
      throw std::runtime_error("eval needs definitions, from -e LINE or -f FILE; see --help");
    for (const std::string& text : words_.regions) options.bounds.push_back(to_bounds(text, false));
    for (const std::string& text : words_.indices) options.bounds.push_back(to_bounds(text, true));
    for (const std::string& text : options.conditions) check_condition(text);
    if (words_.range) {
      options.range = to_range(*words_.range);
      if (!options.range)
        throw std::runtime_error("--range " + *words_.range +
                                 ": expected LOWER:UPPER, with numbers that increase");
    }
    if (words_.bins) options.bins = to_bins(*words_.bins);
    if (words_.geometry) options.geometry = to_geometry(*words_.geometry);
    options.atol = to_tolerance(words_.atol);
    options.rtol = to_tolerance(words_.rtol);
    for (const std::string& text : words_.centre) {
      const std::optional<double> coordinate = to_number(trimmed(text));
      if (!coordinate || !std::isfinite(*coordinate) || options.along != "radius")
        throw std::runtime_error("--centre needs finite numbers, and --along radius");
      options.centre.push_back(*coordinate);
    }
  }

  CLI::App app_{
      "Reduces the fields in files from blockfold, Athena++, AthenaK, Parthenon, FLASH, Idefix, AMReX, "
      "Chombo, PLUTO or openPMD, in netCDF or legacy VTK, or in any HDF5 file.",
      "blockfold"};
  Options* options_;
  Words words_;
};

}  // namespace

std::optional<int> parse(int argc, char** argv, const std::string& version, bool speak, Options& options) {
  return Parser(version, options).parse(argc, argv, speak);
}

}  // namespace cli
