// LightGBM's text model: lines of key=value, with a block for each tree.
#include <nlohmann/json.hpp>

#include <charconv>
#include <cmath>
#include <map>
#include <ranges>

#include "tamis/base/error.h"
#include "tamis/models/import/foreign.h"

namespace tamis {
namespace {

class Block {
 public:
  void add(std::string_view line) {
    const std::size_t equals = line.find('=');
    entries_[line.substr(0, equals)] = equals == std::string_view::npos ? "" : line.substr(equals + 1);
  }

  bool has(std::string_view key) const { return entries_.contains(key); }

  std::vector<std::string> words(std::string_view key) const {
    std::vector<std::string> found;
    for_each_word(key, [&](std::string_view word) { found.emplace_back(word); });
    return found;
  }

  template <class T>
  std::vector<T> numbers(std::string_view key, std::optional<std::size_t> count) const {
    std::vector<T> found;
    for_each_word(key, [&](std::string_view word) {
      if (std::from_chars(word.begin(), word.end(), found.emplace_back()).ptr != word.end()) damaged(key);
    });
    if (found.size() != count.value_or(found.size())) damaged(key);
    return found;
  }

  std::size_t count(std::string_view key) const {
    const std::size_t value = numbers<std::size_t>(key, 1)[0];
    if (value > 100'000'000) damaged(key);
    return value;
  }

  [[noreturn]] static void damaged(std::string_view key) {
    fail("this is not a LightGBM model that Tamis can read: {} is missing or damaged", key);
  }

 private:
  template <class Visit>
  void for_each_word(std::string_view key, const Visit& visit) const {
    if (!has(key)) damaged(key);
    for (const auto word : std::views::split(entries_.at(key), ' ')) {
      if (!word.empty()) visit(std::string_view(word.begin(), word.end()));
    }
  }

  std::map<std::string_view, std::string_view> entries_;
};

LevelSets left_levels(std::span<const std::size_t> bounds, std::span<const std::uint32_t> bits, double index) {
  if (std::isnan(index) || index < 0 || index + 1 >= static_cast<double>(bounds.size())) Block::damaged("threshold");
  const std::size_t first = bounds[static_cast<std::size_t>(index)];
  const std::size_t last = bounds[static_cast<std::size_t>(index) + 1];
  if (first > last || last > bits.size()) Block::damaged("cat_boundaries");
  LevelSets sets{.others_go_right = true};
  for (std::uint32_t level = 0; level < 32 * (last - first); ++level) {
    if ((bits[first + level / 32] >> level % 32 & 1U) != 0) sets.left.push_back(level);
  }
  return sets;
}

ForeignTree read_tree(const Block& block, Forest& forest) {
  if (block.has("is_linear") && block.count("is_linear") != 0)
    fail("LightGBM's linear trees (linear_tree) are not supported");
  const std::vector<double> leaf_values = block.numbers<double>("leaf_value", block.count("num_leaves"));
  if (leaf_values.size() < 2) return {{-1}, {-1}, {0}, {0}, {0}, {1}, leaf_values};
  const std::size_t splits = leaf_values.size() - 1;
  ForeignTree tree{block.numbers<std::int64_t>("left_child", splits),
                   block.numbers<std::int64_t>("right_child", splits),
                   block.numbers<std::int64_t>("split_feature", splits), block.numbers<double>("threshold", splits)};
  const auto types = block.numbers<unsigned>("decision_type", splits);
  const auto bounds =
      block.has("cat_boundaries") ? block.numbers<std::size_t>("cat_boundaries", {}) : std::vector<std::size_t>();
  const auto bits =
      block.has("cat_threshold") ? block.numbers<std::uint32_t>("cat_threshold", {}) : std::vector<std::uint32_t>();
  for (std::size_t node = 0; node < splits; ++node) {
    // A leaf is the complement of its number. Here leaves follow the splits.
    for (std::int64_t* child : {&tree.left[node], &tree.right[node]})
      *child = *child < 0 ? static_cast<std::int64_t>(splits + static_cast<std::size_t>(~*child)) : *child;
    // The type's bits: a category; gaps go left; and two for what a gap is, which is nothing, zero or NaN.
    const bool is_category = (types[node] & 1U) != 0;
    const unsigned gap_type = types[node] >> 2U & 3U;
    if (is_category) tree.level_sets[node] = left_levels(bounds, bits, tree.thresholds[node]);
    tree.gaps_go_left.push_back(
        !is_category && (gap_type == 0 ? tree.thresholds[node] >= 0 : (types[node] & 2U) != 0) ? 1 : 0);
    const auto feature = static_cast<std::size_t>(tree.features[node]);
    if (!is_category && gap_type == 1 && feature < forest.features) {
      forest.zero_is_gap.resize(forest.features);
      forest.zero_is_gap[feature] = 1;
    }
  }
  tree.covers = block.numbers<double>("internal_count", splits);
  std::ranges::copy(block.numbers<double>("leaf_count", splits + 1), std::back_inserter(tree.covers));
  tree.values.resize(splits);
  std::ranges::copy(leaf_values, std::back_inserter(tree.values));
  for (auto* numbers : {&tree.left, &tree.right, &tree.features}) numbers->resize(tree.values.size(), -1);
  tree.thresholds.resize(tree.values.size());
  tree.gaps_go_left.resize(tree.values.size());
  return tree;
}

// The Python package ends the file with the levels of a frame's categories, as JSON.
std::vector<ForeignLevels> read_levels(std::string_view json) {
  const auto lists = nlohmann::json::parse(json, nullptr, false);
  if (!lists.is_array() && !lists.is_null()) Block::damaged("pandas_categorical");
  std::vector<ForeignLevels> found;
  for (const nlohmann::json& list : lists) {
    ForeignLevels& levels = found.emplace_back(ForeignLevels{.are_numbers = true});
    for (const nlohmann::json& level : list) {
      if (level.is_structured()) Block::damaged("pandas_categorical");
      levels.are_numbers &= !level.is_string();
      levels.names.push_back(level.is_string() ? level.get<std::string>() : level.dump());
    }
  }
  return found;
}

// "[min:max]" for a number, the codes for a category, or "none" for a column that it could not split.
ForeignFeature read_feature(std::string_view info) {
  if (info == "none") return {};
  ForeignFeature feature{.is_category = !info.starts_with('['), .min = std::numeric_limits<double>::infinity()};
  feature.max = -feature.min;
  for (const auto word : std::views::split(info.substr(feature.is_category ? 0 : 1), ':')) {
    double value = 0;
    if (std::from_chars(word.begin(), word.end(), value).ec != std::errc()) Block::damaged("feature_infos");
    feature.min = std::min(feature.min, value);
    feature.max = std::max(feature.max, value);
  }
  if (feature.is_category) feature.min = 0;  // It lists −1 for the gaps, and leaves out rare codes.
  return feature;
}

}  // namespace

ForeignModel read_lightgbm(std::string_view text) {
  constexpr std::string_view kLevels = "pandas_categorical:";
  ForeignModel model;
  std::vector<Block> blocks(1);
  bool has_ended = false;
  for (const auto part : std::views::split(text, '\n')) {
    std::string_view line(part.begin(), part.end());
    if (line.ends_with('\r')) line.remove_suffix(1);
    has_ended |= line == "end of trees";
    if (!has_ended) (line.starts_with("Tree=") ? blocks.emplace_back() : blocks.back()).add(line);
    if (line.starts_with(kLevels)) model.categories.lists = read_levels(line.substr(kLevels.size()));
  }
  if (!has_ended) Block::damaged("the end of the trees");
  const Block& header = blocks[0];
  Forest& forest = model.forest;
  forest.features = header.count("max_feature_idx") + 1;
  forest.base.resize(std::max<std::size_t>(1, header.count("num_tree_per_iteration")));
  for (std::size_t i = 1; i < blocks.size(); ++i) {
    ForeignTree tree = read_tree(blocks[i], forest);
    tree.first_output = (i - 1) % forest.outputs();
    adopt(tree, forest);
  }
  if (header.has("average_output"))
    forest.divisor = std::max(1.0, static_cast<double>(forest.trees.size()) / static_cast<double>(forest.outputs()));
  model.names = header.words("feature_names");
  if (!model.names.empty() && model.names[0] == "Column_0") model.names.clear();
  for (const std::string& info : header.words("feature_infos")) model.categories.features.push_back(read_feature(info));
  if (model.categories.features.size() != forest.features) Block::damaged("feature_infos");
  mark_split_features(model);
  const std::vector<std::string> objective =
      header.has("objective") ? header.words("objective") : std::vector<std::string>();
  constexpr auto kPlain =
      std::to_array<std::string_view>({"regression", "regression_l1", "huber", "fair", "quantile", "mape"});
  model.is_plain_regression = objective.size() == 1 && std::ranges::count(kPlain, objective[0]) > 0;
  return model;
}

}  // namespace tamis
