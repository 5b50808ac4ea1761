#include "tamis/io/statistical/statistical.h"

#include <readstat.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>
#include <exception>
#include <fstream>
#include <map>

#include "tamis/base/words.h"
#include "tamis/io/encoding.h"
#include "tamis/io/header_names.h"
#include "tamis/io/statistical/statistical_dates.h"
#include "tamis/table/levels.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

namespace fs = std::filesystem;

// By the names that `to_levels` gives the values.
using Labels = std::map<std::string, std::string, std::less<>>;

struct Variable {
  std::string display;  // Its format, such as DATE9.
  std::string label_set;
  bool is_text = false;
  std::shared_ptr<const void> owner;  // Of its texts.
  std::vector<double> numbers;
  std::vector<std::string_view> texts;
};

// Single precision keeps the digits that its program shows.
double number_of(const readstat_value_t& value) {
  double number = readstat_double_value(value);
  if (readstat_value_type(value) != READSTAT_TYPE_FLOAT || !std::isfinite(number)) return number;
  std::array<char, 32> digits;
  std::from_chars(digits.data(), std::to_chars(digits.begin(), digits.end(), readstat_float_value(value)).ptr, number);
  return number;
}

std::string_view text_of(const char* text) {
  const std::string_view view = text == nullptr ? "" : text;
  if (find_invalid_utf8(view) != std::string_view::npos) fail("its text is not UTF-8. {}", encoding_advice());
  return view;
}

// What ReadStat's callbacks gather. No exception may pass through them.
struct Contents {
  std::size_t memory;
  // ReadStat converts cells on one thread, so each of several parsers takes the values of some of the variables.
  std::size_t parser = 0;
  std::size_t parsers = 1;
  std::vector<std::string> names;
  std::vector<Variable> variables;
  std::map<std::string, Labels> label_sets;
  std::shared_ptr<std::deque<std::string>> strings = std::make_shared<std::deque<std::string>>();
  Dictionary distinct;
  std::size_t rows = 0;  // As the header has it, if it does.
  std::size_t bytes = 0;
  std::exception_ptr failure;

  bool takes(std::size_t variable) const { return variable % parsers == parser; }

  template <class Work>
  static int guard(void* contents, const Work& work) {
    try {
      work(*static_cast<Contents*>(contents));
      return READSTAT_HANDLER_OK;
    } catch (...) {
      static_cast<Contents*>(contents)->failure = std::current_exception();
      return READSTAT_HANDLER_ABORT;
    }
  }

  void check_fits(double size) const {
    if (size > static_cast<double>(holdable(memory)))
      fail("such a file is read whole, and this one does not fit in {} MB. Give more {}", grouped(memory >> 20U),
           hint("memory"));
  }

  void add(Variable& variable, const readstat_value_t& value, bool is_missing) {
    bytes += variable.is_text ? sizeof(std::string_view) : sizeof(double);
    check_fits(static_cast<double>(bytes * parsers));
    if (!variable.is_text) return variable.numbers.push_back(is_missing ? kGap : number_of(value));
    const std::string_view text = is_missing ? "" : text_of(readstat_string_value(value));
    std::int32_t code = distinct.find(text);
    if (code == kLevelGap) {
      code = distinct.add(strings->emplace_back(text));
      bytes += text.size() + 2 * sizeof(std::string);
    }
    variable.texts.push_back(distinct.names()[static_cast<std::size_t>(code)]);
  }
};

int on_metadata(readstat_metadata_t* metadata, void* contents) {
  return Contents::guard(contents, [&](Contents& self) {
    self.rows = static_cast<std::size_t>(std::clamp(readstat_get_row_count(metadata), 0, 1 << 24U));
    self.check_fits(8.0 * readstat_get_row_count(metadata) * readstat_get_var_count(metadata));
  });
}

int on_variable(int /*index*/, readstat_variable_t* variable, const char* label_set, void* contents) {
  bool is_taken = true;
  const int status = Contents::guard(contents, [&](Contents& self) {
    is_taken = self.takes(self.names.size());
    if (self.names.size() == kMostColumns) fail("it has more than {} columns, the limit", grouped(kMostColumns));
    self.names.emplace_back(text_of(readstat_variable_get_name(variable)));
    self.variables.push_back({std::string(text_of(readstat_variable_get_format(variable))),
                              label_set == nullptr ? "" : label_set,
                              readstat_variable_get_type_class(variable) == READSTAT_TYPE_CLASS_STRING, self.strings});
    Variable& added = self.variables.back();
    if (is_taken) added.is_text ? added.texts.reserve(self.rows) : added.numbers.reserve(self.rows);
  });
  return status == READSTAT_HANDLER_OK && !is_taken ? READSTAT_HANDLER_SKIP_VARIABLE : status;
}

int on_value(int /*row*/, readstat_variable_t* variable, readstat_value_t value, void* contents) {
  return Contents::guard(contents, [&](Contents& self) {
    const auto index = static_cast<std::size_t>(readstat_variable_get_index(variable));
    if (index >= self.variables.size()) fail("the file is damaged");
    if (self.takes(index)) self.add(self.variables[index], value, readstat_value_is_missing(value, variable) != 0);
  });
}

int on_label(const char* label_set, readstat_value_t value, const char* label, void* contents) {
  return Contents::guard(contents, [&](Contents& self) {
    const bool is_text = readstat_value_type_class(value) == READSTAT_TYPE_CLASS_STRING;
    const double number = is_text ? 0 : number_of(value);
    constexpr double kFirstStataGap = 2'147'483'621;
    if (std::isnan(number) || (number >= kFirstStataGap && number < 0x1p31) || trim(text_of(label)).empty()) return;
    const std::string name(is_text ? trim(text_of(readstat_string_value(value)))
                                   : to_levels(Reals({&number, 1}, nullptr))[0]);
    self.label_sets[label_set == nullptr ? "" : label_set][name] = label;
  });
}

// ReadStat by itself asks the system for each row.
void read_through(std::filebuf& file, readstat_parser_t* parser) {
  readstat_set_open_handler(parser, [](const char* path, void* own) {
    return static_cast<std::filebuf*>(own)->open(path, std::ios::in | std::ios::binary) == nullptr ? -1 : 0;
  });
  readstat_set_close_handler(parser,
                             [](void* own) { return static_cast<std::filebuf*>(own)->close() == nullptr ? -1 : 0; });
  readstat_set_seek_handler(parser, [](readstat_off_t offset, readstat_io_flags_t from, void* own) -> readstat_off_t {
    const auto origin = from == READSTAT_SEEK_SET   ? std::ios::beg
                        : from == READSTAT_SEEK_CUR ? std::ios::cur
                                                    : std::ios::end;
    return static_cast<std::filebuf*>(own)->pubseekoff(offset, origin, std::ios::in);
  });
  readstat_set_read_handler(parser, [](void* bytes, std::size_t size, void* own) -> ssize_t {
    try {
      return static_cast<std::filebuf*>(own)->sgetn(static_cast<char*>(bytes), static_cast<std::streamsize>(size));
    } catch (const std::ios::failure&) {
      return -1;
    }
  });
  readstat_set_update_handler(parser, [](long, readstat_progress_handler, void*, void*) { return READSTAT_OK; });
  readstat_set_io_ctx(parser, &file);
}

using Parse = readstat_error_t (*)(readstat_parser_t*, const char*, void*);

void parse(Parse format, const fs::path& path, const std::string& encoding, Contents& contents) {
  std::filebuf file;
  const std::unique_ptr<readstat_parser_t, decltype(&readstat_parser_free)> parser(readstat_parser_init(),
                                                                                   readstat_parser_free);
  read_through(file, parser.get());
  readstat_set_metadata_handler(parser.get(), on_metadata);
  readstat_set_variable_handler(parser.get(), on_variable);
  readstat_set_value_handler(parser.get(), on_value);
  readstat_set_value_label_handler(parser.get(), on_label);
  if (!encoding.empty()) readstat_set_file_character_encoding(parser.get(), encoding.c_str());
  const readstat_error_t error = format(parser.get(), path.c_str(), &contents);
  if (contents.failure) std::rethrow_exception(contents.failure);
  const bool is_encoding = error == READSTAT_ERROR_CONVERT_BAD_STRING || error == READSTAT_ERROR_UNSUPPORTED_CHARSET;
  if (error != READSTAT_OK)
    fail("it cannot be read: {}. {}", readstat_error_message(error),
         is_encoding ? encoding_advice() : "It may be damaged");
}

Contents parse_table(Parse format, const fs::path& path, const ReadOptions& options) {
  // Each parser goes through the whole file, so only a few pay.
  const std::size_t count = fs::file_size(path) < (1U << 20U) ? 1 : std::min<std::size_t>(options.job.threads(), 4);
  std::vector<Contents> parts;
  for (std::size_t i = 0; i < count; ++i) parts.push_back({.memory = options.memory, .parser = i, .parsers = count});
  options.job.for_each(count, [&](std::size_t i) { parse(format, path, options.encoding, parts[i]); });
  Contents& all = parts[0];
  for (std::size_t j = 0; j < all.variables.size(); ++j) {
    if (parts[j % count].names.size() != all.names.size()) fail("it changed while it was being read");
    if (!all.takes(j)) all.variables[j] = std::move(parts[j % count].variables[j]);
  }
  return std::move(all);
}

Parse parser_for(const fs::path& path, Format format) {
  const int first = std::ifstream(path, std::ios::binary).get();
  if (format == Format::stata) return readstat_parse_dta;
  if (format == Format::spss) return first == '$' ? readstat_parse_sav : readstat_parse_por;
  return first == 'H' ? readstat_parse_xport : readstat_parse_sas7bdat;
}

// The cells as their labels, unless only a few values have any: then they are measurements, as in a scale from 1 to 7.
std::optional<Levels> labelled(const Column& cells, const Labels& labels, std::optional<bool> is_wanted) {
  Levels levels = compact(to_levels(cells));
  std::map<std::string_view, std::size_t> uses;
  for (const auto& entry : labels) ++uses[entry.second];
  std::vector<std::string> names;
  std::size_t unlabelled = 0;
  for (const std::string_view value : levels.names) {
    const auto found = labels.find(value);
    unlabelled += found == labels.end() && !value.empty() ? 1 : 0;
    names.push_back(found == labels.end()      ? std::string(value)
                    : uses[found->second] == 1 ? found->second
                                               : fmt::format("{} ({})", found->second, value));
  }
  if (!is_wanted.value_or(5 * unlabelled <= names.size())) return std::nullopt;
  levels.names = own_texts(std::vector<std::string_view>(names.begin(), names.end()));
  return levels;
}

Column whole_if_possible(const Reals& values) {
  const auto is_whole = [](double value) {
    return std::isnan(value) || (std::floor(value) == value && std::abs(value) <= 0x1p53);
  };
  if (!std::ranges::all_of(values, is_whole)) return values;
  return Integers::generate(values.size(), [&](std::size_t row) {
    return std::isnan(values[row]) ? kIntegerGap : static_cast<std::int64_t>(values[row]);
  });
}

class StatisticalSource final : public Source {
 public:
  StatisticalSource(Contents contents, Format format, const ReadOptions& options)
      : format_(format), names_(distinct_names(contents.names, findings_)) {
    if (names_.empty()) throw NoRows("the table is empty");
    Batch table{.columns = std::vector<Column>(names_.size())};
    std::vector<Findings> found(names_.size());
    options.job.for_each(names_.size(), [&](std::size_t j) {
      table.columns[j] = to_column(std::move(contents.variables[j]), names_[j], contents, options, found[j]);
    });
    table.rows = size(table.columns[0]);
    for (std::size_t j = 0; j < names_.size(); ++j) {
      if (size(table.columns[j]) != table.rows) fail("the file is damaged or cut short");
      findings_.insert(findings_.end(), found[j].begin(), found[j].end());
    }
    rows_ = std::make_unique<MemorySource>(names_, std::move(table), batch_rows_for(names_.size()));
  }

  const std::vector<std::string>& names() const override { return names_; }
  void rewind() override { rows_->rewind(); }
  Piece next() override { return rows_->next(); }
  double share_fetched() const override { return rows_->share_fetched(); }
  Findings findings() const override { return findings_; }
  Dialect dialect() const override {
    return {.format = format_ == Format::sas ? "SAS" : format_ == Format::spss ? "SPSS" : "Stata"};
  }

 private:
  Column to_column(Variable variable, const std::string& name, const Contents& contents, const ReadOptions& options,
                   Findings& findings) const {
    const auto numbers = std::make_shared<std::vector<double>>(std::move(variable.numbers));
    const Reals values(*numbers, numbers);
    if (auto times = variable.is_text ? std::nullopt : statistical_dates(values, variable.display, format_))
      return std::move(*times);
    Column cells =
        variable.is_text ? Texts::copy_of(variable.texts).holding(variable.owner) : whole_if_possible(values);
    const auto labels = contents.label_sets.find(variable.label_set);
    if (labels == contents.label_sets.end()) return cells;
    const bool is_settled = !variable.is_text && options.wants_labels.contains(name);
    if (auto levels =
            labelled(cells, labels->second, is_settled ? std::optional(options.wants_labels.at(name)) : std::nullopt))
      return std::move(*levels);
    if (is_settled) return cells;
    std::vector<std::string> shown;
    for (const auto& [value, label] : labels->second) shown.push_back(printable(value) + " as " + in_quotes(label));
    findings.push_back({Topic::layout, name, shown.size(),
                        "it keeps its values, since the file labels only some: " + listed(shown, 4)});
    return cells;
  }

  Format format_;
  Findings findings_;
  std::vector<std::string> names_;
  std::unique_ptr<Source> rows_;
};

}  // namespace

std::unique_ptr<Source> open_statistical(const fs::path& path, Format format, const ReadOptions& options) {
  Contents contents = parse_table(parser_for(path, format), path, options);
  for (const fs::path& catalogue :
       {fs::path(path).replace_extension(".sas7bcat"), path.parent_path() / "formats.sas7bcat"}) {
    if (std::error_code absent; format != Format::sas || !fs::is_regular_file(catalogue, absent)) continue;
    within(catalogue.filename().string(),
           [&] { parse(readstat_parse_sas7bcat, catalogue, options.encoding, contents); });
    break;
  }
  return std::make_unique<StatisticalSource>(std::move(contents), format, options);
}

}  // namespace tamis
