#pragma once

// The public headers declare nothing under an older standard, so that this is the only error from them.
#if __cplusplus > 201703L
#define BLOCKFOLD_HAS_CXX20
#else
#error \
    "blockfold needs C++20: compile with -std=c++20, or link the CMake target blockfold::blockfold, which asks for it"
#endif
