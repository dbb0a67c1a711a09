#include "pipeline/spirv/validator/module.h"

#include "pipeline/spirv/validator/spelling.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace ravel::spirv {
namespace {

using spv::Op;

constexpr size_t header_words = 5;

/// An opcode that the reader or the validator looks into.
struct Shape {
  Op opcode;

  uint32_t least_operands = 0;
  bool terminator = false;
};

/// This opcode is from SPV_KHR_abort, which is newer than some of the headers that Ravel builds with.
constexpr auto op_abort = static_cast<Op>(5121);

constexpr Shape shapes[] = {
    {Op::OpEntryPoint, 3},
    {Op::OpExecutionMode, 2},
    {Op::OpCapability, 1},
    {Op::OpTypeInt, 2},
    {Op::OpFunction, 2},
    {Op::OpFunctionParameter},
    {Op::OpFunctionEnd},
    {Op::OpFunctionCall, 1},
    {Op::OpLoopMerge, 3},
    {Op::OpSelectionMerge, 2},
    {Op::OpLabel},
    {Op::OpBranch, 1, true},
    {Op::OpBranchConditional, 3, true},
    {Op::OpSwitch, 2, true},
    {Op::OpKill, 0, true},
    {Op::OpReturn, 0, true},
    {Op::OpReturnValue, 1, true},
    {Op::OpUnreachable, 0, true},
    {Op::OpTerminateInvocation, 0, true},
    {Op::OpIgnoreIntersectionKHR, 0, true},
    {Op::OpTerminateRayKHR, 0, true},
    {op_abort, 0, true},
    {Op::OpEmitMeshTasksEXT, 0, true},
};
static_assert(std::ranges::is_sorted(shapes, {}, &Shape::opcode));

Shape shape_of(Op opcode) {
  const auto* found = std::ranges::lower_bound(shapes, opcode, {}, &Shape::opcode);
  return found != std::end(shapes) && found->opcode == opcode ? *found : Shape{opcode};
}

Result<> check_header(std::span<const uint32_t> words) {
  if (words.size() < header_words)
    return error("truncated SPIR-V: it ends inside its header of {} words", header_words);
  if ((words[1] & 0xffff00ff) != version_word(1, 0))
    return error("corrupt SPIR-V: the version word is {:#010x}", words[1]);
  if (words[3] > max_id_bound)
    return error("the id bound is {}, and SPIR-V allows {}", words[3], max_id_bound);
  return {};
}

} // namespace

Result<Module> Module::read(std::string_view bytes) {
  std::vector<uint32_t> words(bytes.size() / 4);
  if (!words.empty())
    std::memcpy(words.data(), bytes.data(), words.size() * 4);
  const bool has_magic =
      !words.empty() && (words[0] == spv::MagicNumber || std::byteswap(words[0]) == spv::MagicNumber);
  if (has_magic && bytes.size() % 4 != 0)
    return error("truncated SPIR-V: {} bytes are not a whole number of words", bytes.size());
  return read(std::move(words));
}

Result<Module> Module::read(std::vector<uint32_t> words) {
  if (!words.empty() && std::byteswap(words[0]) == spv::MagicNumber)
    for (uint32_t& word : words)
      word = std::byteswap(word);
  if (words.empty() || words[0] != spv::MagicNumber)
    return error("not a SPIR-V binary: it does not start with the magic number {:#010x}", spv::MagicNumber);
  RAVEL_TRY(check_header(words));

  Module module;
  module.words_ = std::move(words);
  RAVEL_TRY(module.cut_instructions());
  RAVEL_TRY(module.cut_functions());
  RAVEL_TRY(module.check_complete());
  return module;
}

Result<> Module::cut_instructions() {
  for (size_t at = header_words; at < words_.size();) {
    const size_t count = words_[at] >> spv::WordCountShift;
    Instruction instruction{static_cast<Op>(words_[at] & spv::OpCodeMask)};
    if (count > words_.size() - at)
      return error("truncated SPIR-V: {} at word {} has {} words, and only {} are left", spell(instruction.opcode), at,
                   count, words_.size() - at);
    bool has_result = false;
    bool has_type = false;
    spv::HasResultAndType(instruction.opcode, &has_result, &has_type);
    const size_t fixed = size_t{1} + has_type + has_result;
    if (count < fixed + shape_of(instruction.opcode).least_operands)
      return error("corrupt SPIR-V: {} at word {} cannot have a word count of {}", spell(instruction.opcode), at,
                   count);
    instruction.type = has_type ? words_[at + 1] : 0;
    instruction.result = has_result ? words_[at + fixed - 1] : 0;
    if (has_result && (instruction.result == 0 || instruction.result >= bound()))
      return error("corrupt SPIR-V: {} at word {} defines %{}, and ids must be above 0 and below the bound of {}",
                   spell(instruction.opcode), at, instruction.result, bound());
    instruction.operands = std::span(words_).subspan(at + fixed, count - fixed);
    instructions_.push_back(instruction);
    at += count;
  }

  for (const Instruction& instruction : instructions_) {
    if (instruction.result == 0)
      continue;
    // The table is sized by the ids in use, since a small module may claim a large bound.
    if (instruction.result >= definitions_.size())
      definitions_.resize(instruction.result + 1);
    if (std::exchange(definitions_[instruction.result], &instruction))
      return error("corrupt SPIR-V: %{} is defined twice", instruction.result);
  }
  return {};
}

Result<> Module::cut_functions() {
  Function* function = nullptr;
  const Instruction* label = nullptr;
  global_count_ = std::ranges::find(instructions_, Op::OpFunction, &Instruction::opcode) - instructions_.begin();
  for (const Instruction& instruction : instructions_) {
    const Op opcode = instruction.opcode;
    const bool terminator = shape_of(opcode).terminator;
    if (label) {
      if (opcode == Op::OpLabel || opcode == Op::OpFunction || opcode == Op::OpFunctionEnd)
        return error("malformed SPIR-V: block %{} has no terminator", label->result);
      if (terminator) {
        function->blocks.push_back({label->result, {label + 1, &instruction + 1}});
        label = nullptr;
      }
    } else if (!function) {
      if (opcode == Op::OpFunction)
        function = &functions_.emplace_back(Function{&instruction});
      else if (terminator || opcode == Op::OpLabel || opcode == Op::OpFunctionEnd)
        return error("malformed SPIR-V: {} stands outside any function", spell(opcode));
    } else if (opcode == Op::OpLabel) {
      label = &instruction;
    } else if (opcode == Op::OpFunctionEnd) {
      function = nullptr;
    } else if (opcode == Op::OpFunctionParameter && function->blocks.empty()) {
      function->parameters.push_back(&instruction);
    } else if (opcode != Op::OpLine && opcode != Op::OpNoLine && opcode != Op::OpExtInst) {
      return error("malformed SPIR-V: {} stands in function %{} but outside any block", spell(opcode),
                   function->definition->result);
    }
  }
  if (function)
    return error("truncated SPIR-V: function %{} has no OpFunctionEnd", function->definition->result);
  return {};
}

/// Detects a module that was cut off between two instructions outside any function, which shows only in what it lacks.
Result<> Module::check_complete() const {
  if (std::ranges::none_of(globals(), [](const Instruction& global) { return global.opcode == Op::OpMemoryModel; }))
    return error("truncated or malformed SPIR-V: it has no OpMemoryModel");
  if (std::ranges::none_of(globals(), [](const Instruction& global) {
        return global.opcode == Op::OpEntryPoint ||
               (global.opcode == Op::OpCapability &&
                global.operands[0] == std::to_underlying(spv::Capability::Linkage));
      }))
    return error("truncated or malformed SPIR-V: it has neither an OpEntryPoint nor the Linkage capability");
  for (const Instruction& instruction : instructions_) {
    if (instruction.opcode != Op::OpEntryPoint && instruction.opcode != Op::OpFunctionCall)
      continue;
    const Id id = instruction.operands[instruction.opcode == Op::OpEntryPoint ? 1 : 0];
    if (!definition(id) || definition(id)->opcode != Op::OpFunction)
      return error("truncated or malformed SPIR-V: {} names %{}, and there is no such function",
                   spell(instruction.opcode), id);
  }
  return {};
}

uint32_t Module::case_value_words(const Instruction& switch_instruction) const {
  const Instruction* selector = definition(switch_instruction.operands[0]);
  const Instruction* type = selector ? definition(selector->type) : nullptr;
  return type && type->opcode == Op::OpTypeInt && type->operands[0] > 32 ? 2 : 1;
}

std::string literal_string(std::span<const uint32_t> words) {
  std::string text;
  for (const uint32_t word : words)
    for (uint32_t shift = 0; shift < 32; shift += 8) {
      const auto byte = static_cast<char>(word >> shift);
      if (byte == 0)
        return text;
      text += byte;
    }
  return text;
}

} // namespace ravel::spirv
