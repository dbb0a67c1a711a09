#include "oracles/vm/oracle.h"

#include "oracles/activity.h"
#include "oracles/stages/case_stages.h"
#include "oracles/vm/schedule.h"
#include "pipeline/vm/compile.h"
#include "pipeline/vm/file.h"
#include "pipeline/vm/lift.h"
#include "pipeline/vm/text.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::oracles {
namespace {

using vm::Expectation;
using vm::Module;
using vm::State;

struct ModuleArtifact final : Artifact {
  explicit ModuleArtifact(Module held) : module(std::move(held)) {}
  Format format() const override { return Format::Bytecode; }
  std::string bytes() const override { return vm::encode(module); }
  std::string text() const override { return vm::disassemble(module); }

  Module module;
};

/// Judges the module in an artifact, which may also be plain bytes.
Outcome with_module(const Artifact& artifact, const std::function<Outcome(const Module&)>& judge) {
  if (const auto* held = dynamic_cast<const ModuleArtifact*>(&artifact))
    return judge(held->module);
  const auto module = vm::load(artifact.bytes());
  return module ? judge(*module) : fail(Kind::InvalidOutput, module.error().message);
}

Outcome blaming(std::string_view part, Outcome outcome) {
  outcome.blame = part;
  return outcome;
}

Outcome check_round_trips(const Module& module) {
  if (const auto decoded = vm::decode(vm::encode(module)); !decoded || *decoded != module)
    return blaming("encode", fail(Kind::InvalidOutput, "a module does not come back from its file"));
  if (const auto assembled = vm::assemble(vm::disassemble(module)); !assembled || *assembled != module)
    return blaming("disassemble", fail(Kind::InvalidOutput, "a module does not come back from its text"));
  return pass();
}

Outcome run_module(const Module& module, const vm::Executable& executable, std::span<const Expectation> lanes,
                   const Request& request) {
  if (request.settings.at("round_trip") == "yes")
    if (Outcome outcome = check_round_trips(module); !outcome.passed())
      return outcome;
  const auto number = [&](const char* key) { return parse_unsigned(request.settings.at(key)).value(); };
  vm::Heap heap;
  return vm::run_fibers(executable, heap, lanes,
                        {number("schedule"), static_cast<uint32_t>(number("fibers")), request.log});
}

/// The lifted case of a verified module, which must be valid and read nothing unset.
OrOutcome<ir::Case> checked_lift(const Module& module) {
  ir::Case lifted = vm::lift(module);
  if (const auto verified = ir::verify(lifted); !verified)
    return std::unexpected(blaming("lift", fail(Kind::InvalidOutput, ir::to_string(lifted.program, verified.error()))));
  for (const ir::Function& function : lifted.program.functions)
    if (std::ranges::count(function.blocks[ir::entry_block].instructions, ir::Op::Poison, &ir::Instruction::op) != 0)
      return std::unexpected(
          blaming("verifier", fail(Kind::VerdictMismatch, "the verifier accepts a read of an unset register")));
  return lifted;
}

std::vector<Expectation> expect_of_compiled(const Input& input, uint32_t largest_frame) {
  const Activity activity(Owner::Ravel, "live references");
  auto references = vm::live_references_at_yields(input.subject, input.reference.traces);
  std::vector<Expectation> lanes;
  lanes.reserve(references.size());
  for (size_t lane = 0; lane < references.size(); ++lane)
    lanes.push_back({input.reference.steps[lane] * vm::max_expansion(largest_frame), State::Finished,
                     input.reference.traces[lane], std::move(references[lane])});
  return lanes;
}

/// A lane that does not finish in the lifted case must stop on the VM too, and for the same reason.
std::vector<Expectation> expect_of_lifted(const ir::Case& lifted) {
  using Reason = ir::Stop::Reason;
  const Activity activity(Owner::Ravel, "interpreter");
  // The interpreter looks at its budget only where a block ends, so the VM is given room to run that much further.
  constexpr uint64_t enough = ir::max_steps + (uint64_t{ir::max_call_depth} * vm::max_instructions);
  constexpr uint64_t too_few = (ir::max_steps - 1) / 2;
  std::vector<Expectation> lanes;
  for (uint32_t lane = 0; lane < lifted.launch.lanes(); ++lane) {
    auto run = ir::run_lane(lifted, lane);
    if (run)
      lanes.push_back({run->steps, State::Finished, std::move(run->trace)});
    else if (run.error().reason == Reason::Steps)
      lanes.push_back({too_few, State::OutOfSteps});
    else if (run.error().reason == Reason::Unreachable)
      lanes.push_back({enough, State::Trapped});
    else
      lanes.push_back({enough, run.error().reason == Reason::CallDepth ? State::OutOfStack : State::OutOfTrace});
  }
  return lanes;
}

Outcome run_compiled(const Module& module, const Request& request) {
  const auto executable = vm::Executable::create(module);
  if (!executable)
    return fail(Kind::InvalidOutput, executable.error().message);
  return run_module(module, *executable, expect_of_compiled(request.input, executable->largest_frame()), request);
}

/// Judges compiled code without the VM, by interpreting its lifted case.
Outcome evaluate_compiled(const Module& module, const Input& input) {
  const auto executable = vm::Executable::create(module);
  if (!executable)
    return fail(Kind::InvalidOutput, executable.error().message);
  const auto lifted = checked_lift(module);
  if (!lifted)
    return lifted.error();
  const uint64_t steps = std::ranges::max(input.reference.steps) * vm::max_expansion(executable->largest_frame());
  const auto run = ir::run(*lifted, {.step_budget = (2 * steps) + 1});
  if (!run)
    return fail(kind_of(run.error().reason), ir::to_violation(run.error()).message);
  return compare_traces(input.reference.traces, run->traces);
}

Outcome run_file(const Artifact& file, const Request& request) {
  const auto module = vm::load(file.bytes());
  const auto executable = module ? vm::Executable::create(*module) : std::unexpected(module.error());
  if (!executable)
    return {.message = "rejected: " + executable.error().message};
  const auto lifted = checked_lift(*module);
  return lifted ? run_module(*module, *executable, expect_of_lifted(*lifted), request) : lifted.error();
}

OrOutcome<ArtifactPtr> compile(ArtifactPtr input) { // NOLINT(performance-unnecessary-value-param): a stage's signature
  auto module = vm::compile(as_case(*input));
  if (!module)
    return std::unexpected(skipped(module.error().message));
  return std::make_unique<ModuleArtifact>(*std::move(module));
}

/// Lets `ravel emit` disassemble a file. One that does not load is left for the execution to reject.
OrOutcome<ArtifactPtr> parse(ArtifactPtr input) {
  auto module = vm::load(input->bytes());
  if (!module)
    return input;
  return std::make_unique<ModuleArtifact>(*std::move(module));
}

class VmOracle final : public Oracle {
public:
  std::string version() const override { return "in-tree"; }

  Source source(const Settings& settings) const override {
    return settings.at("input") == "bytecode" ? Source::Bytecode : Source::Graph;
  }

  Result<> admit(const Request& request) override {
    if (request.input.format == Format::Bytecode)
      RAVEL_TRY(vm::load_verified(request.input.bytes, request.input.name));
    return {};
  }

  OrOutcome<Plan> plan(const Request& request) override {
    if (request.input.format == Format::Bytecode)
      return Plan{{{.name = vm::compile_stage, .owner = Owner::Target, .transform = parse}},
                  {"vm", Owner::Target, [&request](const Artifact& file) { return run_file(file, request); }}};

    const auto evaluate = [&request](const Artifact& output) {
      return with_module(output, [&](const Module& module) { return evaluate_compiled(module, request.input); });
    };
    const auto run = [&request](const Artifact& output) {
      return with_module(output, [&](const Module& module) { return run_compiled(module, request); });
    };
    return Plan{{{.name = vm::compile_stage, .owner = Owner::Target, .transform = compile, .evaluate = evaluate}},
                {"vm", Owner::Target, run}};
  }
};

} // namespace

OracleInfo vm_oracle() {
  return {.name = "vm",
          .summary = "the in-tree bytecode compiler, verifier and VM",
          .settings = {{.name = "input",
                        .help = "what a campaign generates: cases to compile, or bytecode that is valid or nearly so",
                        .values = {"case", "bytecode"},
                        .fallback = "case",
                        .weights = {3, 1}},
                       {.name = "fibers",
                        .help = "how many lanes are interleaved at once",
                        .values = {"1", "4", "16", "64"},
                        .fallback = "16"},
                       {.name = "schedule",
                        .help = "the seed that picks the next fiber, and the yields at which fibers are destroyed",
                        .values = {"0", "1", "2", "3", "4", "5", "6", "7"},
                        .fallback = "0"},
                       {.name = "round_trip",
                        .help = "whether the module must also come back unchanged from its file and from its text",
                        .values = {"no", "yes"},
                        .fallback = "yes",
                        .weights = {7, 1}}},
          .formats = {Format::Bytecode},
          .open = [](const Tools&) -> Result<std::unique_ptr<Oracle>> { return std::make_unique<VmOracle>(); },
          .time_share = 1,
          .emits_by_default = {"bytecode"}};
}

} // namespace ravel::oracles
