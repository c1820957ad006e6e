#pragma once

#include <span>
#include <string>

#include <blockfold/core/ranks.hpp>
#include <blockfold/diagnostics/results.hpp>

// These are in the component blockfold::hdf5. docs/diagnostics.md describes the file.

namespace blockfold {

/// Writes results to a new HDF5 file, which replaces any other of that name once it is complete. With `ranks`
/// it is collective: the first rank writes, and if that fails they all throw.
void write_diagnostics(const std::string& path, const DiagnosticResults& results, const Ranks& ranks = {});

/// The same for several evaluations, in groups named "0", "1" and so on. `sources` is empty, or says for each
/// what it was made from.
void write_diagnostics(const std::string& path, std::span<const DiagnosticResults> series,
                       std::span<const std::string> sources, const Ranks& ranks = {});

}  // namespace blockfold
