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

Outcome judge_traces(Machine& machine, const Object& buffer, std::span<const ir::Trace> expected) {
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
  std::vector<uint32_t> words(buffer.bytes.size() / 4);
  std::memcpy(words.data(), buffer.bytes.data(), buffer.bytes.size());
  return oracles::compare_traces(expected, pipeline::read_traces(words));
}

Outcome run_lanes(Machine& machine, const llvm::Function& kernel, const oracles::Input& input, uint64_t blocks) {
  const ir::Launch& launch = machine.lane.launch = input.subject.launch;
  const std::vector<uint32_t> words = pipeline::input_buffer(input.subject.inputs);
  const auto inputs = machine.memory.allocate(Region::Argument, words.size() * 4);
  const auto traces = machine.memory.allocate(Region::Argument, launch.lanes() * slice_bytes);
  if (!inputs || !traces)
    return oracles::undecided("the buffers outgrow the evaluator's memory");
  std::memcpy(machine.memory[inputs->object].bytes.data(), words.data(), words.size() * 4);
  machine.memory[inputs->object].constant = true;

  std::array arguments{*inputs, *traces, Cell{}};
  if (kernel.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL)
    describe_launch(machine, kernel, arguments);
  // Short lanes go first, since an endless one costs its whole budget.
  std::vector<uint32_t> lanes(launch.lanes());
  std::iota(lanes.begin(), lanes.end(), 0); // NOLINT(modernize-use-ranges): not in GCC 12
  std::ranges::stable_sort(lanes, {}, [&](uint32_t lane) { return input.reference.steps[lane]; });
  for (const uint32_t lane : lanes) {
    arguments[2].bits = machine.lane.lane = lane;
    const auto finished = machine.run(kernel, std::span(arguments).first(kernel.arg_size()),
                                      edge_budget(input.reference.steps[lane], blocks));
    if (!finished)
      return of_lane(machine.outcome(finished.error()), lane);
  }
  return judge_traces(machine, machine.memory[traces->object], input.reference.traces);
}

bool takes_buffers(const llvm::Function& kernel) {
  const size_t count = kernel.arg_size();
  return count >= 2 && kernel.getArg(0)->getType()->isPointerTy() && kernel.getArg(1)->getType()->isPointerTy() &&
         (count == 2 || (count == 3 && kernel.getArg(2)->getType()->isIntegerTy(32)));
}

} // namespace

Outcome evaluate_launch(const oracles::Artifact& module, const oracles::Input& input) {
  const auto parsed = parse(module);
  if (!parsed)
    return parsed.error();
  const llvm::Module& code = (*parsed)->module();
  const llvm::Function* kernel = code.getFunction(kernel_name);
  if (!kernel || kernel->isDeclaration() || !takes_buffers(*kernel))
    return oracles::fail(oracles::Kind::InvalidOutput, "the kernel is gone, or its parameters have changed");

  uint64_t blocks = 0;
  for (const llvm::Function& function : code)
    blocks += function.size();
  for (const Choice choice : all_choices) {
    Machine machine(code, {.choice = choice});
    if (Outcome outcome = run_lanes(machine, *kernel, input, blocks); !outcome.passed() || !machine.steered)
      return outcome;
  }
  return oracles::pass();
}

} // namespace ravel::llvm_ir
