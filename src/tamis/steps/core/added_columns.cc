#include "tamis/steps/core/added_columns.h"

#include <ranges>
#include <unordered_map>

#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/expr/evaluator.h"
#include "tamis/expr/formula/sql_types.h"
#include "tamis/infer/level_index.h"
#include "tamis/stats/kernels.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

struct Entry : NamedColumn {
  std::vector<std::size_t> positions;  // Of its inputs.

  std::size_t own_gaps(const Reals& values, const Batch& batch) const {
    Buffer<std::uint32_t> rows(values.size());
    rows = rows.slice(0, list_gaps(values, rows.writable()));
    return static_cast<std::size_t>(std::ranges::count_if(rows, [&](std::uint32_t row) {
      return std::ranges::none_of(positions, [&](std::size_t j) { return is_gap(batch.columns[j], row); });
    }));
  }

  Slot slot(ExprType type, const Layout& layout) const {
    Slot own = made_feature(name, kind_of(type), layout, positions);
    if (own.kind == Kind::number) own.role = type == ExprType::truth ? Role::indicator : column.role;
    own.is_cross_fitted |= column.means != nullptr;
    for (const std::size_t j : positions) {
      if (type == ExprType::time && layout[j].kind == Kind::date) own.clock = std::max(own.clock, layout[j].clock);
    }
    return own;
  }

  Expr expression(std::span<const Expr> columns) const {
    std::vector<Expr> inputs;
    inputs.reserve(positions.size());
    for (const std::size_t j : positions) inputs.push_back(columns[j]);
    return within("column " + in_quotes(name), [&] { return column.make(inputs); });
  }
};

class AddedColumns final : public Step {
 public:
  explicit AddedColumns(std::vector<Entry> entries) : entries_(std::move(entries)) {}

  Layout bind(const Layout& input) override {
    Layout layout = input;
    std::unordered_map<std::string, std::size_t> positions;
    for (const Slot& slot : input) positions.emplace(slot.name, positions.size());
    std::vector<Expr> columns = column_expressions(input);
    std::vector<Expr> keys;
    std::vector<Expr> results;
    for (Entry& entry : entries_) {
      entry.positions.clear();
      for (const std::string& name : entry.column.inputs) {
        if (!positions.contains(name) || (entry.column.means && positions.at(name) >= input.size()))
          fail("no column {} reaches it", in_quotes(name));
        entry.positions.push_back(positions.at(name));
      }
      positions.emplace(entry.name, layout.size());
      Expr made = entry.expression(columns);
      if (entry.column.means)
        keys.push_back(std::exchange(made, expr::column(input.size() + keys.size(), ExprType::number)));
      columns.push_back(results.emplace_back(made));
      layout.push_back(entry.slot(made->type, layout));
    }
    keys_ = Evaluator(keys);
    evaluator_ = Evaluator(results);
    drop_hidden(layout);
    return layout;
  }

  void apply(Batch& batch, const ApplyContext& context) const override {
    const std::size_t width = batch.columns.size();
    add_means(batch, context.mode);
    std::vector<Column> made = evaluator_(batch.columns, batch.rows);
    batch.columns.resize(width);
    std::ranges::move(made, std::back_inserter(batch.columns));
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      const auto* values = std::get_if<Reals>(&batch.columns[width + i]);
      if (values != nullptr && entries_[i].column.counts_gaps)
        context.changes[i].count += entries_[i].own_gaps(*values, batch);
    }
    drop_hidden(batch.columns);
  }

  void serialise_for_training(Archive& archive) override {
    for (const Entry& entry : entries_) {
      if (entry.column.means) entry.column.means->serialise_for_training(archive);
    }
  }

  std::size_t counters() const override { return entries_.size(); }

  void describe(std::span<const CellCounter> changes, std::size_t /*rows*/, Findings& findings) const override {
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      if (const std::size_t count = changes[i].count; count > 0)
        findings.push_back({Topic::blanked, entries_[i].name, count,
                            counted(count, "row has", "rows have") + " no result, which makes a gap"});
    }
  }

  std::vector<Expr> lower(std::span<const Expr> inputs) const override {
    std::vector<Expr> columns(inputs.begin(), inputs.end());
    for (const Entry& entry : entries_) {
      const Expr made = entry.expression(columns);
      columns.push_back(entry.column.means ? entry.column.means->lower(made, entry.column.levels) : made);
    }
    drop_hidden(columns);
    for (Expr& column : columns) column = column->type == ExprType::truth ? sql::cast(column, "double") : column;
    return columns;
  }

  void invert(Batch& batch) const override {
    for (const Entry& entry : entries_) {
      if (!entry.column.is_hidden) batch.columns.pop_back();
    }
  }

  NameSet inputs_for(const NameSet& live) const override {
    NameSet inputs = needed_for(live);
    for (const Entry& entry : entries_) inputs.erase(entry.name);
    return inputs;
  }

  bool prune(const Layout& /*input*/, const NameSet& live) override {
    const NameSet needed = needed_for(live);
    std::erase_if(entries_, [&](const Entry& entry) { return !needed.contains(entry.name); });
    return !entries_.empty();
  }

  void save(Json& json) const override {
    Json& columns = json["columns"] = Json::array();
    for (const Entry& entry : entries_) columns.push_back(entry.save());
  }

 private:
  void add_means(Batch& batch, RowMode mode) const {
    const std::vector<Column> keys = keys_(batch.columns, batch.rows);
    for (auto key = keys.begin(); const Entry& entry : entries_) {
      if (!entry.column.means) continue;
      CellCounter unseen;
      batch.columns.emplace_back(
          entry.column.means->look_up(entry.column.levels->look_up(to_levels(*key++), unseen), batch, mode));
    }
  }

  // The last items stand for the entries.
  template <class Item>
  void drop_hidden(std::vector<Item>& items) const {
    auto item = items.end() - std::ssize(entries_);
    for (const Entry& entry : entries_) item = entry.column.is_hidden ? items.erase(item) : item + 1;
  }

  // With the added columns that others are made from.
  NameSet needed_for(NameSet live) const {
    for (const Entry& entry : std::views::reverse(entries_)) {
      if (live.contains(entry.name)) live.insert(entry.column.inputs.begin(), entry.column.inputs.end());
    }
    return live;
  }

  std::vector<Entry> entries_;
  Evaluator keys_;  // Of the means.
  Evaluator evaluator_;
};

}  // namespace

std::unique_ptr<Step> make_added_columns(std::vector<NamedColumn> columns) {
  std::vector<Entry> entries;
  entries.reserve(columns.size());
  for (NamedColumn& column : columns) entries.push_back({std::move(column)});
  return std::make_unique<AddedColumns>(std::move(entries));
}

std::unique_ptr<Step> make_added_columns(const Options& options, Json entries, AddedColumnLoader load) {
  std::vector<NamedColumn> columns;
  for (Json& json : entries) {
    JsonReader reader(json);
    const std::string name = reader.text("name");
    within("column " + in_quotes(name), [&] {
      columns.push_back({name, load(options, reader)});
      reader.finish();
    });
    columns.back().save = [json = std::move(json)] { return json; };
  }
  return make_added_columns(std::move(columns));
}

std::unique_ptr<Step> read_added_columns(const Options& options, JsonReader& entry, AddedColumnLoader load) {
  return make_added_columns(options, entry.list("columns"), load);
}

}  // namespace tamis
