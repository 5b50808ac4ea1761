#include "tamis/steps/core/step.h"

#include <algorithm>
#include <numeric>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/steps/core/choice.h"
#include "tamis/steps/types.h"

namespace tamis {

std::vector<std::string> names_of(const Layout& layout) {
  std::vector<std::string> names;
  names.reserve(layout.size());
  for (const Slot& slot : layout) names.push_back(slot.name);
  return names;
}

std::size_t Training::rows() const { return std::accumulate(counts.begin(), counts.end(), std::size_t{0}); }

std::size_t Training::sample_rows(std::size_t width, double share, std::size_t most) const {
  const std::size_t fewest = std::max<std::size_t>(400, 2000 * sample_cells / kSampleCells);
  return std::clamp(static_cast<std::size_t>(share * static_cast<double>(sample_cells)) / (width + 1), fewest, most);
}

KeyColumns find_key_columns(const std::optional<std::string>& time, const std::optional<std::string>& group,
                            const Layout& layout) {
  const auto find = [&](std::string_view option, const std::optional<std::string>& name) -> std::optional<std::size_t> {
    if (!name) return std::nullopt;
    const std::size_t position = within(option, [&] { return find_column(*name, names_of(layout)); });
    const Kind kind = layout[position].kind;
    if (option == "time" ? kind != Kind::number && kind != Kind::date : kind == Kind::other)
      fail("the {} cannot be {}, which is of the kind {}", option, in_quotes(layout[position].name), name_of(kind));
    return position;
  };
  return {find("time", time), find("group", group)};
}

KeyColumns find_key_columns(const Options& options, const Layout& layout) {
  const auto name = [&](std::string_view option) {
    return options.has(option) && !options.text(option).empty() ? std::optional(options.text(option)) : std::nullopt;
  };
  KeyColumns key_columns = find_key_columns(name("time"), name("group"), layout);
  if (!name("time_of_day")) return key_columns;
  key_columns.time_of_day = find_key_columns(name("time_of_day"), {}, layout).time;
  const auto has = [&](std::optional<std::size_t> j, Clock clock) {
    return j && layout[*j].kind == Kind::date && layout[*j].clock == clock;
  };
  if (!has(key_columns.time_of_day, Clock::time_of_day) || !key_columns.time ||
      layout[*key_columns.time].kind != Kind::date || has(key_columns.time, Clock::time_of_day))
    fail("time_of_day must name a column of times of day, and time one of dates");
  return key_columns;
}

Options StepType::checked(const Values& given) const {
  Options result(options, given);
  if (check != nullptr) check(result);
  return result;
}

const std::vector<StepType>& step_types() {
  static const std::vector<StepType> types = [] {
    std::vector all = {drop_step(),   leaks_step(), outliers_step(), dates_step(), fill_step(),  bin_step(),
                       encode_step(), text_step(),  scale_step(),    merge_step(), select_step()};
    for (StepType& type : all) std::ranges::move(choice_options(), std::back_inserter(type.options));
    return all;
  }();
  return types;
}

const StepType& step_type(std::string_view name) {
  const auto found = std::ranges::find(step_types(), name, &StepType::name);
  if (found != step_types().end()) return *found;
  std::vector<std::string> names;
  for (const StepType& type : step_types()) names.push_back(type.name);
  fail("there is no step {}.{}", in_quotes(name), suggestion(name, names, "The steps are"));
}

}  // namespace tamis
