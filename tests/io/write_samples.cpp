#include <cstdio>
#include <fstream>
#include <string>

#include <blockfold/blockfold.hpp>
#include <blockfold/diagnostics.hpp>

#include "io/sample.hpp"

// Writes snapshots to the current folder for the tests of the command, and prints as JSON what the library
// makes of two of the fields.

namespace {

namespace bf = blockfold;
using bf::exact;

void print(const char* name, const test::HostArray<double>& array, const char* end) {
  const auto [count, peak, sum, integral, mean] =
      bf::reduce(bf::by_volume(array), bf::Count{}, bf::ArgMax{}, bf::unweighted(exact(bf::Sum{})),
                 exact(bf::Sum{}), exact(bf::Mean{}));
  std::printf(
      R"("%s": {"count": %.0f, "max": %.17g, "sum": %.17g, "integral": %.17g, "volume_mean": %.17g, )", name,
      static_cast<double>(count), peak.value, sum, integral, mean);
  std::printf(R"("argmax_block": %d, "argmax_level": %d}%s)", peak.block, peak.level, end);
}

/// What a run finds in a field of one of the samples, beside the text that it was given.
template <class Array>
void diagnose(const std::string& sample, const Array& array, const std::string& lines, double time = 0) {
  const std::string text = "f = " + array.label() + R"(
    mass = integral(f * sqrt(radius))
    spread = std(f / (1 + level), weight = volume, where = f > mean(f))
    peak = argmax(f)
    middle = median(f, weight = volume)
    hash = fingerprint(f)
    shells = mean(f, weight = volume, by = logbins(radius, 5, 0.6, 3))
  )" + lines;
  bf::Diagnostics diagnostics(text);
  diagnostics.bind(array.label(), array);
  bf::write_diagnostics(sample + ".run.h5", diagnostics.evaluate({.time = time}));
  std::ofstream(sample + ".txt") << text;
}

void write_samples() {
  test::write_sample("sample.h5", test::sample_mesh());
  test::write_sample("sample_gzip.h5", test::sample_mesh(), 4);
  const bf::Grid<2> grid{{bf::Axis(300, 0, 3), bf::Axis(400, 0.5, 1.7)}, bf::Geometry::spherical};
  const auto fine = bf::Mesh<2>::split(grid, {7, 16});
  const auto coarse = bf::Mesh<2>::split(grid, {300, 256});
  bf::write_snapshot("small_blocks.h5",
                     {test::filled<double>("u", fine, 2), test::filled<double>("b", fine.on_faces(1), 0)},
                     {.xdmf = false});
  bf::write_snapshot("large_blocks.h5",
                     {test::filled<double>("u", coarse, 0), test::filled<double>("b", coarse.on_faces(1), 1)},
                     {.gzip = 1});

  const test::HostArray<float, 3> box(
      "u", bf::Mesh<3>::split({{bf::Axis(3, 0, 3), bf::Axis(4, 0, 4), bf::Axis(5, 0, 5)}}, {2, 4, 3}),
      bf::Ghosts{1});
  const test::HostArray<float, 3> nodes("nodes", box.mesh().on_nodes());
  for (const auto& array : {box, nodes}) {
    bf::for_each(array, [&](int block, int k, int j, int i) {
      const bf::Mesh<3>& mesh = array.mesh();
      array(block, k, j, i) = static_cast<float>(
          100 * mesh.position(block, 0, k) + 10 * mesh.position(block, 1, j) + mesh.position(block, 2, i));
    });
  }
  bf::write_snapshot("box & more.h5", {box, nodes});
  const bf::HostBlock<std::int64_t, 1> line("line", {3}, bf::Ghosts{1});
  line(2) = 7;
  bf::write_snapshot("lone.h5", {line});

  diagnose("sample", test::filled<double>("density", test::sample_mesh(), 2),
           "map = integral(f * time, by = [cells(phi, level = 1), cells(r, level = 2)])", 0.1);
  diagnose("small_blocks", test::filled<double>("b", fine.on_faces(1), 0), "");
  const bf::Grid<2> uneven{{bf::Axis::listed({0.1, 0.3, 0.7, 1.7}), bf::Axis::geometric(5, 0.5, 3, 1.3)},
                           bf::Geometry::spherical};
  const auto stretched = test::filled<double>("u", bf::Mesh<2>::split(uneven, {2, 3}), 0);
  bf::write_snapshot("stretched.h5", {stretched}, {.xdmf = false});
  diagnose("stretched", stretched, "map = integral(f, by = [cells(theta, level = 4), cells(r, level = 5)])");

  std::printf("{");
  print("density", test::filled<double>("density", test::sample_mesh(), 2), ", ");
  print("b", test::filled<double>("b", fine.on_faces(1), 0), "}\n");
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    write_samples();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
