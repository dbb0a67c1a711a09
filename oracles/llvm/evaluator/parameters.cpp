#include "oracles/llvm/evaluator/parameters.h"

#include "oracles/llvm/evaluator/buffers.h"
#include "oracles/llvm/evaluator/group.h"
#include "oracles/llvm/evaluator/queries.h"
#include "oracles/llvm/evaluator/values.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace ravel::llvm_ir {
namespace {

namespace space = llvm::AMDGPUAS;
using Kind = Parameter::Kind;

/// A longer array is one parameter, unless it holds pointers.
constexpr uint64_t max_flattened_elements = 8;
constexpr uint64_t max_argument_bytes = 1 << 16;

bool can_store(llvm::Type* type, const llvm::DataLayout& layout) {
  return type->isSized() && !type->isScalableTy() && !type->isTargetExtTy() &&
         layout.getTypeAllocSize(type) <= max_argument_bytes;
}

/// Fat pointers are left out, since one has one layout in the argument block if the backend loads it from there, and
/// another if not.
bool can_point_into(unsigned address_space) {
  constexpr unsigned spaces[] = {space::FLAT_ADDRESS, space::GLOBAL_ADDRESS, space::LOCAL_ADDRESS,
                                 space::CONSTANT_ADDRESS, space::BUFFER_RESOURCE};
  return llvm::is_contained(spaces, address_space);
}

/// Appends the parameters for a part of an argument. `place` has the part's name and offset.
void flatten(llvm::Type* type, const Parameter& place, const llvm::DataLayout& layout, std::vector<Parameter>& into) {
  const auto add_member = [&](llvm::Type* member, uint64_t position, uint64_t offset) {
    Parameter part = place;
    part.name += fmt::format(".{}", position);
    part.offset += static_cast<uint32_t>(offset);
    part.is_member = true;
    flatten(member, part, layout, into);
  };
  const bool stored = can_store(type, layout);
  if (auto* structure = llvm::dyn_cast<llvm::StructType>(type); structure && stored) {
    for (unsigned n = 0; n < structure->getNumElements(); ++n)
      add_member(structure->getElementType(n), n, layout.getStructLayout(structure)->getElementOffset(n));
    return;
  }
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  if (stored && (vector || type->isArrayTy())) {
    const uint64_t count = vector ? vector->getNumElements() : type->getArrayNumElements();
    if (llvm::Type* element = type->getContainedType(0);
        holds_pointers(element) || (!vector && count <= max_flattened_elements)) {
      for (uint64_t n = 0; n < count; ++n)
        add_member(element, n, n * layout.getTypeAllocSize(element));
      return;
    }
  }

  Parameter& leaf = into.emplace_back(place);
  llvm::raw_string_ostream(leaf.type) << *type;
  leaf.can_be_passed = stored;
  if (!stored)
    return;
  leaf.bytes = static_cast<uint32_t>(layout.getTypeStoreSize(type));
  leaf.bits = static_cast<uint32_t>(layout.getTypeSizeInBits(type));
  if (type->isIntegerTy()) {
    leaf.kind = Kind::Integer;
  } else if (type->isFloatingPointTy()) {
    leaf.kind = Kind::Float;
  } else if (type->isPointerTy()) {
    leaf.kind = Kind::Pointer;
    leaf.address_space = type->getPointerAddressSpace();
    leaf.can_be_passed = can_point_into(leaf.address_space);
  }
}

bool is_used_as_descriptor(const llvm::Argument& argument, llvm::SmallPtrSetImpl<const llvm::Argument*>& seen) {
  return seen.insert(&argument).second && llvm::any_of(argument.uses(), [&](const llvm::Use& use) {
           const auto* call = llvm::dyn_cast<llvm::CallInst>(use.getUser());
           const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
           if (!callee || use.getOperandNo() >= callee->arg_size())
             return false;
           return callee->isDeclaration() ? descriptor_operand(*call) == use.getOperandNo()
                                          : is_used_as_descriptor(*callee->getArg(use.getOperandNo()), seen);
         });
}

/// A new buffer with these contents.
std::optional<Cell> allocate_buffer(Machine& machine, const Parameter& parameter, const Bytes& bytes) {
  const auto pointer = machine.memory.allocate(
      Region::Argument, bytes.size(), parameter.is_resource() ? space::GLOBAL_ADDRESS : parameter.address_space,
      buffer_alignment);
  if (pointer) {
    machine.memory[pointer->object].bytes = bytes;
    machine.memory[pointer->object].visible = true;
  }
  return pointer;
}

/// Appends the cells of a value that an object holds.
bool append_cells(Machine& machine, const Object& stored, llvm::Type* type, std::vector<Cell>& cells) {
  const auto shape = shape_of(type, machine.layout);
  if (!shape)
    return false;
  const size_t start = cells.size();
  cells.resize(start + shape->cells);
  for (const Leaf& leaf : shape->leaves) {
    Cell* cell = &cells[start + leaf.cell];
    const uint32_t shift = leaf.bit_offset % 8;
    if (shift != 0 && shift + leaf.width > 8)
      return false;
    load_scalar(stored, leaf.bit_offset / 8, leaf.width + shift, cell);
    cell->bits >>= shift;
    cell->object = stored.origin(leaf.bit_offset / 8).object;
  }
  return true;
}

/// Appends a pointer to a constant copy of the object.
bool append_reference(Machine& machine, Object stored, const llvm::Argument& argument, std::vector<Cell>& cells) {
  const auto pointer = machine.memory.allocate(
      Region::Argument, stored.bytes.size(), space::CONSTANT_ADDRESS,
      argument.getParamAlign().value_or(machine.layout.getABITypeAlign(stored_type(argument))).value());
  if (!pointer || argument.getType()->getPointerAddressSpace() != space::CONSTANT_ADDRESS)
    return false;
  Object& object = machine.memory[pointer->object];
  object.bytes = std::move(stored.bytes);
  object.taints = std::move(stored.taints);
  object.origins = std::move(stored.origins);
  object.constant = true;
  cells.push_back(*pointer);
  return true;
}

} // namespace

llvm::Type* stored_type(const llvm::Argument& argument) {
  return argument.hasByRefAttr() ? argument.getParamByRefType() : argument.getType();
}

ArgumentBlock lay_out_arguments(const llvm::Function& function) {
  const llvm::DataLayout& layout = function.getParent()->getDataLayout();
  ArgumentBlock block;
  for (const llvm::Argument& argument : function.args()) {
    llvm::Type* type = stored_type(argument);
    if (!can_store(type, layout)) {
      block.offsets.push_back(block.bytes);
      continue;
    }
    const llvm::MaybeAlign stated = argument.hasByRefAttr() ? argument.getParamAlign() : llvm::MaybeAlign();
    block.offsets.push_back(llvm::alignTo(block.bytes, stated.value_or(layout.getABITypeAlign(type))));
    block.bytes = block.offsets.back() + layout.getTypeAllocSize(type);
  }
  return block;
}

bool is_used_as_descriptor(const llvm::Argument& argument) {
  llvm::SmallPtrSet<const llvm::Argument*, 4> seen;
  return argument.getType()->isVectorTy() && is_used_as_descriptor(argument, seen);
}

Signature signature_of(const llvm::Function& function) {
  const ArgumentBlock block = lay_out_arguments(function);
  Signature signature{.name = function.getName().str(),
                      .amdgpu_kernel = is_amdgpu_kernel(function),
                      .argument_bytes = static_cast<uint32_t>(block.bytes),
                      .has_dynamic_lds = llvm::any_of(function.getParent()->globals(), is_dynamic_lds)};
  for (const llvm::Argument& argument : function.args()) {
    const size_t count = signature.parameters.size();
    flatten(stored_type(argument),
            {.name = operand_name(argument),
             .offset = static_cast<uint32_t>(block.offsets[argument.getArgNo()]),
             .argument = argument.getArgNo(),
             .is_member = argument.hasByRefAttr()},
            function.getParent()->getDataLayout(), signature.parameters);
    if (signature.parameters.size() == count)
      continue;
    Parameter& last = signature.parameters.back();
    if (is_used_as_descriptor(argument)) {
      last.kind = Kind::Pointer;
      last.address_space = space::BUFFER_RESOURCE;
    }
    last.can_be_passed &= argument.hasByRefAttr() || !argument.hasPointeeInMemoryValueAttr();
  }
  return signature;
}

oracles::OrOutcome<PassedArguments> pass_arguments(Machine& machine, const llvm::Function& kernel,
                                                   std::span<const Bytes> values) {
  const std::vector<Parameter> parameters = signature_of(kernel).parameters;
  if (parameters.size() != values.size())
    return std::unexpected(
        oracles::undecided("no kernel has that name and that many parameters", operand_name(kernel)));
  const ArgumentBlock block = lay_out_arguments(kernel);
  PassedArguments passed{.buffers = std::vector(parameters.size(), ObjectId::None)};
  size_t next = 0;
  for (const llvm::Argument& argument : kernel.args()) {
    const auto refused = [&] {
      return std::unexpected(oracles::undecided("the evaluator cannot pass a parameter", operand_name(argument)));
    };
    if (!can_store(stored_type(argument), machine.layout))
      return refused();
    Object stored{.bytes = Bytes(machine.layout.getTypeAllocSize(stored_type(argument)))};
    for (; next < parameters.size() && parameters[next].argument == argument.getArgNo(); ++next) {
      const Parameter& parameter = parameters[next];
      const size_t offset = parameter.offset - block.offsets[parameter.argument];
      if (parameter.kind != Kind::Pointer) {
        std::ranges::copy(stored_value(parameter, values[next]), stored.bytes.data() + offset);
        continue;
      }
      const auto pointer = parameter.can_be_passed ? allocate_buffer(machine, parameter, values[next]) : std::nullopt;
      if (!pointer || (parameter.is_resource() && argument.hasByRefAttr()))
        return refused();
      passed.buffers[next] = pointer->object;
      if (parameter.is_resource())
        store_resource(stored, offset, *pointer, values[next].size(), !parameter.type.starts_with("ptr"));
      else
        stored.write(offset, parameter.bytes, *pointer);
    }
    if (!(argument.hasByRefAttr() ? append_reference(machine, std::move(stored), argument, passed.cells)
                                  : append_cells(machine, stored, argument.getType(), passed.cells)))
      return refused();
  }
  return passed;
}

void refill_local_buffers(Machine& machine, std::span<const ObjectId> buffers, std::span<const Bytes> values) {
  for (size_t n = 0; n < buffers.size(); ++n)
    if (Object& object = machine.memory[buffers[n]]; object.address_space == space::LOCAL_ADDRESS) {
      object.bytes = values[n];
      object.taints.clear();
      object.origins.clear();
    }
}

Bytes stored_value(const Parameter& parameter, Bytes value) {
  value.resize(parameter.bytes);
  if (parameter.bits % 8 != 0)
    value.back() &= low_mask(parameter.bits % 8);
  return value;
}

} // namespace ravel::llvm_ir
