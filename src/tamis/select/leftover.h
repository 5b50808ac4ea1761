// What the columns that failed the test against shadows still say, once those that passed have had their turn.
#pragma once

#include <optional>
#include <vector>

#include "tamis/base/job.h"
#include "tamis/models/grouped.h"
#include "tamis/models/labels.h"

namespace tamis {

struct Leftover {
  enum class Sort : std::uint8_t { none, curve, together, faint };

  Sort sort = Sort::none;
  std::size_t partner = 0;  // The group that it matters together with.
};

// One for each group. `x` has no categories, and `merits` say which groups to try first.
//
// Bins of one column, and cells of two, are tested against a boosted model's residuals. In a small table, faint linear
// effects stay too, if the rejected columns have more of them than chance would give.
std::vector<Leftover> find_leftovers(const GroupedMatrix& x, const Labels& labels, const std::vector<bool>& passed,
                                     std::span<const double> merits, std::uint64_t seed, const Job& job);

// Its second half: the groups that have such effects.
std::vector<std::size_t> find_faint_effects(const GroupedMatrix& x, const Labels& labels, const std::vector<bool>& kept,
                                            const Job& job);

}  // namespace tamis
