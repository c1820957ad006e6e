#include "common/driver.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <optional>
#include <string_view>
#include <system_error>
#include <type_traits>

#include <blockfold/blockfold.hpp>

#include "common/interruptions.hpp"
#include "common/parallel.hpp"
#include "common/program.hpp"
#include "common/progress.hpp"
#include "common/run_folder.hpp"

namespace apps {
namespace {

namespace bf = blockfold;
namespace fs = std::filesystem;

void print_heading(const bf::Mesh<3>& mesh, bool team_engine) {
  using Space = Kokkos::DefaultExecutionSpace;
  const bool on_host = std::is_same_v<Space, Kokkos::DefaultHostExecutionSpace> && !team_engine;
  const auto cells = [grid = mesh.grid()](int axis) { return static_cast<int>(grid.axes[axis].cells()); };
  std::printf("# %d x %d x %d cells, blocks %d; ranks %d, %s, concurrency %d, %s%s\n", cells(2), cells(1),
              cells(0), mesh.total_block_count(), mesh.ranks().size(), Space::name(), Space().concurrency(),
              on_host ? "SIMD folds: " : "team engine", on_host ? bf::instruction_set() : "");
}

void print_row(const std::vector<Entry>& row, bool names) {
  for (const auto& [name, value, shown] : row) {
    if (shown == Entry::Shown::hidden) continue;
    const bool is_whole = shown == Entry::Shown::whole;
    const int width = 1 + std::max(static_cast<int>(std::strlen(name)), is_whole ? 6 : 11);
    if (names) {
      std::printf("%*s", width, name);
    } else {
      std::printf(is_whole ? " %*.0f" : " %*.4e", width - 1, value);
    }
  }
  std::printf("\n");
  std::fflush(stdout);
}

class Driver {
 public:
  Driver(const World& world, Arguments arguments, const Plan& plan)
      : world_(&world), output_(plan.output), simulation_(plan.start(world.ranks)) {
    if (!arguments.restart.empty()) {
      arguments.restart = file_to_restore(arguments.restart);
      restore(arguments.restart, arguments.overwrite);
    }
    const std::vector<Entry> row = diagnose();
    RunFolder::Columns columns;
    for (const Entry& entry : row) columns.history.emplace_back(entry.name);
    for (const Field& field : simulation_->fields()) columns.fields.push_back(field.name);
    columns.logs_fingerprints = output_.fingerprint_every > 0;
    on_first([&] {
      folder_.emplace(output_.directory, columns, arguments, simulation_->step);
      print_heading(simulation_->mesh(), arguments.team_engine);
      print_row(row, true);
    });
  }

  int run(const char* name) {
    Simulation& simulation = *simulation_;
    const std::int64_t first_step = simulation.step;
    simulation.reduction_seconds = 0;
    const Kokkos::Timer timer;
    Interruptions interruptions(world_->ranks, output_.checkpoint_seconds);
    Progress progress(world_->is_first(), name);
    for (;;) {
      const bool ended = simulation.progress() >= 1;
      if (ended || simulation.step % output_.every == 0) {
        progress.erase();
        record();
      }
      if (output_.fingerprint_every > 0 && (ended || simulation.step % output_.fingerprint_every == 0))
        record_fingerprints();
      const auto [signal, wants_checkpoint] = ended ? Interruptions::Request{} : interruptions.poll();
      const bool wants_snapshot = ended || is_snapshot_step();
      std::string path;
      if (wants_snapshot || wants_checkpoint) {
        path = save(wants_snapshot ? Saved::snapshot : Saved::checkpoint);
        interruptions.restart_clock();
      }
      if (ended || signal != 0) {
        progress.erase();
        summarise(simulation.step - first_step, timer.seconds());
        if (signal != 0 && world_->is_first())
          std::fprintf(stderr, "%s: stopped; to go on, add --restart %s\n", name, path.c_str());
        return signal != 0 ? 128 + signal : 0;
      }
      try {
        simulation.advance();
      } catch (const Breakdown& breakdown) {
        progress.erase();
        if (simulation.step % output_.every != 0) record();
        throw Breakdown(breakdown.what() + ("; the last good state is in " + save(Saved::snapshot)));
      }
      progress.show(simulation.progress());
    }
  }

 private:
  template <class Work>
  void on_first(const Work& work) const {
    world_->ranks.together([&] {
      if (world_->is_first()) work();
    });
  }

  /// The first rank's `find()`, which is not negative, on every rank. They may see a shared folder
  /// differently.
  template <class Find>
  std::int64_t from_first(const Find& find) const {
    std::int64_t own = 0;
    on_first([&] { own = find(); });
    return bf::reduce("apps::from_first", world_->ranks,
                      Kokkos::View<const std::int64_t*, Kokkos::HostSpace>(&own, 1), bf::Max{});
  }

  std::string file_to_restore(const std::string& given) const {
    std::error_code error;
    if (from_first([&] { return fs::is_directory(given, error); }) == 0) return given;
    const std::int64_t step = from_first([&] { return latest_step(given); });
    const std::string checkpoint = path_of(Saved::checkpoint, given, step);
    return from_first([&] { return fs::exists(checkpoint); }) != 0 ? checkpoint
                                                                   : path_of(Saved::snapshot, given, step);
  }

  void restore(const std::string& path, bool overwrite) {
    const bf::Snapshot snapshot(path, world_->ranks);
    simulation_->step = snapshot.step();
    simulation_->time = snapshot.time();
    const std::string problem = snapshot.step() >= 0 && snapshot.time() >= 0 ? simulation_->restore(snapshot)
                                                                             : "has no valid step and time";
    if (!problem.empty()) throw std::runtime_error(path + ": " + problem);

    const std::string earlier = path_of(Saved::resume, fs::canonical(path).parent_path(), snapshot.step());
    if (from_first([&] { return fs::exists(earlier); }) == 0 ||
        !simulation_->retake_short_step(bf::Snapshot(earlier, world_->ranks), snapshot))
      return;
    retaken_step_ = snapshot.step();
    if (overwrite || simulation_->progress() < 1 || simulation_->time == snapshot.time()) return;
    on_first([&] {
      std::error_code error;
      if (fs::equivalent(path, path_of(Saved::snapshot, output_.directory, retaken_step_), error))
        throw std::runtime_error(path +
                                 " would be replaced, because the deck ends in that same step; choose "
                                 "another output.directory, or pass --overwrite");
    });
  }

  std::vector<Entry> diagnose() const {
    std::vector<Entry> row = simulation_->diagnose();
    row.insert(row.begin(), whole("step", simulation_->step));
    return row;
  }

  void record() {
    const std::vector<Entry> row = diagnose();
    on_first([&] {
      std::vector<double> values;
      values.reserve(row.size());
      for (const Entry& entry : row) values.push_back(entry.value);
      folder_->add(values);
      print_row(row, false);
    });
  }

  void record_fingerprints() {
    std::vector<std::string> digests;
    for (const Field& field : simulation_->fields())
      digests.push_back(to_string(bf::reduce("apps::fingerprint", field.cells, bf::Fingerprint{})));
    on_first([&] { folder_->add_fingerprints(simulation_->step, digests); });
  }

  bool is_snapshot_step() const {
    const std::int64_t step = simulation_->step;
    return output_.snapshot_every > 0 && step % output_.snapshot_every == 0 && step != retaken_step_;
  }

  /// Each file is on disk before the one that needs it, and only then do the old checkpoints go.
  std::string save(Saved kind) {
    const std::int64_t step = simulation_->step;
    on_first([&] { folder_->sync(); });
    if (const auto earlier = simulation_->before_short_step()) {
      bf::write_snapshot(path_of(Saved::resume, output_.directory, step), earlier->fields,
                         {.time = earlier->time, .step = step - 1, .xdmf = false});
    }
    std::string path = path_of(kind, output_.directory, step);
    std::vector<bf::NamedField> fields;
    for (const Field& field : simulation_->fields()) fields.emplace_back(field.name, field.cells);
    bf::write_snapshot(path, fields, {.time = simulation_->time, .step = step});
    on_first([&] { folder_->prune(kind, step); });
    return path;
  }

  void summarise(std::int64_t steps, double seconds) const {
    auto updates = static_cast<double>(steps);
    for (const bf::Axis& axis : simulation_->mesh().grid().axes) updates *= static_cast<double>(axis.cells());
    if (!world_->is_first()) return;
    std::printf("# %s steps in %.2f s: %.3g cell updates a second, and %.1f%% of the time in reductions\n",
                std::to_string(steps).c_str(), seconds, updates / seconds,
                100 * simulation_->reduction_seconds / seconds);
  }

  const World* world_;
  OutputSettings output_;
  std::unique_ptr<Simulation> simulation_;
  std::optional<RunFolder> folder_;
  /// The step that a restart took again, if any. Its snapshot is the end of the earlier run, and stays.
  std::int64_t retaken_step_ = -1;
};

}  // namespace

int drive(const App& app, Planner planner, int argc, char** argv) {
  const auto body = [&](const World& world, int count, char** words) {
    Arguments arguments;
    if (const auto status = arguments.parse(app, count, words, world.is_first())) return *status;
    const Plan plan = planner(arguments, 1.0 * world.ranks_here / world.ranks.size());
    const Kokkos::ScopeGuard kokkos(world.kokkos_settings());
    return Driver(world, arguments, plan).run(app.name);
  };
  if (std::count(argv, argv + argc, std::string_view("--no-mpi")) != 0)
    return run_program(app.name, [&] { return body(World{}, argc, argv); });
  return run_parallel_program(app.name, body, argc, argv);
}

}  // namespace apps
