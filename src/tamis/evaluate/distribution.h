// How one column's values lie, and how the target varies with them.
#pragma once

#include "tamis/base/json.h"
#include "tamis/evaluate/charts.h"

namespace tamis {

// Finite numbers and gaps. A date is its days from 1970, and a time of day its hour.
Reals measures_of(const Column& column);
bool holds_days(const Column& column);

// Bars for the commonest levels or for a few distinct numbers, and otherwise a histogram.
Json distribution_json(const Column& column);

// The mean target, or each class's share, for the commonest levels or for equal parts of the numbers.
Json relation_json(const Column& column, const Outcome& outcome, std::size_t most_parts = 10);

// Four significant digits, which are all that a chart can show.
double brief(double value);

}  // namespace tamis
