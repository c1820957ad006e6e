#include <cmath>
#include <cstdint>
#include <limits>

#include "runs.hpp"

// What a Kokkos user would write. Each job is a reducer for `parallel_reduce` with an `add` for one cell.

namespace bench {
namespace {

constexpr double lowest = std::numeric_limits<double>::lowest();

struct SumJob {
  using value_type = double;
  static void init(double& sum) { sum = 0; }
  static void join(double& sum, const double& other) { sum += other; }
  static void add(double& sum, double value, std::int64_t /*position*/) { sum += value; }
  static Results results(double sum) { return {sum}; }

  static void add_row(double& total, const double* row, int length) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < length; ++i) sum += row[i];
    total += sum;
  }
};

struct NormJob : SumJob {
  static void add(double& sum, double value, std::int64_t /*position*/) { sum += value * value; }
  static Results results(double sum) { return {std::sqrt(sum)}; }

  static void add_row(double& total, const double* row, int length) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < length; ++i) sum += row[i] * row[i];
    total += sum;
  }
};

struct MaxJob {
  using value_type = double;
  static void init(double& most) { most = lowest; }
  static void join(double& most, const double& other) { most = most > other ? most : other; }
  static void add(double& most, double value, std::int64_t /*position*/) { join(most, value); }
  static Results results(double most) { return {most}; }

  static void add_row(double& total, const double* row, int length) {
    double most = total;
#pragma omp simd reduction(max : most)
    for (int i = 0; i < length; ++i) most = most > row[i] ? most : row[i];
    total = most;
  }
};

struct FiveJob {
  struct value_type {
    double sum, l1, squares, least, greatest;
    std::int64_t least_at, greatest_at;
  };

  static void init(value_type& state) { state = {0, 0, 0, -lowest, lowest, 0, 0}; }

  static void join(value_type& state, const value_type& other) {
    state.sum += other.sum;
    state.l1 += other.l1;
    state.squares += other.squares;
    if (other.least < state.least) {
      state.least = other.least;
      state.least_at = other.least_at;
    }
    if (other.greatest > state.greatest) {
      state.greatest = other.greatest;
      state.greatest_at = other.greatest_at;
    }
  }

  static void add(value_type& state, double value, std::int64_t position) {
    join(state, {value, std::fabs(value), value * value, value, value, position, position});
  }

  static Results results(const value_type& state) {
    return {state.sum,
            state.l1,
            std::sqrt(state.squares),
            state.least,
            static_cast<double>(state.least_at),
            state.greatest,
            static_cast<double>(state.greatest_at)};
  }
};

template <class J>
struct Kernel : J {
  using State = typename J::value_type;

  Cells::view_type u;
  int side;
  int ghosts;

  explicit Kernel(const Cells& cells) : u(cells.view()), side(cells.extent(3)), ghosts(cells.ghosts(3)) {}

  void add_cell(int m, int k, int j, int i, State& state) const {
    J::add(state, u(m, k + ghosts, j + ghosts, i + ghosts),
           ((std::int64_t{m} * side + k) * side + j) * side + i);
  }
};

template <class J>
struct ByCell : Kernel<J> {
  using Kernel<J>::Kernel;
  void operator()(int m, int k, int j, int i, typename J::value_type& state) const {
    this->add_cell(m, k, j, i, state);
  }
};

template <class J>
struct ByFlatIndex : Kernel<J> {
  using Kernel<J>::Kernel;
  void operator()(int cell, typename J::value_type& state) const {
    const int n = this->side;
    if (this->ghosts == 0) return J::add(state, this->u.data()[cell], cell);
    this->add_cell(cell / n / n / n, cell / n / n % n, cell / n % n, cell % n, state);
  }
};

template <class J, bool Simd>
struct ByRow : Kernel<J> {
  using Kernel<J>::Kernel;
  void operator()(int row, typename J::value_type& total) const {
    const int n = this->side;
    const int m = row / n / n;
    const int k = row / n % n;
    const int j = row % n;
    // A local copy stays in registers; the reference might alias the array.
    auto state = total;
    if constexpr (Simd) {
      const int g = this->ghosts;
      J::add_row(state, &this->u(m, k + g, j + g, g), n);
    } else {
      for (int i = 0; i < n; ++i) this->add_cell(m, k, j, i, state);
    }
    total = state;
  }
};

template <class Functor, class Policy>
Run make_run(const char* column, const char* variant, const Policy& policy, const Cells& cells) {
  return {column, variant, [=] {
            typename Functor::value_type state{};
            Kokkos::parallel_reduce("rival", policy, Functor(cells), state);
            return Functor::results(state);
          }};
}

template <class J>
void add_variants(Runs& runs, const Cells& cells) {
  using Cube = Kokkos::MDRangePolicy<Host, Kokkos::Rank<4, Kokkos::Iterate::Right, Kokkos::Iterate::Right>,
                                     Kokkos::IndexType<int>>;
  using Range = Kokkos::RangePolicy<Host, Kokkos::IndexType<int>>;
  const int blocks = cells.extent(0);
  const int n = cells.extent(3);
  const Range rows(0, blocks * n * n);
  runs.push_back(
      make_run<ByCell<J>>("MDRange", "default tiles", Cube({0, 0, 0, 0}, {blocks, n, n, n}), cells));
  runs.push_back(make_run<ByCell<J>>("MDRange", "plane tiles",
                                     Cube({0, 0, 0, 0}, {blocks, n, n, n}, {1, 1, n, n}), cells));
  runs.push_back(make_run<ByFlatIndex<J>>("Range", "flat", Range(0, blocks * n * n * n), cells));
  runs.push_back(make_run<ByRow<J, false>>("Range", "rows", rows, cells));
  if constexpr (requires { &J::add_row; })
    runs.push_back(make_run<ByRow<J, true>>("omp simd", "rows", rows, cells));
}

}  // namespace

void add_kokkos(Runs& runs, Job job, const Cells& cells) {
  if (job == Job::sum || job == Job::exact) add_variants<SumJob>(runs, cells);
  if (job == Job::norm) add_variants<NormJob>(runs, cells);
  if (job == Job::max || job == Job::predicate) add_variants<MaxJob>(runs, cells);
  if (job == Job::five) add_variants<FiveJob>(runs, cells);
}

}  // namespace bench
