#include "tamis/infer/typer.h"

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/names.h"
#include "tamis/table/levels.h"

namespace tamis {
namespace {

bool wants_words(std::optional<Kind> kind) { return kind && kind != Kind::number && kind != Kind::date; }

bool holds_plain_integers(const Evidence& evidence) {
  return evidence.most_values == 0 && evidence.numbers == evidence.cells && !evidence.sure_point &&
         !evidence.doubtful_point;
}

bool tells_the_time(const Evidence& evidence, bool is_time, const TypingOptions& options) {
  const std::size_t times_of_day = evidence.clocks[static_cast<std::size_t>(Clock::time_of_day)].count;
  return options.time && 2 * (is_time ? evidence.dates : times_of_day) > evidence.cells;
}

// Numbers and levels as the text that a format for dates can read.
Column as_texts(Column column) {
  if (std::holds_alternative<Texts>(column) || std::holds_alternative<Times>(column) ||
      std::holds_alternative<Opaque>(column))
    return column;
  const Levels levels = to_levels(column);
  return Texts::generate(levels.codes.size(), [&](std::size_t row) { return levels[row]; })
      .holding(levels.names.owner());
}

std::vector<std::string> distinct_names(const Levels& levels) {
  const Levels tidied = tidy_levels(levels);
  Dictionary names;
  for (const std::string_view name : tidied.names) {
    if (!name.empty()) names.add(name);
  }
  return {names.names().begin(), names.names().end()};
}

Kind kind_of_type(const Column& column) {
  return std::visit(Overload{[](const Levels&) { return Kind::category; }, [](const Times&) { return Kind::date; },
                             [](const Opaque&) { return Kind::other; }, [](const auto&) { return Kind::number; }},
                    column);
}

}  // namespace

Typer::Typer(const std::vector<std::string>& names, const TypingOptions& options) {
  if (names.empty()) fail("the table has no columns");
  std::vector<Request> columns;
  columns.reserve(names.size());
  for (const std::string& name : names) columns.push_back({name, options.all});
  for (const std::string& name : options.passed) columns[find_column(name, names)].is_passed = true;
  if (options.time) columns[find_column(*options.time, names)].is_time = true;
  for (const auto& [name, kind] : options.kinds) columns[find_column(name, names)].kind = kind;
  const NameIndex index(options.unread.empty() ? std::vector<std::string>() : names);
  for (const std::string& name : options.unread) {
    const auto found = index.find(name);
    columns[found ? *found : find_column(name, names)].kind = Kind::other;
  }
  if (const auto target = options.target ? NameIndex(names).find(*options.target) : std::nullopt)
    columns[*target].is_target = true;
  for (const auto& [name, format] : options.date_formats) {
    Request& request = columns[find_column(name, names)];
    // These two say what the parts of a duration are.
    const bool is_duration =
        format == "%M:%S" || (format == "%H:%M" && (request.kind == Kind::number || request.is_target));
    if (request.kind != Kind::other) request.kind = is_duration ? Kind::number : Kind::date;
    request.date_format = format;
    request.rules.date_format = is_duration ? "" : format;
  }
  MissingValues missing = split_missing(options.missing, names);
  const OwnGaps own_gaps(missing.everywhere);
  for (auto& [position, spellings] : missing.by_column) columns[position].missing = std::move(spellings);
  for (Request& request : columns) {
    request.rules.own_gaps = own_gaps.with(request.missing);
    request.rules.takes_ranges = request.kind == Kind::number;
  }
  requests_ = std::make_shared<Requests>(options, std::move(columns));
  drafts_.resize(names.size());
}

// Parts of a table may store a column that is empty in them in any way.
void Typer::Storage::merge(const Storage& later, const std::string& name) {
  if (!has_values && later.has_values) *this = later;
  if (later.has_values && std::tie(is_text, kind, clock, ticks_per_second) !=
                              std::tie(later.is_text, later.kind, later.clock, later.ticks_per_second))
    fail("column {} is not of the same type in every part. Give --drop for it, or save the parts alike",
         in_quotes(name));
}

void Typer::update(Batch& batch) {
  rows_ += batch.rows;
  for (std::size_t j = 0; j < drafts_.size(); ++j) {
    const Request& request = requests_->columns[j];
    Draft& draft = drafts_[j];
    Column& column = batch.columns[j];
    if (request.kind == Kind::other) column = Opaque{batch.rows, "unread"};
    if (!request.rules.date_format.empty()) column = as_texts(std::move(column));
    if (const auto* levels = std::get_if<Levels>(&column);
        levels != nullptr && levels->is_ordered && draft.order.empty())
      draft.order = distinct_names(*levels);
    const auto* texts = std::get_if<Texts>(&column);
    Storage storage{.is_text = texts != nullptr, .kind = kind_of_type(column)};
    if (const auto* times = std::get_if<Times>(&column))
      std::tie(storage.clock, storage.ticks_per_second) = std::tie(times->clock, times->ticks_per_second);
    for (std::size_t row = 0; row < batch.rows && !storage.has_values; ++row) storage.has_values = !is_gap(column, row);
    (draft.storage ? *draft.storage : draft.storage.emplace(storage)).merge(storage, request.name);
    if (texts != nullptr) {
      Evidence& evidence = draft.evidence ? *draft.evidence : draft.evidence.emplace();
      column = wants_words(request.kind) ? tidy_levels(to_levels(*texts)) : evidence.add(*texts, batch, request.rules);
    }
    // Only a column that may be numbers is worth the look.
    const bool has_numbers = !std::holds_alternative<Levels>(column) || (draft.evidence && draft.evidence->numbers > 0);
    if (!request.kind && !request.is_passed && storage.has_values && has_numbers)
      draft.compact.update(column, request.rules.own_gaps);
  }
  if (batch.parts && !batch.lines.empty()) note_part(batch);
}

void Typer::note_part(const Batch& batch) {
  std::optional<char> around = common_decimal();
  if (!around && batch.has_semicolons) around = ',';
  for (Draft& draft : drafts_) {
    if (draft.evidence) draft.parts.emplace().update(*draft.evidence, around);
  }
}

std::optional<char> Typer::common_decimal() const {
  std::set<char> marks;
  for (const Draft& draft : drafts_) {
    if (const auto mark = draft.evidence ? sure_decimal(*draft.evidence) : std::nullopt) marks.insert(*mark);
  }
  return marks.size() == 1 ? std::optional(*marks.begin()) : std::nullopt;
}

void Typer::merge(const Typer& later) {
  rows_ += later.rows_;
  for (std::size_t j = 0; j < drafts_.size(); ++j) {
    Draft& draft = drafts_[j];
    const Draft& theirs = later.drafts_[j];
    if (theirs.storage)
      (draft.storage ? *draft.storage : draft.storage.emplace(*theirs.storage))
          .merge(*theirs.storage, requests_->columns[j].name);
    if (theirs.evidence) (draft.evidence ? *draft.evidence : draft.evidence.emplace()).merge(*theirs.evidence);
    draft.compact.merge(theirs.compact);
    if (draft.order.empty()) draft.order = theirs.order;
    if (theirs.parts) (draft.parts ? *draft.parts : draft.parts.emplace()).merge(*theirs.parts);
  }
}

std::vector<Typer::Decision> Typer::decide(const Dialect& dialect) const {
  if (rows_ == 0) fail("the table has no rows");
  Surroundings around{.decimal = dialect.decimal_points ? '.' : common_decimal(),
                      .semicolons = dialect.semicolons,
                      .stores_numbers = dialect.decimal_points};
  std::vector<Decision> decisions;
  for (std::size_t j = 0; j < drafts_.size(); ++j) {
    const Draft& draft = drafts_[j];
    const Request& request = requests_->columns[j];
    const Storage storage = draft.storage.value_or(Storage());
    Decision decision{.is_given = request.kind.has_value(), .came_as_text = storage.is_text};
    if (storage.is_text && draft.evidence) {
      std::tie(around.asked, around.date_format, around.is_target) =
          std::tie(request.kind, request.date_format, request.is_target);
      if (request.is_passed && !request.kind && !holds_plain_integers(*draft.evidence) &&
          !tells_the_time(*draft.evidence, request.is_time, requests_->options))
        around.asked = Kind::category;
      decision.field = tamis::decide(request.name, *draft.evidence, around, requests_->options);
      decision.is_given = around.asked.has_value();
      if (!decision.field.indicators.empty()) decision.marked = draft.evidence->marked;
      if (decision.field.takes_flags) decision.marked.merge(draft.evidence->flag_like);
      if (draft.parts) draft.parts->check(decision.field, requests_->options);
    } else {
      decision.field = {.name = request.name,
                        .kind = storage.kind == Kind::other ? storage.kind : request.kind.value_or(storage.kind),
                        .date_order = requests_->options.date_order,
                        .clock = storage.clock,
                        .nanoseconds = storage.kind == Kind::date && storage.ticks_per_second == 1'000'000'000};
      decision.is_given |= storage.kind == Kind::category;
      decision.field.was_numbers = storage.kind == Kind::number && decision.field.kind == Kind::category;
    }
    if (const auto clock = draft.compact.clock(); clock && decision.field.kind == Kind::number &&
                                                  decision.field.unit.empty() &&
                                                  decision.field.duration == DurationForm::none)
      decision = {.field = {.name = request.name, .kind = Kind::date, .clock = *clock}};
    decision.field.passed = request.is_passed;
    decision.field.missing = request.missing;
    decision.field.order = draft.order;
    decisions.push_back(std::move(decision));
  }
  return decisions;
}

}  // namespace tamis
