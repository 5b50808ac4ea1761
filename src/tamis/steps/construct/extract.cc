// Adds the parts of compound cells.
#include <nlohmann/json.hpp>

#include "tamis/base/words.h"
#include "tamis/steps/all_steps.h"
#include "tamis/steps/construct/cell_parts.h"
#include "tamis/steps/core/added_columns.h"
#include "tamis/steps/core/column_learner.h"

namespace tamis {
namespace {

constexpr std::size_t kSampledCells = 2000;

class ExtractState : public CellSample {
 public:
  static Suits suits(const Options& /*options*/, const Slot& slot) { return suits_if(holds_text(slot.kind)); }

  ExtractState(const Setup& setup, const Slot& /*slot*/)
      : CellSample(setup, kSampledCells), is_careful_(setup.options.flag("careful")) {}

  std::vector<Json> finish(FinishContext& context) const {
    if (is_careful_ && !may_be_split(context.slot(), context.training())) return {};
    std::vector<Json> entries;
    std::vector<std::string> names;
    for (const CellPart& part : find_cell_parts(*this)) {
      entries.push_back({{"name", names.emplace_back(context.make_name(part.suffix))},
                         {"column", context.slot().name},
                         {"pattern", part.pattern},
                         {"kind", name_of(part.is_number ? Kind::number : Kind::category)}});
      if (!part.multiple.empty()) entries.back()["multiple"] = part.multiple;
      if (const auto& [pattern, per, implied] = part.period; !pattern.empty()) {
        entries.back().update({{"period", pattern},
                               {"per", kTimeUnitNames[static_cast<std::size_t>(per)]},
                               {"implied", kTimeUnitNames[static_cast<std::size_t>(implied)]}});
      }
    }
    if (!names.empty())
      context.note(Topic::note, context.training().rows(),
                   "its cells have parts, which are now " + listed(names, names.size()),
                   is_careful_ ? std::optional(hint("type", "category", context.slot().feature)) : std::nullopt);
    return entries;
  }

  static std::unique_ptr<Step> make_step(const Options& options, Json entries) {
    return make_added_columns(options, std::move(entries), load);
  }

  static AddedColumn load(const Options& /*options*/, JsonReader& entry) {
    CellPart part{.pattern = entry.text("pattern"),
                  .is_number = entry.choice("kind", std::span(kKindNames).first(2)) == 0,
                  .multiple = entry.has("multiple") ? entry.text("multiple") : ""};
    if (entry.has("period")) {
      part.period = {entry.text("period"), static_cast<TimeUnit>(entry.choice("per", kTimeUnitNames)),
                     static_cast<TimeUnit>(entry.choice("implied", kTimeUnitNames))};
    }
    return {{entry.text("column")}, [part](std::span<const Expr> cells) { return extract_part(cells[0], part); }};
  }

 private:
  bool is_careful_;
};

}  // namespace

StepType extract_step() {
  return {
      .name = "extract",
      .summary = "Adds the numbers, ranges, fields and leading words that it finds inside cells.",
      .options = {{"careful", false,
                   "Skip columns with few levels, with personal data, or with a kind that was given."}},
      .learn = ColumnLearner<ExtractState>::make,
      .load = load_added_columns<ExtractState::load>,
      .traits = [](const Options&) { return Traits{.needs_all_kinds = true}; },
  };
}

}  // namespace tamis
