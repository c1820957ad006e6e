#pragma once

/// Whether blocks and meshes check every index. On by default in debug builds.
#ifndef BLOCKFOLD_CHECK_BOUNDS
#ifdef NDEBUG
#define BLOCKFOLD_CHECK_BOUNDS 0
#else
#define BLOCKFOLD_CHECK_BOUNDS 1
#endif
#endif
