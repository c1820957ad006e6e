#include <hdf5.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>

#include <blockfold/core/agreement.hpp>
#include <blockfold/core/config.hpp>
#include <blockfold/core/instruction_set.hpp>

#include "cli/commands/commands.hpp"
#include "cli/flags.hpp"
#include "cli/guard.hpp"
#include "common/parallel.hpp"
#include "common/program.hpp"

namespace {

std::string dotted(int major, int minor, int patch) {
  return std::to_string(major) + '.' + std::to_string(minor) + '.' + std::to_string(patch);
}

std::string version() {
  const std::string host = Kokkos::DefaultHostExecutionSpace::name();
  const std::string device = Kokkos::DefaultExecutionSpace::name();
  return "blockfold " BLOCKFOLD_VERSION "\nKokkos " +
         dotted(KOKKOS_VERSION_MAJOR, KOKKOS_VERSION_MINOR, KOKKOS_VERSION_PATCH) + "\nbackends: " + host +
         (device != host ? ", " + device : "") + "\ninstruction set: " + blockfold::instruction_set() +
         "\nHDF5 " + dotted(H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE) +
         "\nMPI: " + (apps::has_mpi() ? "yes" : "no");
}

int run(const apps::World& world, int argc, char** argv) {
  std::string line;
  for (int word = 1; word < argc; ++word) line.append(argv[word]).push_back('\0');
  if (!is_same_on_all(world.ranks, line))
    throw std::runtime_error("the ranks were given different arguments; with --no-mpi each works by itself");
  cli::Options options;
  if (const auto status = cli::parse(argc, argv, version(), world.is_first(), options)) return *status;
  const Kokkos::ScopeGuard kokkos(world.kokkos_settings());
  cli::start_guard(world.ranks.size() == 1 ? argv : nullptr);
  const std::map<std::string, int (*)(const cli::Run&)> commands{
      {"list", cli::list},           {"eval", cli::eval}, {"stats", cli::stats},  {"profile", cli::profile},
      {"histogram", cli::histogram}, {"diff", cli::diff}, {"locate", cli::locate}};
  const auto command = commands.at(options.command);
  const cli::Run given{std::move(options), world.ranks, world.threads()};
  try {
    return command(given);
  } catch (const blockfold::formats::TextError& error) {
    cli::note_error(given, error);
    return cli::failure_status;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(cli::with_flags(blockfold::formats::with_cure(error.what())));
  }
}

}  // namespace

int main(int argc, char** argv) {
  const cli::ExitGuard guard;
  if (std::count(argv, argv + argc, std::string("--no-mpi")) == 0)
    return apps::run_parallel_program("blockfold", run, argc, argv, cli::failure_status);
  return apps::run_program("blockfold", [&] { return run({}, argc, argv); }, cli::failure_status);
}
