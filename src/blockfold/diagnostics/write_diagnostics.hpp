#pragma once

#include <span>
#include <string>

#include <blockfold/core/ranks.hpp>
#include <blockfold/diagnostics/results.hpp>

// These functions are in the component blockfold::hdf5. docs/diagnostics.md describes the file.

namespace blockfold {

/// Writes `results` to a new HDF5 file at `path`, which replaces any other of that name once it is complete.
/// The call is collective over `ranks`: the first rank writes, and if that fails they all throw.
void write_diagnostics(const std::string& path, const DiagnosticResults& results, const Ranks& ranks = {});

/// Writes the evaluations in `series` to one file at `path`, in groups named "0", "1" and so on. `sources` is
/// empty, or has a string for each evaluation that says what it was made from. The file is replaced, and
/// `ranks` are used, as in the overload above.
void write_diagnostics(const std::string& path, std::span<const DiagnosticResults> series,
                       std::span<const std::string> sources, const Ranks& ranks = {});

}  // namespace blockfold
