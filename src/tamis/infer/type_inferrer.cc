#include "tamis/infer/type_inferrer.h"

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/infer/names.h"
#include "tamis/infer/time_zone.h"
#include "tamis/table/levels.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

bool wants_words(std::optional<Kind> kind) { return kind && kind != Kind::number && kind != Kind::date; }

bool holds_plain_integers(const TypeCounts& type_counts) {
  return type_counts.most_values == 0 && type_counts.numbers == type_counts.cells && !type_counts.sure_point &&
         !type_counts.doubtful_point;
}

bool tells_the_time(const TypeCounts& type_counts, bool is_time, const TypingOptions& options) {
  const std::size_t times_of_day = type_counts.clocks[static_cast<std::size_t>(Clock::time_of_day)].count;
  return options.time && 2 * (is_time ? type_counts.dates : times_of_day) > type_counts.cells;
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

// It has the `offsets` of some text, or else the `zone` of typed cells. The time that orders the rows must not go back
// when the clocks do, so it needs a fixed offset.
void read_as_local(Field& field, const std::set<std::int32_t>& offsets, std::string zone, bool is_time) {
  if (offsets.size() == 1) {
    const std::int32_t minutes = std::abs(*offsets.begin()) / 60;
    zone = fmt::format("{}{:02}:{:02}", *offsets.begin() < 0 ? '-' : '+', minutes / 60, minutes % 60);
  }
  const std::optional<TimeZone> known = TimeZone::find(zone);
  const bool is_fixed = known && known->is_fixed();
  const bool is_utc = is_fixed && TimeZone(*known).to_local(0, 1) == 0;
  if (is_utc || (is_time ? !is_fixed : !known && offsets.size() < 2)) return;
  field.clock = Clock::local;
  field.zone = known ? zone : "";
  field.dates_are_in_zone = known.has_value();
  field.local_time = is_time ? LocalTime::zone : LocalTime::cells;
}

Kind kind_of_type(const Column& column) {
  return std::visit(Overload{[](const Levels&) { return Kind::category; }, [](const Times&) { return Kind::date; },
                             [](const Opaque&) { return Kind::other; }, [](const auto&) { return Kind::number; }},
                    column);
}

}  // namespace

TypeInferrer::TypeInferrer(const std::vector<std::string>& names, const TypingOptions& options) {
  if (names.empty()) fail("the table has no columns");
  std::vector<Request> columns;
  columns.reserve(names.size());
  for (const std::string& name : names) columns.push_back({name, options.all});
  const NameIndex index(names);
  const auto named = [&](const std::string& name) -> Request& { return columns[find_column(name, index, names)]; };
  for (const std::string& name : options.passed) named(name).is_passed = true;
  if (options.time) named(*options.time).is_time = true;
  for (const auto& [name, kind] : options.kinds) named(name).kind = kind;
  for (const std::string& name : options.unread) named(name).kind = Kind::other;
  if (const auto target = options.target ? index.find(*options.target) : std::nullopt)
    columns[*target].is_target = true;
  for (const auto& [name, format] : options.date_formats) {
    Request& request = named(name);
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
void TypeInferrer::Storage::merge(const Storage& later, const std::string& name) {
  if (!has_values && later.has_values) *this = later;
  if (later.has_values && zone != later.zone) zone.clear();
  if (later.has_values && std::tie(is_text, kind, clock, ticks_per_second) !=
                              std::tie(later.is_text, later.kind, later.clock, later.ticks_per_second))
    fail("column {} is not of the same type in every part. Give {} for it, or save the parts alike", in_quotes(name),
         hint("drop"));
}

void TypeInferrer::update(Batch& batch, const Job& job) {
  rows_ += batch.rows;
  job.sized_for(batch.rows * drafts_.size()).for_each(drafts_.size(), [&](std::size_t j) {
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
    if (const auto* times = std::get_if<Times>(&column)) {
      std::tie(storage.clock, storage.ticks_per_second) = std::tie(times->clock, times->ticks_per_second);
      if (times->zone) storage.zone = *times->zone;
    }
    for (std::size_t row = 0; row < batch.rows && !storage.has_values; ++row) storage.has_values = !is_gap(column, row);
    (draft.storage ? *draft.storage : draft.storage.emplace(storage)).merge(storage, request.name);
    if (texts != nullptr) {
      TypeCounts& type_counts = draft.type_counts ? *draft.type_counts : draft.type_counts.emplace();
      column =
          wants_words(request.kind) ? tidy_levels(to_levels(*texts)) : type_counts.add(*texts, batch, request.rules);
    }
    // Only a column that may be numbers is worth the look.
    const bool has_numbers =
        !std::holds_alternative<Levels>(column) || (draft.type_counts && draft.type_counts->numbers > 0);
    if (!request.kind && !request.is_passed && storage.has_values && has_numbers)
      draft.compact.update(column, request.rules.own_gaps);
  });
  if (batch.parts && !batch.lines.empty()) note_part(batch);
}

void TypeInferrer::note_part(const Batch& batch) {
  std::optional<char> context = common_decimal();
  if (!context && batch.has_semicolons) context = ',';
  for (Draft& draft : drafts_) {
    if (draft.type_counts) draft.parts.emplace().update(*draft.type_counts, context);
  }
}

std::optional<char> TypeInferrer::common_decimal() const {
  std::set<char> marks;
  for (const Draft& draft : drafts_) {
    if (const auto mark = draft.type_counts ? sure_decimal(*draft.type_counts) : std::nullopt) marks.insert(*mark);
  }
  return marks.size() == 1 ? std::optional(*marks.begin()) : std::nullopt;
}

void TypeInferrer::merge(const TypeInferrer& later) {
  rows_ += later.rows_;
  for (std::size_t j = 0; j < drafts_.size(); ++j) {
    Draft& draft = drafts_[j];
    const Draft& theirs = later.drafts_[j];
    if (theirs.storage)
      (draft.storage ? *draft.storage : draft.storage.emplace(*theirs.storage))
          .merge(*theirs.storage, requests_->columns[j].name);
    if (theirs.type_counts)
      (draft.type_counts ? *draft.type_counts : draft.type_counts.emplace()).merge(*theirs.type_counts);
    draft.compact.merge(theirs.compact);
    if (draft.order.empty()) draft.order = theirs.order;
    if (theirs.parts) (draft.parts ? *draft.parts : draft.parts.emplace()).merge(*theirs.parts);
  }
}

std::vector<TypeInferrer::Decision> TypeInferrer::decide(const Dialect& dialect) const {
  if (rows_ == 0) fail("the table has no rows");
  TableContext context{.decimal = dialect.decimal_points ? '.' : common_decimal(),
                       .semicolons = dialect.semicolons,
                       .stores_numbers = dialect.decimal_points};
  std::vector<Decision> decisions;
  for (std::size_t j = 0; j < drafts_.size(); ++j) {
    const Draft& draft = drafts_[j];
    const Request& request = requests_->columns[j];
    const Storage storage = draft.storage.value_or(Storage());
    Decision decision{.is_given = request.kind.has_value(), .came_as_text = storage.is_text};
    if (storage.is_text && draft.type_counts) {
      std::tie(context.asked, context.date_format, context.is_target) =
          std::tie(request.kind, request.date_format, request.is_target);
      if (request.is_passed && !request.kind && !holds_plain_integers(*draft.type_counts) &&
          !tells_the_time(*draft.type_counts, request.is_time, requests_->options))
        context.asked = Kind::category;
      decision.field = tamis::decide(request.name, *draft.type_counts, context, requests_->options);
      decision.is_given = context.asked.has_value();
      if (!decision.field.indicators.empty()) decision.marked = draft.type_counts->marked;
      if (decision.field.takes_flags) decision.marked.merge(draft.type_counts->flag_like);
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
    const TypingOptions& options = requests_->options;
    if (decision.field.kind == Kind::date && decision.field.clock == Clock::utc && options.wants_local_times &&
        !request.is_passed && std::ranges::count(options.instants, fold(request.name)) == 0)
      read_as_local(decision.field, draft.type_counts ? draft.type_counts->offsets : std::set<std::int32_t>(),
                    storage.zone, request.is_time);
    decision.field.passed = request.is_passed;
    decision.field.missing = request.missing;
    decision.field.order = draft.order;
    decisions.push_back(std::move(decision));
  }
  return decisions;
}

}  // namespace tamis
