#include "oracles/chain/placeholders.h"

namespace ravel::chain {

std::string expand(std::string_view word, const Spelling& placeholder, const Spelling& text) {
  std::string spelt;
  size_t done = 0;
  for (size_t open = word.find('{'); open != std::string_view::npos; open = word.find('{', open + 1)) {
    const size_t close = word.find_first_not_of("abcdefghijklmnopqrstuvwxyz-", open + 1);
    if (close == std::string_view::npos || close == open + 1 || word[close] != '}' ||
        word.substr(0, open).ends_with('$'))
      continue;
    if (open > done)
      spelt += text(std::string(word.substr(done, open - done)));
    spelt += placeholder(std::string(word.substr(open + 1, close - open - 1)));
    done = close + 1;
  }
  return done < word.size() || word.empty() ? spelt + text(std::string(word.substr(done))) : spelt;
}

std::vector<std::string> placeholders_in(std::string_view word) {
  std::vector<std::string> names;
  expand(word, [&](const std::string& name) { return names.emplace_back(name); });
  return names;
}

} // namespace ravel::chain
