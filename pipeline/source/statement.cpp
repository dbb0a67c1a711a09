#include "pipeline/source/statement.h"

#include <fmt/core.h>

namespace ravel::source {

std::set<LabelId> targets(std::span<const Statement> statements) {
  std::set<LabelId> labels;
  for (const Statement& statement : statements)
    walk(statement, [&](const Statement& inner) {
      if (inner.is(Statement::Kind::Goto))
        labels.insert(inner.label);
    });
  return labels;
}

LocalId Locals::add(ir::Type type, Role role) {
  struct Names {
    std::string_view letters;
    /// Once the letters have run out, a name is this stem and a number.
    std::string_view stem;
  };
  // The names for each `Role`, in its order.
  constexpr Names names[] = {{"abcdefghpqrstuvwxyz", "v"}, {"ijkmn", "i"}, {"", "flag"}, {"", "skip"}, {"", "state"}};
  const auto [letters, stem] = names[std::to_underlying(role)];
  const size_t count = counts_[role]++;
  return all.add({count < letters.size() ? std::string(1, letters[count])
                  : count == 0           ? std::string(stem)
                                         : fmt::format("{}{}", stem, count + 1),
                  type});
}

} // namespace ravel::source
