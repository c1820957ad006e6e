#pragma once

#include <vector>

#include <blockfold/blockfold.hpp>
#include <blockfold/diagnostics.hpp>
#include <blockfold/mpi.hpp>

#include "code.hpp"

// The same reductions with blockfold. Each gives the same bits on any number of ranks.

namespace amr::after {

namespace bf = blockfold;

/// The total mass, energy and kinetic energy, and then the mass of each scalar. It needs no mesh.
inline std::vector<double> history(const Code& code, const bf::Ranks& ranks) {
  const Gas gas(code);

  const auto cells =
      bf::Box<4>::inclusive({0, code.ks, code.js, code.is}, {code.blocks - 1, code.ke, code.je, code.ie});
  const auto terms = bf::field(
      cells, KOKKOS_LAMBDA(int m, int k, int j, int i) {
        const double volume = gas.volume(m);
        return Kokkos::Array<double, 3>{volume * gas.u(m, density, k, j, i),
                                        volume * gas.u(m, energy, k, j, i),
                                        volume * gas.kinetic_energy(m, k, j, i)};
      });
  const auto totals = bf::reduce("history", ranks, terms, bf::exact(bf::Sum{}));

  const auto scalar_cells =
      bf::Box<5>::inclusive({0, first_scalar, code.ks, code.js, code.is},
                            {code.blocks - 1, first_scalar + code.scalars - 1, code.ke, code.je, code.ie});
  const auto scalar_terms = bf::field(
      scalar_cells,
      KOKKOS_LAMBDA(int m, int n, int k, int j, int i) { return gas.volume(m) * gas.u(m, n, k, j, i); });
  const auto scalar_masses =
      bf::reduce("scalars", ranks, scalar_terms, bf::keep_axes(1), bf::exact(bf::Sum{}));

  std::vector<double> row{totals[0], totals[1], totals[2]};
  row.insert(row.end(), scalar_masses.begin(), scalar_masses.end());
  return row;
}

/// Call it again after each regrid.
inline bf::Mesh<3> make_mesh(const Code& code, const bf::Ranks& ranks) {
  const bf::Grid<3> grid{{bf::Axis(code.root_nx3, 0, Code::length3),
                          bf::Axis(code.root_nx2, 0, Code::length2),
                          bf::Axis(code.root_nx1, 0, Code::length1)}};
  return bf::Mesh<3>::from_tree(grid, {code.nx3, code.nx2, code.nx1}, Code::root_level, code.locations,
                                ranks);
}

/// The time step, and the cell that sets it.
inline bf::MeshLocated<double, 3> time_step(const Code& code, const bf::Mesh<3>& mesh) {
  const Gas gas(code);

  const int ks = code.ks;
  const int js = code.js;
  const int is = code.is;
  const auto crossing_times = bf::field(
      mesh,
      KOKKOS_LAMBDA(int m, int k, int j, int i) { return gas.crossing_time(m, ks + k, js + j, is + i); });
  const auto limit = bf::reduce("time step", crossing_times, bf::ArgMin{});

  return limit;
}

/// The mass in each bin of density.
inline std::vector<double> histogram(const Code& code, const bf::Mesh<3>& mesh) {
  const auto rho = bf::wrap(mesh, code.u, density, bf::Ghosts{code.ks, code.js, code.is});
  const auto edges = bf::Edges::linear(bin_count, least_density, greatest_density);
  const auto mass = bf::reduce("histogram", bf::by_volume(rho), bf::bins(rho, edges), bf::exact(bf::Sum{}));

  return {mass.begin(), mass.begin() + bin_count};
}

/// Gives the code's variables the names by which a text refers to them. Call it again after each regrid.
inline void bind_variables(bf::Diagnostics& diagnostics, const Code& code, const bf::Mesh<3>& mesh) {
  const bf::Ghosts ghosts{code.ks, code.js, code.is};
  diagnostics.bind("rho", bf::wrap(mesh, code.u, density, ghosts));
  diagnostics.bind("m1", bf::wrap(mesh, code.u, momentum1, ghosts));
  diagnostics.bind("m2", bf::wrap(mesh, code.u, momentum2, ghosts));
  diagnostics.bind("m3", bf::wrap(mesh, code.u, momentum3, ghosts));
  diagnostics.bind("e", bf::wrap(mesh, code.u, energy, ghosts));
}

/// The mass of the dense gas, and its mean temperature by mass. A real code reads the text from its input.
inline std::vector<double> dense_gas(const Code& code, const bf::Mesh<3>& mesh) {
  bf::Diagnostics diagnostics(R"(
    p           = 0.4 * (e - 0.5 * (m1^2 + m2^2 + m3^2) / rho)
    dense_mass  = integral(rho, where = rho > 2)
    temperature = mean(p / rho, weight = rho * volume, where = rho > 2))");
  bind_variables(diagnostics, code, mesh);
  const bf::DiagnosticResults results = diagnostics.evaluate();

  return {results["dense_mass"].value(), results["temperature"].value()};
}

}  // namespace amr::after
