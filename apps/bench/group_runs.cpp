#include "group_runs.hpp"

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>

#include <blockfold/blockfold.hpp>

#include "cells.hpp"

namespace bench {
namespace {

namespace bf = blockfold;

using Range = Kokkos::RangePolicy<Host, Kokkos::IndexType<int>>;
using HostLine = Kokkos::View<double*, Kokkos::HostSpace>;

/// Some outputs from first to last, which take no time to read.
template <class View>
Results samples(const View& outputs) {
  Results results;
  for (std::size_t index = 0; index < results.size(); ++index)
    results[index] = outputs.data()[(outputs.size() - 1) * index / (results.size() - 1)];
  return results;
}

HostLine as_line(const Cells& cells) { return HostLine(cells.view().data(), cells.view().size()); }

}  // namespace

void add_axis_sum(Runs& runs, const Cells& cells, int axis) {
  const int n = cells.extent(3);
  const int g = cells.ghosts(3);
  const auto u = Kokkos::subview(cells.view(), 0, Kokkos::ALL, Kokkos::ALL, Kokkos::ALL);
  const Kokkos::View<double**, Kokkos::HostSpace> sums("sums", n, n);
  const auto ours = [=](const auto& field) {
    bf::reduce_into(sums, field, bf::over_axes(axis), bf::Sum{});
    return samples(sums);
  };
  const bf::Box<3> interior{.begin = {g, g, g}, .end = {n + g, n + g, n + g}};
  runs.push_back({"block", "", [=] { return ours(bf::field(interior, u)); }});
  runs.push_back({"lambda", "", [=] {
                    return ours(bf::field<Host>(interior, [u](int k, int j, int i) { return u(k, j, i); }));
                  }});

  runs.push_back({"Kokkos", "rows", [=] {
                    Kokkos::parallel_for("rival", Range(0, n), [=](int a) {
                      double* __restrict const row = &sums(a, 0);
                      std::fill_n(row, n, 0);
                      for (int b = 0; b < n; ++b) {
                        const double* __restrict const from =
                            axis == 0 ? &u(b + g, a + g, g) : &u(a + g, b + g, g);
                        if (axis == 2) {
                          double sum = 0;
#pragma omp simd reduction(+ : sum)
                          for (int i = 0; i < n; ++i) sum += from[i];
                          row[b] = sum;
                        } else {
                          for (int i = 0; i < n; ++i) row[i] += from[i];
                        }
                      }
                    });
                    return samples(sums);
                  }});
}

void add_segments(Runs& runs, int segments, int mean_length) {
  const Kokkos::View<int*, Kokkos::HostSpace> offsets("offsets", segments + 1);
  std::mt19937 random(segments);
  for (int index = 0; index < segments; ++index)
    offsets(index + 1) = offsets(index) + 1 + static_cast<int>(random() % (2 * mean_length - 1));
  const Cells cells = make_cells(offsets(segments) / 512 + 1, 8, 0, Data::random);
  const HostLine values = as_line(cells);
  const HostLine sums("sums", segments);
  runs.push_back({"blockfold", "", [values, sums, cells, grouping = bf::segments(offsets)] {
                    bf::reduce_into(sums, values, grouping, bf::Sum{});
                    return samples(sums);
                  }});

  using Policy = Kokkos::TeamPolicy<Host>;
  for (const int team_size : {1, Host().concurrency()}) {
    runs.push_back({"teams", "of " + std::to_string(team_size), [=] {
                      Kokkos::parallel_for(
                          "rival", Policy(segments, team_size), [=](const Policy::member_type& team) {
                            const int index = team.league_rank();
                            double sum = 0;
                            Kokkos::parallel_reduce(
                                Kokkos::TeamThreadRange(team, offsets(index), offsets(index + 1)),
                                [&](int cell, double& total) { total += values(cell); }, sum);
                            Kokkos::single(Kokkos::PerTeam(team), [&] { sums(index) = sum; });
                          });
                      return samples(sums);
                    }});
  }
  runs.push_back({"Range", "", [=] {
                    Kokkos::parallel_for("rival", Range(0, segments), [=](int index) {
                      double sum = 0;
                      for (int cell = offsets(index); cell < offsets(index + 1); ++cell) sum += values(cell);
                      sums(index) = sum;
                    });
                    return samples(sums);
                  }});
}

}  // namespace bench
