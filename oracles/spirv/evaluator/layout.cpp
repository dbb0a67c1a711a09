#include "oracles/spirv/evaluator/layout.h"

#include "ir/limits.h"
#include "oracles/spirv/evaluator/values.h"
#include "pipeline/spirv/validator/spelling.h"

#include <algorithm>

namespace ravel::spirv::evaluator {
namespace {

using spv::Op;

constexpr Op type_opcodes[] = {Op::OpTypeVoid,    Op::OpTypeFunction,    Op::OpTypeBool,         Op::OpTypeInt,
                               Op::OpTypeFloat,   Op::OpTypeVector,      Op::OpTypeRuntimeArray, Op::OpTypeArray,
                               Op::OpTypeStruct,  Op::OpTypePointer,     Op::OpTypeMatrix,       Op::OpTypeImage,
                               Op::OpTypeSampler, Op::OpTypeSampledImage};

std::unexpected<Error> lacks(const Instruction& instruction) {
  return error("the evaluator lacks {}", spell(instruction.opcode));
}

} // namespace

Layout::Layout(const Module& module, uint32_t junk)
    : module_(&module), junk_(junk), slots_(module.bound()), blocks_(module.bound()) {}

Result<Layout> Layout::make(const Module& module, uint32_t junk) {
  Layout layout(module, junk);
  RAVEL_TRY(layout.choose_entry_point(module));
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
        layout.note_sharing(instruction);
        if (instruction.type != 0)
          RAVEL_TRY(instruction.opcode == Op::OpVariable ? layout.add_variable(instruction)
                                                         : layout.add_value(instruction));
      }
    }
  }
  RAVEL_LET(spare, layout.allocate(layout.lane_cells, 2 * max_components));
  layout.spare_cells = spare;
  RAVEL_TRY(layout.find_group_size(module));
  layout.finish_sharing(module);
  return layout;
}

std::optional<uint32_t> Layout::decoration(Id id, spv::Decoration which, uint32_t member) const {
  const auto found = decorations_.find({id, which, member});
  return found == decorations_.end() ? std::nullopt : std::optional(found->second);
}

Result<> Layout::add_global(const Instruction& instruction) {
  const auto operands = instruction.operands;
  if (instruction.opcode == Op::OpDecorate || instruction.opcode == Op::OpMemberDecorate) {
    const bool of_member = instruction.opcode == Op::OpMemberDecorate;
    const auto words = operands.subspan(of_member ? 2 : 1);
    const auto which = spv::Decoration{words[0]};
    decorations_[{operands[0], which, of_member ? operands[1] : UINT32_MAX}] = words.size() > 1 ? words[1] : 0;
    relaxed |= which == spv::Decoration::RelaxedPrecision;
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
             instruction.opcode == Op::OpTypeForwardPointer || !spell(instruction.opcode).starts_with("Op")) {
    // An opcode that is newer than the headers has no name, and may define a constant unseen.
    return lacks(instruction);
  }
  return {};
}

Result<uint32_t> Layout::allocate(std::vector<Cell>& region, uint32_t cells) const {
  if (region.size() + cells > max_cells)
    return too_large();
  region.resize(region.size() + cells, {junk_, Marks::Undefined});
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
  case Op::OpSpecConstantOp: {
    Instruction op = instruction;
    if (instruction.opcode == Op::OpSpecConstantOp)
      op = {Op{instruction.operands[0]}, instruction.type, instruction.result, instruction.operands.subspan(1)};
    if (!Values(*this, lane_cells, junk_).compute(op))
      return lacks(op);
    return {};
  }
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
    RAVEL_LET(first, add_buffers(id, storage));
    region = first;
    break;
  }
  case spv::StorageClass::Function:
  case spv::StorageClass::Private:
  case spv::StorageClass::Input:
  case spv::StorageClass::Output:
  case spv::StorageClass::UniformConstant:
  case spv::StorageClass::Workgroup: {
    region = storage == spv::StorageClass::Workgroup ? group_region : lane_region;
    std::vector<Cell>& cells = region == group_region ? group_cells : lane_cells;
    RAVEL_LET(start, allocate(cells, slot(id).type->element->cells));
    offset = start;
    if (instruction.operands.size() > 1) {
      const Slot& initializer = slot(instruction.operands[1]);
      std::copy_n(lane_cells.data() + initializer.offset, initializer.cells(), cells.data() + offset);
    }
    if (storage == spv::StorageClass::Workgroup)
      shared_bytes += uint64_t{4} * slot(id).type->element->cells;
    else if (storage == spv::StorageClass::UniformConstant)
      RAVEL_TRY(add_handles(id, offset));
    else if (storage != spv::StorageClass::Function && storage != spv::StorageClass::Private)
      RAVEL_TRY(add_ports(id, offset, storage == spv::StorageClass::Output));
    break;
  }
  default:
    return error("the evaluator lacks the storage class {}", spell(spv::StorageClass{instruction.operands[0]}));
  }
  lane_cells[slot(id).offset] = {region};
  lane_cells[slot(id).offset + 1] = {offset};
  lane_cells[slot(id).offset + 2] = {0};
  return {};
}

Result<> Layout::choose_entry_point(const Module& module) {
  for (const Instruction& instruction : module.globals()) {
    if (instruction.opcode != Op::OpEntryPoint || (entry_point != 0 && model == spv::ExecutionModel::GLCompute))
      continue;
    const spv::ExecutionModel stage{instruction.operands[0]};
    if (stage != spv::ExecutionModel::GLCompute &&
        (entry_point != 0 || (stage != spv::ExecutionModel::Vertex && stage != spv::ExecutionModel::Fragment)))
      continue;
    model = stage;
    entry_point = instruction.operands[1];
    entry_name = literal_string(instruction.operands.subspan(2));
    listed_ = instruction.operands.subspan(std::min(3 + (entry_name.size() / 4), instruction.operands.size()));
  }
  if (entry_point == 0)
    return error("the module has no compute, vertex or fragment shader");
  if (model == spv::ExecutionModel::Fragment) {
    group_size = {2, 2, 1};
    discards_buffer = add_buffer({discards, Resource::Use::Output, nullptr});
  }
  return {};
}

Result<> Layout::find_group_size(const Module& module) {
  if (model != spv::ExecutionModel::GLCompute)
    return {};
  for (const Instruction& instruction : module.globals()) {
    const auto operands = instruction.operands;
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
  if (std::ranges::min(group_size) == 0)
    return error("the group has no lanes");
  if (std::ranges::max(group_size) > ir::max_group_lanes ||
      group_size[0] * group_size[1] * group_size[2] > ir::max_group_lanes)
    return error("the group has more lanes than the evaluator runs");
  return {};
}

} // namespace ravel::spirv::evaluator
