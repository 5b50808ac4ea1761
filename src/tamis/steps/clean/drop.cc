// Drops columns: named ones, useless ones, or those with too many gaps.
#include <algorithm>
#include <map>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/steps/all_steps.h"
#include "tamis/steps/clean/drop_rows.h"
#include "tamis/steps/core/column_learner.h"
#include "tamis/table/hashing.h"

namespace tamis {
namespace {

struct Reason {
  std::string cause;
  std::string particulars;
};

class DropState {
 public:
  static Suits suits(const Options& /*options*/, const Slot& /*slot*/) { return Suits::yes; }

  DropState(const Setup& setup, const Slot& slot)
      : setup_(&setup), slot_(&slot), wants_rows_(method() == "useless" ? is_feature() : method() != "named") {}

  bool wants_rows() const { return wants_rows_; }

  void update(const Column& column, const Batch& batch) {
    known_ += batch.rows - count_gaps(column);
    // Two values settle that a column varies, and only the search for duplicates needs the rest.
    std::vector<std::uint64_t> hashes;
    for (std::size_t first = 0; first < batch.rows && (!varies() || drops("duplicate")); first += hashes.size()) {
      hashes.assign(std::min<std::size_t>(first == 0 ? 64 : 4096, batch.rows - first), 0);
      hash_cells(column, hashes, first);
      fingerprint_.update(hashes, &batch.keys[first]);
    }
  }

  void merge(const DropState& later) {
    known_ += later.known_;
    fingerprint_.merge(later.fingerprint_);
  }

  void end_pass() { wants_rows_ = false; }
  void serialise(Archive& archive) {
    archive(wants_rows_, known_, fingerprint_.least, fingerprint_.greatest, fingerprint_.sum);
  }

  static void compare(std::span<DropState> states) {
    std::map<std::uint64_t, const Slot*> first_with;
    for (const bool kept : {true, false}) {
      for (DropState& state : states) {
        if (!state.is_feature() || state.is_kept() != kept) continue;
        const auto [entry, fresh] = first_with.emplace(state.fingerprint_.sum, state.slot_);
        if (!fresh) state.original_ = entry->second;
      }
    }
  }

  std::unique_ptr<Rule> finish(FinishContext& context) const {
    const auto [cause, particulars] = reason();
    if (cause.empty()) return nullptr;
    const bool is_unusable = slot_->kind == Kind::other || (slot_->kind == Kind::text && drops("text"));
    const bool can_keep = method() == "useless" && !is_unusable && known_ + (is_feature() ? 0 : 1) > 0;
    context.note({.topic = Topic::useless,
                  .text = cause + particulars,
                  .undo = can_keep ? std::optional(hint("keep", slot_->feature)) : std::nullopt,
                  .cause = cause});
    return make_removal();
  }

 private:
  const std::string& method() const { return setup_->options.text("method"); }
  bool varies() const { return fingerprint_.least < fingerprint_.greatest; }
  bool is_feature() const { return slot_->kind <= Kind::text; }
  bool is_kept() const { return setup_->training.keep.contains(slot_->feature); }
  bool drops(std::string_view what) const {
    return method() == "useless" && std::ranges::count(setup_->options.texts("sorts"), what) > 0;
  }

  // Its cause is empty if the column stays.
  Reason reason() const {
    if (method() == "named") return {is_kept() ? "" : "dropped by the plan"};
    const double gaps =
        static_cast<double>(setup_->training.rows() - known_) / static_cast<double>(setup_->training.rows());
    if (method() == "gappy_columns" && gaps > setup_->options.number("max_gaps") && !is_kept())
      return {"too many gaps", fmt::format(", which are {:.1f}% of it", 100 * gaps)};
    if (slot_->kind == Kind::other && drops("other")) return {"not numbers, dates or text"};
    if (slot_->kind == Kind::identifier && drops("identifier"))
      return {"an identifier", ", which names rows and does not describe them"};
    if (slot_->kind == Kind::text && drops("text")) return {"free text, which this plan cannot encode"};
    if (!is_feature() || is_kept()) return {};
    if (known_ == 0 && drops("empty")) return {"empty", ", with no value in any row"};
    if (fingerprint_.least == fingerprint_.greatest && drops("constant"))
      return {"constant", ", with the same value in every row"};
    if (original_ != nullptr && drops("duplicate")) return {"a duplicate", " of " + in_quotes(original_->name)};
    return {};
  }

  const Setup* setup_;
  const Slot* slot_;
  const Slot* original_ = nullptr;
  bool wants_rows_;
  std::size_t known_ = 0;
  Fingerprint fingerprint_;
};

std::unique_ptr<Learner> learn_drop(const Setup& setup) {
  if (setup.options.text("method") == "gappy_rows") return learn_gappy_rows(setup);
  if (setup.options.text("method") == "duplicate_rows") return learn_duplicate_rows(setup);
  return ColumnLearner<DropState>::make(setup);
}

std::unique_ptr<Step> load_drop(const Options& options, JsonReader& entry) {
  std::unique_ptr<Step> removals = load_rules<load_removal>(options, entry);
  return options.text("method") == "gappy_rows" ? make_gappy_rows(options, {}) : std::move(removals);
}

Traits drop_traits(const Options& options) {
  const std::string& method = options.text("method");
  const bool compares_rows = method == "duplicate_rows";
  return {.target = compares_rows ? TargetUse::optional : TargetUse::none,
          .needs_order = compares_rows,
          .drops_rows = compares_rows || method == "gappy_rows",
          .keeps_cells = true,
          .needs_all_kinds = method == "useless",
          .drops_identifiers = method == "useless" && std::ranges::count(options.texts("sorts"), "identifier") > 0 &&
                               !names_columns(options) && options.texts("except").empty(),
          .without_order = "Drop them beforehand"};
}

void check_drop(const Options& options) {
  if (options.text("method") == "named" && !names_columns(options))
    fail("say what to drop: give columns, kinds or pattern, or another method");
}

}  // namespace

StepType drop_step() {
  const std::vector<std::string> sorts = {"empty", "constant", "duplicate", "identifier", "other", "text"};
  const std::vector usual(sorts.begin(), sorts.end() - 1);
  return {
      .name = "drop",
      .summary = "Drops columns or, while fitting, rows.",
      .options =
          {
              {"method",
               "named",
               "What to drop. \"named\" is every column that the step is told to act on.",
               {"named", "useless", "gappy_columns", "gappy_rows", "duplicate_rows"}},
              {"sorts", usual, "The sorts of useless column.", sorts, {"useless"}},
              {.name = "max_gaps",
               .default_value = 0.0,
               .help = "The greatest share of gaps that stays.",
               .methods = {"gappy_columns", "gappy_rows"},
               .min = 0,
               .max = 1},
          },
      .learn = learn_drop,
      .load = load_drop,
      .check = check_drop,
      .traits = drop_traits,
  };
}

}  // namespace tamis
