// Fits a plan on rows that lie on other machines, such as Spark's executors. For each pass the driver writes a request;
// a Worker beside each part of the rows turns it into a state; and only those states come back. Both sides must run the
// same build.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tamis/recipe/recipe.h"

namespace tamis {

// Runs a request on every part, and returns their states in the parts' order. Neighbours may be merged already.
using RunPass = std::function<std::vector<std::string>(const std::string& request)>;

struct RemoteRows {
  std::vector<std::string> names;
  std::string zone;  // In which their instants were read, and are shown.
  RunPass run_pass;
  // Moves the rows, so that in all later passes those with equal `Chain::group_keys` lie in one batch.
  std::function<void(const Recipe& so_far)> gather_groups;
  // Gives all later passes a last column of keys, which tell apart rows that are equal in these columns and do not
  // depend on where the rows lie.
  std::function<void(const std::vector<std::string>& compared)> add_row_keys;
};

struct RemoteFit {
  Recipe recipe;
  Findings findings;
  Plan plan;
  std::string cross_fit;                  // See `save_cross_fit`.
  std::vector<std::string> fold_columns;  // Those that decide a row's fold, and the target.
  bool has_row_keys = false;
};

RemoteFit fit_remotely(const RemoteRows& rows, Plan plan, const Job& job);

// A step that needs an order of all the rows is an error that names it.
void check_needs_no_order(std::span<const PlanStep> steps);

class Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  virtual ~Worker() = default;

  static std::unique_ptr<Worker> for_request(std::string_view bytes);

  // Rows of different parts must differ in their `first_row`.
  virtual void update(Batch raw) = 0;
  // Takes in the state of a later part.
  virtual void merge(std::string_view state) = 0;
  virtual std::string state() = 0;
};

}  // namespace tamis
