#include <blockfold/detail/host/dispatch.hpp>

#include <blockfold/core/config.hpp>
#include <blockfold/detail/host/kernels/kernels.hpp>

namespace blockfold::detail::host {

bool has_avx2() {
#if !defined(__x86_64__)
  return false;
#elif BLOCKFOLD_HAS_HIGHWAY
  // Highway's choice, which the tests can narrow.
  return simd::kernels<double>().vector_bytes >= 32;
#else
  return __builtin_cpu_supports("avx2");
#endif
}

}  // namespace blockfold::detail::host
