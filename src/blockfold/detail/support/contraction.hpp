#pragma once

/// Marks a function that loops over a user's function, so that a cell has one value whichever loop evaluates
/// it. By default GCC fuses a multiplication with an addition after it has optimised, and so in different
/// places in each copy of the function. Clang decides from the source text, and so alike in all of them.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__NVCOMPILER) && !defined(__CUDA_ARCH__) && \
    defined(__OPTIMIZE__) && defined(__FP_FAST_FMA)
#define BLOCKFOLD_NO_CONTRACTION __attribute__((noinline, flatten, optimize("fp-contract=off")))
#else
#define BLOCKFOLD_NO_CONTRACTION
#endif
