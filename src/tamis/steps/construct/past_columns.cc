#include "tamis/steps/construct/past_columns.h"

#include <algorithm>
#include <map>
#include <numeric>

#include <nlohmann/json.hpp>

#include "tamis/base/words.h"
#include "tamis/expr/window_function.h"
#include "tamis/stats/sorting.h"
#include "tamis/steps/core/window.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

class PastColumns final : public Step, private Window {
 public:
  PastColumns(Options options, Offset horizon, std::vector<PastColumn> columns)
      : options_(std::move(options)), horizon_(horizon), columns_(std::move(columns)) {}

  Layout bind(const Layout& input) override {
    const auto positions = positions_in(input);
    key_columns_ = find_key_columns(options_, input);
    key_names_.clear();
    for (const auto key : {key_columns_.time, key_columns_.group, key_columns_.time_of_day}) {
      if (key) key_names_.insert(input[*key].name);
    }
    const bool has_dates = key_columns_.time && input[*key_columns_.time].kind == Kind::date;
    Layout layout = input;
    sources_.clear();
    for (const PastColumn& own : columns_) {
      if (!has_dates && (own.offset.unit != Offset::Unit::periods || horizon_.unit != Offset::Unit::periods))
        fail("a duration needs a column of dates as the time");
      const auto found = positions.find(own.column);
      if (!own.is_target && (found == positions.end() || input[found->second].kind != Kind::number))
        fail("no column of numbers {} reaches it", in_quotes(own.column));
      sources_[own.column] = own.is_target ? std::nullopt : std::optional(found->second);
      layout.push_back({.name = own.name,
                        .feature = own.name,
                        .role = Role::past,
                        .sources = std::make_shared<NameSet>(own.is_target ? NameSet{own.column}
                                                                           : input[found->second].all_sources())});
    }
    return layout;
  }

  void apply(Batch& batch, const ApplyContext& context) const override {
    if (columns_.empty()) return;
    const Job job = context.job != nullptr ? *context.job : Job(1);
    const auto past =
        context.carry != nullptr ? std::any_cast<Past>(context.carry->settled) : past_of(read(batch), job);
    std::vector<PastValues::Wanted> wanted;
    wanted.reserve(columns_.size());
    for (const PastColumn& own : columns_) wanted.push_back({past.index.at(own.column), own.offset, own.statistic});
    const std::vector<Reals> made = past.values->columns(
        wanted, horizon_, context.carry != nullptr ? context.carry->first_rows[batch.number] : 0, batch.rows, job);
    if (reads_target()) context.changes[0].count += rows_without_past(made, context.uncounted_rows);
    if (context.uncounted_rows > 0) ++context.changes[1].count;
    for (const std::size_t i : lags_of_target())
      context.changes[2 + i].count +=
          count_gaps(made[i].slice(context.uncounted_rows, batch.rows - context.uncounted_rows));
    batch.columns.insert(batch.columns.end(), made.begin(), made.end());
  }

  std::vector<Expr> lower(std::span<const Expr> inputs) const override {
    std::vector<Expr> outputs(inputs.begin(), inputs.end());
    for (const PastColumn& own : columns_) {
      const auto source = sources_.at(own.column);
      outputs.push_back(expr::window(
          source ? inputs[*source] : expr::target(),
          {key_expressions(key_columns_, inputs), WindowFunction::Past{horizon_, own.offset, own.statistic}}));
    }
    return outputs;
  }

  void invert(Batch& batch) const override { batch.columns.resize(batch.columns.size() - columns_.size()); }

  NameSet inputs_for(const NameSet& live) const override {
    NameSet inputs = live;
    for (const PastColumn& own : columns_) {
      if (inputs.erase(own.name) == 0) continue;
      if (!own.is_target) inputs.insert(own.column);
      inputs.insert(key_names_.begin(), key_names_.end());
    }
    return inputs;
  }

  bool prune(const Layout& /*input*/, const NameSet& live) override {
    std::erase_if(columns_, [&](const PastColumn& own) { return !live.contains(own.name); });
    return !columns_.empty();
  }

  const Window* window() const override { return columns_.empty() ? nullptr : this; }
  // Rows without a past, whether there was a history, and the gaps of each column.
  std::size_t counters() const override { return 2 + columns_.size(); }

  void describe(std::span<const CellCounter> changes, std::size_t rows, Findings& findings) const override {
    if (const std::size_t count = changes[0].count; count > 0)
      findings.push_back({.topic = Topic::warning,
                          .count = count,
                          .text = compose("{} no earlier target within reach, here or in any {}",
                                          counted(count, "row has", "rows have"), hint("history")),
                          .cause = std::string(kWithoutPast)});
    const std::vector<std::size_t> lags = lags_of_target();
    if (lags.empty()) return;
    const auto gaps_of = [&](std::size_t i) { return changes[2 + i].count; };
    const auto [nearest, furthest] = std::ranges::minmax(lags, {}, gaps_of);
    // A table's own first rows lack it too, and a few may for any reason.
    if (const std::size_t count = gaps_of(nearest); 5 * count > rows + 5 * changes[0].count)
      findings.push_back(
          {.topic = Topic::warning,
           .count = count,
           .text =
               fmt::format("{} no {}. The recipe looks {} ahead, and they may lie further beyond the last known target",
                           counted(count, "row has", "rows have"), columns_[nearest].name, horizon_.text())});
    if (const std::size_t count = gaps_of(furthest); changes[1].count > 0 && 2 * count > rows + 2 * gaps_of(nearest))
      findings.push_back({.topic = Topic::warning,
                          .count = count,
                          .text = compose("{} no {}. Give older rows in {}", counted(count, "row has", "rows have"),
                                          columns_[furthest].name, hint("history"))});
  }

  void save(Json& entry) const override {
    entry["horizon"] = horizon_.text();
    Json& columns = entry["columns"] = Json::array();
    for (const PastColumn& own : columns_) {
      columns.push_back({{"name", own.name},
                         {own.is_target ? "target" : "column", own.column},
                         {own.statistic ? "size" : "lag", own.offset.text()}});
      if (own.statistic) columns.back()["statistic"] = kStatisticNames[static_cast<std::size_t>(*own.statistic)];
    }
  }

 private:
  struct Past {
    std::shared_ptr<const PastValues> values;
    std::map<std::string, std::size_t> index;  // A carry outlasts pruning, so columns go by name.
  };

  std::vector<std::size_t> lags_of_target() const {
    std::vector<std::size_t> lags;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i].is_target && !columns_[i].statistic) lags.push_back(i);
    }
    return lags;
  }

  std::optional<std::size_t> group() const override { return key_columns_.group; }
  bool reads_target() const override { return std::ranges::any_of(columns_, &PastColumn::is_target); }

  bool carry_over(const Batch& batch, WindowCarry& carry) const override {
    carry.first_rows.push_back(carry.first_rows.back() + batch.rows);
    // Copies, since a slice would hold all of its batch.
    std::vector<std::uint32_t> rows(batch.rows);
    std::iota(rows.begin(), rows.end(), 0);
    carry.part_bytes += bytes_in(carry.parts.emplace_back(Batch{batch.rows, extract(read(batch), rows).columns}));
    return true;
  }

  void settle(WindowCarry& carry, const Job& job) const override {
    if (!carry.parts.empty()) carry.settled = past_of(concatenate(std::exchange(carry.parts, {}), job), job);
  }

  // The values, and then any time and any groups.
  Batch read(const Batch& batch) const {
    Batch own{.rows = batch.rows};
    for (const auto& [name, position] : sources_) {
      if (!position && batch.target.size() != batch.rows) misuse("these rows need the target {}", in_quotes(name));
      own.columns.emplace_back(position ? to_reals(batch.columns[*position]) : batch.target);
    }
    if (const auto time = time_of(batch, key_columns_)) own.columns.push_back(*time);
    if (key_columns_.group) own.columns.emplace_back(to_levels(batch.columns[*key_columns_.group]));
    return own;
  }

  Past past_of(const Batch& own, const Job& job) const {
    Past past;
    std::vector<Reals> values;
    for (const auto& entry : sources_) {
      past.index[entry.first] = values.size();
      values.push_back(std::get<Reals>(own.columns[values.size()]));
    }
    past.values =
        std::make_shared<PastValues>(own.rows, key_columns_.time ? &own.columns[values.size()] : nullptr,
                                     key_columns_.group ? &std::get<Levels>(own.columns.back()) : nullptr, values, job);
    return past;
  }

  std::size_t rows_without_past(std::span<const Reals> made, std::size_t first) const {
    std::vector<std::uint32_t> rows(made[0].size() - first);
    std::iota(rows.begin(), rows.end(), first);
    for (std::size_t i = 0; i < made.size(); ++i) {
      const bool counts = columns_[i].statistic == Statistic::count;
      if (columns_[i].is_target)
        std::erase_if(rows, [&](std::uint32_t row) { return counts ? made[i][row] > 0 : !std::isnan(made[i][row]); });
    }
    return rows.size();
  }

  Options options_;
  Offset horizon_;
  std::vector<PastColumn> columns_;
  KeyColumns key_columns_;
  NameSet key_names_;
  std::map<std::string, std::optional<std::size_t>> sources_;  // The position of each, or none for the target.
};

}  // namespace

std::string PastColumn::suffix() const {
  return std::string(statistic ? kStatisticNames[static_cast<std::size_t>(*statistic)] : "lag") + offset.text();
}

PastValues::PastValues(std::size_t rows, const Column* time, const Levels* groups, std::span<const Reals> values,
                       const Job& job)
    : periods_(rows, time, groups, job), values_(values.size()) {
  job.sized_for(rows * values.size()).for_each(values.size(), [&](std::size_t j) {
    values_[j] = periods_.in_order(values[j]);
  });
}

std::vector<Reals> PastValues::columns(std::span<const Wanted> wanted, Offset horizon, std::size_t first,
                                       std::size_t count, const Job& job) const {
  // Results come in the order of the rows' places, and then a gap for the rows that have none.
  std::span<const std::uint32_t> result_of_row = periods_.place_of_row().subspan(first, count);
  std::vector<std::uint32_t> queries;
  std::vector<std::uint32_t> ranks;
  std::size_t results = periods_.places();
  if (count < periods_.place_of_row().size()) {
    const Sorted sorted = sort_values(Reals::generate(
        count, [&](std::size_t row) { return result_of_row[row] < results ? result_of_row[row] : kGap; }));
    queries.assign(sorted.values.begin(), sorted.values.end());
    ranks.assign(count, static_cast<std::uint32_t>(results = queries.size()));
    for (std::uint32_t rank = 0; rank < results; ++rank) ranks[sorted.rows[rank]] = rank;
    result_of_row = ranks;
  }
  // Columns that share their ranges are found together.
  std::map<std::pair<Offset, bool>, std::vector<std::size_t>> by_ranges;
  for (std::size_t i = 0; i < wanted.size(); ++i)
    by_ranges[{wanted[i].offset, wanted[i].statistic.has_value()}].push_back(i);
  const std::vector tasks(by_ranges.rbegin(), by_ranges.rend());
  const Job own = job.sized_for(count * wanted.size());
  std::vector<Reals> made(wanted.size());
  own.for_each(tasks.size(), [&](std::size_t task) {
    const auto& [key, members] = tasks[task];
    const Buffer<PlaceRange> ranges =
        results > 0 ? periods_.ranges(queries, horizon, key.first, !key.second) : Buffer<PlaceRange>();
    own.for_each(members.size(), [&](std::size_t member) {
      const Wanted& column = wanted[members[member]];
      Reals found(results + 1);
      roll(values_[column.values], ranges, column.statistic.value_or(Statistic::mean), found.writable());
      found.writable()[results] = kGap;
      made[members[member]] = Reals::generate(count, [&](std::size_t row) { return found[result_of_row[row]]; });
    });
  });
  return made;
}

std::unique_ptr<Step> make_past_columns(const Options& options, Offset horizon, std::vector<PastColumn> columns) {
  return std::make_unique<PastColumns>(options, horizon, std::move(columns));
}

std::unique_ptr<Step> load_past_columns(const Options& options, JsonReader& entry) {
  std::vector<PastColumn> columns;
  for (const Json& json : entry.list("columns")) {
    JsonReader own(json);
    PastColumn& column = columns.emplace_back(PastColumn{.is_target = own.has("target"), .name = own.text("name")});
    column.column = own.text(column.is_target ? "target" : "column");
    if (own.has("size")) column.statistic = static_cast<Statistic>(own.choice("statistic", kStatisticNames));
    column.offset = Offset::parse(own.text(column.statistic ? "size" : "lag"));
    own.finish();
  }
  return make_past_columns(options, Offset::parse(entry.text("horizon")), std::move(columns));
}

}  // namespace tamis
