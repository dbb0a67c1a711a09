#include "oracles/iree/emit.h"

#include "ir/call_graph.h"
#include "ir/limits.h"
#include "oracles/iree/emit_function.h"
#include "support/text.h"

#include <fmt/core.h>

namespace ravel::iree {
namespace {

/// What all cases share. The helpers are never inlined, which keeps a case's functions close to their source.
/// A buffer's offsets count elements, and a new buffer is zeroed.
constexpr std::string_view prelude = R"(  vm.global.ref private mutable @trace : !vm.list<i64>
  vm.global.i32 private mutable @trace_limit : i32
  vm.global.ref private mutable @words : !vm.buffer
  vm.global.i32 private mutable @row : i32
  vm.global.ref private mutable @array : !vm.buffer
  vm.func private @record(%tag: i64, %value: i64) attributes {inlining_policy = #util.inline.never} {
    %list = vm.global.load.ref @trace : !vm.list<i64>
    %at = vm.list.size %list : (!vm.list<i64>) -> i32
    %one = vm.const.i32 1
    %next = vm.add.i32 %at, %one : i32
    %size = vm.add.i32 %next, %one : i32
    %limit = vm.global.load.i32 @trace_limit : i32
    %fits = vm.cmp.lt.i32.u %at, %limit : i32
    vm.cond_br %fits, ^append, ^full
  ^append:
    vm.list.resize %list, %size : (!vm.list<i64>, i32)
    vm.list.set.i64 %list, %at, %tag : (!vm.list<i64>, i32, i64)
    vm.list.set.i64 %list, %next, %value : (!vm.list<i64>, i32, i64)
    vm.return
  ^full:
    vm.fail %one, "the traces are too long"
  }
  vm.func private @word(%index: i32) -> i32 attributes {inlining_policy = #util.inline.never} {
    %buffer = vm.global.load.ref @words : !vm.buffer
    %at = vm.ext.i32.i64.u %index : i32 -> i64
    %value = vm.buffer.load.i32 %buffer[%at] : !vm.buffer -> i32
    vm.return %value : i32
  }
  vm.func private @lane_word(%index: i32) -> i32 attributes {inlining_policy = #util.inline.never} {
    %start = vm.global.load.i32 @row : i32
    %at = vm.add.i32 %start, %index : i32
    %value = vm.call @word(%at) : (i32) -> i32
    vm.return %value : i32
  }
  vm.func private @load(%index: i32) -> i32 attributes {inlining_policy = #util.inline.never} {
    %buffer = vm.global.load.ref @array : !vm.buffer
    %at = vm.ext.i32.i64.u %index : i32 -> i64
    %value = vm.buffer.load.i32 %buffer[%at] : !vm.buffer -> i32
    vm.return %value : i32
  }
  vm.func private @store(%index: i32, %value: i32) attributes {inlining_policy = #util.inline.never} {
    %buffer = vm.global.load.ref @array : !vm.buffer
    %at = vm.ext.i32.i64.u %index : i32 -> i64
    vm.buffer.store.i32 %value, %buffer[%at] : i32 -> !vm.buffer
    vm.return
  }
  vm.func private @popcount(%bits: i64) -> i64 attributes {inlining_policy = #util.inline.never} {
    %zero = vm.const.i64 0
    %one = vm.const.i64 1
    vm.br ^loop(%bits, %zero : i64, i64)
  ^loop(%rest: i64, %count: i64):
    %more = vm.cmp.ne.i64 %rest, %zero : i64
    vm.cond_br %more, ^clear, ^done
  ^clear:
    %below = vm.sub.i64 %rest, %one : i64
    %fewer = vm.and.i64 %rest, %below : i64
    %higher = vm.add.i64 %count, %one : i64
    vm.br ^loop(%fewer, %higher : i64, i64)
  ^done:
    vm.return %count : i64
  }
)";

constexpr std::string_view driver = R"(  vm.rodata private @{name}_words dense<[{words}]> : vector<{word_count}xi32>
  vm.export @{name}
  vm.func {visibility} @{name}() -> !vm.list<i64>{attributes} {{
    %limit = vm.const.i32 {trace_limit}
    %four = vm.const.i32 4
    %list = vm.list.alloc %four : (i32) -> !vm.list<i64>
    vm.global.store.ref %list, @trace : !vm.list<i64>
    vm.global.store.i32 %limit, @trace_limit : i32
    %words = vm.const.ref.rodata @{name}_words : !vm.buffer
    vm.global.store.ref %words, @words : !vm.buffer
    %first = vm.const.i32 {first_row}
    vm.br ^lane(%first : i32)
  ^lane(%row: i32):
    vm.global.store.i32 %row, @row : i32
    %bytes = vm.const.i64 {array_bytes}
    %array = vm.buffer.alloc %bytes, %four : !vm.buffer
    vm.global.store.ref %array, @array : !vm.buffer
{call}    %tag = vm.const.i64 {result_tag}
    vm.call @record(%tag, %wide) : (i64, i64) -> ()
    %stride = vm.const.i32 {stride}
    %next = vm.add.i32 %row, %stride : i32
    %end = vm.const.i32 {word_count}
    %more = vm.cmp.lt.i32.u %next, %end : i32
    vm.cond_br %more, ^lane(%next : i32), ^done
  ^done:
    vm.return %list : !vm.list<i64>
  }}
)";

/// IREE inlines whatever it may, so a chain of functions that each call the next twice grows exponentially. The time
/// that takes would pass for a hang.
IndexVector<ir::FunctionId, bool> inlinable(const ir::Program& program, const ir::CallGraph& calls,
                                            const EmitOptions& options) {
  constexpr uint64_t most_added_instructions = 300;
  IndexVector<ir::FunctionId, uint64_t> sizes(program.functions.size());
  IndexVector<ir::FunctionId, std::vector<ir::FunctionId>> callers(program.functions.size());
  for (const ir::FunctionId id : program.functions.ids())
    for (const ir::Block& block : program.functions[id].blocks) {
      sizes[id] += 1 + block.instructions.size();
      for (const ir::Instruction& instruction : block.instructions)
        for (const ir::FunctionId callee : instruction.callees)
          callers[callee].push_back(id);
    }
  IndexVector<ir::FunctionId, bool> allowed(program.functions.size());
  for (const ir::FunctionId id : calls.callees_first) {
    if (!options.inlining || calls.recursive[id] ||
        sizes[id] * callers[id].size() > sizes[id] + most_added_instructions)
      continue;
    allowed[id] = true;
    for (const ir::FunctionId caller : callers[id])
      sizes[caller] += sizes[id];
  }
  return allowed;
}

/// The uniform words, then for each lane its ids and its row.
std::vector<std::string> data_words(const ir::Case& subject) {
  std::vector<std::string> words;
  const auto add = [&](std::span<const uint32_t> more) {
    for (const uint32_t word : more)
      words.push_back(std::to_string(static_cast<int32_t>(word)));
  };
  add(subject.inputs.uniform);
  for (uint32_t lane = 0; lane < subject.launch.lanes(); ++lane) {
    add(subject.launch.lane_id(lane));
    add(subject.launch.group_id(lane));
    add(subject.inputs.row(lane));
  }
  return words;
}

std::string emit_driver(const CaseContext& context) {
  const ir::Case& subject = context.subject;
  const bool wide = subject.program.functions[ir::entry_function].result_types[0] == ir::Type::I64;
  const std::string_view result = wide ? "%wide" : "%result";
  const std::string_view type = wide ? "i64" : "i32";
  const std::string callee = context.symbol(ir::entry_function);
  const bool yieldable = context.yieldable(ir::entry_function);
  std::string call =
      yieldable ? fmt::format("    {}\n  ^back({}: {}):\n", yieldable_call(callee, "", "", "^back", type), result, type)
                : fmt::format("    {} = vm.call {}() : () -> {}\n", result, callee, type);
  if (!wide)
    call += "    %wide = vm.ext.i32.i64.u %result : i32 -> i64\n";

  const std::vector<std::string> words = data_words(subject);
  using fmt::arg;
  return fmt::format(fmt::runtime(driver), arg("name", context.name), arg("words", join(words, ", ")),
                     arg("word_count", words.size()), arg("attributes", yieldable ? " attributes {vm.yield}" : ""),
                     arg("call", call), arg("visibility", context.options.public_export ? "public" : "private"),
                     arg("trace_limit", 2 * ir::max_trace_entries * subject.launch.lanes()),
                     arg("first_row", subject.inputs.uniform.size()),
                     arg("stride", first_input_word + subject.inputs.lane_words),
                     arg("array_bytes", 4 * std::max(1U, subject.program.array_words)),
                     arg("result_tag", std::to_underlying(ir::Tag::Result)));
}

} // namespace

std::string export_name(size_t member) { return fmt::format("case{}", member); }

std::string emit_module(std::span<const Member> members) {
  std::string text = "vm.module @ravel {\n";
  for (size_t member = 0; member < members.size(); ++member) {
    const ir::Case& subject = *members[member].subject;
    const ir::CallGraph calls(subject.program);
    const CaseContext context{subject, members[member].options, export_name(member), calls.may_yield,
                              inlinable(subject.program, calls, members[member].options)};
    for (const ir::FunctionId id : subject.program.functions.ids())
      text += emit_function(context, id);
    text += emit_driver(context);
  }
  return text + std::string(prelude) + "}\n";
}

std::vector<uint64_t> flatten(std::span<const ir::Trace> traces) {
  std::vector<uint64_t> list;
  for (const ir::Trace& trace : traces)
    for (const ir::TraceEntry& entry : trace)
      list.insert(list.end(), {std::to_underlying(entry.tag), entry.value});
  return list;
}

std::vector<ir::Trace> split_traces(std::span<const uint64_t> list, uint32_t lanes) {
  std::vector<ir::Trace> traces(lanes);
  uint32_t lane = 0;
  for (size_t i = 0; i < list.size(); i += 2) {
    // A tag too wide for its type must not pass for a right one.
    const auto tag = static_cast<ir::Tag>(std::min<uint64_t>(list[i], UINT32_MAX));
    traces[lane].push_back({tag, i + 1 < list.size() ? list[i + 1] : 0});
    if (tag == ir::Tag::Result && lane + 1 < lanes)
      ++lane;
  }
  return traces;
}

} // namespace ravel::iree
