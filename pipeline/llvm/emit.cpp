#include "pipeline/llvm/emit.h"

#include "pipeline/buffers.h"
#include "pipeline/llvm/amdgpu_writer.h"
#include "pipeline/llvm/buffer_writer.h"

namespace ravel::llvm_ir {
namespace {

// Older releases of `opt` do not take the layout from the triple. Code generation replaces this one with its own.
constexpr std::string_view amdgpu_target =
    "target datalayout = \"e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32"
    "-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7\"\n"
    "target triple = \"amdgcn-amd-amdhsa\"\n";

/// Adds to the trace by calling `@record`, so that the graph under test is not buried in stores.
class GenericWriter final : public BufferWriter {
public:
  using BufferWriter::BufferWriter;

private:
  void record(ir::Tag tag, ir::ValueId id) override {
    if (plain())
      return BufferWriter::record(tag, id);
    const bool wide = function().type(id) == ir::Type::I64;
    line("call void @record(ptr %slice, i32 {}, i64 {})", std::to_underlying(tag),
         wide ? operand(id) : value("zext {} to i64", typed(id)));
  }
};

std::string record_function() {
  return fmt::format(R"(
define internal void @record(ptr %slice, i32 %tag, i64 %value) {{
  %count = load i32, ptr %slice
  %more = add i32 %count, 1
  store i32 %more, ptr %slice
  %place = and i32 %count, {}
  %entries = getelementptr inbounds i32, ptr %slice, i32 1
  %entry = getelementptr inbounds [{} x i32], ptr %entries, i32 %place
  store i32 %tag, ptr %entry
  %halves = getelementptr inbounds i32, ptr %entry, i32 1
  store i64 %value, ptr %halves, align 4
  ret void
}}
)",
                     ir::max_trace_entries - 1, pipeline::trace_entry_words);
}

std::string function_text(BufferWriter&& writer, bool entry, const EmitOptions& options) {
  if (options.part == (entry ? Part::Callees : Part::Kernel))
    return entry ? "" : fmt::format("\ndeclare hidden {}{}\n", writer.signature(), writer.call_attributes());
  const bool hidden = options.callees == Linkage::Hidden || options.part != Part::Whole;
  const std::string_view linkage = hidden ? "hidden " : "internal ";
  const std::string& attributes = entry ? options.kernel_attributes : options.callee_attributes;
  return fmt::format("\ndefine {}{}{} {}{}{{\n{}}}\n", entry ? "" : linkage, writer.signature(),
                     writer.call_attributes(), attributes, attributes.empty() ? "" : " ", writer.body());
}

} // namespace

std::string emit(const ir::Case& subject, const EmitOptions& options, pipeline::PlainOutput* plain) {
  const bool amdgpu = options.flavour == Flavour::Amdgpu;
  std::string text(amdgpu ? amdgpu_target : "");
  text += frame_definition(subject.program, amdgpu ? "ptr addrspace(5)" : "ptr", amdgpu ? "ptr addrspace(1)" : "ptr");
  text += shared_definition(subject.program.shared, options.part);
  Declarations declarations;
  for (const ir::FunctionId id : subject.program.functions.ids()) {
    const bool entry = id == ir::entry_function;
    text += amdgpu ? function_text(AmdgpuWriter(subject, id, options, declarations, plain), entry, options)
                   : function_text(GenericWriter(subject, id, options.values, declarations, plain), entry, options);
  }
  if (!amdgpu && !plain)
    text += record_function();
  for (const std::string& declaration : declarations)
    text += fmt::format("\n{}\n", declaration);
  return text;
}

} // namespace ravel::llvm_ir
