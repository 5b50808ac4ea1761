// How a step is declared. The engine asks for its traits, and never for its name.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tamis/steps/core/learner.h"

namespace tamis {

enum class TargetUse : std::uint8_t { none, optional, required, requires_classes };

// What a step does with the options that it was given.
struct Traits {
  TargetUse target = TargetUse::none;
  bool needs_order = false;  // Of the rows. With the options `time` and `group`, only within each group.
  bool adds_past = false;    // Its columns mean nothing in a sample, so the score takes them from the whole table.
  bool drops_rows = false;
  bool selects = false;          // The score is found both with the step and without it.
  bool reads_calendar = false;   // So a time with a zone is read as the clocks showed it.
  bool keeps_cells = false;      // It changes no cell.
  bool needs_row_keys = false;   // Its sample keeps the copies of a row together, even without a target.
  bool needs_all_kinds = false;  // Identifiers and free text must be told from numbers and categories.
  bool drops_identifiers = false;
  bool finds_quantiles = false;    // So pilot samples of the columns save it a pass.
  bool marks_extremes = false;     // So repeated far values need no warning, and open-ended dates stay as they are.
  Message without_order;           // What to do where the rows have none.
  std::vector<std::string> makes;  // The columns that its options name, and that the table does not have.
  bool pins = false;               // No later step may drop those.
  std::vector<std::string> reads;  // Folded names that may stand for columns in its formulas, which take instants.
};

struct Footprint;

struct StepType {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::unique_ptr<Learner> (*learn)(const Setup& setup);
  // Reads what `Step::save` wrote.
  std::unique_ptr<Step> (*load)(const Options& options, JsonReader& entry);

  // Fails if options that are each valid do not go together.
  void (*check)(const Options& options) = [](const Options&) {};
  Traits (*traits)(const Options& options) = [](const Options&) { return Traits(); };
  // Adds what it will hold, if that grows with the table, and the columns that it will make.
  void (*estimate)(const Options& options, const Training& training,
                   Footprint& footprint) = [](const Options&, const Training&, Footprint&) {};

  Options checked(const Values& given) const {
    Options result(options, given);
    check(result);
    return result;
  }
};

// All the steps, which steps/all_steps.h lists.
const std::vector<StepType>& step_types();

// An unknown name is an error that gives the nearest one.
const StepType& step_type(std::string_view name);

}  // namespace tamis
