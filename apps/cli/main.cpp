#include <CLI/CLI.hpp>
#include <Kokkos_Core.hpp>
#include <cstdio>
#include <string>
#include <vector>

#include <blockfold/core/config.hpp>

#include "cli/hdf5_file.hpp"
#include "cli/report.hpp"
#include "cli/statistics.hpp"
#include "common/program.hpp"

namespace {

void note(const std::string& name, const char* remark) {
  std::fprintf(stderr, "blockfold: %s %s\n", apps::printable(name).c_str(), remark);
}

void stats(const std::string& path, const std::vector<std::string>& fields, bool json) {
  const cli::Hdf5File file(path);
  const Kokkos::ScopeGuard kokkos(Kokkos::InitializationSettings().set_disable_warnings(true));
  std::vector<cli::Statistics> results;
  for (const std::string& name : fields.empty() ? file.names() : fields) {
    const cli::Dataset dataset = file.describe(name);
    if (!dataset.numeric) {
      if (!fields.empty()) file.refuse(name + " is not numeric");
      note(name, "is not numeric, and is passed over");
      continue;
    }
    if (dataset.packed) note(name, "has netCDF packing or fill attributes; these are the numbers as stored");
    apps::check_memory(std::string(path).append(": ").append(name), dataset.cells * sizeof(double));
    results.push_back(cli::measure(file, dataset));
  }
  std::fputs((json ? cli::as_json(results) : cli::as_table(results)).c_str(), stdout);
}

int run(int argc, char** argv) {
  CLI::App app("Reduces the fields in HDF5 files.", "blockfold");
  app.set_version_flag("--version", BLOCKFOLD_VERSION);
  app.require_subcommand(1);

  std::string path;
  std::vector<std::string> fields;
  bool json = false;
  CLI::App* const command =
      app.add_subcommand("stats", "Print the count, extrema, sum, mean, deviation and norms of datasets");
  command->add_option("file", path, "An HDF5 file")->required();
  command->add_option("field", fields, "The paths of datasets; by default, all the numeric ones");
  command->add_flag("--json", json, "Print JSON, with numbers that round-trip");
  command->footer("Example: blockfold stats snapshot.h5 patch1/q --json");
  CLI11_PARSE(app, argc, argv);

  stats(path, fields, json);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return apps::run_program("blockfold", [&] { return run(argc, argv); });
}
