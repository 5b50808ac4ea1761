// Turns a date into elapsed time and calendar parts.
#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/steps/all_steps.h"
#include "tamis/steps/core/column_learner.h"
#include "tamis/table/calendar.h"

namespace tamis {
namespace {

class Calendar final : public Rule {
 public:
  struct Made {
    DatePart part;
    std::string name;
  };

  explicit Calendar(std::vector<Made> made) : made_(std::move(made)) {}

  static std::unique_ptr<Rule> load(const Options& /*options*/, JsonReader& entry) {
    std::vector<Made> made;
    for (const Json& json : entry.list("outputs")) {
      JsonReader output(json);
      made.push_back({static_cast<DatePart>(output.choice("part", kDatePartNames)), output.text("name")});
      output.finish();
    }
    return std::make_unique<Calendar>(std::move(made));
  }

  void save(Json& entry) const override {
    Json& outputs = entry["outputs"] = Json::array();
    for (const Made& made : made_) {
      outputs.push_back({{"name", made.name}, {"part", name_of(made.part)}});
    }
  }

  bool takes(Kind kind) const override { return kind == Kind::date; }

  Layout outputs(const Slot& input) const override {
    Layout layout;
    for (const Made& made : made_) {
      layout.push_back(input.made(made.name, layout.empty() ? Role::measure : Role::part));
      layout.back().counts_days = made.part == DatePart::days;
    }
    return layout;
  }

  void apply(const Column& input, const RuleContext& /*context*/, std::span<Column> outputs,
             CellCounter& /*changes*/) const override {
    for (std::size_t i = 0; i < made_.size(); ++i) outputs[i] = date_part(std::get<Times>(input), made_[i].part);
  }

  std::vector<Expr> lower(const Expr& input, const KeyExprs& /*keys*/) const override {
    std::vector<Expr> parts;
    parts.reserve(made_.size());
    for (const Made& made : made_) parts.push_back(expr::date_part(input, made.part));
    return parts;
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
      const auto part = static_cast<DatePart>(choose("parts", name, kDatePartNames));
      if (!has_part(clock, part)) continue;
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
  std::vector<std::string> usual;
  usual.reserve(kUsualDateParts.size());
  for (const DatePart part : kUsualDateParts) usual.emplace_back(name_of(part));
  return {
      .name = "dates",
      .summary = "Turns dates into elapsed time and calendar parts.",
      .options = {{"parts",
                   usual,
                   "The numbers to make. \"days\" counts from 1970.",
                   {kDatePartNames.begin(), kDatePartNames.end()}}},
      .learn = ColumnLearner<DateState>::make,
      .load = load_rules<Calendar::load>,
      .traits = [](const Options&) { return Traits{.reads_calendar = true}; },
  };
}

}  // namespace tamis
