// XGBoost's JSON model, as its page "Introduction to Model IO" describes it.
#include <nlohmann/json.hpp>

#include <charconv>
#include <cmath>

#include "tamis/base/error.h"
#include "tamis/base/words.h"
#include "tamis/models/foreign.h"

namespace tamis {
namespace {

using Json = nlohmann::json;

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

// The base score is saved as a prediction.
void read_base(const Json& learner, ForeignModel& model) {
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
  for (double& score : base)
    score = by_logit ? -std::log(1 / single(score) - 1) : by_log ? std::log(single(score)) : single(score);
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
std::vector<std::string> read_levels(const Json& encoding) {
  std::vector<std::string> levels;
  const Json& values = encoding.at("values");
  if (!encoding.contains("offsets")) {
    for (const Json& value : values)
      levels.push_back(value.is_number_float() ? fmt::format("{}", value.get<double>())
                                               : std::to_string(value.get<std::int64_t>()));
    return levels;
  }
  const auto offsets = encoding.at("offsets").get<std::vector<std::size_t>>();
  for (std::size_t i = 1; i < offsets.size(); ++i) {
    std::string& level = levels.emplace_back();
    for (std::size_t at = offsets[i - 1]; at < offsets[i]; ++at) level += static_cast<char>(values.at(at).get<int>());
  }
  return levels;
}

ForeignModel read_model(const Json& learner) {
  const Json& booster = learner.at("gradient_booster");
  if (booster.at("name") == "gblinear") fail("XGBoost's gblinear has no trees");
  const Json& trees = (booster.contains("gbtree") ? booster.at("gbtree") : booster).at("model");
  ForeignModel model{.forest = {.features = count_in(learner.at("learner_model_param").at("num_feature"))}};
  read_base(learner, model);
  if (learner.contains("feature_names")) learner.at("feature_names").get_to(model.names);
  const Json& dropout = booster.contains("weight_drop") ? booster : trees;
  for (std::size_t i = 0; i < trees.at("trees").size(); ++i) {
    const bool is_weighted = dropout.contains("weight_drop") && !dropout.at("weight_drop").empty();
    ForeignTree tree =
        read_tree(trees.at("trees").at(i), is_weighted ? dropout.at("weight_drop").at(i).get<double>() : 1);
    tree.first_output = trees.at("tree_info").at(i).get<std::size_t>();
    adopt(tree, model.forest);
  }
  for (std::size_t j = 0;
       trees.contains("cats") && j < std::min(trees.at("cats").at("enc").size(), model.forest.features); ++j) {
    std::vector<std::string> levels = read_levels(trees.at("cats").at("enc").at(j));
    if (levels.empty()) continue;
    model.categories.push_back(j);
    model.levels.push_back(std::move(levels));
  }
  return model;
}

}  // namespace

ForeignModel read_xgboost(std::string_view bytes, bool is_binary) {
  try {
    return read_model((is_binary ? Json::from_ubjson(bytes) : Json::parse(bytes)).at("learner"));
  } catch (const Json::exception&) {
    fail("this is not an XGBoost model that Tamis can read. Write it with save_model(\"model.json\")");
  }
}

}  // namespace tamis
