#include "pipeline/source/flags.h"

#include <algorithm>

namespace ravel::source {
namespace {

using Kind = Statement::Kind;

struct Replacement {
  LabelId label;
  LocalId flag;
  const Locals& locals;

  bool jumps(const Statement& statement) const { return targets({&statement, 1}).contains(label); }

  /// `can_break` says whether a loop or a switch lies between the list and the label's own.
  void apply(Statements& list, bool can_break) const {
    for (size_t n = list.size(); n-- > 0;) {
      Statement& statement = list[n];
      if (!jumps(statement))
        continue;
      const auto next = list.begin() + static_cast<ptrdiff_t>(n) + 1;
      if (statement.is(Kind::Goto)) {
        statement = assignment(flag, word("true"));
        list.erase(next, list.end());
        if (can_break)
          list.push_back({Kind::Break});
        continue;
      }
      for (Statements* inner : {&statement.body, &statement.rest})
        apply(*inner, can_break || statement.takes_break());
      if (can_break && statement.takes_break()) {
        list.insert(next, if_then(locals.read(flag), {{Kind::Break}}));
      } else if (!can_break && next != list.end()) {
        Statements skipped(std::make_move_iterator(next), std::make_move_iterator(list.end()));
        list.erase(next, list.end());
        list.push_back(if_then(negated(locals.read(flag)), std::move(skipped)));
      }
    }
  }
};

} // namespace

void replace_gotos(Statements& list, Locals& locals) {
  // Inner and earlier labels go first, so that none is among the statements that a flag skips.
  Statements done;
  for (Statement& statement : list) {
    if (!statement.is(Kind::Label)) {
      replace_gotos(statement.body, locals);
      replace_gotos(statement.rest, locals);
      done.push_back(std::move(statement));
      continue;
    }
    const Replacement replacement{statement.label, locals.add(ir::Type::I1, Role::Skip), locals};
    const auto first = std::ranges::find_if(done, [&](const Statement& earlier) { return replacement.jumps(earlier); });
    done.insert(first, assignment(replacement.flag, word("false")));
    replacement.apply(done, false);
  }
  list = std::move(done);
}

} // namespace ravel::source
