// Prints the bits of results that must be the same on every processor.

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <random>

#include <blockfold/blockfold.hpp>

namespace {

namespace bf = blockfold;

/// Values of both signs that span `binades`, made with no arithmetic that rounds.
bf::HostBlock<double, 2> random_cells(std::mt19937_64& random, int binades) {
  const bf::HostBlock<double, 2> cells("cells", {150, 203}, bf::Ghosts{1});
  for (int j = 0; j < 150; ++j) {
    for (int i = 0; i < 203; ++i) {
      const std::int64_t digits = static_cast<std::int64_t>(random()) / 2048;
      cells(j, i) =
          std::ldexp(static_cast<double>(digits), static_cast<int>(random() % binades) - binades / 2 - 52);
    }
  }
  return cells;
}

template <class... Values>
void print_bits(Values... values) {
  (std::printf("%a\n", values), ...);
}

void print_results(const bf::HostBlock<double, 2>& cells, const bf::HostBlock<double, 2>& other) {
  const auto [sum, mean, variance, norm] = bf::reduce(cells, bf::exact(bf::Sum{}), bf::exact(bf::Mean{}),
                                                      bf::exact(bf::Variance{}), bf::exact(bf::NormL2{}));
  print_bits(sum, mean, variance, norm, bf::reduce(cells, bf::Median{}));
  print_bits(bf::reduce(bf::weighted(cells, other), bf::exact(bf::Sum{})));
  std::puts(to_string(bf::reduce(cells, bf::Fingerprint{})).c_str());

  const auto columns = bf::reduce(cells, bf::keep_axes(1), bf::exact(bf::Sum{}));
  for (int i = 0; i < 203; ++i) print_bits(columns(i));
  const auto bins =
      bf::reduce(cells, bf::bins(other, bf::Edges::linear(48, -1.3, 2.1)), bf::exact(bf::Sum{}));
  for (int bin = 0; bin < 48; ++bin) print_bits(bins(bin));
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  std::mt19937_64 random(argc);
  for (const int binades : {1, 60, 900}) {
    const auto cells = random_cells(random, binades);
    print_results(cells, random_cells(random, 4));
  }
}
