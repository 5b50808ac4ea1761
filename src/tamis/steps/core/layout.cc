#include "tamis/steps/core/layout.h"

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/names.h"
#include "tamis/stats/timeline.h"
#include "tamis/steps/core/options.h"

namespace tamis {

std::vector<std::string> names_of(const Layout& layout) {
  std::vector<std::string> names;
  names.reserve(layout.size());
  for (const Slot& slot : layout) names.push_back(slot.name);
  return names;
}

Slot made_feature(const std::string& name, Kind kind, const Layout& layout, std::span<const std::size_t> inputs) {
  NameSet sources;
  Slot slot{.name = name, .kind = kind, .feature = name};
  for (const std::size_t j : inputs) {
    sources.merge(layout[j].all_sources());
    slot.is_cross_fitted |= layout[j].is_cross_fitted;
  }
  slot.sources = std::make_shared<NameSet>(std::move(sources));
  return slot;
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
    return options.names(option) ? std::optional(options.text(option)) : std::nullopt;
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

std::unordered_map<std::string_view, std::size_t> positions_in(const Layout& layout) {
  std::unordered_map<std::string_view, std::size_t> positions;
  for (std::size_t j = 0; j < layout.size(); ++j) positions.emplace(layout[j].name, j);
  return positions;
}

std::optional<Column> time_of(const Batch& batch, const KeyColumns& key_columns) {
  if (!key_columns.time) return std::nullopt;
  const Column& time = batch.columns[*key_columns.time];
  if (!key_columns.time_of_day) return time;
  return join_times(std::get<Times>(time), std::get<Times>(batch.columns[*key_columns.time_of_day]));
}

}  // namespace tamis
