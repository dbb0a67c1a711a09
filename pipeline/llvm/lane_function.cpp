// One lane of a case as a function of scalars.

#include "ir/memory.h"
#include "pipeline/llvm/buffer_writer.h"
#include "pipeline/llvm/emit.h"
#include "support/text.h"

#include <algorithm>
#include <map>

namespace ravel::llvm_ir {
namespace {

/// The value of each parameter, by its name.
using Scalars = std::map<std::string, uint32_t>;

std::string uniform_name(std::string_view word) { return fmt::format("%u{}", word); }
std::string own_name(uint32_t word) { return fmt::format("%x{}", word); }
std::string id_name(std::string_view kind, uint32_t dimension) { return fmt::format("%{}.{}", kind, "xyz"[dimension]); }

Scalars scalars_read(const ir::Case& subject, uint32_t lane) {
  Scalars scalars;
  const ir::Inputs& inputs = subject.inputs;
  for (const ir::Function& function : subject.program.functions)
    for (const ir::Block& block : function.blocks)
      for (const ir::Instruction& instruction : block.instructions) {
        const auto n = static_cast<uint32_t>(instruction.immediate);
        if (instruction.op == ir::Op::Input)
          scalars[uniform_name(std::to_string(n))] = inputs.uniform[n];
        else if (instruction.op == ir::Op::LaneInput)
          scalars[own_name(n)] = inputs.per_lane[(size_t{lane} * inputs.lane_words) + n];
        else if (instruction.op == ir::Op::LaneId)
          scalars[id_name("lane", n)] = subject.launch.lane_id(lane)[n];
        else if (instruction.op == ir::Op::GroupId)
          scalars[id_name("group", n)] = subject.launch.group_id(lane)[n];
      }
  return scalars;
}

class LaneWriter final : public BufferWriter {
public:
  LaneWriter(const ir::Case& subject, ir::FunctionId id, const EmitOptions& options, Declarations& declarations,
             pipeline::PlainOutput& output, uint32_t lane, const Scalars& scalars, LaneInputs inputs)
      : BufferWriter(subject, id, options.values, declarations, &output), lane_(lane), scalars_(scalars),
        inputs_(inputs), private_stack_(options.flavour == Flavour::Amdgpu) {}

  std::vector<std::string> context() const override {
    std::vector<std::string> list = scalar_parameters();
    std::ranges::move(stack_context(), std::back_inserter(list));
    return list;
  }

private:
  std::vector<std::string> scalar_parameters() const {
    std::vector<std::string> list;
    for (const auto& scalar : scalars_)
      if (inputs_ == LaneInputs::Parameters)
        list.push_back("i32 " + scalar.first);
    return list;
  }
  std::string read(const std::string& name) {
    if (inputs_ == LaneInputs::Parameters)
      return name;
    const std::string variable = '@' + name.substr(1);
    declare(fmt::format("{} = global i32 {}", variable, static_cast<int32_t>(scalars_.at(name))));
    return value("load i32, ptr {}, !invariant.load !{{}}", variable);
  }
  std::string kernel_signature() const override {
    return fmt::format("{} @{}({})", result_type(function().result_types), lane_function_name,
                       join(scalar_parameters(), ", "));
  }
  std::string_view stack_pointer() const override { return private_stack_ ? "ptr addrspace(5)" : "ptr"; }
  std::string_view stack_suffix() const override { return private_stack_ ? ", addrspace(5)" : ""; }
  std::string_view stack_mangling() const override { return private_stack_ ? "p5" : "p0"; }

  void prologue() override {
    if (is_entry())
      allocate_stack();
  }
  std::string lane_id(uint32_t dimension) override { return read(id_name("lane", dimension)); }
  std::string group_id(uint32_t dimension) override { return read(id_name("group", dimension)); }
  std::string lane_input(uint32_t word) override { return read(own_name(word)); }

  std::string input(const std::string& word) override {
    if (!word.starts_with('%'))
      return read(uniform_name(word));
    return value("load i32, {}", word_at(memory(ir::Type::UniformPointer), word));
  }

  std::string memory(ir::Type pointer) override {
    if (pointer == ir::Type::PrivatePointer)
      return BufferWriter::memory(pointer);
    const bool own = pointer == ir::Type::GlobalPointer;
    std::vector<std::string> words;
    for (const uint32_t held : own ? ir::first_global_words(subject(), lane_) : subject().inputs.uniform)
      words.push_back(fmt::format("i32 {}", static_cast<int32_t>(held)));
    std::string name = own ? "@memory" : "@table";
    declare(
        fmt::format("{} = global [{} x i32] [{}], align {}", name, words.size(), join(words, ", "), ir::max_alignment));
    return name;
  }

  void record(ir::Tag tag, ir::ValueId id) override {
    for (const auto& [half, word] : plain_stores(tag, id)) {
      declare(fmt::format("@out{} = global i32 -1", word));
      line("store i32 {}, ptr @out{}", half, word);
    }
  }
  void leave(std::span<const ir::ValueId> results) override { line("ret {}", pack(results)); }

  uint32_t lane_;
  const Scalars& scalars_;
  LaneInputs inputs_;
  bool private_stack_;
};

} // namespace

LaneFunction emit_lane(const ir::Case& subject, uint32_t lane, const EmitOptions& options, LaneInputs inputs) {
  const Scalars scalars = scalars_read(subject, lane);
  pipeline::PlainOutput output(1);
  Declarations declarations;
  LaneFunction emitted{
      frame_definition(subject.program, options.flavour == Flavour::Amdgpu ? "ptr addrspace(5)" : "ptr", "ptr")};
  for (const ir::FunctionId id : subject.program.functions.ids()) {
    LaneWriter writer(subject, id, options, declarations, output, lane, scalars, inputs);
    const std::string signature = writer.signature();
    emitted.module +=
        fmt::format("define {}{} {{\n{}}}\n\n", id == ir::entry_function ? "" : "internal ", signature, writer.body());
  }
  for (const std::string& declaration : declarations)
    emitted.module += declaration + '\n';
  for (const auto& scalar : scalars)
    if (inputs == LaneInputs::Parameters)
      emitted.arguments.push_back(scalar.second);
  return emitted;
}

} // namespace ravel::llvm_ir
