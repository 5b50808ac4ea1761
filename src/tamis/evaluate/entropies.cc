#include "tamis/evaluate/entropies.h"

#include <nlohmann/json.hpp>
#include <numbers>

#include "tamis/base/error.h"
#include "tamis/base/json.h"
#include "tamis/base/words.h"
#include "tamis/stats/entropy.h"
#include "tamis/stats/information.h"

namespace tamis {
namespace {

constexpr std::size_t kFewValues = 10;

Variable variable_of(const Column& column, const Field& field, const Codes& codes) {
  const auto* times = std::get_if<Times>(&column);
  if (field.kind != Kind::category && codes.counts.size() > kFewValues)
    return {to_reals(times != nullptr ? times->ticks : column)};
  return {Reals::generate(codes.of_row.size(), [&](std::size_t row) -> double { return codes.of_row[row]; }), true};
}

}  // namespace

EntropyReport measure_entropies(const Table& table, std::uint64_t seed, const Job& job) {
  std::vector<std::uint32_t> known;
  for (std::uint32_t row = 0; row < table.rows.rows; ++row) {
    if (!is_gap(table.rows.columns[0], row) && !is_gap(table.rows.columns.back(), row)) known.push_back(row);
  }
  if (known.empty()) fail("no row has a value in {}", printable(listed(table.schema.names(), 2)));
  const Batch rows = take(table.rows, known, job);
  EntropyReport report{.columns = table.schema.names(), .rows = rows.rows, .findings = table.findings};
  const auto add = [&](std::string key, const std::string& label, double nats) {
    report.measures.push_back({std::move(key), label, nats / std::numbers::ln2});
  };
  std::vector<Codes> codes;
  std::vector<Variable> variables;
  for (std::size_t j = 0; j < rows.columns.size(); ++j) {
    const Codes& own = codes.emplace_back(codes_of(rows.columns[j]));
    const std::string suffix = rows.columns.size() == 1 ? "" : j == 0 ? "_x" : "_y";
    add("entropy" + suffix, fmt::format("H({})", report.columns[j]), entropy_of(own.counts));
    report.measures.push_back({"gini" + suffix, fmt::format("Gini({})", report.columns[j]), gini_of(own.counts)});
    variables.push_back(variable_of(
        rows.columns[j],
        table.schema.fields[j].kind <= Kind::date ? table.schema.fields[j] : Field{.kind = Kind::category}, own));
    if (!variables.back().is_discrete) report.note = "Entropies take each distinct number for a level of its own.";
  }
  if (codes.size() == 1) return report;
  const std::string& x = report.columns[0];
  const std::string& y = report.columns[1];
  const Entropies pair = entropies_of(codes[0], codes[1]);
  add("joint_entropy", fmt::format("H({}, {})", x, y), pair.joint);
  add("entropy_y_given_x", fmt::format("H({} | {})", y, x), pair.y_given_x());
  add("entropy_x_given_y", fmt::format("H({} | {})", x, y), pair.x_given_y());
  add("mutual_information", fmt::format("I({}; {})", x, y), pair.mutual());
  if (report.note.empty()) return report;
  report.note += " That overstates their mutual information, and the estimate by neighbours does not.";
  add("continuous_mutual_information", fmt::format("I({}; {}), by neighbours", x, y),
      mutual_information(std::span(variables).first(1), variables[1], {.seed = seed}, job)[0]);
  return report;
}

std::string entropy_json(const EntropyReport& report) {
  Json json{{"columns", report.columns}, {"rows", report.rows}};
  for (const Measure& measure : report.measures) json[measure.key] = measure.value;
  return pretty_json(json);
}

}  // namespace tamis
