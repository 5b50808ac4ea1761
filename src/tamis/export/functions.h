// Functions of numbers and times, in plain operations. None takes an engine outside its domain, where some raise.
#pragma once

#include "tamis/export/builder.h"

namespace tamis {

inline constexpr double kDayTicks = 86'400e6;

Symbol ln(Symbol x);
Symbol log10(Symbol x);
Symbol sqrt(Symbol x);
Symbol exp(Symbol x);
Symbol pow(Symbol base, Symbol power);
// Halves go away from 0, or to the even neighbour.
Symbol round(Symbol x);
Symbol round_even(Symbol x);
// From 0 up to `divisor`, for whole numbers.
Symbol remainder(Symbol x, double divisor);

Symbol yeo_johnson(Symbol x, double power);
Symbol quantile_level(Symbol x, std::span<const double> quantiles);
Symbol probit(Symbol level);

Symbol date_part(Symbol time, DatePart part);

}  // namespace tamis
