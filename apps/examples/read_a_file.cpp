#include <cstdint>
#include <cstdio>
#include <exception>
#include <numeric>
#include <string>
#include <vector>

#include <blockfold/formats.hpp>

namespace bf = blockfold;

namespace {

void report(const std::string& path, const std::string& density) {
  const bf::formats::Source file(path);
  for (const std::string& name : file.contents().names) std::printf("%s\n", name.c_str());

  const bf::DiagnosticResults results = evaluate(file, "mass = integral(" + density + ")");

  const bf::formats::StreamOptions options;
  std::vector<double> masses(options.workers());
  const auto add = [&](int worker, const bf::formats::Piece& piece) {
    double mass = 0;
    for (std::int64_t cell = 0, cells = piece.size(); cell < cells; ++cell) {
      if (piece.counts(cell)) mass += piece.values[0][cell] * piece.volume(cell);
    }
    masses[worker] += mass;
  };
  stream(file, {density}, add, options);

  std::printf("mass %g, and %g from the cells\n", results["mass"].value(),
              std::reduce(masses.begin(), masses.end()));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("usage: read_a_file FILE DENSITY\n", stderr);
    return 1;
  }
  try {
    report(argv[1], argv[2]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
