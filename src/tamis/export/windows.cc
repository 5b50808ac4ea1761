#include "tamis/export/windows.h"

#include <cmath>

#include "tamis/base/error.h"
#include "tamis/export/functions.h"
#include "tamis/stats/rolling.h"

namespace tamis {
namespace {

using Function = Term::Frame::Function;
using Unit = Offset::Unit;

// Rows that are parted by some values.
class Partition {
 public:
  // Rows without a time are a part of their own.
  explicit Partition(const RowOrder& order) : parts_{is_gap(order.time)} {
    if (order.group) parts_.push_back(*order.group);
  }

  Partition by(Symbol value) const {
    Partition finer = *this;
    finer.parts_.push_back(value);
    return finer;
  }

  Symbol whole(Function function, Symbol values) const { return over({values}, {function, false}); }

  // Of the rows whose key lies from `furthest` to `nearest` before each row's own.
  Symbol frame(Function function, Symbol values, Symbol key, std::optional<double> furthest, double nearest) const {
    const auto of = [&](Function own, Symbol cells) { return over({cells, key}, {own, true, furthest, nearest}); };
    if (function != Function::sd || values.builder->abilities.deviation) return of(function, values);
    // Running sums of squares would lose their digits.
    return values.builder->add({Op::window,
                                ExprType::number,
                                {of(Function::list, values).term, of(Function::mean, values).term},
                                Term::Deviation()});
  }

 private:
  Symbol over(std::vector<Symbol> operands, const Term::Frame& frame) const {
    const bool is_cell = frame.function == Function::max || frame.function == Function::last;
    Term term{Op::window, is_cell ? operands[0]->type : ExprType::number, {}, frame};
    operands.insert(operands.end(), parts_.begin(), parts_.end());
    for (const Symbol& operand : operands) term.operands.push_back(operand.term);
    return operands[0].builder->add(std::move(term));
  }

  std::vector<Symbol> parts_;
};

// As `Periods::ranges` finds them.
class PastRows {
 public:
  PastRows(const RowOrder& order, Offset horizon)
      : rows_(order),
        horizon_(horizon),
        period_(rows_.frame(Function::rank, order.time, order.time, {}, 0)),
        time_(order.clock == Clock::utc ? with_even_days(order.time) : order.time) {}

  Symbol lag(Symbol values, Offset offset) const {
    const auto [key, amount] = scale_for(offset);
    const Symbol whole = rows_.frame(Function::mean, values, key, amount, amount);
    if (offset.unit == Unit::months)
      return when(less(key - amount, latest(key)), whole, in_latest_month(Function::mean, values, amount));
    if (offset.unit == horizon_.unit)
      return offset.amount < horizon_.amount ? values.builder->gap(ExprType::number) : whole;
    return when(negation(less(latest(key), key - amount)), whole);
  }

  Symbol rolling(Function function, Symbol values, Offset size) const {
    const auto [key, amount] = scale_for(size);
    const double lead = scale_for(horizon_).second;
    if (size.unit == Unit::months && horizon_.unit == Unit::months) return over_months(function, values, amount);
    if (size.unit == horizon_.unit) return rows_.frame(function, values, key, lead - 1 + amount, lead);
    if (size.unit == Unit::periods) return latest(rows_.frame(function, values, key, amount - 1, 0));
    if (size.unit == Unit::seconds && horizon_.unit == Unit::periods)
      return rows_.frame(Function::last, rows_.frame(function, values, key, amount, 1), period_, {}, lead - 1);
    fail("SQL cannot express a window of {} beyond a horizon of {}. Give both in months, or neither", size.text(),
         horizon_.text());
  }

 private:
  Symbol with_even_days(Symbol time) const {
    constexpr double kHour = kDayTicks / 24;
    const Symbol distance = time - rows_.frame(Function::last, time, period_, {}, 1);
    const Symbol rest = when(negation(less(distance, 23 * kHour)), remainder(distance, kDayTicks));
    const Symbol hours = when(equal(rest, kHour), -1, when(equal(rest, 23 * kHour), 1, 0));
    const Symbol share = hours / rows_.by(time).whole(Function::count, time);
    return time + round(rows_.frame(Function::sum, share, period_, {}, 0)) * kHour;
  }

  Symbol month() const { return date_part(time_, DatePart::year) * 12 + date_part(time_, DatePart::month); }

  std::pair<Symbol, double> scale_for(Offset offset) const {
    if (offset.unit == Unit::seconds) return {time_, std::max(1.0, std::round(offset.amount * 1e6))};
    return {offset.unit == Unit::periods ? period_ : month(), offset.amount};
  }

  // What the last row that lies beyond the horizon has.
  Symbol latest(Symbol values) const {
    const auto [key, lead] = scale_for(horizon_);
    if (horizon_.unit != Unit::months) return rows_.frame(Function::last, values, key, {}, lead);
    const Symbol seconds =
        round(((date_part(time_, DatePart::day) - 1) * 24 + date_part(time_, DatePart::hour)) * 3600);
    const Symbol is_first = equal(period_, rows_.by(key).whole(Function::min, period_));
    return rows_.frame(Function::last, values, key * double{kMonthKeys} + when(is_first, 0, seconds), {},
                       lead * double{kMonthKeys});
  }

  // Of the month in which the horizon ends, if that lies so far back.
  Symbol in_latest_month(Function function, Symbol values, double back) const {
    return when(equal(latest(month()), month() - back),
                latest(rows_.by(month()).frame(function, values, period_, {}, 0)));
  }

  // Some whole months, and part of one more.
  Symbol over_months(Function function, Symbol values, double months) const {
    const double lead = horizon_.amount;
    const auto part = [&](Function own) { return in_latest_month(own, values, lead); };
    if (months == 1) return part(function);
    const auto whole = [&](Function own) { return rows_.frame(own, values, month(), lead - 1 + months, lead + 1); };
    const auto total = [&](Function own) { return coalesce(part(own), 0) + coalesce(whole(own), 0); };
    const Symbol count = total(Function::count);
    if (function == Function::count) return count;
    if (function == Function::sum) return when(less(0, count), total(Function::sum));
    if (function == Function::mean) return total(Function::sum) / count;
    if (function != Function::sd)
      return call(function == Function::min ? Op::least : Op::greatest, {part(function), whole(function)});
    const auto squares = [](const auto& of) {
      return coalesce(of(Function::sd) * of(Function::sd) * (of(Function::count) - 1), 0);
    };
    const Symbol step = part(Function::mean) - whole(Function::mean);
    const Symbol between = coalesce(step * step * part(Function::count) * whole(Function::count) / count, 0);
    return sqrt((squares(part) + squares(whole) + between) / when(less(1, count), count - 1));
  }

  Partition rows_;
  Offset horizon_;
  Symbol period_;
  Symbol time_;
};

// A run of gaps, with the known cell at one of its ends.
struct Side {
  Symbol value;
  Symbol time;
  Symbol far_end;  // The time of its first gap, or of its last.
  Symbol gaps;
};

Side side_of(Symbol values, const RowOrder& order, bool is_before) {
  const Partition rows(order);
  const Partition run = rows.by(rows.frame(Function::count, values, is_before ? order.time : 0 - order.time, {}, 0));
  return {run.whole(Function::max, values), run.whole(Function::max, when(negation(is_gap(values)), order.time)),
          run.whole(is_before ? Function::min : Function::max, order.time),
          run.whole(Function::sum, when(is_gap(values), 1, 0))};
}

}  // namespace

Symbol from_other_rows(Symbol values, const RowOrder& order, const WindowFunction::Past& past) {
  const PastRows rows(order, past.horizon);
  Symbol found = past.statistic ? rows.rolling(static_cast<Function>(*past.statistic), values, past.offset)
                                : rows.lag(values, past.offset);
  if (past.statistic == Statistic::count) found = coalesce(found, 0);
  return when(negation(is_gap(order.time)), found);
}

Symbol from_other_rows(Symbol values, const RowOrder& order, const WindowFunction::Neighbours& neighbours) {
  const Side before = side_of(values, order, true);
  const Side after = side_of(values, order, false);
  const Symbol passed = order.time - before.time;
  Symbol found = neighbours.method == Neighbour::next ? after.value : before.value;
  if (neighbours.method == Neighbour::nearest)
    found = when(either(is_gap(before.value), less(after.time - order.time, passed)), after.value, before.value);
  if (neighbours.method == Neighbour::linear)
    found = before.value + coalesce(passed / (after.time - before.time), 0.5) * (after.value - before.value);
  Symbol is_filled = negation(is_gap(order.time));
  if (std::isfinite(neighbours.longest.rows))
    is_filled = both(is_filled, negation(less(neighbours.longest.rows, before.gaps)));
  if (std::isfinite(neighbours.longest.seconds))
    is_filled = both(is_filled, negation(less(neighbours.longest.seconds, (after.far_end - before.far_end) / 1e6)));
  return when(is_filled, found);
}

}  // namespace tamis
