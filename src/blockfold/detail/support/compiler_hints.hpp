#pragma once

// Hints for GCC's optimiser. None changes a result.

#if defined(__GNUC__) && !defined(__clang__) && !defined(__NVCC__) && !defined(__NVCOMPILER)
#define BLOCKFOLD_PRAGMA(text) _Pragma(#text)
#define BLOCKFOLD_UNROLL(count) BLOCKFOLD_PRAGMA(GCC unroll count)
#define BLOCKFOLD_INDEPENDENT BLOCKFOLD_PRAGMA(GCC ivdep)
// At -O2 GCC vectorises few loops, and it turns one that only copies into a call of memmove, whose
// overhead outweighs the copying of a short row. The attribute needs GCC 12 or later, because in earlier
// versions it also resets the caller's other options.
#if __GNUC__ >= 12 && defined(__OPTIMIZE__)
#define BLOCKFOLD_VECTORISE \
  __attribute__((optimize("tree-vectorize", "vect-cost-model=dynamic", "no-tree-loop-distribute-patterns")))
#endif
#else
#define BLOCKFOLD_UNROLL(count)
#define BLOCKFOLD_INDEPENDENT
#endif

#ifndef BLOCKFOLD_VECTORISE
#define BLOCKFOLD_VECTORISE
#endif
