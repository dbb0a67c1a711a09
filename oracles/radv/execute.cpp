#include "oracles/radv/execute.h"

#include "oracles/emulator/radv_launcher.h"
#include "oracles/radv/listing.h"
#include "oracles/spirv/tools/amber.h"
#include "oracles/spirv/tools/shader_run.h"
#include "oracles/spirv/tools/toolchain.h"
#include "pipeline/buffers.h"

#include <cstring>

namespace ravel::radv {
namespace {

using amdgpu::ShaderInputs;
using oracles::Outcome;
using Buffers = std::vector<std::vector<uint32_t>>;

/// `expected` gives what the buffers must hold in the end, with no words for one that is not judged.
amdgpu::Dispatch dispatch_of(const ir::Launch& launch, const Buffers& buffers, std::vector<uint64_t> steps,
                             amdgpu::Promises promises, std::function<Buffers()> expected) {
  amdgpu::Dispatch dispatch{.launch = launch, .steps = std::move(steps), .promises = promises};
  dispatch.corrected = [expected = std::move(expected)](std::vector<amdgpu::Buffer> left) {
    const Buffers right = expected();
    for (size_t n = 0; n < right.size(); ++n)
      if (!right[n].empty())
        left[n].bytes = spirv::bytes_of(right[n]);
    return left;
  };
  for (const std::vector<uint32_t>& words : buffers)
    dispatch.buffers.push_back({amdgpu::binding_address(dispatch.buffers.size()), spirv::bytes_of(words)});
  return dispatch;
}

bool reads(const spirv::Module& module, spv::BuiltIn wanted) {
  return std::ranges::any_of(module.globals(), [&](const spirv::Instruction& instruction) {
    return instruction.opcode == spv::Op::OpDecorate && instruction.operands.size() == 3 &&
           spv::Decoration{instruction.operands[1]} == spv::Decoration::BuiltIn &&
           spv::BuiltIn{instruction.operands[2]} == wanted;
  });
}

/// ACO flushes denormals of 32 bits and keeps the others, unless the module asks for something else.
amdgpu::FloatMode float_mode(const spirv::Module& module) {
  using amdgpu::FloatMode;
  FloatMode mode{FloatMode::keep_other_denormals | FloatMode::clamps_nan};
  for (const spirv::Instruction& instruction : module.globals()) {
    if (instruction.opcode != spv::Op::OpExecutionMode || instruction.operands.size() != 3)
      continue;
    const spv::ExecutionMode asked{instruction.operands[1]};
    const bool single = instruction.operands[2] == 32;
    if (asked == spv::ExecutionMode::DenormPreserve && single)
      mode.bits |= FloatMode::keep_single_denormals;
    else if (asked == spv::ExecutionMode::DenormFlushToZero && !single)
      mode.bits &= ~FloatMode::keep_other_denormals;
    else if (asked == spv::ExecutionMode::RoundingModeRTZ)
      mode.bits |= single ? FloatMode::truncate_singles : FloatMode::truncate_others;
  }
  return mode;
}

/// Each choice of inputs that fills the shader's input registers, the likeliest first.
std::vector<ShaderInputs> fitting_inputs(const Shader& shader, const Family& family, const spirv::Module& module) {
  using enum ShaderInputs::GroupCount;
  enum : uint8_t { Z = 1, Y = 2, X = 4, Info = 8, Count = 16, Set = 32, All = 63 };
  // From gfx12 on, the ids take no SGPRs.
  const uint32_t possible =
      All & ~(family.chip.generation >= 12 ? X | Y | Z : 0) & ~(reads(module, spv::BuiltIn::NumWorkgroups) ? 0 : Count);
  std::vector<ShaderInputs> fitting;
  for (int32_t used = All; used >= 0; --used) {
    const ShaderInputs inputs{.scratch_base = shader.has_scratch_base,
                              .descriptor_set = (used & Set) != 0,
                              .group_count = (used & Count) == 0     ? Absent
                                             : family.count_by_value ? ByValue
                                                                     : ByAddress,
                              .group_id = {(used & X) != 0, (used & Y) != 0, (used & Z) != 0},
                              .group_info = (used & Info) != 0};
    if ((used & ~possible) == 0 && inputs.registers(family.chip) == shader.input_sgprs)
      fitting.push_back(inputs);
  }
  return fitting;
}

Outcome run_with_inputs(amdgpu::Machine& machine, const amdgpu::Kernel& kernel, const Trial& trial) {
  amdgpu::Dispatch dispatch = trial.dispatch;
  return machine.check(kernel, dispatch, [&](const amdgpu::Completion& completion) {
    Buffers buffers;
    for (const amdgpu::Buffer& buffer : completion.buffers)
      std::memcpy(buffers.emplace_back(buffer.bytes.size() / 4).data(), buffer.bytes.data(), buffer.bytes.size());
    return trial.judge(buffers);
  });
}

} // namespace

Trial trial_of_case(const oracles::Input& input) {
  const auto expected = [&input] { return Buffers{{}, pipeline::trace_buffer(input.reference.traces)}; };
  return {dispatch_of(input.subject.launch, spirv::run_of(input.subject).buffers, input.reference.steps,
                      amdgpu::all_promises, expected),
          [&traces = input.reference.traces](std::span<const std::vector<uint32_t>> buffers) {
            const Outcome outcome = oracles::compare_traces(traces, pipeline::read_traces(buffers[1]));
            return outcome.passed() ? spirv::compare_buffer({0, 1}, pipeline::trace_buffer(traces), buffers[1])
                                    : outcome;
          }};
}

oracles::OrOutcome<Trial> trial_of_file(const spirv::Module& module, const spirv::ShaderRun& run) {
  ir::Launch launch{.group_count = run.group_count};
  const auto is_size = [](const spirv::Instruction& instruction) {
    return instruction.opcode == spv::Op::OpExecutionMode && instruction.operands.size() == 5 &&
           spv::ExecutionMode{instruction.operands[1]} == spv::ExecutionMode::LocalSize;
  };
  const auto size = std::ranges::find_if(module.globals(), is_size);
  if (size == module.globals().end() || run.buffers.size() > 2)
    return std::unexpected(oracles::undecided("radv takes a shader with a LocalSize and at most two buffers"));
  std::copy_n(size->operands.begin() + 2, 3, launch.group_size.begin());

  // A block counts as all its instructions, which the longest block bounds.
  size_t longest = 1;
  for (const spirv::Function& function : module.functions())
    for (const spirv::Block& block : function.blocks)
      longest = std::max(longest, block.instructions.size());
  std::map<uint32_t, uint64_t> blocks;
  RAVEL_LET(expected, expected_run(module, run, [&](uint32_t lane, spirv::Id /*label*/) { ++blocks[lane]; }));
  std::vector<uint64_t> steps(launch.lanes());
  for (const auto& [lane, count] : blocks)
    steps[lane % steps.size()] += count * longest;
  return Trial{dispatch_of(launch, run.buffers, std::move(steps), {}, [expected] { return expected.buffers; }),
               [expected](std::span<const std::vector<uint32_t>> buffers) {
                 Outcome outcome;
                 for (uint32_t n = 0; n < expected.buffers.size() && !outcome.failed(); ++n)
                   if (Outcome compared = compare_buffer(expected, n, buffers[n]); !compared.passed())
                     outcome = std::move(compared);
                 return outcome;
               }};
}

Outcome execute(amdgpu::Machine& machine, std::string_view output, const Family& family, const spirv::Module& module,
                const Trial& trial) {
  auto shader = read_shader(output, family.chip);
  if (!shader)
    return oracles::undecided(shader.error().message);
  shader->kernel.allocation.mode = float_mode(module);
  std::optional<Outcome> first;
  for (const ShaderInputs& inputs : fitting_inputs(*shader, family, module)) {
    shader->kernel.launcher = std::make_shared<amdgpu::RadvLauncher>(inputs);
    Outcome outcome = run_with_inputs(machine, shader->kernel, trial);
    if (!outcome.failed())
      return outcome;
    if (!first)
      first = std::move(outcome);
  }
  return first.value_or(oracles::undecided("the shader expects input registers that Ravel does not know"));
}

} // namespace ravel::radv
