// The plain implementation of each rule. None has the redraw.
#pragma once

#include <functional>

#include "host/engine/tasks.hpp"
#include "host/numerics/markov/broadcast.hpp"
#include "host/reference/observer.hpp"
#include "kernels/population/rules/carried_pair.hpp"
#include "kernels/population/rules/pair.hpp"

namespace cavity::reference {

/// One population conditioned on color 0, rotated cyclically.
ReferenceRun potts(int q, bool hard, const Observer& observer);

/// A population per true state. If `balanced`, all are tilted after each generation until their
/// mean posterior is the prior. `at` gives the channel for a value of the control.
ReferenceRun channel(const std::function<Broadcast(double)>& at, bool balanced,
                     const Observer& observer);

/// One population conditioned on state 0, with fresh children for every constraint.
ReferenceRun constraint(bool parity, int arity, bool hard, const Observer& observer);

/// Triples of a prior and two posteriors, with independent children under each true state.
ReferenceRun carried_clause(int arity, bool hard, const Observer& observer);
ReferenceRun carried_pair(const kernels::CarriedPairParameters& given, const Observer& observer);

/// Cavity fields, with a fresh coupling for each child.
ReferenceRun pair(const kernels::PairParameters& given);

// These have fresh children for every constraint.
ReferenceRun clauses(int arity, bool survey);
ReferenceRun warnings(int q, int arity);
ReferenceRun code(int arity, bool gaussian);

}  // namespace cavity::reference
