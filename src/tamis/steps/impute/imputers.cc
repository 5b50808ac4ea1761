#include "tamis/steps/impute/imputers.h"

#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/expr/window_function.h"
#include "tamis/infer/level_index.h"
#include "tamis/stats/kernels.h"
#include "tamis/table/levels.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

constexpr std::array<std::string_view, 4> kNeighbourNames = {"previous", "next", "nearest", "linear"};

class Imputer : public Rule {
 public:
  explicit Imputer(GapRecord record) : record_(std::move(record)) {}

  void save(Json& entry) const override {
    if (!record_.indicator.empty()) entry["indicator"] = record_.indicator;
    record_.share.save(entry);
  }

  Layout outputs(const Slot& input) const final {
    return record_.indicator.empty() ? Layout{input} : Layout{input, input.made(record_.indicator, Role::indicator)};
  }

  void apply(const Column& input, const RuleContext& context, std::span<Column> outputs,
             CellCounter& changes) const final {
    outputs[0] = fill(input, context, changes.count);
    if (record_.indicator.empty()) return;
    Reals marks(size(input));
    if (const auto* values = std::get_if<Reals>(&input)) {
      mark_gaps(*values, marks.writable());
    } else {
      for (std::size_t row = 0; row < marks.size(); ++row) marks.writable()[row] = is_gap(input, row) ? 1 : 0;
    }
    outputs[1] = std::move(marks);
  }

  std::vector<Expr> lower(const Expr& input, const KeyExprs& keys) const final {
    const Expr filled = expr::coalesce(input, value_for(input, keys));
    return record_.indicator.empty() ? std::vector{filled} : std::vector{filled, expr::indicator(expr::is_gap(input))};
  }

  void describe(const CellCounter& changes, std::size_t rows, Findings& findings) const final {
    record_.share.describe({Topic::filled, "", changes.count, counted(changes.count, "gap") + " filled"}, rows,
                           is_window() ? "have a gap" : "have a gap that takes the fixed value", findings);
  }

 private:
  virtual Column fill(const Column& input, const RuleContext& context, std::size_t& filled) const = 0;
  virtual Expr value_for(const Expr& input, const KeyExprs& keys) const = 0;

  GapRecord record_;
};

class ValueImputer final : public Imputer {
 public:
  ValueImputer(FillValues values, GapRecord record)
      : Imputer(std::move(record)), values_(std::move(values)), groups_(LevelIndex::shared(values_.groups)) {}

  bool takes(Kind kind) const override { return kind == (values_.levels.empty() ? Kind::number : Kind::category); }

  void save(Json& entry) const override {
    Json values = values_.levels.empty() ? Json(values_.numbers) : Json(values_.levels);
    entry["value"] = values[0];
    values.erase(0);
    if (!values.empty()) {
      entry["groups"] = values_.groups;
      entry["values"] = std::move(values);
    }
    Imputer::save(entry);
  }

 private:
  Column fill(const Column& input, const RuleContext& context, std::size_t& filled) const override {
    const auto* reals = std::get_if<Reals>(&input);
    const bool by_group = context.groups && !values_.groups.empty();
    if (reals != nullptr && !by_group) {
      Reals output(reals->size());
      filled += fill_gaps(*reals, values_.numbers[0], output.writable());
      return output;
    }
    filled += count_gaps(input);
    CellCounter unseen;
    const Buffer<std::int32_t> groups = by_group ? groups_->look_up(*context.groups, unseen) : Buffer<std::int32_t>();
    const auto place_for = [&](std::size_t row) { return by_group ? groups[row] + 1 : 0; };
    if (reals != nullptr) {
      return Reals::generate(reals->size(), [&](std::size_t row) {
        const std::array choices = {(*reals)[row], values_.numbers[static_cast<std::size_t>(place_for(row))]};
        return choices[std::isnan(choices[0]) ? 1 : 0];  // A branch would be mispredicted.
      });
    }
    const auto& cells = std::get<Levels>(input);
    std::vector<std::string_view> names(cells.names.begin(), cells.names.end());
    names.insert(names.end(), values_.levels.begin(), values_.levels.end());
    const auto code_for = [&](std::size_t row) {
      return cells.codes[row] == kLevelGap ? static_cast<std::int32_t>(cells.names.size()) + place_for(row)
                                           : cells.codes[row];
    };
    return Levels{Buffer<std::int32_t>::generate(cells.codes.size(), code_for), own_texts(names),
                  cells.boolean && std::ranges::all_of(values_.levels, [](const std::string& level) {
                    return level == "true" || level == "false";
                  })};
  }

  Expr value_for(const Expr& /*input*/, const KeyExprs& keys) const override {
    const Expr& group = keys.group;
    if (!group || values_.groups.empty())
      return values_.levels.empty() ? expr::number(values_.numbers[0]) : expr::text(values_.levels[0]);
    if (values_.levels.empty()) return expr::lookup(group, groups_, Reals::copy_of(values_.numbers));
    return expr::lookup(group, groups_,
                        own_texts(std::vector<std::string_view>(values_.levels.begin(), values_.levels.end())));
  }

  FillValues values_;
  std::shared_ptr<const LevelIndex> groups_;
};

class NeighbourImputer final : public Imputer {
 public:
  NeighbourImputer(const Options& options, GapRecord record)
      : Imputer(std::move(record)),
        method_(static_cast<Neighbour>(choose("method", options.text("method"), kNeighbourNames))),
        longest_(longest_gap(options)) {}

  bool takes(Kind kind) const override { return kind == Kind::number || method_ != Neighbour::linear; }
  bool is_window() const override { return true; }

 private:
  Column fill(const Column& input, const RuleContext& context, std::size_t& filled) const override {
    return context.timeline.fill(input, method_, longest_, context.gap_runs, context.batch->number, &filled);
  }

  Expr value_for(const Expr& input, const KeyExprs& keys) const override {
    return expr::window(input, {keys, WindowFunction::Neighbours{method_, longest_}});
  }

  Neighbour method_;
  LongestGap longest_;
};

}  // namespace

std::unique_ptr<Rule> make_value_imputer(FillValues values, GapRecord record) {
  return std::make_unique<ValueImputer>(std::move(values), std::move(record));
}

bool fills_from_neighbours(const Options& options) {
  return std::ranges::count(kNeighbourNames, options.text("method")) > 0;
}

LongestGap longest_gap(const Options& options) {
  if (options.is_number("max_gap")) return {.rows = options.number("max_gap")};
  const std::string& text = options.text("max_gap");
  if (text.empty()) return {};
  if (const auto seconds = seconds_in(text)) return {.seconds = *seconds};
  fail("max_gap must be a number of rows, or a duration such as \"30s\", \"15min\", \"3h\", \"2d\" or \"1w\", not {}",
       in_quotes(text));
}

std::unique_ptr<Rule> make_neighbour_imputer(const Options& options, GapRecord record) {
  return std::make_unique<NeighbourImputer>(options, std::move(record));
}

std::unique_ptr<Rule> load_imputer(const Options& options, JsonReader& entry) {
  GapRecord record{entry.has("indicator") ? entry.text("indicator") : "", DriftBaseline(entry)};
  if (fills_from_neighbours(options)) return make_neighbour_imputer(options, std::move(record));
  FillValues values;
  const bool by_group = entry.has("groups");
  if (by_group) values.groups = entry.texts("groups");
  if (entry.any("value").is_string()) {
    if (by_group) values.levels = entry.texts("values");
    values.levels.insert(values.levels.begin(), entry.text("value"));
  } else {
    if (by_group) values.numbers = entry.numbers("values");
    values.numbers.insert(values.numbers.begin(), entry.number("value"));
  }
  if (values.levels.size() + values.numbers.size() != values.groups.size() + 1)
    fail("there must be a value for each group");
  return make_value_imputer(std::move(values), std::move(record));
}

}  // namespace tamis
