// A file's columns as the features of another library's model.
#pragma once

#include <string>
#include <vector>

#include "tamis/infer/options.h"
#include "tamis/models/dataset.h"
#include "tamis/models/import/foreign.h"
#include "tamis/table/source.h"

namespace tamis {

// Columns match by name or, if the model has no names, by position. Those for which it has levels are not typed: the
// model's own levels decide what their cells mean.
ModelDataset read_model_input(const ForeignModel& model, Source& source, const TypingOptions& typing, const Job& job);

}  // namespace tamis
