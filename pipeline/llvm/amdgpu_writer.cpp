#include "pipeline/llvm/amdgpu_writer.h"

namespace ravel::llvm_ir {

std::string shared_definition(const ir::SharedMemory& memory, Part part) {
  if (memory.words == 0 || memory.global)
    return {};
  const std::string_view linkage = part == Part::Whole    ? "internal"
                                   : part == Part::Kernel ? "hidden"
                                                          : "external hidden";
  return fmt::format("\n@shared = {} addrspace(3) global [{} x {}]{}, align {}\n", linkage, memory.words,
                     name(memory.type), part == Part::Callees ? "" : " poison", byte_size(memory.type));
}

AmdgpuWriter::AmdgpuWriter(const ir::Case& subject, ir::FunctionId id, const EmitOptions& options,
                           Declarations& declarations, pipeline::PlainOutput* plain)
    : BufferWriter(subject, id, options.values, declarations, plain, options.waves), waves_(options.waves),
      convergent_(subject.launch.wave_size != 0 || lanes_meet(subject.program)) {}

// A barrier does not order the accesses through a `noalias` pointer, so `%input` is not one if shared memory lies in
// it.
std::string AmdgpuWriter::kernel_signature() const {
  return fmt::format("amdgpu_kernel void {}(ptr addrspace(1) {}%input, ptr addrspace(1) noalias %trace)",
                     symbol(ir::entry_function), subject().program.shared.global ? "" : "noalias ");
}

std::string AmdgpuWriter::read_id(std::string_view kind, uint32_t dimension) {
  return intrinsic("i32", fmt::format("amdgcn.{}.id.{}", kind, "xyz"[dimension]));
}

std::string AmdgpuWriter::add_digits(std::string number, uint32_t unit, std::string_view kind,
                                     const ir::Dimensions& sizes) {
  for (uint32_t dimension = 0; dimension < sizes.size(); ++dimension) {
    if (sizes[dimension] == 1)
      continue;
    const std::string id = read_id(kind, dimension);
    number = unit == 1 ? id : value("add i32 {}, {}", number, value("mul i32 {}, {}", id, unit));
    unit *= sizes[dimension];
  }
  return number;
}

std::string AmdgpuWriter::lane_number() {
  const ir::Launch& launch = subject().launch;
  return add_digits(add_digits("0", 1, "workitem", launch.group_size), launch.lanes_per_group(), "workgroup",
                    launch.group_count);
}

std::string AmdgpuWriter::interact(const ir::Instruction& instruction) {
  if (info(instruction.op).features.contains(ir::Feature::Waves))
    return wave_op(instruction);
  if (instruction.op != ir::Op::Barrier)
    return share(instruction);
  line("fence syncscope(\"workgroup\") release");
  intrinsic("void", "amdgcn.s.barrier");
  line("fence syncscope(\"workgroup\") acquire");
  return {};
}

std::string AmdgpuWriter::shared_word(ir::ValueId position) {
  const ir::SharedMemory& memory = subject().program.shared;
  std::string base = "ptr addrspace(3) @shared";
  if (const pipeline::GlobalLayout layout(subject()); memory.global)
    base = word_at("%input", affine(add_digits("0", 1, "workgroup", subject().launch.group_count), layout.shared_stride,
                                    layout.shared_start));
  const std::string masked = value("and {}, {}", typed(position), memory.words - 1);
  return fmt::format("ptr addrspace({}) {}", memory.global ? 1 : 3,
                     value("getelementptr inbounds {}, {}, i32 {}", name(memory.type), base, masked));
}

std::string AmdgpuWriter::share(const ir::Instruction& instruction) {
  // The operations of `atomicrmw`, in the order of `ir::Combiner`.
  constexpr std::string_view operations[] = {"add", "and", "or", "xor", "umin", "umax", "min", "max"};
  const ir::Type type = subject().program.shared.type;
  const std::string word = shared_word(instruction.operands[0]);
  if (instruction.op == ir::Op::SharedLoad)
    return value("load {}, {}, align {}", name(type), word, byte_size(type));
  if (instruction.op == ir::Op::SharedStore) {
    line("store {}, {}, align {}", typed(instruction.operands[1]), word, byte_size(type));
    return {};
  }
  const std::string scope = waves_.atomic_scope.empty() ? "" : fmt::format(" syncscope(\"{}\")", waves_.atomic_scope);
  return value("atomicrmw {} {}, {}{} monotonic, align {}", operations[instruction.immediate], word,
               typed(instruction.operands[1]), scope, byte_size(type));
}

} // namespace ravel::llvm_ir
