#include <algorithm>
#include <cstdio>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cells.hpp"
#include "group_runs.hpp"
#include "race.hpp"
#include "runs.hpp"

namespace bench {
namespace {

struct Shape {
  int blocks;
  int side;
  int ghosts;
  std::vector<Job> jobs;
};

std::vector<Shape> shapes() {
  const std::vector<Job> ghosted{Job::sum, Job::max, Job::five, Job::predicate, Job::argmax, Job::exact};
  const std::vector<Job> contiguous{Job::sum, Job::max, Job::norm};
  const std::vector<Job> stored{Job::sum, Job::five};
  return {{1, 512, 2, ghosted},
          {65536, 8, 2, stored},
          {32768, 12, 2, stored},
          {16384, 16, 2, ghosted},
          {2048, 28, 2, stored},
          {4096, 32, 2, ghosted},
          {1024, 40, 2, stored},
          {256, 64, 2, stored},
          {64, 90, 2, stored},
          {1, 48, 2, ghosted},
          {16, 16, 2, ghosted},
          {1, 50, 2, stored},
          {1, 8, 2, {Job::sum, Job::five, Job::exact}},
          {1, 512, 0, contiguous},
          {1, 48, 0, contiguous}};
}

std::string title_of(const Shape& shape, Job job) {
  const std::map<Job, std::string> names{{Job::sum, "sum"},       {Job::max, "max"},
                                         {Job::five, "five"},     {Job::norm, "norm"},
                                         {Job::argmax, "argmax"}, {Job::predicate, "predicate"},
                                         {Job::exact, "exact"}};
  return names.at(job) + " " + std::to_string(shape.blocks) + "x" + std::to_string(shape.side) + "^3" +
         (shape.ghosts == 0 ? " contiguous" : "");
}

Cells make_cells(const Shape& shape, Data data) {
  return make_cells(shape.blocks, shape.side, shape.ghosts, data);
}

/// blockfold again, on other data.
void add_on(Runs& runs, const Shape& shape, Job job, Data data, const std::string& name) {
  Runs more;
  add_blockfold(more, job, make_cells(shape, data));
  for (Run& run : more) runs.push_back({run.column + " " + name, "", run.call, false});
}

Runs runs_for(const Shape& shape, Job job, const Cells& cells) {
  Runs runs;
  add_blockfold(runs, job, cells);
  if (job == Job::argmax) {
    add_on(runs, shape, job, Data::rising, "rising");
    return runs;
  }
  if (job == Job::exact) {
    add_on(runs, shape, job, Data::wide, "wide");
    add_on(runs, shape, job, Data::gaussian, "Gaussian");
  }
  add_limit(runs, cells);
  add_kokkos(runs, job, cells);
  if (shape.ghosts == 0) add_libraries(runs, job, cells);
  return runs;
}

void print_ratios(const std::string& title, std::map<std::string, double> seconds) {
  if (seconds.contains("Range")) seconds["Kokkos"] = std::min(seconds["Range"], seconds["MDRange"]);
  for (const std::string ours : {"block", "lambda"}) {
    const double time = seconds.at(ours);
    std::printf("%-24s %-6s %10.1f us", title.c_str(), ours.c_str(), time * 1e6);
    if (seconds.contains("limit")) {
      std::printf("  %5.2f of limit, %5.2f of 4 streams; speed-up over", time / seconds["limit"],
                  time / seconds["streams"]);
    }
    for (const char* rival : {"Kokkos", "MDRange", "omp simd", "Kokkos Kernels", "Eigen", "OpenBLAS"}) {
      if (seconds.contains(rival)) std::printf("  %s %5.2f", rival, seconds[rival] / time);
    }
    for (const char* data : {"rising", "wide", "Gaussian"}) {
      const auto other = seconds.find(ours + " " + data);
      if (other != seconds.end()) std::printf("  %5.2f of that on %s data", other->second / time, data);
    }
    std::printf("\n");
  }
  std::fflush(stdout);
}

void race_blocks(const Wanted& wanted, const RaceOptions& options) {
  for (const Shape& shape : shapes()) {
    std::optional<Cells> cells;
    for (const Job job : shape.jobs) {
      const std::string title = title_of(shape, job);
      if (!wanted(title)) continue;
      if (!cells || job == Job::exact)
        cells = make_cells(shape, job == Job::exact ? Data::smooth : Data::random);
      print_ratios(title, race(title, runs_for(shape, job, *cells), options));
    }
  }
}

void race_reducers(const Wanted& wanted, const RaceOptions& options) {
  for (const Shape& shape : {Shape{1, 512, 2, {}}, {16384, 16, 2, {}}, {1, 48, 2, {}}}) {
    const std::string size = std::to_string(shape.blocks) + "x" + std::to_string(shape.side) + "^3";
    if (const std::string title = "fingerprint " + size; wanted(title)) {
      const Cells cells = make_cells(shape, Data::random);
      Runs runs;
      add_fingerprint(runs, cells);
      add_limit(runs, cells);
      auto seconds = race(title, runs, options);
      const double ours = seconds["Fingerprint"];
      std::printf("%-31s %10.1f us  %5.2f of limit, %5.2f of 4 streams\n", title.c_str(), ours * 1e6,
                  ours / seconds["limit"], ours / seconds["streams"]);
    }
    for (const auto& [data, name] :
         {std::pair{Data::random, "random"}, {Data::smooth, "smooth"}, {Data::rising, "rising"}}) {
      const std::string title = std::string("largest 16 ") + name + " " + size;
      if (!wanted(title)) continue;
      Runs runs;
      add_largest(runs, make_cells(shape, data));
      auto seconds = race(title, runs, options);
      std::printf("%-31s %10.1f us  %5.2f of ArgMax\n", title.c_str(), seconds["Largest"] * 1e6,
                  seconds["Largest"] / seconds["ArgMax"]);
    }
    if (const std::string title = "covariance " + size; wanted(title)) {
      Runs runs;
      add_covariance(runs, make_cells(shape, Data::random), make_cells(shape, Data::smooth));
      auto seconds = race(title, runs, options);
      std::printf("%-31s %10.1f us  %5.2f of a dot product, and exact %5.2f\n", title.c_str(),
                  seconds["plain"] * 1e6, seconds["plain"] / seconds["dot"],
                  seconds["exact"] / seconds["dot"]);
    }
  }
}

void race_meshes(const Wanted& wanted, const RaceOptions& options) {
  for (const int blocks : {16384, 16}) {
    const Shape shape{blocks, 16, 2, {Job::sum, Job::five, Job::exact}};
    for (const Job job : shape.jobs) {
      const std::string title = "mesh " + title_of(shape, job);
      if (!wanted(title)) continue;
      Runs runs;
      add_mesh(runs, job, make_cells(shape, Data::smooth));
      auto seconds = race(title, runs, options);
      std::printf("%-31s %10.1f us  %5.2f of one View\n", title.c_str(), seconds["mesh"] * 1e6,
                  seconds["mesh"] / seconds["one View"]);
    }
    const std::string title = "mesh integral " + std::to_string(blocks) + "x16^3";
    if (!wanted(title)) continue;
    Runs runs;
    add_integral(runs, make_cells(shape, Data::smooth));
    auto seconds = race(title, runs, options);
    std::printf("%-31s speed-up over Kokkos's sum", title.c_str());
    for (const char* ours : {"Sum", "exact(Sum)", "Mean"})
      std::printf("  %s %5.2f", ours, seconds["Kokkos"] / seconds[ours]);
    std::printf("\n");
  }
  if (!wanted("mesh building")) return;
  Runs runs;
  add_mesh_building(runs, "few", make_cells(10'000, 8, 0, Data::smooth));
  add_mesh_building(runs, "many", make_cells(100'000, 8, 0, Data::smooth));
  auto seconds = race("mesh building", runs, options);
  for (const std::string how : {"split", "listed"}) {
    std::printf("%-24s %-6s %10.1f us for 100000x8^3, %5.2f of that for 10000\n", "mesh building",
                how.c_str(), seconds[how + " many"] * 1e6, seconds[how + " many"] / seconds[how + " few"]);
  }
}

void race_layouts(const Wanted& wanted, const RaceOptions& options) {
  for (const auto& [blocks, side] : {std::pair{4096, 16}, {512, 32}, {16, 16}}) {
    for (const bool summing : {true, false}) {
      const std::string title = std::string("layout ") + (summing ? "sum " : "for_each ") +
                                std::to_string(blocks) + "x" + std::to_string(side) + "^3";
      if (!wanted(title)) continue;
      Runs runs;
      add_layouts(runs, blocks, side, summing);
      auto seconds = race(title, runs, options);
      std::printf("%-31s %10.1f us  LayoutLeft takes %5.2f of that in one View, %5.2f in a View a block\n",
                  title.c_str(), seconds["right"] * 1e6, seconds["left"] / seconds["right"],
                  seconds["left blocks"] / seconds["right"]);
    }
  }
}

void race_groups(const Wanted& wanted, const RaceOptions& options) {
  for (const int side : {512, 48}) {
    std::optional<Cells> cells;
    for (int axis = 0; axis < 3; ++axis) {
      const std::string title = "axis " + std::to_string(axis) + " 1x" + std::to_string(side) + "^3";
      if (!wanted(title)) continue;
      if (!cells) cells = make_cells(1, side, 2, Data::random);
      Runs runs;
      add_axis_sum(runs, *cells, axis);
      add_limit(runs, *cells);
      print_ratios(title, race(title, runs, options));
    }
  }

  const auto against_rivals = [&](const std::string& title, const std::function<void(Runs&)>& add) {
    if (!wanted(title)) return;
    Runs runs;
    add(runs);
    auto seconds = race(title, runs, options);
    const double ours = seconds.extract("blockfold").mapped();
    std::printf("%-31s %10.1f us  speed-up over", title.c_str(), ours * 1e6);
    for (const auto& [rival, time] : seconds) std::printf("  %s %5.2f", rival.c_str(), time / ours);
    std::printf("\n");
  };
  for (const auto& [segments, length] : {std::pair{1'000'000, 8}, {10, 5'000'000}, {100, 48}}) {
    against_rivals("segments " + std::to_string(segments) + " of " + std::to_string(length),
                   [=](Runs& runs) { add_segments(runs, segments, length); });
  }
  for (const int level : {0, 1, 2}) {
    against_rivals("refined projection at level " + std::to_string(level),
                   [=](Runs& runs) { add_projection(runs, 8, level); });
  }
  against_rivals("refined coarsening", [](Runs& runs) { add_mesh_coarsening(runs, 8); });
}

}  // namespace

void race_host(const Wanted& wanted, const RaceOptions& options) {
  race_blocks(wanted, options);
  race_reducers(wanted, options);
  race_meshes(wanted, options);
  race_layouts(wanted, options);
  race_groups(wanted, options);
}

}  // namespace bench
