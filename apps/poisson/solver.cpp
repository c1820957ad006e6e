#include "poisson/solver.hpp"

#include <KokkosBlas1_axpby.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>
#include <utility>

#include <blockfold/blockfold.hpp>

namespace poisson {
namespace {

namespace bf = blockfold;
using Device = Kokkos::Device<Kokkos::DefaultExecutionSpace, Kokkos::DefaultExecutionSpace::memory_space>;
using Sparse = KokkosSparse::CrsMatrix<double, int, Device>;

/// The solution is a product of one s (1 − s) e^(a s) for each axis. That is far from any eigenvector, so it
/// takes many iterations.
struct Factor {
  double value;
  double curvature;

  Factor(double a, double s)
      : value(s * (1 - s) * std::exp(a * s)),
        curvature((a * a * s * (1 - s) + 2 * a * (1 - 2 * s) - 2) * std::exp(a * s)) {}
};

int longest(const bf::Mesh<3>& mesh, int axis) {
  int cells = 0;
  for (int block = 0; block < mesh.block_count(); ++block) cells = std::max(cells, mesh.extent(block, axis));
  return cells;
}

/// The seven-point rows, one for each stored cell. Those of ghosts are empty.
struct Rows {
  std::vector<Sparse::non_const_size_type> starts{0};
  std::vector<int> columns;
  std::vector<double> entries;

  /// `cell` is global. `strides` lead to a row's neighbours.
  void add(int row, const std::array<std::int64_t, 3>& cell, const std::array<int, 3>& cells,
           const std::array<int, 3>& strides) {
    starts.resize(row + 1, starts.back());
    const auto put = [&](int column, double entry) {
      columns.push_back(column);
      entries.push_back(entry);
    };
    const auto weight = [&](int axis) { return static_cast<double>(cells[axis]) * cells[axis]; };
    double diagonal = 0;
    for (int axis = 0; axis < 3; ++axis) {
      // Beyond a wall is minus the cell's own value.
      diagonal += weight(axis) * (2 + (cell[axis] == 0 ? 1 : 0) + (cell[axis] + 1 == cells[axis] ? 1 : 0));
      if (cell[axis] > 0) put(row - strides[axis], -weight(axis));
    }
    put(row, diagonal);
    for (int axis = 2; axis >= 0; --axis) {
      if (cell[axis] + 1 < cells[axis]) put(row + strides[axis], -weight(axis));
    }
    starts.push_back(static_cast<Sparse::non_const_size_type>(entries.size()));
  }
};

template <class View, class T>
View to_device(const std::vector<T>& items) {
  const typename View::non_const_type view("matrix", items.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(items.data(), items.size()));
  return view;
}

}  // namespace

struct Solver::Matrix {
  Sparse sparse;
  /// A vendor's library might add a row's entries in another order.
  KokkosSparse::SPMVHandle<Device, Sparse, Kokkos::View<double*>, Kokkos::View<double*>> handle{
      KokkosSparse::SPMV_NATIVE};

  explicit Matrix(const Sparse& entries) : sparse(entries) {}
};

Solver::Vector::Vector(const std::string& label, const bf::Mesh<3>& mesh)
    : storage(label, mesh.block_count(), longest(mesh, 0) + 2, longest(mesh, 1) + 2, longest(mesh, 2) + 2),
      flat(storage.data(), storage.size()),
      cells(bf::wrap(mesh, storage, bf::Ghosts{1})) {}

Solver::Solver(const Settings& settings, const bf::Ranks& ranks)
    : settings_(settings),
      mesh_(apps::make_mesh(settings.mesh, ranks)),
      solution_("solution", mesh_),
      analytic_("analytic", mesh_),
      residual_("residual", mesh_),
      direction_("direction", mesh_),
      product_("product", mesh_) {
  ranks.together([&] { assemble(); });
  Kokkos::deep_copy(direction_.flat, residual_.flat);
  first_squares_ = squares_ = dot(residual_, residual_);
}

void Solver::assemble() {
  if (solution_.flat.size() > std::numeric_limits<int>::max() / 7)
    throw std::runtime_error(
        "mesh.cells gives a rank more matrix entries than an int can count; use more ranks");
  const auto& shape = solution_.storage;
  const std::array strides{shape.extent_int(2) * shape.extent_int(3), shape.extent_int(3), 1};
  const auto [nx, ny, nz] = settings_.mesh.cells;
  const auto analytic = Kokkos::create_mirror_view(analytic_.flat);
  const auto source = Kokkos::create_mirror_view(residual_.flat);
  Rows rows;
  for (int block = 0; block < mesh_.block_count(); ++block) {
    const auto& corner = mesh_.box(block).begin;
    for (int k = 0; k < mesh_.extent(block, 0); ++k) {
      const Factor z(3, mesh_.position(block, 0, k));
      for (int j = 0; j < mesh_.extent(block, 1); ++j) {
        const Factor y(2, mesh_.position(block, 1, j));
        for (int i = 0; i < mesh_.extent(block, 2); ++i) {
          const Factor x(1, mesh_.position(block, 2, i));
          const int row = (block * shape.extent_int(1) + k + 1) * strides[0] + (j + 1) * strides[1] + i + 1;
          rows.add(row, {corner[0] + k, corner[1] + j, corner[2] + i}, {nz, ny, nx}, strides);
          analytic(row) = x.value * y.value * z.value;
          source(row) = -(x.curvature * y.value * z.value + x.value * y.curvature * z.value +
                          x.value * y.value * z.curvature);
        }
      }
    }
  }
  Kokkos::deep_copy(analytic_.flat, analytic);
  Kokkos::deep_copy(residual_.flat, source);
  const int size = solution_.flat.extent_int(0);
  rows.starts.resize(size + 1, rows.starts.back());
  matrix_ = std::make_shared<Matrix>(
      Sparse("laplacian", size, size, rows.starts.back(), to_device<Sparse::values_type>(rows.entries),
             to_device<Sparse::row_map_type>(rows.starts), to_device<Sparse::index_type>(rows.columns)));
}

double Solver::dot(const Vector& a, const Vector& b) {
  return timed(
      [&] { return bf::reduce("poisson::dot", bf::products(a.cells, b.cells), bf::exact(bf::Sum{})); });
}

double Solver::progress() const {
  const double relative = std::sqrt(squares_ / first_squares_);
  return relative <= settings_.tolerance
             ? 1
             : std::clamp(std::log(relative) / std::log(settings_.tolerance), 0.0, 0.99);
}

void Solver::advance() {
  if (step == settings_.most_iterations)
    throw apps::Breakdown("the residual is above solver.tolerance after " + std::to_string(step) +
                          " iterations");
  bf::exchange_ghosts("poisson::exchange", direction_.cells);
  KokkosSparse::spmv(&matrix_->handle, "N", 1.0, matrix_->sparse, direction_.flat, 0.0, product_.flat);
  const double length = squares_ / dot(direction_, product_);
  KokkosBlas::axpby(length, direction_.flat, 1.0, solution_.flat);
  KokkosBlas::axpby(-length, product_.flat, 1.0, residual_.flat);
  const double before = std::exchange(squares_, dot(residual_, residual_));
  KokkosBlas::axpby(1.0, residual_.flat, squares_ / before, direction_.flat);
  ++step;
}

std::vector<apps::Entry> Solver::diagnose() {
  const auto residual =
      timed([&] { return bf::reduce("poisson::residual", residual_.cells, bf::exact(bf::NormL2{})); });
  const auto [peak, mean] =
      timed([&] { return bf::reduce("poisson::range", solution_.cells, bf::Max{}, bf::exact(bf::Mean{})); });
  const auto [l1, l2, linf, count] = timed([&] {
    return bf::reduce("poisson::error", bf::map(bf::op::Minus{}, solution_.cells, analytic_.cells),
                      bf::exact(bf::NormL1{}), bf::exact(bf::Rms{}), bf::NormLinf{}, bf::Count{});
  });
  return {{"residual", residual}, {"max", peak},
          {"mean", mean},         {"l1_error", l1 / static_cast<double>(count)},
          {"l2_error", l2},       {"linf_error", linf}};
}

std::vector<apps::Field> Solver::fields() { return {solution_.cells, residual_.cells, direction_.cells}; }

std::string Solver::restore(const bf::Snapshot& snapshot) {
  for (const Vector* vector : {&solution_, &residual_, &direction_}) {
    snapshot.read_into(vector->storage.label(), vector->cells);
    if (!std::isfinite(dot(*vector, *vector))) return "has NaN or infinity in " + vector->storage.label();
  }
  squares_ = dot(residual_, residual_);
  return step > settings_.most_iterations ? "is past the deck's end" : "";
}

}  // namespace poisson
