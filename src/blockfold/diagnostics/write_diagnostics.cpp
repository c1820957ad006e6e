#include <blockfold/diagnostics/write_diagnostics.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/io/hdf5/output_file.hpp>
#include <blockfold/detail/io/pending_file.hpp>
#include <blockfold/detail/reducer/digest_words.hpp>

namespace blockfold {
namespace {

using detail::hdf5::OutputFile;
using detail::hdf5::Shape;

/// HDF5 has its own meanings for a slash, for a single dot and for no name at all.
std::string link_for(const std::string& name) {
  if (name.empty() || name == ".") return name.empty() ? "%" : "%2E";
  std::string link;
  for (const char letter : name)
    link += letter == '/' ? "%2F" : letter == '%' ? "%25" : letter == 0 ? "%00" : std::string(1, letter);
  return link;
}

template <class T>
void add_table(OutputFile& file, const std::string& path, const Shape& shape, const std::vector<T>& values) {
  if (detail::hdf5::cells_in(shape) != std::ssize(values))
    file.refuse(path + " should have " + std::to_string(detail::hdf5::cells_in(shape)) + " values, but has " +
                std::to_string(values.size()));
  file.add_table(path, shape, values);
}

Shape with_axis(Shape shape, std::size_t extent) {
  shape.push_back(static_cast<std::int64_t>(extent));
  return shape;
}

void add_values(OutputFile& file, const std::string& group, const Diagnostic& result, const Shape& entries) {
  if (std::ranges::none_of(result.axes, &DiagnosticAxis::has_outside))
    return add_table(file, group + "/values", entries, result.values);
  add_table(file, group + "/entries", entries, result.values);
  Shape bins;
  for (const DiagnosticAxis& axis : result.axes) bins.push_back(axis.bins);
  std::vector<double> inside;
  for (std::int64_t row = 0; row < (bins.size() > 1 ? bins[0] : 1); ++row) {
    const auto first = result.values.begin() + row * entries.back();
    inside.insert(inside.end(), first, first + bins.back());
  }
  add_table(file, group + "/values", bins, inside);
}

void add_places(OutputFile& file, const std::string& group, const Diagnostic& result, const Shape& entries) {
  std::vector<std::int64_t> levels;
  std::vector<std::int64_t> blocks;
  std::vector<std::int64_t> indices;
  std::vector<double> positions;
  for (const DiagnosticPlace& place : result.places) {
    levels.push_back(place.level);
    blocks.push_back(place.found ? place.block : -1);
    indices.insert(indices.end(), place.index.begin(), place.index.end());
    positions.insert(positions.end(), place.position.begin(), place.position.end());
  }
  add_table(file, group + "/level", entries, levels);
  add_table(file, group + "/block", entries, blocks);
  add_table(file, group + "/index", with_axis(entries, result.places[0].index.size()), indices);
  add_table(file, group + "/position", with_axis(entries, result.places[0].index.size()), positions);
}

void add_fingerprints(OutputFile& file, const std::string& group, const Diagnostic& result,
                      const Shape& entries) {
  const std::size_t width = std::ranges::count(result.fingerprints[0], '-') + 1;
  std::vector<std::uint64_t> words(result.fingerprints.size() * width);
  for (std::size_t entry = 0; entry < result.fingerprints.size(); ++entry)
    detail::parse_words(result.fingerprints[entry], std::span(words).subspan(entry * width, width));
  add_table(file, group + "/words", with_axis(entries, width), words);
}

void add_result(OutputFile& file, const std::string& group, const Diagnostic& result) {
  constexpr const char* kinds[] = {"number", "count", "place", "fingerprint"};
  constexpr const char* scales[] = {"bins", "logbins", "cells"};
  file.add_group(group);
  file.add_attribute(group, "kind", kinds[static_cast<int>(result.kind)]);
  Shape entries;
  for (const DiagnosticAxis& axis : result.axes) {
    const std::string edges = group + "/edges" + std::to_string(entries.size());
    add_table(file, edges, {axis.bins + 1}, axis.edges);
    file.add_attribute(edges, "kind", scales[static_cast<int>(axis.kind)]);
    file.add_attribute(edges, "key", axis.key);
    entries.push_back(axis.entries());
  }
  if (!result.fingerprints.empty()) return add_fingerprints(file, group, result, entries);
  add_values(file, group, result, entries);
  if (!result.places.empty()) add_places(file, group, result, entries);
}

/// `folder` ends with a slash.
void add_results(OutputFile& file, const std::string& folder, const DiagnosticResults& results) {
  if (results.time) file.add_scalar(folder, "time", *results.time);
  for (const Diagnostic& result : results) add_result(file, folder + link_for(result.name), result);
}

template <class Fill>
void write_file(const std::string& path, const Ranks& ranks, const char* content, const Fill& fill) {
  ranks.together([&] {
    if (ranks.rank() != 0) return;
    const std::string name = "blockfold::write_diagnostics: " + path;
    const detail::hdf5::Quiet quiet;
    detail::PendingFile pending(path, name);
    OutputFile file = OutputFile::create(pending.path(), name);
    file.reserve(0);
    file.add_attribute("/", "blockfold_diagnostics", content);
    fill(file);
    file.close();
    pending.commit();
  });
}

}  // namespace

void write_diagnostics(const std::string& path, const DiagnosticResults& results, const Ranks& ranks) {
  write_file(path, ranks, "results", [&](OutputFile& file) { add_results(file, "/", results); });
}

void write_diagnostics(const std::string& path, std::span<const DiagnosticResults> series,
                       std::span<const std::string> sources, const Ranks& ranks) {
  write_file(path, ranks, "series", [&](OutputFile& file) {
    if (!sources.empty() && sources.size() != series.size())
      file.refuse("there are " + std::to_string(series.size()) + " evaluations, but " +
                  std::to_string(sources.size()) + " sources");
    for (std::size_t index = 0; index < series.size(); ++index) {
      const std::string group = std::string("/").append(std::to_string(index));
      file.add_group(group);
      if (!sources.empty()) file.add_attribute(group, "source", sources[index]);
      add_results(file, group + "/", series[index]);
    }
  });
}

}  // namespace blockfold
