#include "reducers/reduce.h"

#include "ir/edit.h"
#include "ir/graph.h"
#include "ir/print.h"
#include "reducers/pass.h"
#include "reducers/size.h"
#include "support/assert.h"
#include "support/hash.h"

#include <algorithm>
#include <unordered_map>

namespace ravel::reducers {
namespace {

using ir::Case;

/// Puts each function's blocks in reverse postorder, followed by those that cannot run, and names functions by their
/// position.
Case canonical(Case subject) {
  for (ir::FunctionId id : subject.program.functions.ids()) {
    ir::Function& function = subject.program.functions[id];
    function.name = id == ir::entry_function ? "main" : "f" + std::to_string(index(id));
    ir::DepthFirst search = depth_first(structural_graph(function));
    std::vector<ir::BlockId>& order = search.postorder;
    std::ranges::reverse(order);
    for (ir::BlockId block : function.blocks.ids())
      if (!search.reached[block])
        order.push_back(block);
    reorder_blocks(function, order);
    renumber_values(function);
  }
  return subject;
}

class Reducer {
public:
  Reducer(Case subject, const Predicate& predicate, const Options& options)
      : predicate_(predicate), options_(options), result_{std::move(subject)},
        profile_(result_.reduced, options.lane.value_or(0)) {}

  Reduction run() {
    for (bool changed = true; changed && result_.finished;) {
      // A try costs as much as the case is large, so settings get only their boldest step before the large cuts.
      changed = shrink_settings(1);
      changed |= try_sweep();
      for (const Pass& pass : passes().first(cutting_passes))
        changed |= run_pass(pass);
      changed |= shrink_settings(SIZE_MAX);
      for (const Pass& pass : passes().subspan(cutting_passes))
        changed |= run_pass(pass);
    }
    if (std::optional<Case> tidy = canonical(best()); tidy != best())
      take_first(1, [&](size_t) { return tidy; });
    return std::move(result_);
  }

private:
  using Maker = std::function<std::optional<Case>(size_t)>;

  const Case& best() const { return result_.reduced; }

  bool shrink_settings(size_t most_steps) {
    bool changed = false;
    while (options_.simpler_settings && best().oracle) {
      const std::vector<ir::Settings> simpler = options_.simpler_settings(best().oracle->settings);
      const auto with_settings = [&](size_t n) {
        Case candidate = best();
        candidate.oracle->settings = simpler[n];
        return candidate;
      };
      if (!take_first(std::min(simpler.size(), most_steps), with_settings))
        break;
      changed = true;
    }
    return changed;
  }

  /// Decides how much dead code is swept from candidates. Some bugs need dead code, so it is swept only if the failure
  /// survives that.
  bool try_sweep() {
    for (const Sweep sweep : {Sweep::Blocks, Sweep::Values}) {
      sweep_ = sweep;
      std::optional<Case> swept = apply({});
      if (!swept || take_first(1, [&](size_t) { return swept; }))
        return swept.has_value();
    }
    sweep_ = Sweep::Nothing;
    return false;
  }

  bool run_pass(const Pass& pass) {
    bool changed = false;
    Edits edits = pass.propose(best(), profile_);
    for (size_t run = pass.combines ? edits.size() : 1; run > 0; run = run == 1 ? 0 : std::max<size_t>(run / 4, 1))
      for (size_t start = 0; start < edits.size();) {
        const auto taken = take_first((edits.size() - start + run - 1) / run, [&](size_t n) {
          const size_t first = start + (n * run);
          return apply(std::span(edits).subspan(first, std::min(run, edits.size() - first)));
        });
        if (!taken)
          break;
        changed = true;
        start += *taken * run;
        edits = pass.propose(best(), profile_);
      }
    return changed;
  }

  /// The edited case, if it is smaller and its lanes finish.
  std::optional<Case> apply(std::span<const Edit> edits) const {
    Case candidate = best();
    for (size_t n = edits.size(); n-- > 0;)
      edits[n](candidate);
    repair(candidate, sweep_);
    if (size_of(candidate) >= size_of(best()))
      return std::nullopt;
    // A pass knows nothing of what lanes that interact need, such as the type of shared memory.
    const bool verified = verify(candidate).has_value();
    RAVEL_ASSERT(verified || features_of(candidate.program).intersects(ir::interactions));
    if (!verified)
      return std::nullopt;
    // An edit often leaves an endless loop, and a much longer run than the best case's is not worth waiting for.
    const uint64_t budget = std::min(ir::max_steps, (2 * profile_.longest_run()) + 200);
    return ir::run(candidate, {.step_budget = budget}) ? std::optional(std::move(candidate)) : std::nullopt;
  }

  /// Adopts the first interesting candidate, and returns its number. Later ones that were tried alongside it count for
  /// nothing, which is why the width does not matter.
  std::optional<size_t> take_first(size_t count, const Maker& make) {
    for (size_t next = 0; next < count && result_.finished;) {
      std::vector<size_t> numbers;
      std::vector<Case> candidates;
      for (const uint32_t width = options_.width(); next < count && candidates.size() < width; ++next)
        if (std::optional<Case> candidate = make(next)) {
          numbers.push_back(next);
          candidates.push_back(*std::move(candidate));
        }
      const std::vector<Answer> answers = ask(candidates);
      for (size_t n = 0; n < candidates.size() && result_.finished; ++n)
        if (consider(std::move(candidates[n]), answers[n]))
          return numbers[n];
    }
    return std::nullopt;
  }

  std::vector<Answer> ask(std::span<const Case> candidates) {
    std::vector<uint64_t> keys;
    std::vector<uint64_t> unseen_keys;
    std::vector<Case> unseen;
    for (const Case& candidate : candidates)
      if (answers_.try_emplace(keys.emplace_back(hash_text(print(candidate)))).second) {
        unseen_keys.push_back(keys.back());
        unseen.push_back(candidate);
      }
    const std::vector<Answer> fresh = unseen.empty() ? std::vector<Answer>() : predicate_(unseen);
    for (size_t n = 0; n < unseen.size(); ++n)
      answers_[unseen_keys[n]] = fresh[n];
    std::vector<Answer> all;
    all.reserve(keys.size());
    for (uint64_t key : keys)
      all.push_back(answers_[key]);
    return all;
  }

  bool consider(Case candidate, const Answer& answer) {
    work_ += instruction_count(candidate.program);
    if (answer.kind == Answer::Kind::Stop || ++result_.tries == options_.max_tries || work_ > options_.max_work)
      result_.finished = false;
    if (answer.kind == Answer::Kind::Passes)
      keep_if_nearest(std::move(candidate));
    else if (answer.kind == Answer::Kind::Interesting)
      adopt(std::move(candidate), answer.lane);
    return answer.kind == Answer::Kind::Interesting;
  }

  void keep_if_nearest(Case passing) {
    // A candidate that differs only in its settings is no useful contrast, since its program is the same.
    if (passing.oracle != best().oracle)
      return;
    if (!passing_is_current_ || size_of(passing) > size_of(*result_.passing))
      result_.passing = std::move(passing);
    passing_is_current_ = true;
  }

  void adopt(Case smaller, std::optional<uint32_t> lane) {
    result_.reduced = std::move(smaller);
    profile_ = Profile(best(), lane.value_or(0));
    passing_is_current_ = false;
    if (options_.on_progress)
      options_.on_progress(best());
  }

  const Predicate& predicate_;
  const Options& options_;
  Reduction result_;
  Profile profile_;
  std::unordered_map<uint64_t, Answer> answers_;
  uint64_t work_ = 0;
  Sweep sweep_ = Sweep::Blocks;
  /// Whether the passing case was made from the best one.
  bool passing_is_current_ = false;
};

} // namespace

Reduction reduce(Case subject, const Predicate& predicate, const Options& options) {
  subject.expected.clear();
  return Reducer(std::move(subject), predicate, options).run();
}

} // namespace ravel::reducers
