#include <nlohmann/json.hpp>

#include "labelled_input.h"
#include "tamis/report/terminal/ranking.h"

namespace tamis::cli {
namespace {

struct Flags {
  LabelledInput table;
  std::string method = "mi";
};

void run(const Flags& flags, Session& session) {
  const bool is_all = flags.method == "all";
  const std::span<const RankingMethod> methods =
      is_all ? ranking_methods() : std::span(&ranking_method(flags.method), 1);
  const TableDataset data = flags.table.read(session);
  RankingProblem problem{&data.x, data.classes_or_numbers(), flags.table.input.seed(), session.job(), data.keys};
  if (is_all) problem.forest = reference_forest(problem);
  std::vector<NamedRanking> rankings;
  for (const RankingMethod& method : methods) {
    if (is_all && method.needs_classes && problem.labels.classes == 0) continue;
    rankings.push_back({method.name, flags.table.input.blame([&] { return rank_groups(method, problem); })});
  }
  if (session.wants_json()) {
    session.print(
        pretty_json(is_all ? ranks_json(data.features, rankings) : ranking_json(data.features, rankings[0].ranking)));
    return;
  }
  Page page(Session::width());
  add_dataset(page, flags.table.input.name(), data);
  page.section("Ranking");
  page.paragraph(is_all ? "Each column's rank by each method, in the order of their mean" : methods[0].meaning);
  is_all ? add_ranks(page, data.features, rankings, 100) : add_ranking(page, data.features, rankings[0].ranking, 100);
  session.print(page.text());
}

}  // namespace

Command rank_command() {
  const auto flags = std::make_shared<Flags>();
  std::string methods;
  for (const RankingMethod& method : ranking_methods()) methods.append(method.name).append(", ");
  return {
      .name = "rank",
      .summary = "Score each column by what it says about a target.",
      .example = "tamis rank houses.csv --target price --method shap",
      .groups =
          flags->table.groups("RANKING", {{"-m,--method", "METHOD", &flags->method, methods + "or all. Default: mi."}}),
      .run = [flags](Session& session) { run(*flags, session); },
  };
}

}  // namespace tamis::cli
