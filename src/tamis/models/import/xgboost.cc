// XGBoost's JSON model, as its page "Introduction to Model IO" describes it.
#include <nlohmann/json.hpp>

#include <charconv>
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/models/import/foreign.h"
#include "tamis/text/unicode.h"

namespace tamis {
namespace {

using Json = nlohmann::json;
using Version = std::pair<int, int>;

// XGBoost 2.1 and before write NaN, which is not JSON, for the threshold of a split of levels. It becomes 0.
Json parse_json(std::string_view text) {
  if (text.find("NaN") == std::string_view::npos) return Json::parse(text);
  std::string mended(text);
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') is_quoted = !is_quoted;
    if (text[at] == '\\') {
      ++at;
    } else if (!is_quoted && text.substr(at).starts_with("NaN")) {
      mended.replace(at, 3, "0.0");
    }
  }
  return Json::parse(mended);
}

// Its parameters are text: a number, or numbers in brackets.
std::vector<double> numbers_in(const Json& parameter) {
  const auto& text = parameter.get_ref<const std::string&>();
  return Json::parse(text.starts_with('[') ? text : '[' + text + ']').get<std::vector<double>>();
}

std::size_t count_in(const Json& parameter) {
  const std::vector<double> numbers = numbers_in(parameter);
  if (numbers.size() != 1 || numbers[0] < 0 || numbers[0] > 1e8) fail("a count in the model is damaged");
  return static_cast<std::size_t>(numbers[0]);
}

double single(double value) {
  return std::abs(value) < std::numeric_limits<float>::max() ? static_cast<float>(value) : value;
}

// The base score is saved as a prediction, which XGBoost turns into a margin in single precision.
void read_base(const Json& learner, Version version, ForeignModel& model) {
  const Json& parameters = learner.at("learner_model_param");
  const auto objective = learner.at("objective").at("name").get<std::string>();
  const auto is = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, objective) > 0;
  };
  model.is_plain_regression = is({"reg:squarederror", "reg:linear", "reg:squaredlogerror", "reg:pseudohubererror",
                                  "reg:absoluteerror", "reg:quantileerror"});
  const bool by_logit = is({"binary:logistic", "reg:logistic"});
  const bool by_log = is({"count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft"});
  const bool is_raw = is(
      {"binary:logitraw", "binary:hinge", "multi:softmax", "multi:softprob", "rank:ndcg", "rank:map", "rank:pairwise"});
  if (!model.is_plain_regression && !by_logit && !by_log && !is_raw)
    fail("XGBoost's objective {} is not supported", in_quotes(objective));
  std::vector<double>& base = model.forest.base = numbers_in(parameters.at("base_score"));
  constexpr float kLeastShare = 1e-6F;
  for (double& score : base) {
    if (by_logit && version >= Version(3, 2)) score = std::clamp<double>(score, kLeastShare, 1 - kLeastShare);
    score = by_logit ? -std::log(single(single(1 / single(score)) - 1))
            : by_log ? std::log(single(score))
                     : single(score);
  }
  const std::size_t targets = parameters.contains("num_target") ? count_in(parameters.at("num_target")) : 1;
  if (base.empty()) fail("the model has no base score");
  base.resize(std::max({std::size_t{1}, targets, count_in(parameters.at("num_class"))}), double{base[0]});
}

ForeignTree read_tree(const Json& json, double weight) {
  if (count_in(json.at("tree_param").at("size_leaf_vector")) > 1)
    fail("XGBoost's trees with a vector in each leaf (multi_output_tree) are not supported");
  ForeignTree tree{.comparison = Comparison::float_below};
  json.at("left_children").get_to(tree.left);
  json.at("right_children").get_to(tree.right);
  json.at("split_indices").get_to(tree.features);
  json.at("split_conditions").get_to(tree.thresholds);
  json.at("sum_hessian").get_to(tree.covers);
  for (const Json& flag : json.at("default_left")) tree.gaps_go_left.push_back(flag == true || flag == 1 ? 1 : 0);
  for (const double value : tree.thresholds) tree.values.push_back(single(value) * weight);
  for (std::size_t i = 0; json.contains("categories_nodes") && i < json.at("categories_nodes").size(); ++i) {
    LevelSets& sets = tree.level_sets[json.at("categories_nodes").at(i).get<std::size_t>()];
    const auto first = json.at("categories_segments").at(i).get<std::size_t>();
    for (std::size_t j = 0; j < json.at("categories_sizes").at(i).get<std::size_t>(); ++j)
      sets.right.push_back(json.at("categories").at(first + j).get<std::uint32_t>());
  }
  return tree;
}

// Text comes as bytes and their offsets.
ForeignLevels read_levels(const Json& encoding, bool counts_characters) {
  ForeignLevels levels{.are_numbers = !encoding.contains("offsets")};
  const Json& values = encoding.at("values");
  if (levels.are_numbers) {
    for (const Json& value : values)
      levels.names.push_back(value.is_number_float() ? fmt::format("{}", value.get<double>())
                                                     : std::to_string(value.get<std::int64_t>()));
    return levels;
  }
  const auto offsets = encoding.at("offsets").get<std::vector<std::size_t>>();
  for (std::size_t i = 1; i < offsets.size(); ++i) {
    std::string& name = levels.names.emplace_back();
    for (std::size_t at = offsets[i - 1]; at < offsets[i]; ++at) name += static_cast<char>(values.at(at).get<int>());
    const bool is_ascii = std::ranges::all_of(name, [](unsigned char byte) { return byte < 0x80; });
    // A later version may have saved such names again.
    levels.may_be_cut |= !is_ascii && (counts_characters || find_invalid_utf8(name) != std::string_view::npos);
  }
  return levels;
}

void read_categories(const Json& learner, const Json& trees, bool counts_characters, ForeignModel& model) {
  ForeignCategories& categories = model.categories;
  if (!learner.contains("feature_types") || learner.at("feature_types").size() != model.forest.features) return;
  for (const Json& type : learner.at("feature_types")) categories.features.push_back({.is_category = type == "c"});
  for (std::size_t j = 0;
       trees.contains("cats") && j < std::min(trees.at("cats").at("enc").size(), model.forest.features); ++j) {
    ForeignLevels levels = read_levels(trees.at("cats").at("enc").at(j), counts_characters);
    if (levels.names.empty()) continue;
    categories.owners.push_back(j);
    categories.lists.push_back(std::move(levels));
  }
  mark_split_features(model);
}

// The trees up to the best round of early stopping, or all of them.
std::size_t best_tree_count(const Json& learner, const Json& trees, std::size_t outputs) {
  const std::size_t all = trees.at("trees").size();
  if (!learner.contains("attributes") || !learner.at("attributes").contains("best_iteration")) return all;
  const std::size_t rounds = count_in(learner.at("attributes").at("best_iteration")) + 1;
  if (!trees.contains("iteration_indptr"))
    return std::min(all, rounds * outputs * count_in(trees.at("gbtree_model_param").at("num_parallel_tree")));
  const Json& starts = trees.at("iteration_indptr");
  return rounds < starts.size() ? std::min(all, starts.at(rounds).get<std::size_t>()) : all;
}

ForeignModel read_model(const Json& saved, bool stops_at_best) {
  const Json& learner = saved.at("learner");
  const Json& booster = learner.at("gradient_booster");
  if (booster.at("name") == "gblinear") fail("XGBoost's gblinear has no trees");
  const Json& trees = (booster.contains("gbtree") ? booster.at("gbtree") : booster).at("model");
  const Version version(saved.at("version").at(0).get<int>(), saved.at("version").at(1).get<int>());
  ForeignModel model{.forest = {.features = count_in(learner.at("learner_model_param").at("num_feature"))},
                     .xgboost_version = fmt::format("{}.{}", version.first, version.second)};
  read_base(learner, version, model);
  if (learner.contains("feature_names")) learner.at("feature_names").get_to(model.names);
  const Json& dropout = booster.contains("weight_drop") ? booster : trees;
  const std::size_t count =
      stops_at_best ? best_tree_count(learner, trees, model.forest.outputs()) : trees.at("trees").size();
  for (std::size_t i = 0; i < count; ++i) {
    const bool is_weighted = dropout.contains("weight_drop") && !dropout.at("weight_drop").empty();
    ForeignTree tree =
        read_tree(trees.at("trees").at(i), is_weighted ? dropout.at("weight_drop").at(i).get<double>() : 1);
    tree.first_output = trees.at("tree_info").at(i).get<std::size_t>();
    adopt(tree, model.forest);
  }
  read_categories(learner, trees, version < Version(3, 4), model);
  return model;
}

}  // namespace

ForeignModel read_xgboost(std::string_view bytes, XgboostOptions options) {
  try {
    return read_model(options.is_binary ? Json::from_ubjson(bytes) : parse_json(bytes), options.stops_at_best);
  } catch (const Json::exception&) {
    fail("this is not an XGBoost model that Tamis can read. Write it with save_model(\"model.json\")");
  }
}

}  // namespace tamis
