#include "pipeline/source/declare.h"

#include <algorithm>

namespace ravel::source {
namespace {

using Kind = Statement::Kind;

/// A range of statements. They are numbered from 0, each before those inside it.
struct Extent {
  size_t first = SIZE_MAX;
  size_t last = 0;

  void include(size_t position) {
    first = std::min(first, position);
    last = std::max(last, position);
  }
};

class Declarer {
public:
  Declarer(Statements& function, const Locals& locals) : locals_(locals), uses_(locals.all.size()) {
    number(function);
    // Whatever is declared at the function's own level lives until it returns, wherever a `goto` leads.
    for (const Candidate& candidate : candidates_)
      candidate.assignment->declares =
          fits(candidate) && (candidate.scope == &function || is_entered_only_at_start(candidate));
  }

  std::vector<LocalId> undeclared() const {
    IndexVector<LocalId, bool> declared(locals_.all.size());
    for (const Candidate& candidate : candidates_)
      if (candidate.assignment->declares)
        declared[candidate.assignment->local] = true;
    std::vector<LocalId> rest;
    for (const LocalId local : locals_.all.ids())
      if (!declared[local] && !locals_.all[local].is_parameter && uses_[local].first != SIZE_MAX)
        rest.push_back(local);
    return rest;
  }

private:
  struct Candidate {
    Statement* assignment;
    size_t position;
    const Statements* scope;
  };

  void note(const Statement& statement, size_t position) {
    for (const LocalId local : statement.expression.locals)
      uses_[local].include(position);
    if (statement.is(Kind::Assign))
      uses_[statement.local].include(position);
    else if (statement.is(Kind::Goto))
      jumps_[statement.label].include(position);
    else if (statement.is(Kind::Label))
      labels_[position] = statement.label;
  }

  /// Numbers the statements. A loop's test and step get the loop's own number, since they lie outside the scope of its
  /// body.
  void number(Statements& list) {
    for (Statement& statement : list) {
      const size_t position = count_++;
      note(statement, position);
      if (statement.is(Kind::Assign))
        candidates_.push_back({&statement, position, &list});
      number(statement.body);
      if (!statement.is(Kind::For)) {
        number(statement.rest);
        continue;
      }
      for (const Statement& part : statement.rest)
        note(part, position);
      if (statement.rest.size() == 2)
        candidates_.push_back({&statement.rest.front(), position, &statement.body});
    }
    ends_[&list] = count_;
  }

  bool fits(const Candidate& candidate) const {
    const LocalId local = candidate.assignment->local;
    return !locals_.all[local].is_parameter && !candidate.assignment->expression.locals.contains(local) &&
           uses_[local].first == candidate.position && uses_[local].last < ends_.at(candidate.scope);
  }

  bool is_entered_only_at_start(const Candidate& candidate) const {
    const size_t end = ends_.at(candidate.scope);
    return std::all_of(labels_.lower_bound(candidate.position), labels_.lower_bound(end), [&](const auto& entry) {
      const Extent& jumps = jumps_.at(entry.second);
      return jumps.first > candidate.position && jumps.last < end;
    });
  }

  const Locals& locals_;
  IndexVector<LocalId, Extent> uses_;
  std::map<LabelId, Extent> jumps_;
  std::map<size_t, LabelId> labels_;
  std::map<const Statements*, size_t> ends_;
  std::vector<Candidate> candidates_;
  size_t count_ = 0;
};

} // namespace

std::vector<LocalId> declare(Statements& function, const Locals& locals) {
  return Declarer(function, locals).undeclared();
}

} // namespace ravel::source
