// Fits the steps of a plan, one after another.
#pragma once

#include <span>

#include "tamis/fit/executor.h"

namespace tamis {

// `training` with the counts of these rows.
Training recount(Training training, const Batch& rows);

// Returns freed memory to the system, if memory is so short that this is worth its time.
void release_if_short(const Training& training);

// Adds steps to the chain, each after as many passes as it needs. Returns how many training rows no step drops.
std::size_t fit_steps(Chain& chain, std::span<const PlanStep> plan, PassExecutor& executor, Training training,
                      Findings& findings, const Job& job);

}  // namespace tamis
