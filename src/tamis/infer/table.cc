#include "tamis/infer/table.h"

#include <algorithm>
#include <numeric>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/convert.h"
#include "tamis/infer/names.h"
#include "tamis/infer/totals.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

// A column during reading.
struct Draft {
  std::optional<Kind> asked;
  bool passed = false;
  bool is_text = false;
  Evidence evidence;
  Field field;
  Oddities strays;
};

bool wants_words(std::optional<Kind> kind) { return kind && kind != Kind::number && kind != Kind::date; }

bool holds_plain_integers(const Evidence& evidence) {
  return evidence.most_values == 0 && evidence.numbers == evidence.cells && !evidence.sure_point &&
         !evidence.doubtful_point;
}

Kind kind_of_type(const Column& column) {
  return std::visit(Overload{[](const Levels&) { return Kind::category; }, [](const Times&) { return Kind::date; },
                             [](const Opaque&) { return Kind::other; }, [](const auto&) { return Kind::number; }},
                    column);
}

// Whether cells that were read the fast way stand as they are under the field that the whole column gave.
bool plain_fits(const Column& plain, const Field& field) {
  if (const auto* times = std::get_if<Times>(&plain)) {
    return field.kind == Kind::date && !field.nanoseconds &&
           (times->clock == Clock::time_of_day) == (field.clock == Clock::time_of_day);
  }
  const bool bare_fits = std::ranges::find(field.stray_forms, "unit ") == field.stray_forms.end();
  return field.kind == Kind::number && bare_fits && (field.decimal == '.' || std::holds_alternative<Integers>(plain));
}

class Reader {
 public:
  Reader(Source& source, const TypingOptions& options, const Job& job)
      : source_(&source), options_(&options), job_(&job), own_gaps_(options.missing), drafts_(source.names().size()) {
    for (Draft& draft : drafts_) draft.asked = options.all;
    for (const std::string& name : options.passed) drafts_[find_column(name, source.names())].passed = true;
    for (const auto& [name, kind] : options.kinds) drafts_[find_column(name, source.names())].asked = kind;
    const NameIndex index(options.unread.empty() ? std::vector<std::string>() : source.names());
    for (const std::string& name : options.unread)
      drafts_[index.find(name) ? *index.find(name) : find_column(name, source.names())].asked = Kind::other;
  }

  Table read() {
    gather();
    if (std::ranges::all_of(parts_, [](const Batch& part) { return part.rows == 0; })) fail("the table has no rows");
    decide_fields();
    fetch_misfits();
    const Job job = job_->sized_for(parts_.size() * parts_[0].rows * drafts_.size());
    job.for_each(drafts_.size(), [&](std::size_t j) { settle(j); });
    Table table{.schema = {.missing = options_->missing}, .findings = source_->findings()};
    table.rows = concatenate(std::move(parts_), *job_);
    job.for_each(drafts_.size(), [&](std::size_t j) { find_compact_dates(drafts_[j], table.rows.columns[j]); });

    const Dialect dialect = source_->dialect();
    std::vector<Column> columns;
    for (std::size_t j = 0; j < drafts_.size(); ++j) {
      Column& column = table.rows.columns[j];
      if (std::ranges::binary_search(dialect.unnamed, j) && count_gaps(column) == table.rows.rows) continue;
      if (drafts_[j].strays.count > 0) table.findings.push_back(stray_finding(drafts_[j].field, drafts_[j].strays));
      drafts_[j].field.passed = drafts_[j].passed;
      table.kind_given.push_back(drafts_[j].asked.has_value());
      table.schema.fields.push_back(std::move(drafts_[j].field));
      columns.push_back(std::move(column));
    }
    table.rows.columns = std::move(columns);
    if (dialect.typed_by_hand) refuse_totals(table);
    return table;
  }

 private:
  void gather() {
    struct Looked {
      Batch batch;
      std::vector<std::unique_ptr<Evidence>> evidence;
    };
    const auto look = [&](Batch batch) {
      std::vector<std::unique_ptr<Evidence>> evidence(drafts_.size());
      for (std::size_t j = 0; j < drafts_.size(); ++j) {
        if (drafts_[j].asked == Kind::other) batch.columns[j] = Opaque{batch.rows, "unread"};
        const auto* texts = std::get_if<Texts>(&batch.columns[j]);
        if (texts == nullptr) continue;
        evidence[j] = std::make_unique<Evidence>();
        batch.columns[j] =
            wants_words(drafts_[j].asked) ? tidy_levels(to_levels(*texts)) : evidence[j]->add(*texts, batch, own_gaps_);
      }
      return Looked{std::move(batch), std::move(evidence)};
    };
    scan(*source_, *job_, look, [&](Looked looked) {
      for (std::size_t j = 0; j < drafts_.size(); ++j) {
        if (!looked.evidence[j]) continue;
        drafts_[j].is_text = true;
        drafts_[j].evidence.merge(*looked.evidence[j]);
      }
      parts_.push_back(std::move(looked.batch));
    });
  }

  void decide_fields() {
    const Dialect dialect = source_->dialect();
    Surroundings around{.semicolons = dialect.semicolons, .stores_numbers = dialect.decimal_points};
    std::set<char> marks;
    for (const Draft& draft : drafts_) {
      if (const auto mark = sure_decimal(draft.evidence)) marks.insert(*mark);
    }
    if (around.stores_numbers) marks = {'.'};
    if (marks.size() == 1) around.decimal = *marks.begin();
    for (std::size_t j = 0; j < drafts_.size(); ++j) {
      Draft& draft = drafts_[j];
      const Column& first = parts_[0].columns[j];
      if (draft.passed && draft.is_text && !draft.asked && !holds_plain_integers(draft.evidence))
        draft.asked = Kind::category;
      around.asked = draft.asked;
      if (draft.is_text) {
        draft.field = decide(source_->names()[j], draft.evidence, around, *options_);
        continue;
      }
      const Kind own = kind_of_type(first);
      draft.field = {.name = source_->names()[j], .kind = own == Kind::other ? own : draft.asked.value_or(own)};
      draft.field.date_order = options_->date_order;
      if (const auto* times = std::get_if<Times>(&first)) draft.field.clock = times->clock;
      if (own == Kind::category) draft.asked = draft.field.kind;
    }
  }

  // Reads the source again if some batch's cells were taken for plain numbers or dates, and the column is otherwise.
  void fetch_misfits() {
    const auto misfit = [&](const Batch& part, std::size_t j) {
      const Column& column = part.columns[j];
      return drafts_[j].is_text && !std::holds_alternative<Levels>(column) && !plain_fits(column, drafts_[j].field);
    };
    std::vector<std::size_t> columns;
    for (std::size_t j = 0; j < drafts_.size(); ++j) {
      if (std::ranges::any_of(parts_, [&](const Batch& part) { return misfit(part, j); })) columns.push_back(j);
    }
    if (columns.empty()) return;
    std::size_t next = 0;
    const auto encode = [&](Batch batch) {
      for (const std::size_t j : columns) batch.columns[j] = tidy_levels(to_levels(batch.columns[j]));
      return batch;
    };
    scan(*source_, job_->unseen(), encode, [&](Batch batch) {
      if (next == parts_.size() || batch.rows != parts_[next].rows) fail("it changed while it was being read");
      for (const std::size_t j : columns) parts_[next].columns[j] = std::move(batch.columns[j]);
      ++next;
    });
  }

  void settle(std::size_t j) {
    Draft& draft = drafts_[j];
    const bool is_tidy = draft.is_text && (draft.field.kind == Kind::category || wants_words(draft.asked));
    for (Batch& part : parts_) {
      Column& column = part.columns[j];
      column = is_tidy ? own_gaps_.blank(column) : convert(column, draft.field, own_gaps_, part, draft.strays);
    }
  }

  static void find_compact_dates(Draft& draft, Column& column) {
    const auto* integers = std::get_if<Integers>(&column);
    if (integers == nullptr || draft.asked || draft.passed || !draft.field.unit.empty()) return;
    if (auto times = as_compact_dates(*integers)) {
      draft.field = {.name = draft.field.name, .kind = Kind::date, .clock = times->clock};
      column = std::move(*times);
    }
  }

  Source* source_;
  const TypingOptions* options_;
  const Job* job_;
  OwnGaps own_gaps_;
  std::vector<Draft> drafts_;
  std::vector<Batch> parts_;
};

}  // namespace

Table read_table(Source& source, const TypingOptions& options, const Job& job) {
  if (source.names().empty()) fail("the table has no columns");
  job.begin("Reading", kScanProgress);
  return Reader(source, options, job).read();
}

void remove_unread(Table& table) {
  Table kept{{.missing = table.schema.missing}, table.rows, std::move(table.findings)};
  kept.rows.columns.clear();
  for (std::size_t j = 0; j < table.schema.fields.size(); ++j) {
    if (table.is_unread(j)) continue;
    kept.schema.fields.push_back(std::move(table.schema.fields[j]));
    kept.rows.columns.push_back(std::move(table.rows.columns[j]));
    kept.kind_given.push_back(table.kind_given[j]);
  }
  if (kept.rows.columns.empty()) fail("--drop leaves no column");
  table = std::move(kept);
}

}  // namespace tamis
