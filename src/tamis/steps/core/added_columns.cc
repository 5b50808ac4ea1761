#include "tamis/steps/core/added_columns.h"

#include <ranges>
#include <unordered_map>

#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/expr/evaluator.h"
#include "tamis/expr/formula/sql_types.h"
#include "tamis/stats/kernels.h"

namespace tamis {
namespace {

struct Entry {
  std::string name;
  AddedColumn column;
  Json saved;
  std::vector<std::size_t> positions;  // Of its inputs.

  std::size_t own_gaps(const Reals& values, const Batch& batch) const {
    Buffer<std::uint32_t> rows(values.size());
    rows = rows.slice(0, list_gaps(values, rows.writable()));
    return static_cast<std::size_t>(std::ranges::count_if(rows, [&](std::uint32_t row) {
      return std::ranges::none_of(positions, [&](std::size_t j) { return is_gap(batch.columns[j], row); });
    }));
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
    for (Entry& entry : entries_) {
      entry.positions.clear();
      for (const std::string& name : entry.column.inputs) {
        if (!positions.contains(name)) fail("no column {} reaches it", in_quotes(name));
        entry.positions.push_back(positions.at(name));
      }
      positions.emplace(entry.name, layout.size());
      const ExprType type = columns.emplace_back(entry.expression(columns))->type;
      layout.push_back(made_feature(entry.name, kind_of(type), layout, entry.positions));
      if (type == ExprType::truth) layout.back().role = Role::indicator;
      for (const std::size_t j : entry.positions) {
        if (type == ExprType::time && layout[j].kind == Kind::date)
          layout.back().clock = std::max(layout.back().clock, layout[j].clock);
      }
    }
    evaluator_ = Evaluator(std::span(columns).subspan(input.size()));
    return layout;
  }

  void apply(Batch& batch, const ApplyContext& context) const override {
    const std::size_t width = batch.columns.size();
    std::ranges::move(evaluator_(batch.columns, batch.rows), std::back_inserter(batch.columns));
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      const auto* values = std::get_if<Reals>(&batch.columns[width + i]);
      if (values != nullptr && entries_[i].column.counts_gaps)
        context.changes[i].count += entries_[i].own_gaps(*values, batch);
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
    for (const Entry& entry : entries_) columns.push_back(entry.expression(columns));
    for (Expr& column : columns) column = column->type == ExprType::truth ? sql::cast(column, "double") : column;
    return columns;
  }

  void invert(Batch& batch) const override { batch.columns.resize(batch.columns.size() - entries_.size()); }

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
    for (const Entry& entry : entries_) columns.push_back(entry.saved);
  }

 private:
  // With the added columns that others are made from.
  NameSet needed_for(NameSet live) const {
    for (const Entry& entry : std::views::reverse(entries_)) {
      if (live.contains(entry.name)) live.insert(entry.column.inputs.begin(), entry.column.inputs.end());
    }
    return live;
  }

  std::vector<Entry> entries_;
  Evaluator evaluator_;
};

}  // namespace

std::unique_ptr<Step> make_added_columns(const Options& options, const Json& entries, AddedColumnLoader load) {
  std::vector<Entry> columns;
  for (const Json& json : entries) {
    JsonReader reader(json);
    const std::string name = reader.text("name");
    within("column " + in_quotes(name), [&] {
      columns.push_back({name, load(options, reader), json});
      reader.finish();
    });
  }
  return std::make_unique<AddedColumns>(std::move(columns));
}

}  // namespace tamis
