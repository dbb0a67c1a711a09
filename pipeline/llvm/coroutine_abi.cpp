#include "pipeline/llvm/coroutine_abi.h"

namespace ravel::llvm_ir {
namespace {

static_assert(frame_alignment == 16 && lent_buffer_bytes == 32, "the text below spells these out");

constexpr std::string_view destroy_handle = "call void @llvm.coro.destroy(ptr %step{n})";

/// In the switched-resume lowering, a step is the coroutine's handle, and the promise holds the yielded value.
constexpr CoroutineAbi switched{
    .step = "ptr",
    .declarations = R"(declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i1 @llvm.coro.alloc(token)
declare i32 @llvm.coro.size.i32()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare i1 @llvm.coro.done(ptr)
declare ptr @llvm.coro.promise(ptr, i32, i1)
declare void @llvm.coro.resume(ptr)
declare void @llvm.coro.destroy(ptr))",
    .lends_buffer = false,
    .hidden = false,
    .open = R"(%promise = alloca i64, align 8
  %id = call token @llvm.coro.id(i32 16, ptr %promise, ptr null, ptr null)
  %size = call i32 @llvm.coro.size.i32()
  %memory = call ptr @allocate(i32 %size)
  %frame = call ptr @llvm.coro.begin(token %id, ptr %memory))",
    .suspend = R"(store i64 {value}, ptr %promise, align 8
  %how{n} = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %how{n}, label %suspend [ i8 0, label {resume} i8 1, label {abort} ])",
    .close = R"(finish:
{last}  %how = call i8 @llvm.coro.suspend(token none, i1 true)
  switch i8 %how, label %suspend [ i8 0, label %never i8 1, label %cleanup ]
never:
  unreachable
cleanup:
  %freed = call ptr @llvm.coro.free(token %id, ptr %frame)
  call void @release(ptr %freed)
  br label %suspend
suspend:
  {end}
  ret ptr %frame
)",
    .done = "%done{n} = call i1 @llvm.coro.done(ptr %step{n})",
    .yielded = R"(%promise{n} = call ptr @llvm.coro.promise(ptr %step{n}, i32 8, i1 false)
  %yielded{n} = load i64, ptr %promise{n}, align 8)",
    .resume = R"(call void @llvm.coro.resume(ptr %step{n})
  %next{n} = bitcast ptr %step{n} to ptr)",
    .abort = destroy_handle,
    .dispose = destroy_handle,
};

constexpr std::string_view elidable_open = R"(%promise = alloca i64, align 8
  %id = call token @llvm.coro.id(i32 16, ptr %promise, ptr null, ptr null)
  %needed = call i1 @llvm.coro.alloc(token %id)
  br i1 %needed, label %allocate, label %open
allocate:
  %size = call i32 @llvm.coro.size.i32()
  %heap = call ptr @allocate(i32 %size)
  br label %open
open:
  %memory = phi ptr [ null, %b0 ], [ %heap, %allocate ]
  %frame = call ptr @llvm.coro.begin(token %id, ptr %memory))";

/// In the returned-continuation lowering, a step is a pair: the continuation, which is null once the coroutine has
/// freed itself, and the yielded value.
constexpr CoroutineAbi returned_continuation{
    .step = "{ ptr, i64 }",
    .declarations = R"(declare token @llvm.coro.id.retcon(i32, i32, ptr, ptr, ptr, ptr)
declare ptr @llvm.coro.begin(token, ptr)
declare i1 @llvm.coro.suspend.retcon.i1(...)
declare ptr @llvm.coro.prepare.retcon(ptr)
declare { ptr, i64 } @prototype(ptr, i1 zeroext))",
    .lends_buffer = true,
    .hidden = true,
    .open =
        R"(%id = call token @llvm.coro.id.retcon(i32 32, i32 16, ptr %buffer, ptr @prototype, ptr @allocate, ptr @release)
  %frame = call ptr @llvm.coro.begin(token %id, ptr null))",
    .suspend = R"(%how{n} = call i1 (...) @llvm.coro.suspend.retcon.i1(i64 {value})
  br i1 %how{n}, label {abort}, label {resume})",
    .close = R"(finish:
{last}  br label %cleanup
cleanup:
  {end}
  unreachable
)",
    .done = R"(%left{n} = extractvalue {step} %step{n}, 0
  %done{n} = icmp eq ptr %left{n}, null)",
    .yielded = "%yielded{n} = extractvalue {step} %step{n}, 1",
    .resume = R"(%onward{n} = extractvalue {step} %step{n}, 0
  %next{n} = call {step} %onward{n}(ptr %buffer{n}, i1 zeroext false))",
    .abort = R"(%unwind{n} = extractvalue {step} %step{n}, 0
  call {step} %unwind{n}(ptr %buffer{n}, i1 zeroext true))",
    .dispose = "",
};

} // namespace

CoroutineAbi coroutine_abi(Lowering lowering) {
  CoroutineAbi abi = lowering == Lowering::Retcon ? returned_continuation : switched;
  if (lowering == Lowering::Elidable || lowering == Lowering::Annotated)
    abi.open = elidable_open;
  return abi;
}

} // namespace ravel::llvm_ir
