#include "oracles/llvm/coro/runtime.h"

#include "pipeline/llvm/coroutine.h"

namespace ravel::coro {
namespace {

/// The heap must hold all the frames of one run, since no frame is reused. Only pages that are touched cost anything.
constexpr uint32_t heap_bytes = 256U << 20;

// Whatever holds no live data holds junk: new frames, the gaps between them, freed frames, and the stack below the
// driver. So a value that the lowering forgot to keep is wrong every time, and a stale pointer faults.
constexpr std::string_view driver = R"(
@run_count = weak constant i32 0
@runs = extern_weak constant i32
@input = extern_weak constant i32
declare extern_weak i1 @begin(ptr, ptr, i32)
declare extern_weak i1 @await(ptr)
declare extern_weak void @destroy(ptr)

define void @_start() nounwind alignstack(16) {{
entry:
  %fiber = alloca [{fiber_bytes} x i8], align {alignment}
  %count = load i32, ptr @run_count
  br label %next
next:
  %n = phi i32 [ 0, %entry ], [ %after, %end ]
  %more = icmp ult i32 %n, %count
  br i1 %more, label %run, label %exit
run:
  %place = getelementptr [2 x i32], ptr @runs, i32 %n
  %lane = load i32, ptr %place
  %second = getelementptr i32, ptr %place, i32 1
  %resumptions = load i32, ptr %second
  call void @notice(i32 {lane}, i32 %lane)
  call void @flush()
  call void @junk(ptr %fiber, i32 {fiber_bytes})
  %began = call i1 @begin(ptr %fiber, ptr @input, i32 %lane)
  br label %drive
drive:
  %suspended = phi i1 [ %began, %run ], [ %awaited, %resume ]
  %left = phi i32 [ %resumptions, %run ], [ %fewer, %resume ]
  call void @scrub_stack()
  %wanted = icmp ne i32 %left, 0
  %go = and i1 %suspended, %wanted
  br i1 %go, label %resume, label %end
resume:
  %awaited = call i1 @await(ptr %fiber)
  %fewer = sub i32 %left, 1
  br label %drive
end:
  call void @destroy(ptr %fiber)
  call void @audit_heap()
  %after = add i32 %n, 1
  br label %next
exit:
  call void @exit()
  unreachable
}}

define internal void @scrub_stack() nounwind {{
  %stack = alloca [4096 x i8]
  call void @junk(ptr %stack, i32 4096)
  ret void
}}

define internal void @junk(ptr %place, i32 %bytes) nounwind {{
  %count = {widen} i32 %bytes to {word}
  call ptr @memset(ptr %place, i32 165, {word} %count)
  ret void
}}
)";

// A block is a header (the size and a mark), the frame, and a gap. Freeing fills the header and the frame with junk, so
// that after a right run the whole heap is junk.
constexpr std::string_view heap = R"(
@heap = internal global [{heap_bytes} x i8] zeroinitializer, align {alignment}
@top = internal global i32 0
@live = internal global i32 0

define ptr @allocate(i32 %size) nounwind {{
  %top = load i32, ptr @top
  %wanted = call i32 @llvm.umin.i32(i32 %size, i32 {heap_bytes})
  %padded = add i32 %wanted, 63
  %bytes = and i32 %padded, -{alignment}
  %end = add i32 %top, %bytes
  %fits = icmp ule i32 %end, {heap_bytes}
  call void @require(i1 %fits, i32 {heap_full}, i32 %size)
  store i32 %end, ptr @top
  %live = load i32, ptr @live
  %more = add i32 %live, 1
  store i32 %more, ptr @live
  %block = getelementptr i8, ptr @heap, i32 %top
  call void @junk(ptr %block, i32 %bytes)
  store i32 %size, ptr %block
  %mark = getelementptr i32, ptr %block, i32 1
  %check = xor i32 %top, 1279874629
  store i32 %check, ptr %mark
  %frame = getelementptr i8, ptr %block, i32 {alignment}
  ret ptr %frame
}}

define void @release(ptr %frame) nounwind {{
  %elided = icmp eq ptr %frame, null
  br i1 %elided, label %done, label %free
free:
  %block = getelementptr i8, ptr %frame, i32 -{alignment}
  %address = ptrtoint ptr %block to i64
  %base = ptrtoint ptr @heap to i64
  %distance = sub i64 %address, %base
  %top = load i32, ptr @top
  %limit = zext i32 %top to i64
  %inside = icmp ult i64 %distance, %limit
  call void @require(i1 %inside, i32 {bad_free}, i32 0)
  %offset = trunc i64 %distance to i32
  %mark = getelementptr i32, ptr %block, i32 1
  %found = load i32, ptr %mark
  %check = xor i32 %offset, 1279874629
  %marked = icmp eq i32 %found, %check
  call void @require(i1 %marked, i32 {bad_free}, i32 0)
  %size = load i32, ptr %block
  %bytes = add i32 %size, {alignment}
  call void @junk(ptr %block, i32 %bytes)
  %live = load i32, ptr @live
  %fewer = sub i32 %live, 1
  store i32 %fewer, ptr @live
  br label %done
done:
  ret void
}}

define internal void @audit_heap() nounwind {{
entry:
  %live = load i32, ptr @live
  %none = icmp eq i32 %live, 0
  call void @require(i1 %none, i32 {leak}, i32 %live)
  %top = load i32, ptr @top
  store i32 0, ptr @top
  br label %next
next:
  %offset = phi i32 [ 0, %entry ], [ %after, %word ]
  %more = icmp ult i32 %offset, %top
  br i1 %more, label %word, label %done
word:
  %place = getelementptr i8, ptr @heap, i32 %offset
  %found = load i32, ptr %place
  %untouched = icmp eq i32 %found, u0xA5A5A5A5
  call void @require(i1 %untouched, i32 {stray_write}, i32 %offset)
  %after = add i32 %offset, 4
  br label %next
done:
  ret void
}}
)";

constexpr std::string_view output = R"(
@lines = internal global [{output_bytes} x i8] zeroinitializer
@used = internal global i32 0
@digits = internal constant [16 x i8] c"0123456789abcdef"

define void @report(i32 %what, i64 %value) nounwind {{
entry:
  %used = load i32, ptr @used
  %line = getelementptr i8, ptr @lines, i32 %used
  %start = or i32 %what, u0x2000
  store i32 %start, ptr %line, align 1
  %end = getelementptr i8, ptr %line, i32 18
  store i8 10, ptr %end
  br label %digit
digit:
  %column = phi i32 [ 17, %entry ], [ %before, %digit ]
  %rest = phi i64 [ %value, %entry ], [ %higher, %digit ]
  %nibble = and i64 %rest, 15
  %from = getelementptr i8, ptr @digits, i64 %nibble
  %character = load i8, ptr %from
  %to = getelementptr i8, ptr %line, i32 %column
  store i8 %character, ptr %to
  %higher = lshr i64 %rest, 4
  %before = sub i32 %column, 1
  %more = icmp uge i32 %before, 2
  br i1 %more, label %digit, label %written
written:
  %after = add i32 %used, {line_bytes}
  store i32 %after, ptr @used
  %full = icmp eq i32 %after, {output_bytes}
  br i1 %full, label %endless, label %done
endless:
  call void @exit()
  unreachable
done:
  ret void
}}

define internal void @notice(i32 %what, i32 %value) nounwind {{
  %wide = zext i32 %value to i64
  call void @report(i32 %what, i64 %wide)
  ret void
}}

define internal void @require(i1 %holds, i32 %what, i32 %value) nounwind {{
  br i1 %holds, label %done, label %stop
stop:
  call void @notice(i32 %what, i32 %value)
  call void @exit()
  unreachable
done:
  ret void
}}

define internal void @flush() nounwind {{
  %used = load i32, ptr @used
  %count = {widen} i32 %used to {word}
  call {word} asm sideeffect {system_call}({word} {write}, {word} 1, ptr @lines, {word} %count)
  store i32 0, ptr @used
  ret void
}}

define internal void @exit() nounwind noreturn {{
  call void @flush()
  call {word} asm sideeffect {system_call}({word} {exit}, {word} 0, ptr null, {word} 0)
  unreachable
}}
)";

// The library functions that LLVM calls although no case does. It divides, for example, to count a loop's iterations.
constexpr std::string_view library = R"(
define ptr @memset(ptr %to, i32 %byte, {word} %count) nounwind {{
  call {{ ptr, {word} }} asm sideeffect "rep stosb", "={{di}},={{cx}},0,1,{{ax}},~{{memory}}"(ptr %to, {word} %count, i32 %byte)
  ret ptr %to
}}

define ptr @memcpy(ptr %to, ptr %from, {word} %count) nounwind {{
  call {{ ptr, ptr, {word} }} asm sideeffect "rep movsb", "={{di}},={{si}},={{cx}},0,1,2,~{{memory}}"(ptr %to, ptr %from, {word} %count)
  ret ptr %to
}}

define i64 @__udivdi3(i64 %dividend, i64 %divisor) nounwind {{
entry:
  br label %bit
bit:
  %place = phi i64 [ 63, %entry ], [ %lower, %bit ]
  %rest = phi i64 [ %dividend, %entry ], [ %left, %bit ]
  %partial = phi i64 [ 0, %entry ], [ %quotient, %bit ]
  %head = lshr i64 %rest, %place
  %goes = icmp uge i64 %head, %divisor
  %digit = zext i1 %goes to i64
  %weight = shl i64 %digit, %place
  %quotient = or i64 %partial, %weight
  %taken = mul i64 %weight, %divisor
  %left = sub i64 %rest, %taken
  %lower = sub i64 %place, 1
  %more = icmp ne i64 %place, 0
  br i1 %more, label %bit, label %done
done:
  ret i64 %quotient
}}

define i64 @__umoddi3(i64 %dividend, i64 %divisor) nounwind {{
  %quotient = call i64 @__udivdi3(i64 %dividend, i64 %divisor)
  %taken = mul i64 %quotient, %divisor
  %rest = sub i64 %dividend, %taken
  ret i64 %rest
}}

declare i32 @llvm.umin.i32(i32, i32)
)";

} // namespace

std::string module_header(const Machine& machine) {
  return fmt::format("target datalayout = \"{}\"\ntarget triple = \"{}\"\n", machine.layout, machine.triple);
}

std::string runtime(const Machine& machine) {
  using fmt::arg;
  const auto code = [](Notice notice) { return static_cast<int>(notice); };
  std::string text = module_header(machine);
  for (const std::string_view part : {driver, heap, output, library})
    text += fmt::format(
        fmt::runtime(part), arg("word", machine.word), arg("widen", machine.word == "i32" ? "bitcast" : "zext"),
        arg("system_call", machine.system_call), arg("write", machine.write_number), arg("exit", machine.exit_number),
        arg("fiber_bytes", llvm_ir::fiber_bytes), arg("alignment", llvm_ir::frame_alignment),
        arg("heap_bytes", heap_bytes), arg("line_bytes", line_bytes), arg("output_bytes", line_bytes * max_run_lines),
        arg("lane", code(Notice::Lane)), arg("leak", code(Notice::Leak)), arg("bad_free", code(Notice::BadFree)),
        arg("stray_write", code(Notice::StrayWrite)), arg("heap_full", code(Notice::HeapFull)));
  return text;
}

} // namespace ravel::coro
