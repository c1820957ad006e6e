// The manual's short snippets, each with what it assumes. This is compiled, and not run.

#include <cstdio>
#include <string>
#include <type_traits>
#include <vector>

#include <blockfold/blockfold.hpp>
#include <blockfold/mpi.hpp>

namespace bf = blockfold;

// NOLINTBEGIN(misc-use-internal-linkage)
struct Coarse {
  float value;
  KOKKOS_FUNCTION explicit operator float() const { return value; }
};

template <>
struct blockfold::NumericTraits<Coarse> : NumericTraits<float> {
  static constexpr double epsilon = 0x1p-10;
};

struct ShareAbove {
  struct State {
    int above, all;
  };
  static constexpr bool commutative = true;  // optional
  double threshold;

  KOKKOS_FUNCTION State identity() const { return {0, 0}; }
  KOKKOS_FUNCTION void add(State& s, double x) const { merge(s, {x > threshold ? 1 : 0, 1}); }
  KOKKOS_FUNCTION void merge(State& s, const State& later) const {
    s = {s.above + later.above, s.all + later.all};
  }
  KOKKOS_FUNCTION double finish(const State& s) const { return 1.0 * s.above / s.all; }
};

namespace snippets {

using Line = Kokkos::View<double*>;
using Array = bf::MeshArray<double, 3>;

auto blocks(int nz, int ny, int nx) {
  bf::HostBlock<double, 3> host("rho", {nz, ny, nx}, bf::Ghosts{2});  // or Ghosts{0, 2, 2}, or none
  bf::DeviceBlock<double, 3> rho = host.to_device();
  return rho;
}

double own_types(const Kokkos::View<Coarse*>& coarse, const Line& line) {
  return bf::reduce(coarse, bf::Sum{}) + bf::reduce(line, ShareAbove{0.5});
}

int own_predicate(const Kokkos::View<int*>& codes) {
  const auto later_nonzero = KOKKOS_LAMBDA(int a, int b) { return b != 0 ? b : a; };
  const int last_code = bf::reduce(codes, bf::with_identity(later_nonzero, 0));
  return last_code;
}

void in_a_kernel(const Kokkos::View<double**>& rho, const Line& result, int nz, int columns, int team_size) {
  const auto column = bf::team_reducer<double>(bf::exact(bf::Sum{}), bf::ArgMax{});
  const auto policy = Kokkos::TeamPolicy<>(columns, team_size)
                          .set_scratch_size(0, Kokkos::PerTeam(column.scratch_bytes(team_size)));
  Kokkos::parallel_for(
      "columns", policy, KOKKOS_LAMBDA(const Kokkos::TeamPolicy<>::member_type& team) {
        const auto [mass, peak] = column(team, nz, [&](int k) { return rho(k, team.league_rank()); });
        if (team.team_rank() == 0) result(team.league_rank()) = peak.value / mass;
      });
}

double axes(const bf::DeviceBlock<double, 3>& rho, const bf::DeviceBlock<double, 3>& coarse) {
  const auto [mean, peak] = bf::reduce(rho, bf::keep_axes(0), bf::Mean{}, bf::ArgMax{});  // mean(k), peak(k)
  bf::reduce_into(coarse, rho, bf::windows(2, 2, 2), bf::Mean{});  // stays on the device
  return mean(0) + peak(0).value;
}

double covariances(const Array& w, const Array& temperature) {
  const auto [flux, r] = bf::reduce(bf::zip(w, temperature), bf::Covariance{}, bf::Correlation{});
  const auto profile = bf::reduce(bf::zip(w, temperature), bf::keep_axes(0), bf::exact(bf::Covariance{}));
  return flux + r + profile(0);
}

double fingerprints(const Array& rho, const std::string& stored_text) {
  const auto [mass, now] = bf::reduce(rho, bf::Sum{}, bf::Fingerprint{});  // one pass
  const auto then = bf::Digest<3>::parse(stored_text);
  if (now != then) {
    std::printf("the field has changed to %s\n", to_string(now).c_str());
    if (const auto cell = bf::differing_cell(now, then))
      std::printf("in cell %s of level %d\n", to_string(cell->index).c_str(), cell->level);
  }
  return mass;
}

double quantiles(const Array& rho) {
  const auto [median, mean] = bf::reduce(rho, bf::Median{}, bf::Mean{});
  const auto quartiles = bf::reduce(bf::by_volume(rho), bf::Quantiles{0.25, 0.5, 0.75});
  const auto p90 = bf::reduce(rho, bf::keep_axes(0), bf::Quantile{0.9});  // p90(k)
  return median + mean + quartiles[0] + p90(0);
}

double particles(const Kokkos::View<int*>& cell_of_particle, const Line& particle_mass) {
  const auto runs = bf::runs(cell_of_particle);
  const auto mass = bf::reduce(particle_mass, runs, bf::Sum{});  // mass(n) is that of runs.keys()[n]
  return mass(0);
}

double histogram(const Array& rho, const Array& temperature) {
  const auto edges = bf::Edges::logarithmic(64, 1e2, 1e8);
  const auto mass = bf::reduce(bf::by_volume(rho), bf::bins(temperature, edges), bf::Sum{});
  return mass(edges.over());
}

double images(const bf::Mesh<3>& mesh, const Array& rho) {
  const auto along_z = bf::at_level(mesh, 2, bf::over_axes(0));
  const auto [mass, peak] = bf::reduce(bf::by_volume(rho), along_z, bf::Sum{}, bf::Max{});  // mass(j, i)
  const auto midplane = bf::reduce(bf::by_volume(rho), bf::slice(mesh, 2, 0, 0.5), bf::Mean{});
  return mass(0, 0) + peak(0, 0) + midplane(0, 0);
}

Array coarsening(const bf::Mesh<3>& mesh, const Array& rho) {
  const bf::MeshArray<double, 3> coarse("coarse", mesh.coarsened({2, 2, 2}));
  bf::reduce_into(coarse, bf::by_volume(rho), bf::per_block(bf::windows(2, 2, 2)), bf::Mean{});
  return coarse;
}

double across_ranks(MPI_Comm communicator, const Line& view) {
  const bf::Ranks ranks = bf::mpi_ranks(communicator);
  const auto [mass, peak] = bf::reduce(ranks, view, bf::exact(bf::Sum{}), bf::ArgMax{});
  return peak.value / mass;
}

double overlap(const bf::Ranks& ranks, const Line& view, const Array& u) {
  auto request = bf::start_reduce(ranks, view, bf::Min{});
  bf::exchange_ghosts(u);  // or any other work
  const double dt = request.wait();
  return dt;
}

void report_from_root(const bf::Ranks& ranks, const Line& view) {
  if (const auto mass = bf::reduce(ranks, bf::Root{0}, view, bf::Sum{})) std::printf("%g\n", *mass);
}

double histogram_of_steps(const Array& rho, const Array& temperature, const bf::Edges& edges, int steps) {
  const auto tally = [&] {
    return bf::reduce_state(rho, bf::bins(temperature, edges), bf::exact(bf::Sum{}));
  };
  decltype(tally()) total;
  for (int step = 0; step < steps; ++step) total.merge(tally());
  const auto histogram = total.finish(rho.mesh().ranks());
  return histogram(0);
}

void errors_together(const bf::Ranks& ranks, const Line& a, const Line& b, const bf::Mesh<3>& mesh,
                     const Kokkos::View<double*****, Kokkos::LayoutRight>& u, Array& rho) {
  bf::reduce(ranks, [&] { return bf::products(a, b); }, bf::Sum{});
  ranks.together([&] { rho = bf::wrap(mesh, u, 0, bf::Ghosts{2}); });
}

double own_communication(MPI_Comm communicator, int size, const Line& view) {
  MPI_Request request = MPI_REQUEST_NULL;
  const auto mine = bf::reduce_state(view, bf::exact(bf::Sum{}), bf::Max{});
  std::vector<std::remove_const_t<decltype(mine)>> all(size);
  MPI_Iallgather(&mine, sizeof mine, MPI_BYTE, all.data(), sizeof mine, MPI_BYTE, communicator, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);  // after other work
  for (int rank = 1; rank < size; ++rank) all[0].merge(all[rank]);
  const auto [mass, most] = all[0].finish();
  return most / mass;
}

}  // namespace snippets
// NOLINTEND(misc-use-internal-linkage)
