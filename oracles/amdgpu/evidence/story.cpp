#include "oracles/amdgpu/evidence/story.h"

#include "oracles/amdgpu/evidence/culprit.h"
#include "support/text.h"

#include <fmt/core.h>

#include <set>

namespace ravel::amdgpu {
namespace {

/// If a story has more steps than this, only the first and the last few are shown.
constexpr size_t max_shown_steps = 12;

struct Diagnosis {
  Culprit culprit;
  std::string_view method;
};

class Inquiry {
public:
  Inquiry(const LoadedCode& code, Trial trial, uint32_t lane)
      : code_(code), trial_(std::move(trial)), lane_(lane), judged_(run(code.kernel, code.decoder, trial_.dispatch)) {
    trial_.dispatch.watched = judged_.stop ? std::nullopt : trial_.wrong_address(judged_, lane_);
    history_ = record(code.kernel, code.decoder, trial_.dispatch, lane_, {});
    symptom_ = find_symptom();
  }

  std::optional<Diagnosis> diagnose(std::span<const LoadedCode> right) const {
    if (auto culprit = symptom_ && uses_junk() ? first_read_of_junk(history_, *symptom_) : std::nullopt)
      return Diagnosis{*std::move(culprit), "Every bit was followed back from where it matters."};
    const History alone = record(code_.kernel, code_.decoder, trial_.dispatch, lane_, {.only_lane = lane_});
    if (is_right(alone.completion))
      if (auto culprit = first_difference(history_, alone, symptom_))
        return Diagnosis{*std::move(culprit),
                         "The same code is right when this lane is the only one, and the two runs were compared."};
    if (!symptom_ || judged_.stop)
      return symptom_ && judged_.stop->reason == Stop::Reason::Fault
                 ? std::optional(Diagnosis{{*symptom_, "It faults: " + judged_.stop->message + "."},
                                           "What led to that was not found."})
                 : std::nullopt;
    for (const LoadedCode& other : right) {
      const History good = record(other.kernel, other.decoder, trial_.dispatch, lane_, {});
      if (const auto store = watched_store(good); store && is_right(good.completion) && good.lane == history_.lane)
        return Diagnosis{first_departure(history_, *symptom_, good, *store),
                         "The stored value was followed back here and in right code for the same kernel, until the two "
                         "were made differently. If the lane took a wrong branch, the fault is earlier."};
    }
    return Diagnosis{{*symptom_, "It stores the wrong value."}, "No right code was at hand to tell what led to that."};
  }

  std::optional<oracles::Exhibit> junk_statement() const {
    if (!uses_junk())
      return std::nullopt;
    const bool hidden = is_right(run(code_.kernel, code_.decoder, trial_.dispatch, {.zeroed = true}));
    return oracles::Exhibit{
        .title = "Registers that do not start as zero",
        .prose = hidden ? "The failure needs registers or scratch that do not start as zero. The hardware promises "
                          "nothing of them, but on an idle GPU the kernel may be right by chance."
                        : "The result depends on what registers or scratch hold at the start. It is wrong even if they "
                          "all start as zero."};
  }

  /// The steps to show, in the order in which they ran.
  std::vector<StepIndex> shown_steps(const Culprit& culprit) const {
    std::set<StepIndex> all(culprit.related.begin(), culprit.related.end());
    all.insert({culprit.step, symptom_.value_or(culprit.step)});
    std::vector<StepIndex> steps(all.begin(), all.end());
    if (steps.size() > max_shown_steps)
      steps.erase(steps.begin() + (max_shown_steps / 2), steps.end() - (max_shown_steps / 2));
    return steps;
  }

  std::string listing(const Culprit& culprit) const {
    const size_t digits = history_.lanes / 4;
    std::string text =
        fmt::format("   {:<14} {:<{}} {:<48} for lane {}\n", "where", "EXEC", digits, "instruction", lane_);
    const std::vector<StepIndex> shown = shown_steps(culprit);
    for (const StepIndex index : shown) {
      if (shown.size() == max_shown_steps && culprit.related.size() >= max_shown_steps &&
          index == shown[max_shown_steps / 2])
        text += "   ...\n";
      const Step& step = history_.steps[index];
      text += fmt::format("{} {:<14} {:0{}x} {:<48} {}\n", index == culprit.step ? "=>" : "  ",
                          code_.kernel.place(step.pc), step.exec, digits, step.text, values(step));
    }
    return text;
  }

  const Step& step(StepIndex index) const { return history_.steps[index]; }

private:
  bool is_right(const Completion& completion) const {
    return !completion.stop && !trial_.wrong_address(completion, lane_);
  }
  bool uses_junk() const { return judged_.stop && judged_.stop->junk; }

  std::optional<StepIndex> find_symptom() const {
    if (!judged_.stop)
      return watched_store(history_);
    if (history_.steps.empty())
      return std::nullopt;
    for (StepIndex n = 0; uses_junk() && n < history_.steps.size(); ++n)
      if (step(n).pc == judged_.stop->pc && first_read_of_junk(history_, n))
        return n;
    const StepIndex last = history_.steps.size() - 1;
    return step(last).pc == judged_.stop->pc ? std::optional(last) : std::nullopt;
  }

  std::string values(const Step& step) const {
    std::vector<std::string> read;
    for (const Input& input : step.inputs)
      if (const std::string text = fmt::format("{}{}={}", to_string(input.place), input.is_mask ? ".bit" : "",
                                               value_text(history_, input.value, input.is_mask));
          std::ranges::count(read, text) == 0 && !input.place.is_exec())
        read.push_back(text);
    std::vector<std::string> written;
    for (const Output& output : step.outputs)
      if (output.place != Place{Place::Kind::Scalar, scc_register} || step.outputs.size() == 1 || !step.bitwise)
        written.push_back(fmt::format("{}={}", to_string(output.place), value_text(history_, output.value, false)));
    return std::string(trim(fmt::format("{}{}{}{}", step.active || step.active_after ? "" : "(waiting) ",
                                        join(read, " "), written.empty() ? "" : " -> ", join(written, " "))));
  }

  const LoadedCode& code_;
  Trial trial_;
  uint32_t lane_;
  Completion judged_;
  History history_;
  /// The step that stores the wrong word, or that faults.
  std::optional<StepIndex> symptom_;
};

Site site_of(const LoadedCode& code, uint64_t pc) {
  const auto function = std::prev(code.kernel.functions.upper_bound(pc));
  Site site{function->second};
  for (uint64_t at = function->first; at < pc; ++site.position) {
    const Instruction* instruction = code.decoder.at(std::string_view(code.kernel.image).substr(at));
    at += instruction != nullptr ? instruction->size : 4;
  }
  return site;
}

} // namespace

Story tell_story(const LoadedCode& code, const Trial& trial, uint32_t lane, std::span<const LoadedCode> right) {
  const Inquiry inquiry(code, trial, lane);
  Story story;
  if (const auto diagnosis = inquiry.diagnose(right)) {
    const Culprit& culprit = diagnosis->culprit;
    const Step& step = inquiry.step(culprit.step);
    story.exhibits.push_back({.title = "Where it first goes wrong",
                              .prose = fmt::format("Lane {} first goes wrong at `{}` ({}). {}\n{}", lane, step.text,
                                                   code.kernel.place(step.pc), culprit.reason, diagnosis->method),
                              .listing = inquiry.listing(culprit)});
    if (story.exhibits.back().listing.contains('?'))
      story.exhibits.back().prose += " A value with `?` has undefined bits.";
    story.sites.push_back(site_of(code, step.pc));
    for (const StepIndex index : inquiry.shown_steps(culprit))
      if (index != culprit.step)
        story.sites.push_back(site_of(code, inquiry.step(index).pc));
  }
  if (auto statement = inquiry.junk_statement())
    story.exhibits.push_back(*std::move(statement));
  return story;
}

} // namespace ravel::amdgpu
