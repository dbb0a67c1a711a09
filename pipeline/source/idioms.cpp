#include "pipeline/source/idioms.h"

#include <algorithm>

namespace ravel::source {
namespace {

using Kind = Statement::Kind;
/// The labels that all stand for one place.
using Labels = std::set<LabelId>;

/// Gives the place just before a statement, given the place just after it.
Labels before(const Statement& statement, Labels after) {
  if (!statement.is(Kind::Label) && !statement.is(Kind::Goto))
    return {};
  if (statement.is(Kind::Goto))
    return {statement.label};
  after.insert(statement.label);
  return after;
}

/// If nothing in a loop or a switch jumps to the place after it, the label outside it that it jumps to most often,
/// which is where `break` should lead.
std::optional<LabelId> other_way_out(const Statement& statement, const Labels& after) {
  std::map<LabelId, int> jumps;
  Labels own;
  walk(statement, [&](const Statement& inner) {
    if (inner.is(Kind::Goto))
      ++jumps[inner.label];
    else if (inner.is(Kind::Label))
      own.insert(inner.label);
  });
  std::erase_if(jumps, [&](const auto& jump) { return own.contains(jump.first); });
  if (jumps.empty() || std::ranges::any_of(after, [&](LabelId id) { return jumps.contains(id); }))
    return std::nullopt;
  return std::ranges::max_element(jumps, {}, &std::pair<const LabelId, int>::second)->first;
}

/// Drops each `goto` to the place that would come next anyway. Returns the place before the list.
Labels fall_through(Statements& list, Labels next) {
  for (size_t n = list.size(); n-- > 0;) {
    const auto position = list.begin() + static_cast<ptrdiff_t>(n);
    if (list[n].is(Kind::Goto) && next.contains(list[n].label)) {
      list.erase(position);
      continue;
    }
    if (const auto way_out = list[n].takes_break() ? other_way_out(list[n], next) : std::nullopt)
      list.insert(position + 1, go_to(*way_out));
    Statement& statement = list[n];
    if (statement.is(Kind::Case)) {
      // A case that only jumps keeps its own jump, which is clearer than falling into another's.
      const bool has_label = statement.body.front().is(Kind::Label);
      next = fall_through(statement.body, next);
      if (!has_label)
        next.clear();
      continue;
    }
    for (Statements* inner : {&statement.body, &statement.rest})
      fall_through(*inner, statement.is(Kind::If) ? next : Labels());
    next = before(statement, std::move(next));
  }
  return next;
}

void drop_unused_labels(Statements& list, const Labels& used) {
  std::erase_if(
      list, [&](const Statement& statement) { return statement.is(Kind::Label) && !used.contains(statement.label); });
  for (Statement& statement : list)
    for (Statements* inner : {&statement.body, &statement.rest})
      drop_unused_labels(*inner, used);
}

bool ends_in_jump(const Statements& list) {
  return !list.empty() && (list.back().is_jump() || (list.back().is(Kind::If) && ends_in_jump(list.back().body) &&
                                                     ends_in_jump(list.back().rest)));
}

size_t size_of(const Statements& list) {
  size_t size = 0;
  for (const Statement& statement : list)
    walk(statement, [&](const Statement& /*inner*/) { ++size; });
  return size;
}

/// Removes the `else` of each `if` that has an arm which jumps away. That arm becomes the body, and the other follows
/// the `if`.
void flatten(Statements& list, Style style) {
  const auto leaves = [&](const Statements& arm) {
    return ends_in_jump(arm) && (style == Style::Flat || arm.size() == 1);
  };
  Statements flat;
  for (Statement& statement : list) {
    flatten(statement.body, style);
    flatten(statement.rest, style);
    Statements after;
    if (statement.is(Kind::If) && !statement.rest.empty()) {
      if (statement.body.empty() ||
          (leaves(statement.rest) && (!leaves(statement.body) || size_of(statement.rest) < size_of(statement.body)))) {
        statement.expression = negated(statement.expression);
        std::swap(statement.body, statement.rest);
      }
      if (leaves(statement.body))
        after = std::exchange(statement.rest, {});
    }
    flat.push_back(std::move(statement));
    std::ranges::move(after, std::back_inserter(flat));
  }
  list = std::move(flat);
}

/// Whether the statement is `if (c) goto L;`, with one of these labels.
bool only_tests_exit(const Statement& statement, const Labels& exit) {
  return statement.is(Kind::If) && statement.rest.empty() && statement.body.size() == 1 &&
         statement.body[0].is(Kind::Goto) && exit.contains(statement.body[0].label);
}

/// Whether the statement updates a variable of the test from its own old value, as the step of a `for` does.
bool steps(const Statement& statement, const Expression& test) {
  return statement.is(Kind::Assign) && test.locals.contains(statement.local) &&
         statement.expression.locals.contains(statement.local);
}

/// Turns an endless loop into `while`, `for` or `do`. If the body ends with a label, the statement before it must not
/// become the test or the step, since a `continue` to that label would then run it too.
void choose_loop(Statement& loop, const Labels& exit) {
  Statements& body = loop.body;
  if (body.empty())
    return;
  if (only_tests_exit(body.front(), exit)) {
    loop.kind = Kind::While;
    loop.expression = negated(body.front().expression);
    body.erase(body.begin());
    if (!body.empty() && steps(body.back(), loop.expression)) {
      loop.kind = Kind::For;
      loop.rest.push_back(std::move(body.back()));
      body.pop_back();
    }
  } else if (only_tests_exit(body.back(), exit)) {
    loop.kind = Kind::DoWhile;
    loop.expression = negated(body.back().expression);
    body.pop_back();
  }
}

/// Where one arm of a loop's last `if` ends in `break`, ends the other with an explicit `continue`.
void continue_in_other_arm(Statements& body) {
  if (body.empty() || !body.back().is(Kind::If) || body.back().rest.empty())
    return;
  for (auto [arm, other] : {std::pair(&body.back().body, &body.back().rest), {&body.back().rest, &body.back().body}})
    if (arm->back().is(Kind::Break) && !ends_in_jump(*other))
      other->push_back({Kind::Continue});
}

/// Where both arms of a list's last `if` end in `break`, one after the `if` takes their place.
void share_break(Statements& list) {
  if (list.empty() || !list.back().is(Kind::If))
    return;
  const auto breaks = [](const Statements& arm) { return arm.size() > 1 && arm.back().is(Kind::Break); };
  if (Statement& last = list.back(); breaks(last.body) && breaks(last.rest)) {
    last.body.pop_back();
    last.rest.pop_back();
    list.push_back({Kind::Break});
  }
}

struct Enclosing {
  Labels on_break;
  Labels on_continue;
};

void use_keywords(Statements& list, Labels next, const Enclosing& enclosing) {
  for (size_t n = list.size(); n-- > 0;) {
    Statement& statement = list[n];
    const Labels after = std::exchange(next, before(statement, next));
    if (statement.is(Kind::Goto)) {
      if (enclosing.on_break.contains(statement.label))
        statement.kind = Kind::Break;
      else if (enclosing.on_continue.contains(statement.label))
        statement.kind = Kind::Continue;
    } else if (statement.is_loop()) {
      choose_loop(statement, after);
      Labels end;
      for (auto last = statement.body.rbegin(); last != statement.body.rend() && last->is(Kind::Label); ++last)
        end.insert(last->label);
      use_keywords(statement.body, {}, {after, end});
    } else if (statement.is(Kind::Switch)) {
      for (Statement& entry : statement.body)
        use_keywords(entry.body, {}, {after, enclosing.on_continue});
    } else {
      use_keywords(statement.body, after, enclosing);
      use_keywords(statement.rest, after, enclosing);
    }
  }
}

void polish(Statements& list) {
  for (size_t n = list.size(); n-- > 0;) {
    Statement& statement = list[n];
    polish(statement.body);
    polish(statement.rest);
    if (statement.is_loop())
      continue_in_other_arm(statement.body);
    if (statement.is(Kind::Switch) && statement.body.size() > 1) {
      const Statement& last = statement.body.back();
      if (last.expression.text.code == "default:" && last.body.size() == 1 && last.body[0].is(Kind::Break) &&
          ends_in_jump(std::prev(statement.body.end(), 2)->body))
        statement.body.pop_back();
    }
    if (statement.is(Kind::For) && n > 0 && list[n - 1].is(Kind::Assign) &&
        list[n - 1].local == statement.rest[0].local) {
      statement.rest.insert(statement.rest.begin(), std::move(list[--n]));
      list.erase(list.begin() + static_cast<ptrdiff_t>(n));
    }
  }
  share_break(list);
}

} // namespace

void use_idioms(Statements& function, Style style) {
  fall_through(function, {});
  drop_unused_labels(function, targets(function));
  flatten(function, style);
  use_keywords(function, {}, {});
  drop_unused_labels(function, targets(function));
  polish(function);
}

} // namespace ravel::source
