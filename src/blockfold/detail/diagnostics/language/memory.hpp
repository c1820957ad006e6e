#pragma once

#include <blockfold/detail/diagnostics/language/plan.hpp>

// The limits that a machine's memory puts on tables. They may differ between the ranks, so no plan depends on
// them: a plan is made without communicating, and a rank that alone refused it would leave the others
// waiting.

namespace blockfold::detail::diagnostics {

/// The bytes that all the tables may take on this machine.
double memory_for_tables();

/// Refuses the first table with which the plan needs more than `bytes`.
void check_memory(const Plan& plan, double bytes);

/// How many of the `wanted` workers there is memory to give tables of their own. It is at least one.
int workers_that_fit(const Plan& plan, int wanted);

}  // namespace blockfold::detail::diagnostics
