#include "tamis/steps/encode/token_indicators.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include "tamis/base/random.h"
#include "tamis/base/words.h"
#include "tamis/infer/personal.h"
#include "tamis/steps/core/cell_sample.h"
#include "tamis/steps/core/column_learner.h"
#include "tamis/steps/encode/tokeniser.h"

namespace tamis {
namespace {

constexpr std::size_t kSampledCells = 5000;
class TokenIndicators final : public Rule {
 public:
  TokenIndicators(Tokeniser tokeniser, std::vector<std::string> tokens, std::vector<std::string> names)
      : tokeniser_(std::move(tokeniser)), tokens_(std::move(tokens)), names_(std::move(names)) {
    for (const std::string& token : tokens_) index_.add(token);
    if (index_.names().size() != tokens_.size()) fail("a token is listed twice");
  }

  void save(Json& entry) const override {
    Json& outputs = entry["outputs"] = Json::array();
    for (std::size_t j = 0; j < names_.size(); ++j) outputs.push_back({{"name", names_[j]}, {"token", tokens_[j]}});
  }

  bool takes(Kind kind) const override { return holds_text(kind); }

  Layout outputs(const Slot& input) const override {
    Layout layout;
    for (const std::string& name : names_) layout.push_back(input.made(name, Role::indicator));
    return layout;
  }

  void apply(const Column& input, const RuleContext& /*context*/, std::span<Column> outputs,
             CellCounter& /*changes*/) const override {
    const Levels cells = compact(to_levels(input));
    std::vector<std::size_t> found;            // The columns of each level, end to end.
    std::vector<std::size_t> starts = {0, 0};  // From that of a gap.
    std::string lowered;
    std::vector<std::string_view> tokens;
    for (const std::string_view name : cells.names) {
      tokeniser_.cut(name, lowered, tokens);
      for (const std::string_view token : tokens) {
        if (const std::int32_t j = index_.find(token); j != kLevelGap) found.push_back(static_cast<std::size_t>(j));
      }
      starts.push_back(found.size());
    }
    std::vector<std::vector<std::uint32_t>> rows(tokens_.size());
    for (std::uint32_t row = 0; row < cells.codes.size(); ++row) {
      const std::size_t level = static_cast<std::size_t>(cells.codes[row]) + 1;
      for (std::size_t i = starts[level]; i < starts[level + 1]; ++i) {
        if (std::vector<std::uint32_t>& own = rows[found[i]]; own.empty() || own.back() != row) own.push_back(row);
      }
    }
    const Reals ones = Reals::generate(cells.codes.size(), [](std::size_t) { return 1.0; });
    for (std::size_t j = 0; j < rows.size(); ++j)
      outputs[j] = SparseReals{ones.size(), Buffer<std::uint32_t>::copy_of(rows[j]), ones.slice(0, rows[j].size())};
  }

  std::vector<Expr> lower(const Expr& input, const KeyExprs& /*keys*/) const override {
    const Expr lowered = expr::call(Op::lower, {input});
    std::vector<Expr> indicators;
    indicators.reserve(tokens_.size());
    for (const std::string& token : tokens_) indicators.push_back(expr::indicator(tokeniser_.holds(lowered, token)));
    return indicators;
  }

 private:
  Tokeniser tokeniser_;
  std::vector<std::string> tokens_;
  std::vector<std::string> names_;
  Dictionary index_;
};

struct TokenCount {
  std::string token;
  double rows = 0;
  std::uint64_t cells = 0;  // A hash of those that hold it.
};

struct TokenCounts {
  std::vector<TokenCount> tokens;              // The commonest first.
  std::map<std::size_t, double> rows_by_size;  // By their number of tokens.
};

TokenCounts count_tokens(const CellSample& sample, const Tokeniser& tokeniser) {
  TokenCounts counts;
  std::deque<std::string> texts;
  Dictionary index;
  std::vector<std::string_view> tokens;
  std::vector<std::size_t> last_cells;
  for (const auto& [cell, count] : sample.cells()) {
    tokeniser.cut(cell, texts.emplace_back(), tokens);
    counts.rows_by_size[tokens.size()] += static_cast<double>(count);
    for (const std::string_view token : tokens) {
      const auto code = static_cast<std::size_t>(index.add(token));
      if (code == counts.tokens.size()) counts.tokens.push_back({std::string(token)});
      last_cells.resize(counts.tokens.size());
      if (std::exchange(last_cells[code], texts.size()) == texts.size()) continue;
      counts.tokens[code].rows += static_cast<double>(count);
      counts.tokens[code].cells += mix(texts.size());
    }
  }
  std::ranges::stable_sort(counts.tokens, std::greater(),
                           [](const TokenCount& own) { return std::pair(own.rows, own.token.size()); });
  return counts;
}

class TokenState : public CellSample {
 public:
  static Suits suits(const Options& options, const Slot& slot) {
    if (!holds_text(slot.kind)) return Suits::no;
    return slot.kind == Kind::category || options.flag("careful") ? Suits::yes : Suits::if_named;
  }

  TokenState(const Setup& setup, const Slot& /*slot*/) : CellSample(setup, kSampledCells), options_(&setup.options) {}

  std::unique_ptr<Rule> finish(FinishContext& context) const {
    const bool is_careful = options_->flag("careful");
    if (is_careful && !may_be_split(context.slot(), context.training())) return nullptr;
    const Tokeniser tokeniser(*options_);
    const TokenCounts counts = count_tokens(*this, tokeniser);
    if (is_careful && !are_lists(counts)) return nullptr;
    std::vector<std::string> tokens;
    std::set<std::uint64_t> taken;  // Runs of one word are in the same cells.
    for (const TokenCount& own : counts.tokens) {
      if (own.rows < 2 || tokens.size() == most_tokens()) break;
      const bool is_in_all = own.rows == static_cast<double>(context.training().rows());
      if (!is_in_all && !is_personal(own.token) && (tokeniser.takes_items() || taken.insert(own.cells).second))
        tokens.push_back(own.token);
    }
    std::ranges::sort(tokens);
    std::vector<std::string> names;
    names.reserve(tokens.size());
    for (const std::string& token : tokens) names.push_back(context.make_name(token));
    context.note(
        Topic::encoded, context.training().rows(),
        "a 0/1 column for each of " + counted(tokens.size(), tokeniser.takes_items() ? "listed item" : "n-gram"),
        is_careful ? std::optional(hint("type", "category", context.slot().feature)) : std::nullopt);
    return std::make_unique<TokenIndicators>(tokeniser, std::move(tokens), std::move(names));
  }

 private:
  std::size_t most_tokens() const { return static_cast<std::size_t>(std::min(options_->number("max_levels"), 1e9)); }

  // Their lengths differ, and a few items make up nearly all of them.
  bool are_lists(const TokenCounts& counts) const {
    double all = 0;
    double kept = 0;
    for (std::size_t i = 0; const TokenCount& own : counts.tokens) {
      all += own.rows;
      kept += i++ < most_tokens() && own.rows > 1 ? own.rows : 0;
    }
    return all >= 1.3 * rows() && kept >= 0.9 * all && 3 * counts.tokens.size() <= 2 * cells().size() &&
           std::ranges::all_of(counts.rows_by_size, [&](const auto& entry) { return entry.second < 0.8 * rows(); });
  }

  const Options* options_;
};

}  // namespace

bool encodes_tokens(const Options& options) {
  return options.text("method") == "multihot" || options.text("method") == "ngram";
}

std::unique_ptr<Learner> learn_token_indicators(const Setup& setup) { return ColumnLearner<TokenState>::make(setup); }

std::unique_ptr<Rule> load_token_indicators(const Options& options, JsonReader& entry) {
  std::vector<std::string> tokens;
  std::vector<std::string> names;
  for (const Json& json : entry.list("outputs")) {
    JsonReader output(json);
    names.push_back(output.text("name"));
    tokens.push_back(output.text("token"));
    output.finish();
  }
  return std::make_unique<TokenIndicators>(Tokeniser(options), std::move(tokens), std::move(names));
}

}  // namespace tamis
