#include "pipeline/llvm/buffer_writer.h"

#include "pipeline/buffers.h"
#include "pipeline/llvm/emit.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::llvm_ir {

std::string BufferWriter::symbol(ir::FunctionId id) const {
  return id == ir::entry_function ? fmt::format("@{}", kernel_name) : fmt::format("@f{}", index(id));
}

std::vector<std::string> BufferWriter::context() const {
  std::vector<std::string> list;
  for (const std::string_view name : {"%input", "%row", "%slice"})
    list.push_back(fmt::format("{} {}", buffer_pointer(), name));
  if (subject().program.global_words != 0)
    list.push_back(fmt::format("{} %global", buffer_pointer()));
  std::ranges::move(stack_context(), std::back_inserter(list));
  if (passes_lane())
    list.emplace_back("i32 %lane");
  return list;
}

std::string BufferWriter::kernel_signature() const {
  return fmt::format("void {}(ptr noalias %input, ptr noalias %trace, i32 %lane)", symbol(ir::entry_function));
}

std::string BufferWriter::signature() const {
  if (is_entry())
    return kernel_signature();
  std::vector<std::string> list = context();
  for (std::string& parameter : parameters())
    list.push_back(std::move(parameter));
  return fmt::format("{} {}({})", result_type(function().result_types), symbol(function_id()), join(list, ", "));
}

std::string BufferWriter::affine(const std::string& x, size_t factor, size_t offset) {
  if (plain_ && (x == "0" || factor == 0))
    return std::to_string(offset);
  const std::string product = plain_ && factor == 1 ? x : value("mul i32 {}, {}", x, factor);
  return plain_ && offset == 0 ? product : value("add i32 {}, {}", product, offset);
}

std::vector<std::string> BufferWriter::stack_context() const {
  std::vector<std::string> list;
  if (subject().program.array_words != 0)
    list.push_back(fmt::format("{} %array", stack_pointer()));
  if (!subject().program.frame.empty())
    list.push_back(fmt::format("{} %frame", stack_pointer()));
  return list;
}

void BufferWriter::allocate_stack() {
  if (!subject().program.frame.empty())
    line("%frame = alloca %Frame{}", stack_suffix());
  if (const uint32_t words = subject().program.array_words; words != 0) {
    const bool pointed_to = features_of(subject().program).contains(ir::Feature::Pointers);
    line("%array = alloca [{} x i32], align {}{}", words, pointed_to ? ir::max_alignment : 4, stack_suffix());
    const std::string arguments[] = {fmt::format("{} %array", stack_pointer()), "i8 0",
                                     fmt::format("i32 {}", words * 4), "i1 false"};
    intrinsic("void", fmt::format("memset.{}.i32", stack_mangling()), arguments);
  }
}

void BufferWriter::prologue() {
  if (!is_entry())
    return;
  allocate_stack();
  const std::string lane = lane_number();
  const ir::Inputs& inputs = subject().inputs;
  line("%row = getelementptr inbounds i32, {} %input, i32 {}", buffer_pointer(),
       affine(lane, inputs.lane_words, inputs.uniform.size()));
  if (const pipeline::GlobalLayout layout(subject()); subject().program.global_words != 0)
    line("%global = getelementptr inbounds i32, {} %input, i32 {}", buffer_pointer(),
         affine(lane, layout.stride, layout.start));
  line("%slice = getelementptr inbounds i32, {} %trace, i32 {}", buffer_pointer(),
       plain_ ? lane : value("mul i32 {}, {}", lane, pipeline::trace_slice_words));
}

std::string BufferWriter::digit(uint32_t unit, const ir::Dimensions& sizes, uint32_t dimension) {
  for (uint32_t n = 0; n < dimension; ++n)
    unit *= sizes[n];
  return value("urem i32 {}, {}", unit == 1 ? "%lane" : value("udiv i32 %lane, {}", unit), sizes[dimension]);
}

std::string BufferWriter::lane_id(uint32_t dimension) { return digit(1, subject().launch.group_size, dimension); }

std::string BufferWriter::group_id(uint32_t dimension) {
  return digit(subject().launch.lanes_per_group(), subject().launch.group_count, dimension);
}

std::string BufferWriter::word_at(std::string_view base, const std::string& word) {
  return fmt::format("{} {}", buffer_pointer(),
                     value("getelementptr inbounds i32, {} {}, i32 {}", buffer_pointer(), base, word));
}

// A load of constant memory at a uniform address can be a scalar load, wherever it stands.
std::string BufferWriter::input(const std::string& word) {
  return value("load i32, {}, align 4, !invariant.load !{{}}", word_at("%input", word));
}

std::string BufferWriter::lane_input(uint32_t word) {
  return value("load i32, {}", word_at("%row", std::to_string(word)));
}

std::string BufferWriter::array_word(const std::string& word) {
  return fmt::format("{} {}", stack_pointer(),
                     value("getelementptr inbounds i32, {} %array, i32 {}", stack_pointer(), word));
}

std::string BufferWriter::memory(ir::Type pointer) {
  return pointer == ir::Type::PrivatePointer ? "%array" : pointer == ir::Type::GlobalPointer ? "%global" : "%input";
}

std::string BufferWriter::frame_slot(uint64_t slot) {
  return fmt::format("{} {}", stack_pointer(),
                     value("getelementptr inbounds %Frame, {} %frame, i32 0, i32 {}", stack_pointer(), slot));
}

std::vector<std::pair<std::string, uint32_t>> BufferWriter::plain_stores(ir::Tag tag, ir::ValueId id) {
  const auto [low, high] = halves(id);
  std::vector stores{std::pair(low, plain_->claim(tag, 0))};
  if (high != "0")
    stores.emplace_back(high, plain_->claim(tag, 1));
  return stores;
}

void BufferWriter::record(ir::Tag tag, ir::ValueId id) {
  if (plain_) {
    for (const auto& [half, word] : plain_stores(tag, id))
      line("store i32 {}, {}", half, word_at("%slice", std::to_string(word)));
    return;
  }
  const auto [low, high] = halves(id);
  const std::string count = value("load i32, {} %slice", buffer_pointer());
  line("store i32 {}, {} %slice", value("add i32 {}, 1", count), buffer_pointer());
  const std::string before = value("getelementptr inbounds [{} x i32], {} %slice, i32 {}", pipeline::trace_entry_words,
                                   buffer_pointer(), value("and i32 {}, {}", count, ir::max_trace_entries - 1));
  line("store i32 {}, {}", std::to_underlying(tag), word_at(before, "1"));
  line("store i32 {}, {}", low, word_at(before, "2"));
  // The buffer starts zeroed, so a high half of zero need not be stored.
  if (high != "0")
    line("store i32 {}, {}", high, word_at(before, "3"));
}

std::string BufferWriter::callee(const ir::Instruction& instruction) {
  std::vector<std::string> choices;
  choices.reserve(instruction.callees.size());
  for (const ir::FunctionId id : instruction.callees)
    choices.push_back(symbol(id));
  // Each bit of the index halves the choice. Selects need no table, and so no relocation of data.
  for (uint32_t bit = 1; choices.size() > 1; bit *= 2) {
    const std::string odd = value("icmp ne i32 {}, 0", value("and {}, {}", typed(instruction.operands[0]), bit));
    for (size_t n = 0; n < choices.size() / 2; ++n)
      choices[n] = value("select i1 {}, ptr {}, ptr {}", odd, choices[(2 * n) + 1], choices[2 * n]);
    choices.resize(choices.size() / 2);
  }
  return choices[0];
}

std::string BufferWriter::arguments(const ir::Instruction& instruction) const {
  std::vector<std::string> list = context();
  for (const ir::ValueId id : std::span(instruction.operands).subspan(instruction.op == ir::Op::CallIndirect ? 1 : 0))
    list.push_back(typed(id));
  return join(list, ", ");
}

std::vector<std::string> BufferWriter::call(const ir::Instruction& instruction) {
  const std::vector<ir::Type> types = ir::types_of(function(), instruction.results);
  const std::string text = fmt::format("call {} {}({}){}", result_type(types), callee(instruction),
                                       arguments(instruction), call_attributes());
  if (!types.empty())
    return unpack(value("{}", text), types);
  line("{}", text);
  return {};
}

void BufferWriter::leave(std::span<const ir::ValueId> results) {
  if (is_entry())
    record(ir::Tag::Result, results[0]);
  line("ret {}", is_entry() ? "void" : pack(results));
}

} // namespace ravel::llvm_ir
