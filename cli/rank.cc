#include <nlohmann/json.hpp>

#include "studied.h"
#include "tamis/report/ranking.h"

namespace tamis::cli {
namespace {

struct Flags {
  Studied table;
  std::string method = "mi";
};

void run(const Flags& flags, Session& session) {
  const RankingMethod& method = ranking_method(flags.method);
  const Study study = flags.table.read(session);
  const Ranking ranking = flags.table.input.blame(
      [&] { return rank_groups(method, {&study.x, study.classes_or_numbers(), flags.table.seed(), session.job()}); });
  Page page(Session::width());
  add_study(page, flags.table.input.name(), study);
  page.section("Ranking");
  page.paragraph(method.meaning);
  add_ranking(page, study.sources, ranking, 100);
  session.print(session.wants_json() ? pretty_json(ranking_json(study.sources, ranking)) : page.text());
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
