#include "oracles/spirv/evaluator/layout.h"

#include "ir/limits.h"
#include "pipeline/spirv/validator/spelling.h"

#include <algorithm>

namespace ravel::spirv::evaluator {
namespace {

using spv::Op;

/// In one type, one lane or one group.
constexpr uint64_t max_cells = uint64_t{1} << 23;

constexpr Op type_opcodes[] = {Op::OpTypeVoid,   Op::OpTypeFunction, Op::OpTypeBool,         Op::OpTypeInt,
                               Op::OpTypeFloat,  Op::OpTypeVector,   Op::OpTypeRuntimeArray, Op::OpTypeArray,
                               Op::OpTypeStruct, Op::OpTypePointer};

std::unexpected<Error> lacks(const Instruction& instruction) {
  return error("the evaluator lacks {}", spell(instruction.opcode));
}

std::unexpected<Error> too_large() { return error("the module needs more memory than the evaluator has"); }

} // namespace

Layout::Layout(const Module& module, uint32_t junk) : junk_(junk), slots_(module.bound()), blocks_(module.bound()) {}

Result<Layout> Layout::make(const Module& module, uint32_t junk) {
  Layout layout(module, junk);
  for (const Instruction& instruction : module.globals())
    RAVEL_TRY(layout.add_global(instruction));
  for (const Function& function : module.functions()) {
    if (function.blocks.empty())
      return error("a function has no body");
    layout.functions_[function.definition->result] = &function;
    layout.blocks_[function.definition->result] = &function.blocks.front();
    for (const Instruction* parameter : function.parameters)
      RAVEL_TRY(layout.add_value(*parameter));
    for (const Block& block : function.blocks) {
      layout.blocks_[block.label] = &block;
      for (const Instruction& instruction : block.instructions) {
        layout.has_barriers |= instruction.opcode == Op::OpControlBarrier;
        if (instruction.type != 0)
          RAVEL_TRY(instruction.opcode == Op::OpVariable ? layout.add_variable(instruction)
                                                         : layout.add_value(instruction));
      }
    }
  }
  RAVEL_TRY(layout.find_entry_point(module));
  return layout;
}

std::optional<uint32_t> Layout::decoration(Id id, spv::Decoration which, uint32_t member) const {
  const auto found = decorations_.find({id, which, member});
  return found == decorations_.end() ? std::nullopt : std::optional(found->second);
}

Result<> Layout::add_global(const Instruction& instruction) {
  const auto operands = instruction.operands;
  if (instruction.opcode == Op::OpDecorate && operands.size() == 3) {
    decorations_[{operands[0], spv::Decoration{operands[1]}, UINT32_MAX}] = operands[2];
  } else if (instruction.opcode == Op::OpMemberDecorate && operands.size() == 4) {
    decorations_[{operands[0], spv::Decoration{operands[2]}, operands[1]}] = operands[3];
  } else if (instruction.opcode == Op::OpExtInstImport) {
    const std::string name = literal_string(operands);
    if (name == "GLSL.std.450")
      glsl_set = instruction.result;
    else if (name.starts_with("NonSemantic."))
      ignored_sets.push_back(instruction.result);
  } else if (std::ranges::count(type_opcodes, instruction.opcode) != 0) {
    return add_type(instruction);
  } else if (instruction.opcode == Op::OpVariable) {
    return add_variable(instruction);
  } else if (instruction.type != 0) {
    return add_constant(instruction);
  } else if ((instruction.result != 0 && instruction.opcode != Op::OpString) ||
             instruction.opcode == Op::OpTypeForwardPointer) {
    return lacks(instruction);
  }
  return {};
}

Result<> Layout::add_type(const Instruction& instruction) {
  const auto operands = instruction.operands;
  // An opcode newer than Ravel's headers shows no result, so the type that it declares is missing.
  const size_t first_part = instruction.opcode == Op::OpTypePointer ? 1 : 0;
  const bool is_array = instruction.opcode == Op::OpTypeVector || instruction.opcode == Op::OpTypeArray ||
                        instruction.opcode == Op::OpTypeRuntimeArray;
  const size_t parts = instruction.opcode == Op::OpTypeStruct ? operands.size() : is_array ? 1 : first_part;
  for (const Id part : operands.subspan(first_part, parts))
    if (slot(part).type == nullptr)
      return error("the evaluator lacks a type");

  Type type;
  uint64_t cells = 0;
  if (instruction.opcode == Op::OpTypePointer) {
    type.element = slot(operands[1]).type;
    cells = 2;
  } else if (is_array) {
    type.element = slot(operands[0]).type;
    if (instruction.opcode == Op::OpTypeVector) {
      type.width = type.element->width;
      type.count = operands[1];
    } else if (instruction.opcode == Op::OpTypeArray) {
      type.count = lane_cells[slot(operands[1]).offset].bits;
    }
    const uint32_t bytes =
        decoration(instruction.result, spv::Decoration::ArrayStride).value_or(4 * type.element->cells);
    // No buffer can hold a Boolean, so the strides and offsets round one mean nothing.
    if (bytes % 4 != 0 && type.element->width != 1)
      return error("the evaluator lacks buffers of parts of words");
    type.stride = std::max(bytes / 4, type.element->cells);
    type.dense = type.element->dense && type.stride == type.element->cells;
    cells = uint64_t{type.count} * type.stride;
  } else if (instruction.opcode == Op::OpTypeStruct) {
    const bool has_boolean = std::ranges::any_of(operands, [&](Id member) { return slot(member).type->width == 1; });
    for (uint32_t n = 0; n < operands.size() && cells <= max_cells; ++n) {
      const Type* member = slot(operands[n]).type;
      const auto offset = has_boolean ? std::nullopt : decoration(instruction.result, spv::Decoration::Offset, n);
      const uint32_t bytes = offset.value_or(static_cast<uint32_t>(4 * cells));
      if (bytes % 4 != 0)
        return error("the evaluator lacks buffers of parts of words");
      type.members.push_back({member, bytes / 4});
      type.dense &= member->dense && bytes / 4 == cells;
      cells = std::max<uint64_t>(cells, (bytes / 4) + member->cells);
    }
  } else if (instruction.opcode != Op::OpTypeVoid && instruction.opcode != Op::OpTypeFunction) {
    type.width = instruction.opcode == Op::OpTypeBool ? 1 : operands[0];
    type.count = 1;
    type.dense = type.width % 32 == 0;
    cells = type.width > 32 ? 2 : 1;
  }
  if (cells > max_cells || type.width > 64)
    return too_large();
  type.cells = static_cast<uint32_t>(cells);
  slots_[instruction.result].type = &types_.emplace_back(std::move(type));
  return {};
}

Result<uint32_t> Layout::allocate(std::vector<Cell>& region, uint32_t cells) const {
  if (region.size() + cells > max_cells)
    return too_large();
  region.resize(region.size() + cells, {junk_, true});
  return static_cast<uint32_t>(region.size() - cells);
}

Result<> Layout::add_value(const Instruction& instruction) {
  const Type* type = slot(instruction.type).type;
  if (type == nullptr)
    return error("the evaluator lacks a type");
  RAVEL_LET(offset, allocate(lane_cells, type->cells));
  slots_[instruction.result] = {type, offset};
  return {};
}

Result<> Layout::add_constant(const Instruction& instruction) {
  RAVEL_TRY(add_value(instruction));
  const Slot& result = slot(instruction.result);
  const auto cells = std::span(lane_cells).subspan(result.offset, result.cells());
  switch (instruction.opcode) {
  case Op::OpUndef:
  case Op::OpExtInst:
    return {};
  case Op::OpConstantNull:
  case Op::OpConstantFalse:
  case Op::OpSpecConstantFalse:
    std::ranges::fill(cells, Cell{0});
    return {};
  case Op::OpConstantTrue:
  case Op::OpSpecConstantTrue:
    cells[0] = {1};
    return {};
  case Op::OpConstant:
  case Op::OpSpecConstant:
    std::ranges::transform(instruction.operands, cells.begin(), [](uint32_t bits) { return Cell{bits}; });
    return {};
  case Op::OpConstantComposite:
  case Op::OpSpecConstantComposite:
    for (size_t n = 0; n < instruction.operands.size(); ++n) {
      const Slot& part = slot(instruction.operands[n]);
      const size_t offset = result.type->members.empty() ? n * result.type->stride : result.type->members[n].offset;
      std::copy_n(lane_cells.data() + part.offset, part.cells(), cells.data() + offset);
    }
    return {};
  default:
    return lacks(instruction);
  }
}

Result<> Layout::add_variable(const Instruction& instruction) {
  RAVEL_TRY(add_value(instruction));
  const Id id = instruction.result;
  const auto storage = spv::StorageClass{instruction.operands[0]};
  uint32_t region = 0;
  uint32_t offset = 0;
  switch (storage) {
  case spv::StorageClass::StorageBuffer:
  case spv::StorageClass::Uniform:
  case spv::StorageClass::PushConstant: {
    if (slot(id).type->element->members.empty())
      return error("the evaluator lacks arrays of buffers");
    const Binding binding{decoration(id, spv::Decoration::DescriptorSet).value_or(push_constants.set),
                          decoration(id, spv::Decoration::Binding).value_or(push_constants.binding)};
    const auto position = static_cast<uint32_t>(std::ranges::find(buffers, binding) - buffers.begin());
    if (position == buffers.size())
      buffers.push_back(binding);
    region = first_buffer + position;
    break;
  }
  case spv::StorageClass::Function:
  case spv::StorageClass::Private:
  case spv::StorageClass::Input:
  case spv::StorageClass::Workgroup: {
    region = storage == spv::StorageClass::Workgroup ? group_region : lane_region;
    std::vector<Cell>& cells = region == group_region ? group_cells : lane_cells;
    RAVEL_LET(start, allocate(cells, slot(id).type->element->cells));
    offset = start;
    if (instruction.operands.size() > 1) {
      const Slot& initializer = slot(instruction.operands[1]);
      std::copy_n(lane_cells.data() + initializer.offset, initializer.cells(), cells.data() + offset);
    }
    if (storage == spv::StorageClass::Input)
      builtins.emplace_back(spv::BuiltIn{decoration(id, spv::Decoration::BuiltIn).value_or(0)}, offset);
    break;
  }
  default:
    return error("the evaluator lacks the storage class {}", spell(spv::StorageClass{instruction.operands[0]}));
  }
  lane_cells[slot(id).offset] = {region};
  lane_cells[slot(id).offset + 1] = {offset};
  return {};
}

Result<> Layout::find_entry_point(const Module& module) {
  for (const Instruction& instruction : module.globals()) {
    const auto operands = instruction.operands;
    if (instruction.opcode == Op::OpEntryPoint && entry_point == 0 &&
        spv::ExecutionModel{operands[0]} == spv::ExecutionModel::GLCompute)
      entry_point = operands[1];
    const bool by_id = instruction.opcode == Op::OpExecutionModeId;
    if ((by_id || instruction.opcode == Op::OpExecutionMode) && operands[0] == entry_point &&
        spv::ExecutionMode{operands[1]} == (by_id ? spv::ExecutionMode::LocalSizeId : spv::ExecutionMode::LocalSize))
      for (size_t n = 0; n < 3; ++n)
        group_size[n] = by_id ? lane_cells[slot(operands[2 + n]).offset].bits : operands[2 + n];
    // This constant, which comes later, overrides the execution mode.
    if (instruction.opcode != Op::OpVariable &&
        decoration(instruction.result, spv::Decoration::BuiltIn) == std::to_underlying(spv::BuiltIn::WorkgroupSize))
      for (size_t n = 0; n < 3; ++n)
        group_size[n] = lane_cells[slot(instruction.result).offset + n].bits;
  }
  if (entry_point == 0)
    return error("the module has no compute shader");
  if (std::ranges::max(group_size) > ir::max_group_lanes ||
      group_size[0] * group_size[1] * group_size[2] > ir::max_group_lanes)
    return error("the group has more lanes than the evaluator runs");
  return {};
}

} // namespace ravel::spirv::evaluator
