#include "oracles/llvm/evaluator/launch.h"

#include "oracles/llvm/evaluator/decoder.h"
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

/// Structurized code may pass every block between two of the case's steps, and may clear the array in a loop.
uint64_t edge_budget(uint64_t reference_steps, uint64_t blocks) {
  return ((reference_steps + 16) * (blocks + 16)) + (uint64_t{8} * ir::max_array_words);
}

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
  /// Zeros follow, up to `output_words`.
  std::span<const uint32_t> output;
  size_t output_words;
  std::span<const uint64_t> steps;
  /// Whether the input holds the lanes' global memory.
  bool input_is_written = false;
};

oracles::OrOutcome<std::vector<uint32_t>> run_lanes(Machine& machine, const llvm::Function& kernel,
                                                    const Start& start) {
  const ir::Launch& launch = machine.lane.launch = start.launch;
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

  std::array arguments{*inputs, *traces, Cell{}};
  if (kernel.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL)
    describe_launch(machine, kernel, arguments);
  // Short lanes go first, since an endless one costs its whole budget.
  std::vector<uint32_t> lanes(launch.lanes());
  std::iota(lanes.begin(), lanes.end(), 0); // NOLINT(modernize-use-ranges): not in GCC 12
  std::ranges::stable_sort(lanes, {}, [&](uint32_t lane) { return start.steps[lane]; });
  for (const uint32_t lane : lanes) {
    arguments[2].bits = machine.lane.lane = lane;
    const auto finished =
        machine.run(kernel, std::span(arguments).first(kernel.arg_size()), edge_budget(start.steps[lane], blocks));
    if (!finished)
      return std::unexpected(of_lane(machine.outcome(finished.error()), lane));
  }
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
  const llvm::Function* kernel = code.getFunction(kernel_name);
  if (!kernel || kernel->isDeclaration() || !takes_buffers(*kernel))
    return oracles::fail(oracles::Kind::InvalidOutput, "the kernel is gone, or its parameters have changed");
  for (const Choice choice : all_choices) {
    Machine machine(code, {.choice = choice});
    auto words = run_lanes(machine, *kernel, start);
    if (Outcome outcome = words ? judge(*std::move(words)) : words.error(); !outcome.passed() || !machine.steered)
      return outcome;
  }
  return oracles::pass();
}

} // namespace

Outcome evaluate_launch(const oracles::Artifact& module, const oracles::Input& input) {
  const ir::Launch& launch = input.subject.launch;
  const std::vector<uint32_t> inputs = pipeline::input_buffer(input.subject);
  return each_run(module,
                  {launch,
                   inputs,
                   {},
                   pipeline::trace_buffer_words(launch),
                   input.reference.steps,
                   input.subject.program.global_words != 0},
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
