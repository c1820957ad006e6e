#pragma once

// Diagnostics from lines of text, in a running code or on a stream of cells. Link blockfold::diagnostics.

#include <blockfold/detail/support/standard.hpp>
#ifdef BLOCKFOLD_HAS_CXX20

#include <blockfold/diagnostics/in_situ.hpp>
#include <blockfold/diagnostics/results.hpp>
#include <blockfold/diagnostics/stream.hpp>
#include <blockfold/diagnostics/text.hpp>
#include <blockfold/diagnostics/write_diagnostics.hpp>

#endif
