#include "pipeline/llvm/shader.h"

#include "ir/cycles.h"
#include "pipeline/buffers.h"
#include "pipeline/llvm/buffer_writer.h"
#include "support/assert.h"
#include "support/replace.h"
#include "support/text.h"

namespace ravel::llvm_ir {
namespace {

constexpr std::string_view layout =
    "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G10";
constexpr std::string_view private_pointer = "ptr addrspace(10)";

/// The functions that touch a resource. Each is a single block, so that no handle or pointer lives across the graph
/// under test.
constexpr std::string_view buffer_access = R"(
@input.name = private unnamed_addr constant [6 x i8] c"input\00"
@trace.name = private unnamed_addr constant [6 x i8] c"trace\00"

define internal spir_func i32 @input(i32 %word) nounwind {{
  %buffer = call {input} @llvm.spv.resource.handlefrombinding.{input_name}(i32 0, i32 0, i32 1, i32 0, ptr @input.name)
  %place = call ptr addrspace(11) @llvm.spv.resource.getpointer.p11.{input_name}({input} %buffer, i32 %word)
  %value = load i32, ptr addrspace(11) %place, align 4
  ret i32 %value
}}

declare {input} @llvm.spv.resource.handlefrombinding.{input_name}(i32, i32, i32, i32, ptr)
declare {trace} @llvm.spv.resource.handlefrombinding.{trace_name}(i32, i32, i32, i32, ptr)
declare ptr addrspace(11) @llvm.spv.resource.getpointer.p11.{input_name}({input}, i32)
declare ptr addrspace(11) @llvm.spv.resource.getpointer.p11.{trace_name}({trace}, i32)
declare token @llvm.experimental.convergence.entry()
declare token @llvm.experimental.convergence.loop()
)";

constexpr std::string_view plain_access = R"(
define internal spir_func void @output(i32 %word, i32 %value) convergent nounwind {{
  %buffer = call {trace} @llvm.spv.resource.handlefrombinding.{trace_name}(i32 0, i32 1, i32 1, i32 0, ptr @trace.name)
  %place = call ptr addrspace(11) @llvm.spv.resource.getpointer.p11.{trace_name}({trace} %buffer, i32 %word)
  store i32 %value, ptr addrspace(11) %place, align 4
  ret void
}}
)";

constexpr std::string_view trace_access = R"(
define internal spir_func void @record(i32 %lane, i32 %tag, i32 %low, i32 %high) convergent nounwind {{
  %buffer = call {trace} @llvm.spv.resource.handlefrombinding.{trace_name}(i32 0, i32 1, i32 1, i32 0, ptr @trace.name)
  %slice = mul i32 %lane, {slice_words}
  %counter = call ptr addrspace(11) @llvm.spv.resource.getpointer.p11.{trace_name}({trace} %buffer, i32 %slice)
  %count = load i32, ptr addrspace(11) %counter, align 4
  %more = add i32 %count, 1
  store i32 %more, ptr addrspace(11) %counter, align 4
  %entry = and i32 %count, {entry_mask}
  %offset = mul i32 %entry, {entry_words}
  %before = add i32 %slice, %offset
  %word1 = add i32 %before, 1
  %place1 = call ptr addrspace(11) @llvm.spv.resource.getpointer.p11.{trace_name}({trace} %buffer, i32 %word1)
  store i32 %tag, ptr addrspace(11) %place1, align 4
  %word2 = add i32 %before, 2
  %place2 = call ptr addrspace(11) @llvm.spv.resource.getpointer.p11.{trace_name}({trace} %buffer, i32 %word2)
  store i32 %low, ptr addrspace(11) %place2, align 4
  %word3 = add i32 %before, 3
  %place3 = call ptr addrspace(11) @llvm.spv.resource.getpointer.p11.{trace_name}({trace} %buffer, i32 %word3)
  store i32 %high, ptr addrspace(11) %place3, align 4
  ret void
}}
)";

/// The type of a buffer of words in the storage class StorageBuffer (12), and how an intrinsic's name spells that type.
std::string buffer_type(bool writable) {
  return fmt::format("target(\"spirv.VulkanBuffer\", [0 x i32], 12, {:d})", writable);
}
std::string buffer_name(bool writable) { return fmt::format("tspirv.VulkanBuffer_a0i32_12_{:d}t", writable); }

std::string write_access(std::string_view pattern) {
  return fmt::format(fmt::runtime(pattern), fmt::arg("input", buffer_type(false)),
                     fmt::arg("input_name", buffer_name(false)), fmt::arg("trace", buffer_type(true)),
                     fmt::arg("trace_name", buffer_name(true)), fmt::arg("slice_words", pipeline::trace_slice_words),
                     fmt::arg("entry_mask", ir::max_trace_entries - 1),
                     fmt::arg("entry_words", pipeline::trace_entry_words));
}

class ShaderWriter final : public BufferWriter {
public:
  ShaderWriter(const ir::Case& subject, ir::FunctionId id, Values values, Declarations& declarations,
               pipeline::PlainOutput* output)
      : BufferWriter(subject, id, values, declarations, output), cycles_(ir::control_flow_graph(function())) {
    RAVEL_ASSERT(cycles_.reducible());
  }

  std::string definition() {
    if (is_entry()) {
      const ir::Dimensions& size = subject().launch.group_size;
      return fmt::format("\ndefine void @main() convergent nounwind \"hlsl.shader\"=\"compute\" "
                         "\"hlsl.numthreads\"=\"{},{},{}\" {{\n{}}}\n",
                         size[0], size[1], size[2], body());
    }
    std::vector<std::string> list = parameters();
    list.insert(list.begin(), "i32 %lane");
    return fmt::format("\ndefine internal spir_func {} {}({}) convergent nounwind {{\n{}}}\n",
                       returned(function().result_types), symbol(function_id()), join(list, ", "), body());
  }

  std::vector<std::string> context() const override { return {"i32 %lane"}; }

private:
  std::string returned(std::span<const ir::Type> types) const { return types.size() > 1 ? "void" : result_type(types); }
  /// The private variable that holds one of a function's several results. An `i1` is widened, as Clang does for a
  /// `bool` in memory.
  std::string result_variable(size_t position, ir::Type type) {
    const std::string stored = type_name(type == ir::Type::I1 ? ir::Type::I32 : type);
    declare(fmt::format("@result{0}.{1} = internal addrspace(10) global {1} 0", position, stored));
    return fmt::format("{} @result{}.{}", private_pointer, position, stored);
  }

  static std::string token(std::optional<ir::CycleId> loop) {
    return loop ? fmt::format("%loop{}", index(*loop)) : "%token";
  }
  static std::string bundle(std::optional<ir::CycleId> loop) {
    return fmt::format("[ \"convergencectrl\"(token {}) ]", token(loop));
  }

  void prologue() override {
    line("%token = call token @llvm.experimental.convergence.entry()");
    if (!is_entry())
      return;
    // The lane's number is built from its ids, with the most significant first.
    std::string lane = "0";
    const ir::Launch& launch = subject().launch;
    for (const bool group : {true, false})
      for (const uint32_t dimension : {2U, 1U, 0U})
        if (const uint32_t size = (group ? launch.group_count : launch.group_size)[dimension]; size != 1) {
          const std::string id = group ? group_id(dimension) : lane_id(dimension);
          lane = lane == "0" ? id : value("add i32 {}, {}", value("mul i32 {}, {}", lane, size), id);
        }
    line("%lane = add i32 {}, 0", lane);
  }

  void enter(ir::BlockId block) override {
    loop_ = cycles_.innermost(block);
    if (loop_ && cycles_[*loop_].entries[0] == block)
      line("{} = call token @llvm.experimental.convergence.loop() {}", token(loop_), bundle(cycles_[*loop_].parent));
  }

  std::string read_id(std::string_view name, uint32_t dimension) {
    return intrinsic("i32", fmt::format("spv.{}.i32", name), std::array{fmt::format("i32 {}", dimension)});
  }
  std::string lane_id(uint32_t dimension) override { return read_id("thread.id.in.group", dimension); }
  std::string group_id(uint32_t dimension) override { return read_id("group.id", dimension); }

  std::string input(const std::string& word) override { return value("call spir_func i32 @input(i32 {})", word); }
  std::string lane_input(uint32_t word) override {
    const ir::Inputs& inputs = subject().inputs;
    return input(affine("%lane", inputs.lane_words, inputs.uniform.size() + word));
  }
  std::string array_word(const std::string& word) override {
    return fmt::format("{} {}", private_pointer,
                       value("getelementptr inbounds [{} x i32], {} @array, i32 0, i32 {}",
                             subject().program.array_words, private_pointer, word));
  }

  void record(ir::Tag tag, ir::ValueId id) override {
    if (plain()) {
      for (const auto& [half, word] : plain_stores(tag, id))
        line("call spir_func void @output(i32 {}, i32 {}) {}", affine("%lane", 1, word), half, bundle(loop_));
      return;
    }
    const auto [low, high] = halves(id);
    line("call spir_func void @record(i32 %lane, i32 {}, i32 {}, i32 {}) {}", std::to_underlying(tag), low, high,
         bundle(loop_));
  }

  std::vector<std::string> call(const ir::Instruction& instruction) override {
    const std::vector<ir::Type> types = ir::types_of(function(), instruction.results);
    const std::string type = returned(types);
    const std::string text =
        fmt::format("call spir_func {} {}({}) {}", type, callee(instruction), arguments(instruction), bundle(loop_));
    if (type != "void")
      return unpack(value("{}", text), types);
    line("{}", text);
    std::vector<std::string> results;
    for (const ir::Type result : types) {
      const std::string variable = result_variable(results.size(), result);
      results.push_back(result == ir::Type::I1 ? value("icmp ne i32 {}, 0", value("load i32, {}", variable))
                                               : value("load {}, {}", type_name(result), variable));
    }
    return results;
  }

  void leave(std::span<const ir::ValueId> results) override {
    if (results.size() <= 1)
      return BufferWriter::leave(results);
    for (size_t n = 0; n < results.size(); ++n) {
      const ir::Type type = function().type(results[n]);
      line("store {}, {}", type == ir::Type::I1 ? "i32 " + halves(results[n])[0] : typed(results[n]),
           result_variable(n, type));
    }
    line("ret void");
  }

  ir::Cycles cycles_;
  std::optional<ir::CycleId> loop_;
};

/// Plain IR that stands in for the resource intrinsics. A handle is simply the pointer to its buffer.
constexpr std::string_view stand_in_buffer = R"(
@{global} = internal global ptr null
define internal ptr @spv.resource.handlefrombinding.{name}(i32 %set, i32 %binding, i32 %size, i32 %index, ptr %name) {{
  %buffer = load ptr, ptr @{global}
  ret ptr %buffer
}}
define internal ptr @spv.resource.getpointer.p11.{name}(ptr %buffer, i32 %word) {{
  %place = getelementptr inbounds i32, ptr %buffer, i32 %word
  ret ptr %place
}}
)";

constexpr std::string_view stand_in_id = R"(
define internal i32 @spv.{0}.i32(i32 %dimension) {{
  %lane = load i32, ptr @kernel.lane
  %unit = extractelement <3 x i32> <i32 {1}, i32 {2}, i32 {3}>, i32 %dimension
  %size = extractelement <3 x i32> <i32 {4}, i32 {5}, i32 {6}>, i32 %dimension
  %digits = udiv i32 %lane, %unit
  %id = urem i32 %digits, %size
  ret i32 %id
}}
)";

constexpr std::string_view stand_in_kernel = R"(
@kernel.lane = internal global i32 0
define void @kernel(ptr %input, ptr %trace, i32 %lane) {{
  store ptr %input, ptr @kernel.input
  store ptr %trace, ptr @kernel.trace
  store i32 %lane, ptr @kernel.lane
  {}
  call void @main()
  ret void
}}
)";

std::string write_stand_in_id(std::string_view name, uint32_t unit, const ir::Dimensions& sizes) {
  return fmt::format(fmt::runtime(stand_in_id), name, unit, unit * sizes[0], unit * sizes[0] * sizes[1], sizes[0],
                     sizes[1], sizes[2]);
}

} // namespace

std::string emit_shader(const ir::Case& subject, Values values, pipeline::PlainOutput* plain) {
  std::string text = fmt::format("target datalayout = \"{}\"\ntarget triple = \"{}\"\n", layout, shader_triple);
  Declarations declarations;
  if (const uint32_t words = subject.program.array_words; words != 0)
    declarations.insert(fmt::format("@array = internal addrspace(10) global [{} x i32] zeroinitializer", words));
  for (const ir::FunctionId id : subject.program.functions.ids())
    text += ShaderWriter(subject, id, values, declarations, plain).definition();
  text += plain ? replace_all(write_access(buffer_access) + write_access(plain_access), "trace", "words")
                : write_access(buffer_access) + write_access(trace_access);
  for (const std::string& declaration : declarations)
    text += declaration + '\n';
  return text;
}

std::string shader_as_kernel(std::string_view shader, const ir::Launch& launch) {
  std::string text;
  // Each lane starts with a private array of its own.
  std::string clearing;
  for (const std::string& line : split(shader, '\n')) {
    if (const size_t type = line.find('['); line.starts_with("@array ") && type != std::string::npos)
      clearing = fmt::format("store {} zeroinitializer, ptr @array", line.substr(type, line.find(']') + 1 - type));
    const bool declares_intrinsic = line.starts_with("declare ") && line.contains("@llvm.spv.");
    const bool only_structure = line.contains("@llvm.experimental.convergence.") ||
                                line.contains("@llvm.spv.loop.merge") || line.contains("@llvm.spv.selection.merge");
    if (!line.starts_with("target ") && !declares_intrinsic && !only_structure)
      text += line.substr(0, line.find("[ \"convergencectrl\"")) + '\n';
  }
  text = replace_all(text, "@llvm.spv.", "@spv.");
  text = replace_all(text, " addrspace(10)", "");
  text = replace_all(text, " addrspace(11)", "");
  for (const bool writable : {false, true}) {
    text = replace_all(text, buffer_type(writable), "ptr");
    text += fmt::format(fmt::runtime(stand_in_buffer), fmt::arg("name", buffer_name(writable)),
                        fmt::arg("global", writable ? "kernel.trace" : "kernel.input"));
  }
  text += write_stand_in_id("thread.id.in.group", 1, launch.group_size);
  text += write_stand_in_id("group.id", launch.lanes_per_group(), launch.group_count);
  return text + fmt::format(fmt::runtime(stand_in_kernel), clearing);
}

} // namespace ravel::llvm_ir
