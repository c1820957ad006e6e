#pragma once

#include <vector>

#include <blockfold/detail/diagnostics/tally.hpp>
#include <blockfold/diagnostics/results.hpp>

namespace blockfold::detail::diagnostics {

/// A value for each output. It is not for quantiles, and gives none for a fingerprint.
std::vector<double> values_of(const Plan& plan, const Reduction& reduction,
                              const std::vector<Tally>& tallies);

std::vector<DiagnosticPlace> places_of(const Plan& plan, const Tally& tally);

std::vector<std::string> fingerprints_of(const Plan& plan, const Tally& tally);

}  // namespace blockfold::detail::diagnostics
