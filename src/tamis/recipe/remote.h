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

// Moves the rows, so that in all later passes those with equal `Chain::group_keys` lie in one batch.
using GatherGroups = std::function<void(const Recipe& so_far)>;

struct RemoteFit {
  Recipe recipe;
  Findings findings;
  Plan plan;
};

RemoteFit fit_remotely(const std::vector<std::string>& names, Plan plan, const RunPass& run, const GatherGroups& gather,
                       const Job& job);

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
