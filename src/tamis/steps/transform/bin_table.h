// A scorecard's table: the rows and the events in each bin.
#pragma once

#include <span>
#include <vector>

#include "tamis/steps/core/column_learner.h"

namespace tamis {

// A target of numbers as it is; else 1 for the second of two classes, or for the rarest of more.
std::vector<double> events_of(std::span<const double> labels, const Training& training);

// Notes each bin that has rows, from a sample of the training rows. `bins` are numbered as the step `bin` numbers them,
// and `edges` lie between them.
void note_bin_table(std::span<const double> bins, std::span<const double> labels, std::span<const double> edges,
                    std::span<const double> special, FinishContext& context);

}  // namespace tamis
