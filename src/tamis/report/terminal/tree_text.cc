#include "tamis/report/terminal/tree_text.h"

#include <fmt/ranges.h>

#include "tamis/base/words.h"

namespace tamis {
namespace {

constexpr std::size_t kMostIndents = 40;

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
  for (const TreeLine& line : lines_of(*named.tree)) {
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
  for (std::size_t id = 0; const TreeLine& line : lines_of(*named.tree)) {
    text += fmt::format("  {} [label={}];\n", id, dot_label(outcome_of(named, line.branch.node)));
    if (id > 0) text += fmt::format("  {} -> {} [label={}];\n", line.parent, id, dot_label(condition_of(named, line)));
    ++id;
  }
  return text + "}\n";
}

}  // namespace tamis
