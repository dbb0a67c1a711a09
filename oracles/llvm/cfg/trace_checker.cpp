#include "oracles/llvm/cfg/trace_checker.h"

#include "pipeline/buffers.h"
#include "support/text.h"

namespace ravel::llvm_ir {
namespace {

constexpr size_t max_commented_lanes = 16;

std::string numbers(std::span<const uint32_t> words, std::string_view type) {
  std::vector<std::string> items;
  items.reserve(words.size());
  for (const uint32_t word : words)
    items.push_back(fmt::format("{}{}", type, word));
  return join(items, ", ");
}

std::string global_array(std::string_view name, std::span<const uint32_t> words) {
  return fmt::format("@{} = private global [{} x i32] [{}], align {}\n", name, words.size(), numbers(words, "i32 "),
                     ir::max_alignment);
}

} // namespace

std::string main_function(const oracles::Input& input) {
  // A row for each word to check: lane, word, value.
  std::vector<uint32_t> rows;
  const uint32_t lanes = input.subject.launch.lanes();
  for (uint32_t lane = 0; lane < lanes; ++lane)
    for (uint32_t word = 0; const uint32_t value : pipeline::trace_words(input.reference.traces[lane]))
      rows.insert(rows.end(), {lane, word++, value});

  return fmt::format(R"(
; The rest runs every lane and checks its trace: a count, then a tag and two halves for each entry.
{0}{1}@trace = private global [{2} x [{3} x i32]] zeroinitializer
@report = private constant [39 x i8] c"lane %u, word %u: expected %u, got %u\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() noinline optnone {{
entry:
  br label %run
run:
  %lane = phi i32 [ 0, %entry ], [ %next_lane, %run ]
  call void @kernel(ptr @input, ptr @trace, i32 %lane)
  %next_lane = add i32 %lane, 1
  %ran = icmp eq i32 %next_lane, {2}
  br i1 %ran, label %check, label %run
check:
  %row = phi i32 [ 0, %run ], [ %next_row, %same ]
  %row_address = getelementptr [3 x i32], ptr @expected, i32 %row
  %fields = load [3 x i32], ptr %row_address
  %owner = extractvalue [3 x i32] %fields, 0
  %word = extractvalue [3 x i32] %fields, 1
  %wanted = extractvalue [3 x i32] %fields, 2
  %address = getelementptr [{3} x i32], ptr @trace, i32 %owner, i32 %word
  %actual = load i32, ptr %address
  %equal = icmp eq i32 %actual, %wanted
  br i1 %equal, label %same, label %wrong
same:
  %next_row = add i32 %row, 1
  %checked = icmp eq i32 %next_row, {4}
  br i1 %checked, label %right, label %check
right:
  ret i32 0
wrong:
  %printed = call i32 (ptr, ...) @printf(ptr @report, i32 %owner, i32 %word, i32 %wanted, i32 %actual)
  ret i32 1
}}
)",
                     global_array("input", pipeline::input_buffer(input.subject)), global_array("expected", rows),
                     lanes, pipeline::trace_slice_words, rows.size() / 3);
}

std::string launch_comments(const oracles::Input& input) {
  const ir::Launch& launch = input.subject.launch;
  std::string text = fmt::format("; Launch ({}) groups of ({}) lanes, with %input = [{}].\n"
                                 "; Each lane has {} zeroed words of %trace, which must then start with:\n",
                                 numbers(launch.group_count, ""), numbers(launch.group_size, ""),
                                 numbers(pipeline::input_buffer(input.subject), ""), pipeline::trace_slice_words);
  for (size_t lane = 0; lane < std::min(input.reference.traces.size(), max_commented_lanes); ++lane)
    text += fmt::format(";   lane {}: {}\n", lane, numbers(pipeline::trace_words(input.reference.traces[lane]), ""));
  return text;
}

} // namespace ravel::llvm_ir
