#include "tamis/evaluate/tree_rules.h"

#include <nlohmann/json.hpp>

#include "tamis/base/json.h"
#include "tamis/base/words.h"

namespace tamis {
namespace {

std::vector<std::string> levels_of(const NamedTree& named, Branch branch) {
  const Node& parent = named.tree->nodes[branch.parent];
  const LevelSets& sets = named.tree->sets_of(parent);
  std::vector<std::string> levels;
  for (const std::uint32_t code : branch.node == parent.left ? sets.left : sets.right)
    levels.push_back(named.columns[parent.feature].levels[code]);
  return levels;
}

std::string threshold_text(double threshold, const ModelColumn& column, bool rounds) {
  if (!column.counts_days) return rounds ? rounded(threshold) : fmt::format("{:.12g}", threshold);
  const std::int64_t seconds = rounds && std::fmod(threshold, 0.5) == 0 ? 86'400 * std::llround(std::floor(threshold))
                                                                        : std::llround(threshold * 86'400);
  std::string text;
  append_cell(Times{Integers({&seconds, 1}, nullptr), 1, seconds % 86'400 == 0 ? Clock::date : Clock::local}, 0, text);
  return text;
}

double rows_of(const Tree& tree, std::size_t node, double share = 1) {
  return std::round(tree.total_weight * tree.weights[node] * share * 1e6) / 1e6;
}

std::span<const double> values_of(const Tree& tree, std::size_t node) {
  return {&tree.values[node * tree.width()], tree.width()};
}

std::size_t likeliest(const Tree& tree, std::size_t node) {
  const std::span<const double> shares = values_of(tree, node);
  return static_cast<std::size_t>(std::ranges::max_element(shares) - shares.begin());
}

}  // namespace

std::vector<TreeLine> lines_of(const Tree& tree) {
  std::vector<TreeLine> lines;
  for (std::vector<TreeLine> stack = {{{0, 0}}}; !stack.empty();) {
    const TreeLine line = lines.emplace_back(stack.back());
    stack.pop_back();
    std::uint32_t gaps = line.branch.node;
    while (!tree.is_leaf(gaps) && (gaps == line.branch.node || tree.nodes[gaps].continues != 0))
      gaps = tree.nodes[gaps].next(kGap);
    const std::vector<Branch> branches = branches_of(tree, line.branch.node);
    for (std::size_t i = branches.size(); i-- > 0;)
      stack.push_back(
          {branches[i], lines.size() - 1, line.depth + 1, i + 1 == branches.size(), branches[i].node == gaps});
  }
  return lines;
}

std::string condition_of(const NamedTree& named, const TreeLine& line) {
  if (line.depth == 0) return "all";
  const Node& parent = named.tree->nodes[line.branch.parent];
  const ModelColumn& column = named.columns[parent.feature];
  const bool is_left = line.branch.node == parent.left;
  if (std::isinf(parent.threshold) || (parent.splits_levels != 0 && named.tree->sets_of(parent).right.empty()))
    return column.name + (is_left ? " is known" : " is a gap");
  const std::string_view gaps = line.takes_gaps && column.has_gaps ? " or a gap" : "";
  if (parent.splits_levels == 0)
    return fmt::format("{} {} {}{}", column.name, is_left ? "≤" : ">",
                       threshold_text(parent.threshold, column, named.rounds_thresholds), gaps);
  const std::vector<std::string> levels = levels_of(named, line.branch);
  return levels.size() == 1 ? fmt::format("{} = {}{}", column.name, levels[0], gaps)
                            : fmt::format("{} in {{{}}}{}", column.name, listed(levels, 12), gaps);
}

std::string outcome_of(const NamedTree& named, std::size_t node) {
  const Tree& tree = *named.tree;
  const double rows = rows_of(tree, node);
  const std::string count = fmt::format("{} row{}", rounded(rows), rows == 1 ? "" : "s");
  if (named.classes.empty()) return fmt::format("{} ({})", rounded(tree.values[node]), count);
  const std::size_t best = likeliest(tree, node);
  // A rare class may lead in no node, so its rate is what tells them apart.
  const std::size_t event = 1 - likeliest(tree, 0);
  const double rate = named.classes.size() == 2 && values_of(tree, 0)[event] < 0.25 ? values_of(tree, node)[event] : 0;
  return fmt::format("{} ({} of {}{})", named.classes[best], rounded(rows_of(tree, node, values_of(tree, node)[best])),
                     count,
                     rate > 0 && rate < 1 ? fmt::format("; {:.1f}% are {}", 100 * rate, named.classes[event]) : "");
}

std::string tree_json(const NamedTree& named) {
  const Tree& tree = *named.tree;
  Json nodes = Json::array();
  for (const TreeLine& line : lines_of(tree)) {
    const std::size_t node = line.branch.node;
    const Node& parent = tree.nodes[line.branch.parent];
    Json json{{"parent", line.depth == 0 ? Json() : Json(line.parent)},
              {"depth", line.depth},
              {"rule", condition_of(named, line)}};
    if (line.depth > 0) {
      json.update({{"column", named.columns[parent.feature].name}, {"takes_gaps", line.takes_gaps}});
      if (parent.splits_levels != 0) json["levels"] = levels_of(named, line.branch);
      if (parent.splits_levels == 0)
        json[node == parent.left ? "at_most" : "above"] =
            std::min(parent.threshold, std::numeric_limits<double>::max());
    }
    json.update({{"rows", rows_of(tree, node)},
                 {"impurity", tree.impurities[node] / tree.label_scale / tree.label_scale},
                 {"leaf", tree.is_leaf(node)}});
    json["prediction"] = named.classes.empty() ? Json(tree.values[node]) : Json(named.classes[likeliest(tree, node)]);
    for (std::size_t k = 0; k < named.classes.size(); ++k)
      json["counts"].push_back(rows_of(tree, node, values_of(tree, node)[k]));
    nodes.push_back(std::move(json));
  }
  return pretty_json(
      {{"classes", std::vector(named.classes.begin(), named.classes.end())}, {"nodes", std::move(nodes)}});
}

}  // namespace tamis
