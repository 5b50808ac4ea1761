#include "tamis/recipe/settings.h"

#include <fmt/ranges.h>
#include <algorithm>

#include "tamis/base/error.h"
#include "tamis/steps/core/step_type.h"

namespace tamis {
namespace {

constexpr std::array<std::string_view, 3> kPresets = {"any", "trees", "linear"};

const Option& option_of(std::string_view step, std::string_view name) {
  return *std::ranges::find(step_type(step).options, name, &Option::name);
}

std::vector<std::string> choices_of(std::string_view step, std::string_view name,
                                    std::initializer_list<std::string> more = {}) {
  std::vector<std::string> choices = option_of(step, name).choices;
  choices.insert(choices.end(), more);
  return choices;
}

// "b (default), a or c."
std::string either_of(std::vector<std::string> choices, const std::string& usual) {
  std::erase(choices, usual);
  return fmt::format("{} (default), {} or {}.", usual, fmt::join(choices.begin(), choices.end() - 1, ", "),
                     choices.back());
}

Setting find_among(const std::vector<Setting>& settings, std::string_view option) {
  const auto found = std::ranges::find(settings, option, &Setting::option);
  if (found == settings.end()) misuse("there is no setting {}", option);
  return *found;
}

}  // namespace

bool Setting::is_given() const {
  return std::visit([]<class T>(const T* given) { return *given != T(); }, place);
}

std::vector<Setting> declared(Settings& settings) {
  TypingWords& typing = settings.typing;
  return {
      {"target", &settings.target, "COL", "The column to predict."},
      {"task", &settings.task, "TASK", "regression or classification, if the target's values mislead."},
      {"time", &settings.time, "COL", "Fill gaps from earlier rows, and score on later ones."},
      {"group", &settings.group, "COL", "Score on other groups or, with --time, on the same groups later."},
      {"weight", &settings.weight, "COL", "How much each row counts, in the score and in target means."},
      {"keep", &settings.keep, "COL", "Never drop this column."},
      {.option = "pass",
       .place = &typing.pass,
       .value = "COL",
       .help = "Copy this column through unprepared.",
       .keyword = "passthrough"},
      {"drop", &typing.drop, "COL", "Leave a column out."},
      {"type", &typing.types, "COL=KIND", "number, category, date, text or identifier.", ByColumn::always, "types"},
      {"as_text", &typing.as_text, "", "Take every column for text, unless --type says otherwise."},
      {"missing", &typing.missing, "[COL=]VALUE",
       "A value that stands for a gap, as in --missing=-200 or --missing age=99.", ByColumn::sometimes},
      {"keep_codes", &settings.keep_codes, "", "Take sentinels such as -999 for numbers, not gaps."},
      {"decimal", &typing.decimal, ".|,", "The decimal mark."},
      {"date_order", &typing.date_order, "dmy|mdy|ymd", "The order in dates such as 01/02/2024."},
      {"date_format", &typing.date_formats, "COL=FORMAT", "As strptime has it: day=%y%m%d.", ByColumn::always},
      {"first_year", &typing.first_year, "YEAR", "Years of two digits lie in the hundred from this one."},
      {"seed", &settings.seed, "N", "The seed of everything random. Default: 0."},
  };
}

std::vector<Setting> declared(PlanChoices& choices) {
  const PlanChoices usual = usual_choices();
  return {
      {"preset", &choices.preset, "MODELS",
       "What the table is for: " + either_of({kPresets.begin(), kPresets.end()}, *usual.preset)},
      {"derive", &choices.derive, "'NAME = FORMULA'", "Add a column, by an expression of SQL."},
      {"horizon", &choices.horizon, "N", "Forecast N periods ahead, from lags and windows. It needs --time."},
      {"construct", &choices.construct, "auto|none",
       "Search for ratios, products and other columns that help. Default: auto."},
      {"portable", &choices.portable, "", "Use only steps that SQL and ONNX can all express."},
      {"outliers", &choices.outliers, "METHOD", either_of(choices_of("outliers", "method"), *usual.outliers)},
      {"fence", &choices.fence, "K", fmt::format("{} Default: {}.", option_of("outliers", "fence").help, *usual.fence)},
      {"fill", &choices.fill, "METHOD", either_of(fill_choices(), *usual.fill)},
      {"scale", &choices.scale, "METHOD", either_of(choices_of("scale", "method", {"none"}), *usual.scale)},
      {"select", &choices.select, "METHOD", either_of(choices_of("select", "method", {"none"}), *usual.select)},
      {"count", &choices.count, "N", option_of("select", "count").help},
      {"threshold", &choices.threshold, "X", option_of("select", "threshold").help},
      {"model", &choices.model, "MODEL",
       option_of("select", "model").help + ' ' +
           either_of(choices_of("select", "model"), std::get<std::string>(option_of("select", "model").default_value))},
      {"words", &choices.words, "TERM", option_of("text", "protect").help},
  };
}

Setting find_setting(Settings& settings, std::string_view option) { return find_among(declared(settings), option); }
Setting find_setting(PlanChoices& choices, std::string_view option) { return find_among(declared(choices), option); }

PlanChoices usual_choices(const std::string& preset) {
  choose(hint("preset"), preset, kPresets);
  if (preset == "trees")
    return {.outliers = "keep", .fence = 3, .fill = "none", .scale = "none", .select = "auto", .preset = preset};
  return {.outliers = "clip", .fence = 3, .fill = "median", .scale = "zscore", .select = "auto", .preset = preset};
}

std::vector<std::string> fill_choices() { return choices_of("fill", "method", {"drop", "none"}); }

}  // namespace tamis
