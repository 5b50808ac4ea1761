// Scores of features, best first.
#pragma once

#include <span>
#include <string>

#include "tamis/evaluate/ranks.h"
#include "tamis/evaluate/table_dataset.h"
#include "tamis/report/terminal/screen.h"

namespace tamis {

// What was read, the target, and what was set aside.
void add_dataset(Page& page, const std::string& input, const TableDataset& data);

void add_ranking(Page& page, std::span<const std::string> sources, const Ranking& ranking, std::size_t most);

// Several methods' ranks, with the features in the order of their mean rank.
void add_ranks(Page& page, std::span<const std::string> sources, std::span<const NamedRanking> rankings,
               std::size_t most);

}  // namespace tamis
