#include "ir/parse_features.h"

#include <fmt/format.h>

#include <algorithm>

namespace ravel::ir {

Result<Features> parse_features(std::span<const std::string> names) {
  Features features = names.empty() ? basic_features : Features();
  for (const std::string& word : names) {
    const auto* found = std::ranges::find(feature_names, word);
    if (found == feature_names.end() && word != "all")
      return error("'{}' is not a feature; there are {}, and all", word, fmt::join(feature_names, ", "));
    features.insert(word == "all" ? all_features : Features{static_cast<Feature>(found - feature_names.begin())});
  }
  return features;
}

} // namespace ravel::ir
