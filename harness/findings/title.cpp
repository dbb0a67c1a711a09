#include "harness/findings/title.h"

#include "ir/shapes.h"
#include "oracles/triage/signature.h"
#include "support/text.h"

#include <algorithm>
#include <regex>

namespace ravel::harness {
namespace {

using enum ir::Shape;
using oracles::Kind;

constexpr size_t max_quoted_bytes = 90;
constexpr size_t max_triggers = 2;

struct Trigger {
  ir::Shape shape;
  /// How a title names the shape. For a yield, the oracle supplies the words.
  std::string_view words;
  /// The shapes that go without saying once this one is named.
  ir::ShapeSet implies;
};

/// The triggers, with the rarest first. A reduced case has few shapes that its failure does not need.
constexpr Trigger triggers[] = {
    {LateI1Argument, "an i1 argument that is passed on the stack", {Call, ManyArguments}},
    {ManyLiveValues, "many live values"},
    {Recursion, "a recursive call", {Call}},
    {IndirectCall, "an indirect call", {Call}},
    {LatchToTwoEntries,
     "an irreducible cycle whose latch branches to two entries",
     {Irreducible, Loop, NestedLoop, SelfLoop}},
    {Irreducible, "an irreducible cycle", {Loop, NestedLoop, SelfLoop, SharedHeader}},
    {CrossedArms, "a branch from one arm of a selection to the other"},
    {UnreachableBlock, "an unreachable block"},
    {InfiniteLoop, "an endless loop that is never entered", {Loop, SelfLoop}},
    {SharedHeader, "a loop with two back edges", {Loop, SelfLoop, NestedLoop}},
    {UniformAfterDivergentLoop,
     "a uniform value that is used after a divergent loop",
     {Loop, SelfLoop, DivergentBranch, ReadAfterDivergentLoop}},
    {ReadAfterDivergentLoop, "a loaded value that is used after a divergent loop", {Loop, SelfLoop, DivergentBranch}},
    {DuplicateEdge, "a branch with both edges to one block"},
    {Yield, ""},
    {Switch, "a switch"},
    {NestedLoop, "nested loops", {Loop, SelfLoop}},
    {DeadEnd, "a path to unreachable"},
    {Loop, "a loop"},
    {Array, "a private array"},
    {Call, "a call"},
    {DivergentBranch, "a divergent branch"},
    {SeveralReturns, "several returns"},
    {I64, "a 64-bit value"},
};

struct ShapeRule {
  ir::Shape shape;
  std::string_view in_llvm;
  std::string_view in_spirv;
};

constexpr ShapeRule shape_rules[] = {
    {Irreducible, "A cycle may have several entries: LLVM IR does not ask for a reducible graph."},
    {UnreachableBlock, "A block that no path reaches is valid, and may branch to blocks that run.",
     "A block that no path reaches is valid. Section 2.11 of the specification binds only blocks that are structurally "
     "reachable, which counts merge and continue declarations as edges."},
    {InfiniteLoop, "A loop with no exit is valid, and these values never enter it.",
     "A loop with no exit is valid, and no invocation enters it on these buffers."},
    {DeadEnd, "`unreachable` is undefined only if it is reached, and these values do not reach it.",
     "`OpUnreachable` is undefined only if it is reached, and no invocation reaches it."},
    {DuplicateEdge, "Both edges of a branch may lead to one block.",
     "Before SPIR-V 1.6, both labels of an `OpBranchConditional` may be the same."},
    {CrossedArms, "",
     "One arm of a selection may branch to the other: both are within the selection construct, and no "
     "rule of section 2.11.3 forbids that edge."},
};

bool is_spirv(const FindingFiles& files) {
  const ir::Settings& settings = files.finding.selection.choice.settings;
  return settings.contains("spirv");
}

/// The case's shapes that are left once Ravel has lowered the case for the target.
ir::ShapeSet shapes_seen(const FindingFiles& files) {
  const std::optional<ir::Case> subject = files.reduced.parsed_case();
  ir::ShapeSet seen;
  if (!subject || !ir::verify(*subject))
    return seen;
  for (const ir::Shape shape : shapes_of(*subject).list())
    seen.insert_if(!is_spirv(files) || (shape != Irreducible && shape != LatchToTwoEntries && shape != SharedHeader),
                   shape);
  return seen;
}

/// The names of the case's ops, if they are few. They stand as the trigger of a case that has no notable control flow.
std::string operations_in(const FindingFiles& files) {
  const std::optional<ir::Case> subject = files.reduced.parsed_case();
  constexpr ir::Op plumbing[] = {ir::Op::Copy, ir::Op::Trunc, ir::Op::ZExt};
  std::set<std::string> names;
  if (subject)
    for (const ir::Function& function : subject->program.functions)
      for (const ir::Block& block : function.blocks)
        for (const ir::Instruction& instruction : block.instructions)
          if (!instruction.operands.empty() && !instruction.results.empty() &&
              std::ranges::count(plumbing, instruction.op) == 0)
            names.emplace(ir::info(instruction.op).name);
  return names.size() > 3 ? "" : join(std::vector(names.begin(), names.end()), ", ");
}

std::string trigger_of(const FindingFiles& files, const oracles::OracleInfo& info) {
  const bool has_barriers =
      std::ranges::count(files.finding.selection.choice.settings, ir::Settings::value_type("yield", "barrier")) != 0;
  const std::string_view yield = has_barriers ? std::string_view("a barrier") : info.yield_words;
  const ir::ShapeSet shapes = shapes_seen(files);
  ir::ShapeSet said;
  std::vector<std::string> parts;
  for (const Trigger& trigger : triggers)
    if (shapes.contains(trigger.shape) && !said.contains(trigger.shape) && parts.size() < max_triggers) {
      parts.emplace_back(trigger.shape == Yield ? yield : trigger.words);
      said.insert(trigger.implies);
    }
  return parts.empty() ? operations_in(files) : join(parts, " and ");
}

/// A tool's message in its own words, without the names and the operands that belong to one input.
std::string excerpt_of(std::string_view message) {
  static const std::regex label(R"(^(LLVM ERROR|error|\*\*\* Bad machine code): *| \*\*\*$| \(in function.*)");
  static const std::regex instruction(R"(%\d+:\S+ = (\w+).*)");
  static const std::regex name(R"('?\d+\[%[^\]]*\]'?|%[\w.]+)");
  std::string text(message.substr(0, 4 * max_quoted_bytes));
  text = std::regex_replace(std::regex_replace(std::regex_replace(text, label, ""), instruction, "$1"), name, "%N");
  return text.size() <= max_quoted_bytes ? text : text.substr(0, text.rfind(' ', max_quoted_bytes)) + " ...";
}

std::string symptom_of(const oracles::Outcome& outcome, const std::string& pass) {
  const auto by = [&](std::string_view word) { return pass.empty() ? "" : fmt::format(" {} {}", word, pass); };
  if (outcome.timed_out)
    return "hang" + by("in");
  switch (outcome.kind) {
  case Kind::Crash:
    return fmt::format("crash{} ({})", by("in"), excerpt_of(outcome.message));
  case Kind::InvalidOutput:
    return fmt::format("invalid output{} ({})", by("from"),
                       outcome.facts.rule.empty() ? excerpt_of(outcome.message)
                                                  : "breaks the rule " + outcome.facts.rule);
  case Kind::VerdictMismatch:
    return excerpt_of(outcome.message);
  case Kind::Leak:
    return "leak" + by("from");
  default:
    return "wrong code" + by("from");
  }
}

} // namespace

std::string title_of(const FindingFiles& files, const oracles::OracleInfo& info) {
  const oracles::Outcome& outcome = files.finding.outcome;
  const std::string project =
      files.finding.internal() ? "Ravel" : triage::blamed_projects(files.original.release.project, outcome);
  // Where no pass can be named, the blame is often the oracle's last step, which the component says better.
  const bool says_nothing = outcome.blame == info.name || outcome.blame == "driver" || outcome.blame == "spirv" ||
                            !outcome.facts.suspects.empty() || lower_case(project) == outcome.blame;
  std::string symptom = symptom_of(outcome, says_nothing ? "" : outcome.blame);
  std::string_view component = info.component;
  if (symptom.starts_with(info.component + ' ') || files.finding.internal())
    component = {};
  std::string title = fmt::format("{}: {}", trim(fmt::format("{} {}", project, component)), symptom);
  if (const std::string trigger = trigger_of(files, info); !trigger.empty() && outcome.kind != Kind::VerdictMismatch)
    title += " on input with " + trigger;
  return title;
}

std::vector<std::string_view> rules_for_shapes(const FindingFiles& files) {
  const ir::ShapeSet shapes = shapes_seen(files);
  const bool in_llvm = files.finding.reproducer_file.ends_with(".ll");
  std::vector<std::string_view> rules;
  // The rules are about control-flow graphs, so they do not apply to source code, from which the front end makes its
  // own.
  if (files.finding.reproducer_file.ends_with(".comp"))
    return rules;
  for (const ShapeRule& rule : shape_rules)
    if (const std::string_view words = in_llvm           ? rule.in_llvm
                                       : is_spirv(files) ? rule.in_spirv
                                                         : "";
        shapes.contains(rule.shape) && !words.empty())
      rules.push_back(words);
  return rules;
}

} // namespace ravel::harness
