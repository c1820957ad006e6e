#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#ifdef BENCH_HAS_EIGEN
#include <Eigen/Core>
#endif
#ifdef BENCH_HAS_OPENBLAS
#include <cblas.h>
#endif
#ifdef BENCH_HAS_KOKKOS_KERNELS
#include <KokkosBlas1_nrm2.hpp>
#include <KokkosBlas1_sum.hpp>
#endif

#include "runs.hpp"

namespace bench {
namespace {

/// Eigen's and OpenBLAS's reductions use one thread, so each of Kokkos's threads gives them one piece.
template <class Piece>
[[maybe_unused]] Run in_pieces(const char* column, Job job, const Cells& cells, const Piece& piece) {
  return {column, "", [=, parts = std::vector<double>(Host().concurrency())]() mutable {
            const auto threads = static_cast<std::int64_t>(parts.size());
            Kokkos::parallel_for("rival", Kokkos::RangePolicy<Host>(0, threads), [&](std::int64_t thread) {
              const std::int64_t begin = cells.size() * thread / threads;
              parts[thread] =
                  piece(cells.view().data() + begin, cells.size() * (thread + 1) / threads - begin);
            });
            double total = job == Job::max ? parts[0] : 0;
            for (const double part : parts) {
              total = job == Job::max    ? std::max(total, part)
                      : job == Job::norm ? std::hypot(total, part)
                                         : total + part;
            }
            return Results{total};
          }};
}

}  // namespace

void add_libraries([[maybe_unused]] Runs& runs, [[maybe_unused]] Job job,
                   [[maybe_unused]] const Cells& cells) {
#ifdef BENCH_HAS_EIGEN
  runs.push_back(in_pieces("Eigen", job, cells, [job](const double* data, std::int64_t size) {
    const Eigen::Map<const Eigen::VectorXd> vector(data, size);
    return job == Job::max ? vector.maxCoeff() : job == Job::norm ? vector.norm() : vector.sum();
  }));
#endif
#ifdef BENCH_HAS_OPENBLAS
  openblas_set_num_threads(1);
  if (job != Job::max) {
    runs.push_back(in_pieces("OpenBLAS", job, cells, [job](const double* data, std::int64_t size) {
      const auto count = static_cast<blasint>(size);
      return job == Job::norm ? cblas_dnrm2(count, data, 1) : cblas_dsum(count, data, 1);
    }));
  }
#endif
#ifdef BENCH_HAS_KOKKOS_KERNELS
  if (job != Job::max) {
    runs.push_back({"Kokkos Kernels", "", [=] {
                      const Kokkos::View<const double*, Kokkos::LayoutLeft, Host> flat(cells.view().data(),
                                                                                       cells.size());
                      return Results{job == Job::norm ? KokkosBlas::nrm2(flat) : KokkosBlas::sum(flat)};
                    }});
  }
#endif
}

}  // namespace bench
