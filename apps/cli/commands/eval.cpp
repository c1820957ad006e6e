#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <system_error>
#include <utility>

#include <blockfold/core/agreement.hpp>
#include <blockfold/diagnostics/write_diagnostics.hpp>

#include "cli/commands/commands.hpp"
#include "cli/guard.hpp"
#include "cli/output/evaluations.hpp"

namespace cli {
namespace {

/// More than any text may have, so that the parser refuses the rest of a data file without its being read.
constexpr std::size_t most_bytes_read = 4 << 20;

std::string contents_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes(most_bytes_read, '\0');
  if (!file || file.read(bytes.data(), std::ssize(bytes)).bad())
    throw std::runtime_error(path + ": " + std::generic_category().message(errno));
  bytes.resize(file.gcount());
  return bytes;
}

blockfold::DiagnosticText text_of(const Run& run) {
  std::vector<std::pair<std::string, std::string>> parts;
  run.ranks.together([&] {
    for (const std::string& path : run.options.text_files) parts.emplace_back(contents_of(path), path);
  });
  for (const auto& [lines, path] : parts) {
    if (!is_same_on_all(run.ranks, lines)) throw std::runtime_error(path + ": is not the same on every rank");
  }
  const std::vector<std::string>& given = run.options.lines;
  for (std::size_t index = 0; index < given.size(); ++index)
    parts.emplace_back(given[index], given.size() > 1 ? "-e number " + std::to_string(index + 1) : "-e");
  blockfold::DiagnosticText text;
  try {
    for (const auto& [lines, origin] : parts) text.add(lines, origin);
  } catch (const blockfold::Error& error) {
    throw formats::TextError({}, error);
  }
  return text;
}

void check_destination(const Options& options) {
  for (const auto* const inputs : {&options.files, &options.text_files}) {
    for (const std::string& path : *inputs) {
      if (std::error_code error; std::filesystem::equivalent(path, options.destination, error))
        throw std::runtime_error("--output " + options.destination +
                                 ": it would replace a file that is read");
    }
  }
}

/// The names of the axes of the cells that a text is about.
std::vector<std::string> axes_of(const Source& source, const blockfold::DiagnosticText& text) {
  const Grid* grid = source.contents().mesh.get();
  for (const std::string& name : text.inputs()) {
    if (const Field* const field = source.find(name)) grid = field->grid.get();
  }
  std::vector<std::string> names;
  for (int axis = 0; grid != nullptr && axis < grid->rank(); ++axis)
    names.push_back(grid->name_in_text(axis));
  return names;
}

void write(const Run& run, std::vector<Evaluation>& evaluations) {
  if (run.options.files.size() == 1)
    return blockfold::write_diagnostics(run.options.destination, evaluations[0].results, run.ranks);
  std::vector<blockfold::DiagnosticResults> series;
  std::vector<std::string> sources;
  for (Evaluation& evaluation : evaluations) {
    series.push_back(std::move(evaluation.results));
    sources.push_back(evaluation.file);
  }
  blockfold::write_diagnostics(run.options.destination, series, sources, run.ranks);
}

}  // namespace

int eval(const Run& run) {
  const Options& options = run.options;
  const blockfold::DiagnosticText text = text_of(run);
  run.ranks.together([&] { check_destination(options); });
  std::vector<Evaluation> evaluations;
  for (const std::string& path : options.files) {
    attempt(run, path, [&] {
      const Source source = open_source(run, path);
      evaluations.push_back({path, evaluate(source, text, stream_options(run, path)), axes_of(source, text)});
    });
    if (!evaluations.empty() && evaluations.back().results.all.empty())
      throw std::runtime_error("the text has no reduction, such as mean(...), so there is nothing to print");
  }
  if (evaluations.empty()) return failure_status;
  if (run.is_first() && (options.destination.empty() || options.output != Output::table))
    print_evaluations(evaluations, options.output, options.files.size() > 1);
  blame("");
  if (!options.destination.empty()) write(run, evaluations);
  return evaluations.size() == options.files.size() ? 0 : failure_status;
}

}  // namespace cli
