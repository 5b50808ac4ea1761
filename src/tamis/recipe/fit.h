// Fits the steps of a plan, one after another.
#pragma once

#include <span>

#include "tamis/recipe/chain.h"

namespace tamis {

// `training` with the counts of these rows.
Training recount(Training training, const Batch& rows);

// Adds steps to the chain, each after as many passes as it needs. The source gives training rows in the chain's output
// layout. From a step that reads neighbours on, they are held in memory.
void fit_steps(Chain& chain, std::span<const PlanStep> plan, Source& source, Training training, Findings& findings,
               const Job& job);

}  // namespace tamis
