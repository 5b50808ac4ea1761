#include "tamis/steps/core/added_columns.h"

#include <ranges>
#include <unordered_map>

#include <nlohmann/json.hpp>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/expr/evaluator.h"

namespace tamis {
namespace {

struct Entry {
  std::string name;
  AddedColumn column;
  Json saved;
  std::vector<std::size_t> positions;  // Of its inputs.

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
    }
    evaluator_ = Evaluator(std::span(columns).subspan(input.size()));
    return layout;
  }

  void apply(Batch& batch, const ApplyContext& /*context*/) const override {
    std::ranges::move(evaluator_(batch.columns, batch.rows), std::back_inserter(batch.columns));
  }

  std::vector<Expr> lower(std::span<const Expr> inputs) const override {
    std::vector<Expr> columns(inputs.begin(), inputs.end());
    for (const Entry& entry : entries_) columns.push_back(entry.expression(columns));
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
