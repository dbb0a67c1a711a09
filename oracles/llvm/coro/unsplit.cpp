#include "oracles/llvm/coro/unsplit.h"

#include "support/replace.h"
#include "support/text.h"

#include <fmt/core.h>

namespace ravel::coro {
namespace {

/// This code saves the current position in `%context`. It goes on at `%away`, and at `%back` when something jumps
/// there.
constexpr std::string_view set_jump = R"(%base = call ptr @llvm.frameaddress.p0(i32 0)
  store ptr %base, ptr %context
  %top = call ptr @llvm.stacksave.p0()
  %third = getelementptr ptr, ptr %context, i32 2
  store ptr %top, ptr %third
  %jumped = call i32 @llvm.eh.sjlj.setjmp(ptr %context)
  %first = icmp eq i32 %jumped, 0
  br i1 %first, label %away, label %back)";

/// The coroutine's body never returns to this ramp function: it ends with a jump to whoever resumed it last.
constexpr std::string_view ramp = R"(define {step} {symbol}({parameters}) {{
  %context = alloca [5 x ptr]
  %outer = load ptr, ptr @resumer
  store ptr %context, ptr @resumer
  {set_jump}
away:
  %gap = alloca [16384 x i8]
  store volatile i8 0, ptr %gap
  call {step} {symbol}.body({parameters})
  unreachable
back:
  store ptr %outer, ptr @resumer
  %step = load {step}, ptr @step
  ret {step} %step
}}
define internal {step} {symbol}.body({parameters}) {{
)";

/// A frame, or a lent buffer, holds the coroutine's context, its promise, and whether it is done.
constexpr std::string_view stand_ins = R"(
@resumer = internal global ptr null
@step = internal global {{ ptr, i64 }} zeroinitializer
@how = internal global i8 0

define internal void @transfer(ptr %context, ptr %to) {{
  {set_jump}
away:
  call void @llvm.eh.sjlj.longjmp(ptr %to)
  unreachable
back:
  ret void
}}
define internal void @enter(ptr %frame, i8 %how) {{
  %context = alloca [5 x ptr]
  %outer = load ptr, ptr @resumer
  store ptr %context, ptr @resumer
  store i8 %how, ptr @how
  %to = load ptr, ptr %frame
  call void @transfer(ptr %context, ptr %to)
  store ptr %outer, ptr @resumer
  ret void
}}
define internal i8 @leave(ptr %frame, ptr %step) {{
  %context = alloca [5 x ptr]
  store ptr %context, ptr %frame
  store ptr %step, ptr @step
  %to = load ptr, ptr @resumer
  call void @transfer(ptr %context, ptr %to)
  %how = load i8, ptr @how
  ret i8 %how
}}
define internal void @coro.end(ptr %frame, i1 %unwind, ...) {{
  store ptr null, ptr @step
  %to = load ptr, ptr @resumer
  call void @llvm.eh.sjlj.longjmp(ptr %to)
  unreachable
}}
)";

constexpr std::string_view switched = R"(
define internal ptr @coro.id(i32 %alignment, ptr %promise, ptr %function, ptr %parts) { ret ptr %promise }
define internal i1 @coro.alloc(ptr %id) { ret i1 true }
define internal i32 @coro.size.i32() { ret i32 24 }
define internal ptr @coro.free(ptr %id, ptr %frame) { ret ptr %frame }
define internal ptr @coro.begin(ptr %id, ptr %frame) {
  %promise = getelementptr ptr, ptr %frame, i32 1
  store ptr %id, ptr %promise
  ret ptr %frame
}
define internal ptr @coro.promise(ptr %frame, i32 %alignment, i1 %from) {
  %place = getelementptr ptr, ptr %frame, i32 1
  %promise = load ptr, ptr %place
  ret ptr %promise
}
define internal i8 @coro.suspend(ptr %frame, ptr %save, i1 %final) {
  %done = getelementptr ptr, ptr %frame, i32 2
  store i1 %final, ptr %done
  %how = call i8 @leave(ptr %frame, ptr %frame)
  ret i8 %how
}
define internal i1 @coro.done(ptr %frame) {
  %place = getelementptr ptr, ptr %frame, i32 2
  %done = load i1, ptr %place
  ret i1 %done
}
define internal void @coro.resume(ptr %frame) {
  call void @enter(ptr %frame, i8 0)
  ret void
}
define internal void @coro.destroy(ptr %frame) {
  call void @enter(ptr %frame, i8 1)
  ret void
}
)";

constexpr std::string_view returned_continuation = R"(
define internal ptr @coro.id.retcon(i32 %size, i32 %alignment, ptr %buffer, ptr %type, ptr %allocate, ptr %free) {
  ret ptr %buffer
}
define internal ptr @coro.prepare.retcon(ptr %ramp) { ret ptr %ramp }
define internal ptr @coro.begin(ptr %id, ptr %unused) { ret ptr %id }
define internal i1 @coro.suspend.retcon.i1(ptr %frame, i64 %value) {
  %yielded = getelementptr { ptr, i64 }, ptr @step, i32 0, i32 1
  store i64 %value, ptr %yielded
  %how = call i8 @leave(ptr %frame, ptr @prototype)
  %abort = trunc i8 %how to i1
  ret i1 %abort
}
define internal { ptr, i64 } @prototype(ptr %buffer, i1 zeroext %abort) {
  %how = zext i1 %abort to i8
  call void @enter(ptr %buffer, i8 %how)
  %step = load { ptr, i64 }, ptr @step
  ret { ptr, i64 } %step
}
)";

/// These replacements are made in this order. A token becomes a pointer, and a suspension is told its frame.
constexpr std::pair<std::string_view, std::string_view> respellings[] = {
    {"i1 @llvm.coro.end(", "void @llvm.coro.end("},
    {"void @llvm.coro.end(", "void (ptr, i1, ...) @coro.end("},
    {"(...) @llvm.coro.suspend.retcon.i1(", "@coro.suspend.retcon.i1(ptr %frame, "},
    {"@llvm.coro.suspend(", "@coro.suspend(ptr %frame, "},
    {"@llvm.coro.", "@coro."},
    {"token none", "ptr null"},
    {"token ", "ptr "},
    {" coro_elide_safe", ""},
};

} // namespace

std::string without_coroutine_passes(std::string_view module) {
  const bool retcon = module.contains("@llvm.coro.id.retcon");
  std::string text;
  for (const std::string& line : split(module, '\n')) {
    if (line.starts_with("declare ") && (line.contains("@llvm.coro.") || line.contains("@prototype(")))
      continue;
    if (!line.starts_with("define ") || !line.contains(" presplitcoroutine")) {
      text += line + '\n';
      continue;
    }
    const size_t name = line.find('@');
    const size_t open = line.find('(');
    text += fmt::format(fmt::runtime(ramp), fmt::arg("step", retcon ? "{ ptr, i64 }" : "ptr"),
                        fmt::arg("symbol", line.substr(name, open - name)),
                        fmt::arg("parameters", line.substr(open + 1, line.find(')') - open - 1)),
                        fmt::arg("set_jump", set_jump));
  }
  for (const auto& [before, after] : respellings)
    text = replace_all(text, before, after);
  return text + fmt::format(fmt::runtime(stand_ins), fmt::arg("set_jump", set_jump))
                    .append(retcon ? returned_continuation : switched);
}

} // namespace ravel::coro
