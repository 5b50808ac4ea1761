
#include "labelled_input.h"
#include "tamis/base/files.h"
#include "tamis/evaluate/explanation.h"
#include "tamis/io/write.h"
#include "tamis/models/import/model_input.h"
#include "tamis/models/presets.h"
#include "written.h"

namespace tamis::cli {
namespace {

struct Flags {
  LabelledInput table;
  std::optional<std::string> model;
  TableOutput output;
};

TableOutput::Summary write(const Forest& forest, const ModelDataset& data, std::span<const std::string> classes,
                           Findings findings, const Destination& destination, const Job& job) {
  ExplainedSource values(forest, data, classes, job);
  const std::size_t rows = write_table(values, destination, job);
  return {.rows = rows,
          .columns = values.names().size(),
          .findings = std::move(findings),
          .sources = data.features,
          .sizes = {values.mean_sizes()}};
}

TableOutput::Summary explain_own_forest(const Flags& flags, const Destination& destination, Session& session) {
  const TableDataset data = flags.table.read(session, GapRows::keep_inner);
  session.job().begin("Growing a forest");
  const TrainingSet set{data.x, data.classes_or_numbers(), flags.table.input.seed()};
  const Forest forest =
      train_forest(data.x.matrix, set.labels, forest_options(ForestPreset::explained, set), session.job());
  return write(forest, data.all_rows, data.target.classes, data.findings, destination, session.job());
}

TableOutput::Summary explain_model(const Flags& flags, const Destination& destination, Session& session) {
  const ForeignModel model = within(*flags.model, [&] {
    const std::string text = read_file(*flags.model, std::size_t{1} << 30U);
    return text.starts_with("tree") ? read_lightgbm(text) : read_xgboost(text);
  });
  const Input& input = flags.table.input;
  return input.blame([&] {
    const ModelDataset data =
        read_model_input(model, *input.open(session, GapRows::keep_inner), input.typing(), session.job());
    return write(model.forest, data, {}, data.findings, destination, session.job());
  });
}

void run(const Flags& flags, Session& session) {
  if (flags.model.has_value() == flags.table.input.settings().target.has_value())
    misuse("give --target for a forest of Tamis's own, or else --model");
  if (flags.model) session.outputs().protect(*flags.model);
  const Destination destination = flags.output.stage(flags.table.input, session);
  flags.output.finish(flags.table.input,
                      (flags.model ? explain_model : explain_own_forest)(flags, destination, session), session);
}

}  // namespace

Command explain_command() {
  const auto flags = std::make_shared<Flags>();
  return {
      .name = "explain",
      .summary = "Write exact SHAP values for each row and column.",
      .example = "tamis explain houses.csv --target price -o shap.csv",
      .groups = flags->table.groups("EXPLAINING",
                                    {{"--model", "FILE", &flags->model,
                                      "Explain XGBoost's .json or LightGBM's .txt, in place of a forest for --target."},
                                     flags->output.flag()}),
      .run = [flags](Session& session) { run(*flags, session); },
  };
}

}  // namespace tamis::cli
