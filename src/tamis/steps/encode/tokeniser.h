#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tamis/expr/expression.h"
#include "tamis/steps/core/options.h"

namespace tamis {

// Cuts a cell into the items of a list or into n-grams, as the step "encode" is told to, without regard to case.
class Tokeniser {
 public:
  explicit Tokeniser(const Options& options)
      : takes_items_(options.text("method") == "multihot"), separators_(options.text("separators")) {}

  bool takes_items() const { return takes_items_; }

  // The tokens are parts of `lowered`, and may repeat.
  void cut(std::string_view cell, std::string& lowered, std::vector<std::string_view>& tokens) const;
  // Whether that would find a token.
  Expr holds(const Expr& lowered, const std::string& token) const;

 private:
  bool takes_items_;
  std::string separators_;
};

}  // namespace tamis
