#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/simulation.hpp"
#include "poisson/settings.hpp"

namespace poisson {

/// −∇²u = f on the unit cube with walls at zero, by conjugate gradients. Kokkos Kernels works on the vectors
/// and the matrix, and blockfold gives every number that comes of a whole vector.
///
/// Those numbers are exact, and a row of the matrix has its entries in the order of their global columns. So
/// every iterate has the same bits on any split.
class Solver final : public apps::Simulation {
 public:
  Solver(const Settings& settings, const blockfold::Ranks& ranks);

  const blockfold::Mesh<3>& mesh() const override { return mesh_; }
  double progress() const override;
  void advance() override;
  std::vector<apps::Entry> diagnose() override;
  std::vector<apps::Field> fields() override;
  std::string restore(const blockfold::Snapshot& snapshot) override;

 private:
  /// One allocation, as Kokkos Kernels sees it and as blockfold does. It has a ghost around each block.
  struct Vector {
    Kokkos::View<double****, Kokkos::LayoutRight> storage;
    Kokkos::View<double*> flat;
    blockfold::MeshArray<double, 3> cells;

    Vector(const std::string& label, const blockfold::Mesh<3>& mesh);
  };

  struct Matrix;

  void assemble();
  double dot(const Vector& a, const Vector& b);

  Settings settings_;
  blockfold::Mesh<3> mesh_;
  Vector solution_, analytic_, residual_, direction_, product_;
  std::shared_ptr<Matrix> matrix_;
  /// The square of the residual's norm, now and at the start.
  double squares_ = 0;
  double first_squares_ = 0;
};

}  // namespace poisson
