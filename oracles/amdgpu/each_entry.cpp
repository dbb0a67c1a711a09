#include "oracles/amdgpu/each_entry.h"

#include "oracles/amdgpu/arguments.h"
#include "support/replace.h"
#include "support/text.h"

#include <sys/time.h>

#include <deque>

namespace ravel::amdgpu {
namespace {

using oracles::OrOutcome;
using oracles::Outcome;

constexpr size_t max_reasons_in_message = 3;

/// Gives each kernel the CPU time that the check had left, so that a file of many does not look hung.
class RenewedTime {
public:
  RenewedTime() { getitimer(ITIMER_PROF, &left_); }
  void renew() const { setitimer(ITIMER_PROF, &left_, nullptr); }

private:
  itimerval left_{};
};

/// One entry, with a module of its own for the evaluator.
struct Part {
  Entry entry;
  oracles::Request request;
  std::optional<OrOutcome<Reference>> reference;

  std::string title() const { return fmt::format("{} @{}", entry.is_kernel ? "kernel" : "function", entry.name); }
};

/// An entry's reason for not passing. If its IR is undefined, this includes what makes it so.
std::string reason_in(const Outcome& outcome) {
  if (outcome.failed())
    return "fails: " + outcome.message;
  const std::string cause = first_line(outcome.detail);
  return outcome.message.contains("own IR is undefined") && !cause.empty()
             ? fmt::format("{} ({})", outcome.message, cause)
             : outcome.message;
}

/// Counts the reasons of the outcomes that do not pass, and lists the commonest few, as in
/// `for 3, REASON; for 1, REASON`.
std::string ranked_reasons(std::span<const Outcome> outcomes) {
  std::vector<std::pair<std::string, size_t>> counts;
  for (const Outcome& outcome : outcomes) {
    if (outcome.passed())
      continue;
    auto known = std::ranges::find(counts, outcome.message, &std::pair<std::string, size_t>::first);
    ++(known != counts.end() ? *known : counts.emplace_back(outcome.message, 0)).second;
  }
  std::ranges::stable_sort(counts, std::greater(), &std::pair<std::string, size_t>::second);
  std::vector<std::string> parts;
  for (const auto& [reason, count] : std::span(counts).first(std::min(counts.size(), max_reasons_in_message)))
    parts.push_back(fmt::format("for {}, {}", count, reason));
  return join(parts, "; ") + (counts.size() > parts.size() ? "; and more" : "");
}

class EachEntry {
public:
  EachEntry(const oracles::Request& request, std::vector<Entry> entries, std::span<const std::string> modules,
            Machine& machine, const Chip& chip)
      : machine_(machine), chip_(chip), stands_in_(request.settings.at("only") == "run") {
    for (size_t n = 0; n < entries.size(); ++n) {
      Part& part = parts_.emplace_back(std::move(entries[n]),
                                       oracles::Request{.settings = request.settings, .log = request.log});
      part.request.input = modules.empty()
                               ? request.input
                               : oracles::Input::from_bytes(oracles::Format::LlvmText, modules[n], request.input.name);
      part.request.settings["kernel"] = part.entry.kernel;
    }
  }

  /// The module passes if no entry fails, and at least one passes.
  Outcome evaluate(const oracles::Artifact& module) {
    const std::vector<Outcome> outcomes = judge_all([&](const Reference& one) { return one.evaluate(module); });
    const auto failure = std::ranges::find_if(outcomes, &Outcome::is_fault);
    if (failure != outcomes.end())
      return *failure;
    return std::ranges::any_of(outcomes, &Outcome::passed) ? oracles::pass() : outcomes.front();
  }

  /// Once an entry has failed, all that follows is about that failure, and so about that entry alone.
  Outcome execute(const std::string& object, bool logged) {
    const bool is_known_to_fail = failing_ != nullptr;
    const std::vector<Outcome> outcomes = judge_all([&](const Reference& one) { return one.execute(object, logged); });
    if (is_known_to_fail)
      return outcomes.front();
    const auto failure = std::ranges::find_if(outcomes, &Outcome::is_fault);
    if (failure != outcomes.end())
      failing_ = &parts_[failure - outcomes.begin()];
    if (parts_.size() == 1)
      return alone(outcomes.front());

    Outcome whole = failing_ ? *failure : summary(outcomes);
    for (size_t n = 0; n < parts_.size(); ++n)
      if (!outcomes[n].passed())
        whole.detail +=
            fmt::format("{}{}: {}", whole.detail.empty() ? "" : "\n", parts_[n].title(), reason_in(outcomes[n]));
    return whole;
  }

  /// The reference of the entry that a code object gets wrong, or else of the first entry that can be run.
  const Reference* about(const std::string* object) {
    if (object && !failing_ && parts_.size() > 1)
      execute(*object, false);
    if (failing_)
      return &*reference_of(*failing_);
    const auto first = std::ranges::find_if(parts_, [&](Part& part) { return reference_of(part).has_value(); });
    return first == parts_.end() ? nullptr : &*reference_of(*first);
  }

  std::string describe() {
    if (!failing_ && parts_.size() > 1)
      return "Ravel calls each kernel with made-up arguments, which `ravel check` prints for the one that fails.";
    const Reference* one = about(nullptr);
    return one ? one->describe() : "";
  }

private:
  const OrOutcome<Reference>& reference_of(Part& part) {
    if (!part.reference)
      part.reference = part.entry.obstacle.empty() ? user_reference(part.request, machine_, chip_)
                                                   : std::unexpected(oracles::undecided(part.entry.obstacle));
    return *part.reference;
  }

  std::vector<Outcome> judge_all(const std::function<Outcome(const Reference&)>& judge) {
    const RenewedTime time;
    std::vector<Outcome> outcomes;
    for (Part& part : parts_) {
      if (failing_ && failing_ != &part)
        continue;
      const OrOutcome<Reference>& reference = reference_of(part);
      Outcome& outcome = outcomes.emplace_back(reference ? judge(*reference) : reference.error());
      if (parts_.size() == 1)
        break;
      for (const std::string_view before : {"with ", "with completed=only,"})
        outcome.detail = replace_all(outcome.detail, fmt::format("{}launch=", before),
                                     fmt::format("{}kernel={},launch=", before, part.entry.name));
      // A reference holds the kernel's expected results, which take much memory, so it is dropped unless it has failed.
      if (!failing_ && !outcome.is_fault())
        part.reference.reset();
      time.renew();
    }
    return outcomes;
  }

  std::string place() const { return fmt::format("on {}{}", chip_.name, stands_in_ ? ", compiled for HSA" : ""); }

  Outcome alone(Outcome outcome) const {
    if (const Part& part = parts_.front(); outcome.passed() && (stands_in_ || part.entry.kernel != part.entry.name))
      outcome.message =
          fmt::format("{} agrees {}{}{}", part.title(), place(), outcome.message.empty() ? "" : "; ", outcome.message);
    return outcome;
  }

  Outcome summary(std::span<const Outcome> outcomes) const {
    const bool all_kernels = std::ranges::all_of(parts_, [](const Part& part) { return part.entry.is_kernel; });
    const char* noun = all_kernels ? "kernels" : "functions";
    const auto passed = static_cast<size_t>(std::ranges::count_if(outcomes, &Outcome::passed));
    if (passed < outcomes.size())
      return oracles::undecided(
          fmt::format("{} of {} {} agree {}; {}", passed, outcomes.size(), noun, place(), ranked_reasons(outcomes)));
    Outcome whole{.message = fmt::format("all {} {} agree {}", passed, noun, place())};
    for (const Outcome& outcome : outcomes)
      if (const auto& own = outcome.facts.coverage) {
        const oracles::Coverage sum = whole.facts.coverage.value_or(oracles::Coverage{});
        whole.facts.coverage = {sum.blocks_run + own->blocks_run, sum.blocks + own->blocks};
      }
    return whole;
  }

  Machine& machine_;
  const Chip& chip_;
  bool stands_in_;
  /// This is a deque because references point into the parts.
  std::deque<Part> parts_;
  Part* failing_ = nullptr;
};

} // namespace

OrOutcome<Reference> entries_reference(const oracles::Request& request, std::vector<Entry> entries, Machine& machine,
                                       const Chip& chip) {
  std::vector<std::string> modules;
  if (entries.size() > 1) {
    RAVEL_LET(slices, slice(*request.input.artifact(), entries));
    modules = std::move(slices);
  }
  const auto each = std::make_shared<EachEntry>(request, std::move(entries), modules, machine, chip);
  return Reference{
      .evaluate = [each](const oracles::Artifact& module) { return each->evaluate(module); },
      .execute = [each](const std::string& object, bool logged) { return each->execute(object, logged); },
      .describe = [each] { return each->describe(); },
      .failing_trial =
          [each](const std::string& object) {
            const Reference* one = each->about(&object);
            return one ? one->failing_trial(object) : std::nullopt;
          },
      .sample =
          [each](const std::string& object) {
            const Reference* one = each->about(&object);
            return one ? one->sample(object) : std::nullopt;
          },
  };
}

OrOutcome<Reference> kernels_reference(const oracles::Request& request, Machine& machine, const Chip& chip) {
  auto entries = kernel_entries(*request.input.artifact(), request.settings);
  if (!entries)
    return std::unexpected(oracles::undecided(entries.error().message));
  return entries_reference(request, *std::move(entries), machine, chip);
}

Result<> admit_calls(const oracles::Artifact& module, std::span<const Entry> entries, oracles::Settings settings) {
  if (settings.at("launch").empty() && settings.at("args").empty())
    return {};
  const auto functions = llvm_ir::signatures(module);
  for (const Entry& entry : entries)
    if (functions && entry.obstacle.empty()) {
      settings["kernel"] = entry.kernel;
      RAVEL_TRY(make_calls(module, *functions, settings));
    }
  return {};
}

} // namespace ravel::amdgpu
