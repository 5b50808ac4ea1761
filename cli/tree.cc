#include "labelled_input.h"
#include "tamis/base/words.h"
#include "tamis/report/report.h"
#include "tamis/report/terminal/ranking.h"
#include "tamis/report/terminal/tree_text.h"

namespace tamis::cli {
namespace {

constexpr std::array<std::string_view, 4> kCriteria = {"gini", "gain", "gain-ratio", "squared-error"};

struct Flags {
  LabelledInput table;
  std::optional<std::string> criterion;
  std::optional<std::string> output;
  bool multiway = false;
  int depth = 5;
  int leaves = 0;
  int min_leaf = 1;
  std::optional<double> prune;
};

TreeOptions options_of(const Flags& flags) {
  if (std::min(flags.depth, flags.leaves) < 0 || flags.min_leaf < 1 || std::signbit(flags.prune.value_or(0)))
    misuse("--min-leaf must be at least 1, and --max-depth, --max-leaves and --prune at least 0");
  const auto limit = [](int given) { return given == 0 ? kNoLimit : static_cast<std::size_t>(given); };
  return {.criterion = static_cast<Criterion>(choose("--criterion", flags.criterion.value_or("gini"), kCriteria) % 3),
          .max_depth = limit(flags.depth),
          .min_samples_leaf = limit(flags.min_leaf),
          .multiway = flags.multiway,
          .max_leaf_nodes = limit(flags.leaves),
          .ccp_alpha = flags.prune.value_or(0),
          .is_alone = true};
}

void run(const Flags& flags, Session& session) {
  ForestOptions options{.tree = options_of(flags), .trees = 1, .bootstrap = false};
  const std::filesystem::path path = flags.output.value_or("");
  if (flags.output && path.extension() != ".dot" && path.extension() != ".gv" && path.extension() != ".json")
    misuse("-o must end in .dot, .gv or .json");
  session.outputs().protect(flags.table.input.path());
  const auto destination = flags.output ? std::optional(session.outputs().stage(path)) : std::nullopt;
  const TableDataset data = flags.table.read(session);
  if (flags.criterion && (flags.criterion == "squared-error") != data.target.classes.empty())
    fail("--criterion {} does not suit the target {}. Leave it out, or give --task", *flags.criterion,
         printable(describe_target(data.target, data.class_rows())));
  options.categories = data.x.categories;
  const Tree tree = train_forest(data.x.matrix, data.classes_or_numbers(), options, session.job()).trees[0];
  const NamedTree named{&tree, data.columns, data.target.classes};
  if (destination) write_text(*destination, path.extension() == ".json" ? tree_json(named) : tree_graphviz(named));
  session.outputs().commit();
  Page page(Session::width());
  add_dataset(page, flags.table.input.name(), data);
  page.section("Tree");
  page.paragraph(fmt::format(
      "{}, depth {}{}. Counts are of the training rows", counted((tree.nodes.size() + 1) / 2, "leaf", "leaves"),
      depth_of(tree), depth_of(tree) == options.tree.max_depth ? ", which is the limit (undo: --max-depth 0)" : ""));
  session.print(session.wants_json() ? tree_json(named) : page.text() + '\n' + tree_rules(named));
}

}  // namespace

Command tree_command() {
  const auto flags = std::make_shared<Flags>();
  return {
      .name = "tree",
      .summary = "Grow one decision tree, and print it as rules.",
      .example = "tamis tree houses.csv --target price --max-depth 3 -o tree.dot",
      .groups = flags->table.groups(
          "TREE",
          {
              {"--criterion", "NAME", &flags->criterion,
               "gini (default), gain or gain-ratio for classes; squared-error for numbers."},
              {"--multiway", "", &flags->multiway, "Give each level of a category its own branch."},
              {"--max-depth", "N", &flags->depth, "Default: 5. 0 is no limit."},
              {"--max-leaves", "N", &flags->leaves, "Keep the best splits, up to this many leaves."},
              {"--min-leaf", "N", &flags->min_leaf, "The fewest rows in a leaf. Default: 1."},
              {"--prune", "ALPHA", &flags->prune,
               "Cut branches that lower the impurity by less than this for each leaf."},
              {"-o,--output", "OUT", &flags->output, "Also write it for Graphviz (.dot) or as .json."},
          }),
      .run = [flags](Session& session) { run(*flags, session); },
  };
}

}  // namespace tamis::cli
