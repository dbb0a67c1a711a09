#pragma once

#include "pipeline/llvm/buffer_writer.h"
#include "pipeline/llvm/emit.h"

namespace ravel::llvm_ir {

/// The line that defines `@shared`, if the program's shared memory is LDS.
std::string shared_definition(const ir::SharedMemory& memory, Part part);

/// Writes a function in the AMDGPU flavour. It reads each id at the place where the case does, and numbers lanes only
/// by the ids that vary in the launch. So what the kernel needs of the ABI depends on its callees.
class AmdgpuWriter final : public BufferWriter {
public:
  AmdgpuWriter(const ir::Case& subject, ir::FunctionId id, const EmitOptions& options, Declarations& declarations,
               pipeline::PlainOutput* plain);

  std::string_view call_attributes() const override { return convergent_ ? " convergent" : ""; }

private:
  std::string kernel_signature() const override;
  bool passes_lane() const override { return false; }
  std::string_view buffer_pointer() const override { return "ptr addrspace(1)"; }
  std::string_view stack_pointer() const override { return "ptr addrspace(5)"; }
  std::string_view stack_suffix() const override { return ", addrspace(5)"; }
  std::string_view stack_mangling() const override { return "p5"; }

  std::string lane_id(uint32_t dimension) override { return read_id("workitem", dimension); }
  std::string group_id(uint32_t dimension) override { return read_id("workgroup", dimension); }
  std::string lane_number() override;
  std::string read_id(std::string_view kind, uint32_t dimension);
  /// Adds the x, y and z ids of one kind to a number, as digits whose bases are `sizes`. The x id counts in steps of
  /// `unit`.
  std::string add_digits(std::string number, uint32_t unit, std::string_view kind, const ir::Dimensions& sizes);

  std::string interact(const ir::Instruction& instruction) override;
  std::string share(const ir::Instruction& instruction);
  /// A pointer to a word of shared memory, spelled with its type.
  std::string shared_word(ir::ValueId position);

  // The following functions are defined in amdgpu_waves.cpp.
  std::string wave_op(const ir::Instruction& instruction);
  std::string echo(const ir::Instruction& instruction);
  std::string move_between_lanes(const ir::Instruction& instruction);
  std::string scan(const ir::Instruction& instruction);
  /// The type of a mask with a bit for each lane.
  std::string_view mask_type() const;
  std::string ballot(const std::string& flag);
  /// How many of the mask's bits lie below the lane's own.
  std::string count_below(const std::string& mask);
  std::string resize(const std::string& operand, uint32_t from, uint32_t to);
  std::string call_intrinsic(std::string_view type, std::string_view name,
                             std::initializer_list<std::string> arguments);

  const WaveSpelling& waves_;
  const bool convergent_;
};

} // namespace ravel::llvm_ir
