#include "tamis/select/stability.h"

#include "tamis/base/error.h"
#include "tamis/models/linear/fold_products.h"
#include "tamis/models/linear/linear_form.h"

namespace tamis {

std::vector<double> selection_shares(const RankingProblem& problem, std::size_t picks, std::size_t halves) {
  const LinearForm form(*problem.x, Gaps::become_mean, problem.job);
  const Dense targets = linear_targets(problem.labels);
  const Design design(form.x.matrix, targets.view(), true, problem.job);
  if (design.rows() < 4) fail("stability selection needs at least 4 rows");
  std::vector<std::vector<std::size_t>> picked(halves);
  problem.job.for_each(halves, [&](std::size_t half) {
    const std::vector<std::uint32_t> order = Random(mix(problem.seed, half / 2)).permutation(design.rows());
    const auto rows = std::span(order).subspan(half % 2 * (order.size() / 2), order.size() / 2);
    Split split{{rows.begin(), rows.end()}};
    std::ranges::sort(split.training);
    picked[half] = entry_order(split_rows(design, split).training, form.x, picks, problem.job.sized_for(0));
  });
  std::vector<double> shares(form.x.groups);
  for (const std::vector<std::size_t>& groups : picked) {
    for (const std::size_t group : groups) ++shares[group];
  }
  for (double& share : shares) share /= static_cast<double>(halves);
  return shares;
}

}  // namespace tamis
