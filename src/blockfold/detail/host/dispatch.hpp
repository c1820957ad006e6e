#pragma once

#include <blockfold/detail/support/compiler_hints.hpp>
#include <blockfold/detail/support/contraction.hpp>

// Most codes are built for any x86-64, whose vectors hold two doubles. So a loop that is compiled with the
// caller's code is compiled for AVX2 too, and the processor chooses. That leaves out fused multiply-add, so
// both copies give the same bits.

#if defined(__x86_64__) && defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(__AVX2__) && \
    !defined(__CUDACC__) && !defined(__HIPCC__) && !defined(__NVCOMPILER) && !defined(SYCL_LANGUAGE_VERSION)
#define BLOCKFOLD_DISPATCHES 1
#else
#define BLOCKFOLD_DISPATCHES 0
#endif

namespace blockfold::detail::host {

bool has_avx2();

// These are out of line, so that `__restrict` holds and what the arguments refer to stays in registers. They
// are flat, because a loop that calls a function cannot be vectorised.

template <class Loop, class... Objects>
__attribute__((noinline, flatten)) BLOCKFOLD_NO_CONTRACTION BLOCKFOLD_VECTORISE auto run_as_built(
    int count, Objects& __restrict... objects) {
  return Loop::run(count, objects...);
}

#if BLOCKFOLD_DISPATCHES
template <class Loop, class... Objects>
__attribute__((noinline, flatten, target("avx2"))) BLOCKFOLD_NO_CONTRACTION
BLOCKFOLD_VECTORISE auto run_with_avx2(int count, Objects& __restrict... objects) {
  return Loop::run(count, objects...);
}
#endif

/// `Loop::run(count, objects...)`, with the widest vectors that there is a copy for. No object may be part of
/// another.
template <class Loop, class... Objects>
auto dispatch(int count, Objects&... objects) {
#if BLOCKFOLD_DISPATCHES
  if (has_avx2()) return run_with_avx2<Loop>(count, objects...);
#endif
  return run_as_built<Loop>(count, objects...);
}

}  // namespace blockfold::detail::host
