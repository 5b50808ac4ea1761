// The first pass over a table, which finds each column's field. It is a mergeable state.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/infer/compact_dates.h"
#include "tamis/infer/convert.h"
#include "tamis/infer/part_spellings.h"
#include "tamis/infer/type_counts.h"
#include "tamis/table/source.h"

namespace tamis {

class TypeInferrer {
 public:
  TypeInferrer(const std::vector<std::string>& names, const TypingOptions& options);

  // Leaves the batch's texts as plain numbers, dates or tidy levels, which no longer need its bytes. The batches of a
  // table in parts each need a blank state.
  void update(Batch& batch, const Job& job = Job(1));
  void merge(const TypeInferrer& later);
  void serialise(Archive& archive) { archive(rows_, drafts_); }

  struct Decision {
    Field field;
    bool is_given = false;      // By the user or by the source's own type.
    bool came_as_text = false;  // Other than the digits of compact dates.
    CellsSeen marked;           // Its numbers that have a mark.
  };

  // A table without rows is an error.
  std::vector<Decision> decide(const Dialect& dialect) const;

 private:
  struct Request {
    std::string name;
    std::optional<Kind> kind;
    bool is_passed = false;
    bool is_time = false;
    bool is_target = false;
    std::string date_format;
    std::vector<std::string> missing;
    CellRules rules;
  };

  struct Requests {
    TypingOptions options;
    std::vector<Request> columns;
  };

  // How the source holds a column.
  struct Storage {
    bool is_text = false;
    Kind kind = Kind::number;
    Clock clock = Clock::date;
    std::int64_t ticks_per_second = 0;
    bool has_values = false;
    std::string zone;  // Empty unless all the parts have the same.

    void merge(const Storage& later, const std::string& name);
    void serialise(Archive& archive) { archive(is_text, kind, clock, ticks_per_second, has_values, zone); }
  };

  struct Draft {
    std::optional<Storage> storage;
    std::optional<TypeCounts> type_counts;
    CompactDates compact;
    std::optional<PartSpellings> parts;
    std::vector<std::string> order;  // Of an ordered category.

    void serialise(Archive& archive) { archive(storage, type_counts, compact, parts, order); }
  };

  // The decimal mark of the columns that show one, if they agree.
  std::optional<char> common_decimal() const;
  void note_part(const Batch& batch);

  std::shared_ptr<const Requests> requests_;
  std::size_t rows_ = 0;
  std::vector<Draft> drafts_;
};

}  // namespace tamis
