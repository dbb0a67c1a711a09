#include "oracles/iree/emit.h"

#include "ir/call_graph.h"
#include "ir/limits.h"
#include "oracles/iree/emit_function.h"
#include "support/text.h"

#include <fmt/core.h>

namespace ravel::iree {
namespace {

struct Shared {
  /// The text by which code refers to the shared definition.
  std::string_view mention;
  std::string_view definition;
};

/// The definitions that cases share, each listed before those that it needs. A module has only those that it mentions.
/// The helpers are never inlined, which keeps a case's functions close to their source. A buffer's offsets count
/// elements, and a new buffer is zeroed.
constexpr Shared shared[] = {
    {"@record(",
     R"(  vm.func private @record(%tag: i64, %value: i64) attributes {inlining_policy = #util.inline.never} {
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
)"},
    {"@lane_word(",
     R"(  vm.func private @lane_word(%index: i32) -> i32 attributes {inlining_policy = #util.inline.never} {
    %start = vm.global.load.i32 @row : i32
    %at = vm.add.i32 %start, %index : i32
    %value = vm.call @word(%at) : (i32) -> i32
    vm.return %value : i32
  }
)"},
    {"@word(", R"(  vm.func private @word(%index: i32) -> i32 attributes {inlining_policy = #util.inline.never} {
    %buffer = vm.global.load.ref @words : !vm.buffer
    %at = vm.ext.i32.i64.u %index : i32 -> i64
    %value = vm.buffer.load.i32 %buffer[%at] : !vm.buffer -> i32
    vm.return %value : i32
  }
)"},
    {"@load(", R"(  vm.func private @load(%index: i32) -> i32 attributes {inlining_policy = #util.inline.never} {
    %buffer = vm.global.load.ref @array : !vm.buffer
    %at = vm.ext.i32.i64.u %index : i32 -> i64
    %value = vm.buffer.load.i32 %buffer[%at] : !vm.buffer -> i32
    vm.return %value : i32
  }
)"},
    {"@store(",
     R"(  vm.func private @store(%index: i32, %value: i32) attributes {inlining_policy = #util.inline.never} {
    %buffer = vm.global.load.ref @array : !vm.buffer
    %at = vm.ext.i32.i64.u %index : i32 -> i64
    vm.buffer.store.i32 %value, %buffer[%at] : i32 -> !vm.buffer
    vm.return
  }
)"},
    {"@popcount(", R"(  vm.func private @popcount(%bits: i64) -> i64 attributes {inlining_policy = #util.inline.never} {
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
)"},
    {"@trace ", "  vm.global.ref private mutable @trace : !vm.list<i64>\n"},
    {"@trace_limit ", "  vm.global.i32 private mutable @trace_limit : i32\n"},
    {"@words ", "  vm.global.ref private mutable @words : !vm.buffer\n"},
    {"@row ", "  vm.global.i32 private mutable @row : i32\n"},
    {"@array ", "  vm.global.ref private mutable @array : !vm.buffer\n"},
};

constexpr std::string_view trace_setup = R"(    %limit = vm.const.i32 {}
    %capacity = vm.const.i32 4
    %list = vm.list.alloc %capacity : (i32) -> !vm.list<i64>
    vm.global.store.ref %list, @trace : !vm.list<i64>
    vm.global.store.i32 %limit, @trace_limit : i32
)";

constexpr std::string_view words_setup = R"(    %words = vm.const.ref.rodata @{}_words : !vm.buffer
    vm.global.store.ref %words, @words : !vm.buffer
)";

constexpr std::string_view array_setup = R"(    %bytes = vm.const.i64 {}
    %alignment = vm.const.i32 4
    %array = vm.buffer.alloc %bytes, %alignment : !vm.buffer
    vm.global.store.ref %array, @array : !vm.buffer
)";

constexpr std::string_view next_lane = R"(    %stride = vm.const.i32 {}
    %next = vm.add.i32 %row, %stride : i32
    %end = vm.const.i32 {}
    %more = vm.cmp.lt.i32.u %next, %end : i32
    vm.cond_br %more, ^lane(%next : i32), ^done
  ^done:
)";

/// Chooses the functions that IREE may inline. It inlines whatever it may, so a chain of functions that each call the
/// next twice grows exponentially. The time that takes would pass for a hang.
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

/// Calls the case's entry function, and leaves its result as `%wide`, with the result's tag.
std::string call_entry(const CaseContext& context) {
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

  return call + fmt::format("    %tag = vm.const.i64 {}\n", std::to_underlying(ir::Tag::Result));
}

/// The export, which sets up only what the case's `functions` use.
std::string emit_driver(const CaseContext& context, std::string_view functions) {
  const ir::Case& subject = context.subject;
  const std::vector<std::string> words = data_words(subject);
  const bool loops = subject.launch.lanes() > 1;
  const bool has_list = loops || functions.contains("@record(");
  const bool has_row = functions.contains("@lane_word(");
  std::string data;
  std::string body;
  if (has_list)
    body += fmt::format(trace_setup, 2 * ir::max_trace_entries * subject.launch.lanes());
  if (has_row || functions.contains("@word(")) {
    data = fmt::format("  vm.rodata private @{}_words dense<[{}]> : vector<{}xi32>\n", context.name, join(words, ", "),
                       words.size());
    body += fmt::format(words_setup, context.name);
  }
  if (loops || has_row)
    body += fmt::format("    %{} = vm.const.i32 {}\n", loops ? "first" : "row", subject.inputs.uniform.size());
  if (loops)
    body += "    vm.br ^lane(%first : i32)\n  ^lane(%row: i32):\n";
  if (has_row)
    body += "    vm.global.store.i32 %row, @row : i32\n";
  if (functions.contains("@load(") || functions.contains("@store("))
    body += fmt::format(array_setup, 4 * subject.program.array_words);
  body += call_entry(context);
  if (has_list)
    body += "    vm.call @record(%tag, %wide) : (i64, i64) -> ()\n";
  if (loops)
    body += fmt::format(next_lane, first_input_word + subject.inputs.lane_words, words.size());

  const std::string_view type = has_list ? "!vm.list<i64>" : "i64, i64";
  return fmt::format("{0}  vm.export @{1}\n  vm.func {2} @{1}() -> ({3}){4} {{\n{5}    vm.return {6} : {3}\n  }}\n",
                     data, context.name, context.options.public_export ? "public" : "private", type,
                     context.yieldable(ir::entry_function) ? " attributes {vm.yield}" : "", body,
                     has_list ? "%list" : "%tag, %wide");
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
    std::string functions;
    for (const ir::FunctionId id : subject.program.functions.ids())
      functions += emit_function(context, id);
    text += functions + emit_driver(context, functions);
  }
  for (const auto& [mention, definition] : shared)
    if (text.contains(mention))
      text += definition;
  return text + "}\n";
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
