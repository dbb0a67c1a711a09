#include "oracles/llvm/evaluator/launch.h"

#include "oracles/llvm/evaluator/decoder.h"
#include "oracles/llvm/evaluator/group.h"
#include "oracles/llvm/evaluator/queries.h"
#include "oracles/llvm/toolchain/module.h"
#include "pipeline/buffers.h"
#include "pipeline/llvm/emit.h"

#include <llvm/IR/Module.h>

#include <cstring>
#include <numeric>

namespace ravel::llvm_ir {
namespace {

using oracles::Outcome;

constexpr size_t slice_bytes = size_t{4} * pipeline::trace_slice_words;

/// How many edges a lane may take. Structurized code may pass through every block between two of the case's steps, and
/// may clear the array in a loop.
uint64_t edge_budget(uint64_t reference_steps, uint64_t blocks) {
  return ((reference_steps + 16) * (blocks + 16)) + (uint64_t{8} * ir::max_array_words);
}

/// A lane may also go round a short loop once for each lane of its wave, at any of the case's steps.
constexpr uint64_t edges_per_wave_lane = 8;

Outcome of_lane(Outcome outcome, uint32_t lane) {
  outcome.lane = lane;
  outcome.detail = fmt::format("lane {}: {}", lane, outcome.detail);
  return outcome;
}

/// Fails if a byte of the output is poison or undef.
Outcome judge_taints(Machine& machine, const Object& buffer) {
  for (size_t byte = 0; byte < buffer.taints.size(); ++byte) {
    const Taint taint = buffer.taints[byte];
    machine.steered |= taint != Taint::None;
    if (level(taint) >= Level::Undef)
      return of_lane(
          oracles::fail(oracles::Kind::Poison,
                        fmt::format("{} reaches the trace", level(taint) == Level::Undef ? "undef" : "poison"),
                        machine.describe(taint)),
          static_cast<uint32_t>(byte / slice_bytes));
  }
  return oracles::pass();
}

/// A launch's two buffers as they start, and the steps that each lane takes in a reference run.
struct Start {
  const ir::Launch& launch;
  std::span<const uint32_t> input;
  /// The start of the output buffer. Zeros follow, up to `output_words`.
  std::span<const uint32_t> output;
  size_t output_words;
  std::span<const uint64_t> steps;
  /// Whether the input holds memory that lanes write.
  bool input_is_written = false;
  /// Whether the case's lanes share memory, which a module that has lost its barriers may not show.
  bool shares = false;
  /// Whether the case has an operation whose result depends on which lanes meet. If not, holding an operation would not
  /// help.
  bool exact = false;
  std::string_view kernel = kernel_name;
};

/// A case with no wave operation has no wave size, and yet a pass may add some, and the width of their ballots then
/// gives the size.
uint32_t wave_size_of(const llvm::Module& module, const ir::Launch& launch) {
  if (launch.wave_size != 0)
    return launch.wave_size;
  const llvm::Function* ballot = module.getFunction("llvm.amdgcn.ballot.i32");
  return ballot && !ballot->use_empty() ? 32 : 64;
}

/// The third argument is only for a kernel that takes its lane's number as an argument.
using Arguments = std::array<Cell, 3>;

Outcome run_in_turn(Machine& machine, const llvm::Function& kernel, Arguments arguments, const Start& start,
                    uint64_t blocks) {
  // Short lanes go first, since an endless one costs its whole budget.
  std::vector<uint32_t> lanes(start.launch.lanes());
  std::iota(lanes.begin(), lanes.end(), 0); // NOLINT(modernize-use-ranges): not in GCC 12
  std::ranges::stable_sort(lanes, {}, [&](uint32_t lane) { return start.steps[lane]; });
  for (const uint32_t lane : lanes) {
    arguments[2].bits = machine.lane.lane = lane;
    const auto finished =
        machine.run(kernel, std::span(arguments).first(kernel.arg_size()), edge_budget(start.steps[lane], blocks));
    if (!finished)
      return of_lane(machine.outcome(finished.error()), lane);
  }
  return oracles::pass();
}

Outcome run_in_step(Machine& machine, const llvm::Function& kernel, Arguments arguments, const Start& start,
                    uint64_t blocks, const Schedule& schedule) {
  ir::Launch& launch = machine.lane.launch;
  launch.wave_size = wave_size_of(*kernel.getParent(), launch);
  for (uint32_t first = 0; first < launch.lanes(); first += launch.lanes_per_group()) {
    forget_group_memory(machine, *kernel.getParent());
    std::vector<PausedLane> lanes;
    for (uint32_t lane = first; lane < first + launch.lanes_per_group(); ++lane) {
      arguments[2].bits = lane;
      const uint64_t budget = edge_budget(start.steps[lane], blocks + (edges_per_wave_lane * launch.wave_size));
      lanes.push_back(machine.start(lane, kernel, std::span(arguments).first(kernel.arg_size()), budget));
    }
    if (const auto end = run_group(machine, std::move(lanes), schedule); !end)
      return of_lane(end.error(), end.error().lane.value_or(first));
  }
  return oracles::pass();
}

oracles::OrOutcome<std::vector<uint32_t>> run_lanes(Machine& machine, const llvm::Function& kernel, const Start& start,
                                                    const Schedule& schedule) {
  machine.lane.launch = start.launch;
  const auto inputs = machine.memory.allocate(Region::Argument, start.input.size_bytes());
  const auto traces = machine.memory.allocate(Region::Argument, start.output_words * 4);
  if (!inputs || !traces)
    return std::unexpected(oracles::undecided("the buffers outgrow the evaluator's memory"));
  for (const auto& [pointer, words] : {std::pair(*inputs, start.input), {*traces, start.output}})
    std::copy_n(reinterpret_cast<const uint8_t*>(words.data()), words.size_bytes(),
                machine.memory[pointer.object].bytes.begin());
  machine.memory[inputs->object].constant = !start.input_is_written;
  uint64_t blocks = 0;
  for (const llvm::Function& function : *kernel.getParent())
    blocks += function.size();

  const Arguments arguments{*inputs, *traces, Cell{}};
  if (is_amdgpu_kernel(kernel))
    describe_launch(machine, kernel, arguments);
  if (Outcome ran = machine.rules.in_step ? run_in_step(machine, kernel, arguments, start, blocks, schedule)
                                          : run_in_turn(machine, kernel, arguments, start, blocks);
      !ran.passed())
    return std::unexpected(std::move(ran));
  const Object& buffer = machine.memory[traces->object];
  if (Outcome defined = judge_taints(machine, buffer); !defined.passed())
    return std::unexpected(std::move(defined));
  std::vector<uint32_t> words(start.output_words);
  std::memcpy(words.data(), buffer.bytes.data(), buffer.bytes.size());
  return words;
}

bool takes_buffers(const llvm::Function& kernel) {
  const size_t count = kernel.arg_size();
  return count >= 2 && kernel.getArg(0)->getType()->isPointerTy() && kernel.getArg(1)->getType()->isPointerTy() &&
         (count == 2 || (count == 3 && kernel.getArg(2)->getType()->isIntegerTy(32)));
}

/// Runs a module with each choice that can matter, until `judge` does not pass what a run has left.
Outcome each_run(const oracles::Artifact& module, const Start& start,
                 const std::function<Outcome(std::vector<uint32_t>)>& judge) {
  const auto parsed = parse(module);
  if (!parsed)
    return parsed.error();
  const llvm::Module& code = (*parsed)->module();
  const llvm::Function* kernel = code.getFunction(start.kernel);
  if (!kernel || kernel->isDeclaration() || !takes_buffers(*kernel))
    return oracles::fail(oracles::Kind::InvalidOutput, "the kernel is gone, or its parameters have changed");
  const bool in_step = start.shares || lanes_interact(code);
  const auto each_choice = [&](const Schedule& schedule) {
    for (const Choice choice : all_choices) {
      Machine machine(code, {.choice = choice, .in_step = in_step});
      auto words = run_lanes(machine, *kernel, start, schedule);
      if (Outcome outcome = words ? judge(*std::move(words)) : words.error(); !outcome.passed() || !machine.steered)
        return outcome;
    }
    return oracles::pass();
  };
  if (!in_step)
    return each_choice({});
  const auto each_order = [&](Holds* holds) {
    const Outcome forwards = each_choice({.holds = holds});
    return forwards.passed() ? each_choice({.backwards = true, .holds = holds}) : forwards;
  };
  return start.exact ? judge_with_holds([&](Holds& holds) { return each_order(&holds); }) : each_order(nullptr);
}

} // namespace

Outcome evaluate_launch(const oracles::Artifact& module, const oracles::Input& input) {
  return evaluate_launch(module, input, kernel_name);
}

Outcome evaluate_launch(const oracles::Artifact& module, const oracles::Input& input, std::string_view kernel) {
  const ir::Launch& launch = input.subject.launch;
  const std::vector<uint32_t> inputs = pipeline::input_buffer(input.subject);
  return each_run(module,
                  {launch,
                   inputs,
                   {},
                   pipeline::trace_buffer_words(launch),
                   input.reference.steps,
                   pipeline::writes_input_buffer(input.subject.program),
                   input.subject.program.shared.words != 0,
                   features_of(input.subject.program).intersects({ir::Feature::ExactWaves}),
                   kernel},
                  [&](const std::vector<uint32_t>& words) {
                    return oracles::compare_traces(input.reference.traces, pipeline::read_traces(words));
                  });
}

oracles::OrOutcome<std::vector<uint32_t>> run_launch(const oracles::Artifact& module, const ir::Launch& launch,
                                                     std::span<const uint32_t> input,
                                                     std::span<const uint32_t> output) {
  constexpr uint64_t lane_steps = 10'000;
  const std::vector steps(launch.lanes(), lane_steps);
  std::optional<std::vector<uint32_t>> left;
  Outcome outcome = each_run(module, {launch, input, output, output.size(), steps}, [&](std::vector<uint32_t> words) {
    if (left && *left != words)
      return oracles::fail(oracles::Kind::Poison, "the result depends on a frozen value");
    left = std::move(words);
    return oracles::pass();
  });
  if (!outcome.passed())
    return std::unexpected(std::move(outcome));
  return *std::move(left);
}

} // namespace ravel::llvm_ir
