#include "tamis/report/terminal/tree_text.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "tamis/base/words.h"

namespace tamis {
namespace {

constexpr std::size_t kMostIndents = 40;

struct Line {
  Branch branch;
  std::size_t parent = 0;  // Among the lines.
  std::size_t depth = 0;
  bool is_last = true;     // Of its parent's branches.
  bool takes_gaps = true;  // They reach it from its parent.
};

std::vector<Line> lines_of(const Tree& tree) {
  std::vector<Line> lines;
  for (std::vector<Line> stack = {{{0, 0}}}; !stack.empty();) {
    const Line line = lines.emplace_back(stack.back());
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

std::vector<std::string> levels_of(const NamedTree& named, Branch branch) {
  const Node& parent = named.tree->nodes[branch.parent];
  const LevelSets& sets = named.tree->sets_of(parent);
  std::vector<std::string> levels;
  for (const std::uint32_t code : branch.node == parent.left ? sets.left : sets.right)
    levels.push_back(named.columns[parent.feature].levels[code]);
  return levels;
}

std::string threshold_text(double threshold, const StudyColumn& column, bool rounds) {
  if (!column.counts_days) return rounds ? rounded(threshold) : fmt::format("{:.12g}", threshold);
  const std::int64_t seconds = rounds && std::fmod(threshold, 0.5) == 0 ? 86'400 * std::llround(std::floor(threshold))
                                                                        : std::llround(threshold * 86'400);
  std::string text;
  append_cell(Times{Integers({&seconds, 1}, nullptr), 1, seconds % 86'400 == 0 ? Clock::date : Clock::local}, 0, text);
  return text;
}

std::string condition_of(const NamedTree& named, const Line& line) {
  if (line.depth == 0) return "all";
  const Node& parent = named.tree->nodes[line.branch.parent];
  const StudyColumn& column = named.columns[parent.feature];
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

std::string outcome_of(const NamedTree& named, std::size_t node) {
  const Tree& tree = *named.tree;
  const double rows = rows_of(tree, node);
  const std::string count = fmt::format("{} row{}", rounded(rows), rows == 1 ? "" : "s");
  if (named.classes.empty()) return fmt::format("{} ({})", rounded(tree.values[node]), count);
  const std::size_t best = likeliest(tree, node);
  return fmt::format("{} ({} of {})", named.classes[best], rounded(rows_of(tree, node, values_of(tree, node)[best])),
                     count);
}

std::string dot_label(const std::string& text) {
  std::string label = "\"";
  for (const char c : printable(text))
    label += c == '&' ? "&amp;" : c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return label + '"';
}

}  // namespace

std::string tree_rules(const NamedTree& named) {
  std::string text;
  std::vector<std::string_view> indents;
  for (const Line& line : lines_of(*named.tree)) {
    indents.resize(line.depth);
    text += fmt::format("{}", fmt::join(std::span(indents).first(std::min(line.depth, kMostIndents)), ""));
    if (line.depth > kMostIndents) text += fmt::format("[{}] ", line.depth);
    if (line.depth > 0) text += line.is_last ? "└─ " : "├─ ";
    text += printable(fmt::format("{} → {}", condition_of(named, line), outcome_of(named, line.branch.node))) + '\n';
    indents.emplace_back(line.depth == 0 ? "" : line.is_last ? "   " : "│  ");
  }
  return text;
}

std::string tree_graphviz(const NamedTree& named) {
  std::string text = "digraph tree {\n  node [shape=box, style=rounded];\n";
  for (std::size_t id = 0; const Line& line : lines_of(*named.tree)) {
    text += fmt::format("  {} [label={}];\n", id, dot_label(outcome_of(named, line.branch.node)));
    if (id > 0) text += fmt::format("  {} -> {} [label={}];\n", line.parent, id, dot_label(condition_of(named, line)));
    ++id;
  }
  return text + "}\n";
}

std::string tree_json(const NamedTree& named) {
  const Tree& tree = *named.tree;
  Json nodes = Json::array();
  for (const Line& line : lines_of(tree)) {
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
