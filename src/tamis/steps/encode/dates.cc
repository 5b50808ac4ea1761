// Turns a date into elapsed time and calendar parts.
#include <algorithm>
#include <array>
#include <chrono>
#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/steps/core/rules.h"
#include "tamis/steps/types.h"

namespace tamis {
namespace {

enum class Part : std::uint8_t { days, year, month, day, weekday, hour };
constexpr std::array<std::string_view, 6> kPartNames = {"days", "year", "month", "day", "weekday", "hour"};

// Whole seconds and their fraction are taken apart, so that the result does not depend on the size of a tick.
double part_of(Part part, std::int64_t ticks, std::int64_t ticks_per_second) {
  const std::int64_t per_day = ticks_per_second * 86'400;
  const std::int64_t day = ticks / per_day - (ticks % per_day < 0 ? 1 : 0);
  const std::int64_t rest = ticks % per_day + (ticks % per_day < 0 ? per_day : 0);
  const std::int64_t whole_seconds = rest / ticks_per_second;
  const double seconds = static_cast<double>(whole_seconds) +
                         static_cast<double>(rest % ticks_per_second) / static_cast<double>(ticks_per_second);
  if (part == Part::days) return static_cast<double>(day) + seconds / 86'400;
  if (part == Part::hour) return seconds / 3600;
  const std::chrono::sys_days date{std::chrono::days(day)};
  if (part == Part::weekday) return std::chrono::weekday(date).iso_encoding();
  const std::chrono::year_month_day civil(date);
  if (part == Part::year) return int{civil.year()};
  return part == Part::month ? unsigned{civil.month()} : unsigned{civil.day()};
}

class Calendar final : public Rule {
 public:
  struct Made {
    Part part;
    std::string name;
  };

  explicit Calendar(std::vector<Made> made) : made_(std::move(made)) {}

  static std::unique_ptr<Rule> load(const Options& /*options*/, JsonReader& entry) {
    std::vector<Made> made;
    for (const Json& json : entry.list("outputs")) {
      JsonReader output(json);
      made.push_back({static_cast<Part>(output.choice("part", kPartNames)), output.text("name")});
      output.finish();
    }
    return std::make_unique<Calendar>(std::move(made));
  }

  void save(Json& entry) const override {
    Json& outputs = entry["outputs"] = Json::array();
    for (const Made& made : made_) {
      outputs.push_back({{"name", made.name}, {"part", kPartNames[static_cast<std::size_t>(made.part)]}});
    }
  }

  bool takes(Kind kind) const override { return kind == Kind::date; }

  Layout outputs(const Slot& input) const override {
    Layout layout;
    for (const Made& made : made_) {
      layout.push_back(input.made(made.name, layout.empty() ? Role::measure : Role::part));
    }
    return layout;
  }

  void apply(const Column& input, const Context& /*context*/, std::span<Column> outputs,
             CellCounter& /*changes*/) const override {
    const auto& times = std::get<Times>(input);
    for (std::size_t i = 0; i < made_.size(); ++i) {
      outputs[i] = Reals::generate(times.ticks.size(), [&](std::size_t row) {
        return times.ticks[row] == kIntegerGap ? kGap
                                               : part_of(made_[i].part, times.ticks[row], times.ticks_per_second);
      });
    }
  }

 private:
  std::vector<Made> made_;
};

class DateState : public Stateless {
 public:
  static Suits suits(const Options& /*options*/, const Slot& slot) { return suits_if(slot.kind == Kind::date); }

  DateState(const Setup& setup, const Slot& /*slot*/) : setup_(&setup) {}

  std::unique_ptr<Rule> finish(FinishContext& context) const {
    std::vector<Calendar::Made> made;
    std::vector<std::string> names;
    const Clock clock = context.slot().clock;
    for (const std::string& name : setup_->options.texts("parts")) {
      const auto part = static_cast<Part>(choose("parts", name, kPartNames));
      if (clock == (part == Part::hour ? Clock::date : Clock::time_of_day)) continue;
      made.push_back({part, context.make_name(name)});
      names.push_back(name);
    }
    context.note(Topic::encoded, setup_->training.rows(), "split into " + listed(names, names.size()));
    return std::make_unique<Calendar>(std::move(made));
  }

 private:
  const Setup* setup_;
};

}  // namespace

StepType dates_step() {
  return {
      .name = "dates",
      .summary = "Turns dates into elapsed time and calendar parts.",
      .options = {{"parts",
                   std::vector<std::string>{"days", "month", "weekday", "hour"},
                   "The numbers to make. \"days\" counts from 1970.",
                   {kPartNames.begin(), kPartNames.end()}}},
      .learn = RuleLearner<DateState>::make,
      .load = load_rules<Calendar::load>,
  };
}

}  // namespace tamis
