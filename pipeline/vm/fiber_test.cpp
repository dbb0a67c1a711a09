#include "pipeline/vm/fiber.h"
#include "pipeline/vm/vm_testing.h"

#include <gtest/gtest.h>

namespace ravel::vm {
namespace {

Executable executable_of(std::string_view text) { return Executable::create(testing::module_of(text)).value(); }

/// Boxes 3, 2 and 1 in nested calls, yields 0 from the deepest, and sums the boxes on the way back.
constexpr std::string_view nested = R"(
func @0() -> i32
  w0 = const 3
  w0 = call @1, w0
  return w0
func @1(w0) -> i32
  w1 = const 1
  b0 = ult w0, w1
  jump_unless b0, ^deeper
  yield w0, ^out
^deeper:
  r0 = box w0
  w0 = sub w0, w1
  w0 = call @1, w0
  w1 = unbox move r0
  emit w1
  w0 = add w0, w1
^out:
  return w0)";

TEST(Fiber, SuspendsThroughCallsAndStaysFinished) {
  const Executable executable = executable_of(nested);
  Heap heap;
  Fiber fiber(executable, heap, 0);
  ir::Trace trace;
  EXPECT_EQ(fiber.steps(), 0U);
  EXPECT_EQ(fiber.await(trace), (Event{State::Suspended, 0}));
  EXPECT_EQ(fiber.references().size(), 3U);
  for (int again = 0; again < 3; ++again) {
    EXPECT_EQ(fiber.await(trace), (Event{State::Finished, 6}));
    fiber.destroy();
  }
  EXPECT_EQ(ir::to_string(trace), "emit 1, emit 2, emit 3");
  EXPECT_EQ(heap.size(), 0U);
  EXPECT_EQ(fiber.swept(), 0U);
}

TEST(Fiber, DestroyReleasesOnlyItsOwnFrames) {
  const Executable executable = executable_of(nested);
  Heap heap;
  Fiber doomed(executable, heap, 0);
  Fiber other(executable, heap, 0);
  ir::Trace trace;
  doomed.await(trace);
  other.await(trace);
  EXPECT_EQ(heap.size(), 6U);
  doomed.destroy();
  EXPECT_EQ(heap.size(), 3U);
  EXPECT_EQ(doomed.await(trace).state, State::Destroyed);
  EXPECT_EQ(other.await(trace), (Event{State::Finished, 6}));
}

TEST(Fiber, SweepsWhatTheCodeLeaves) {
  const Executable executable = executable_of("func @0() -> i32\nw0 = const 1\nr0 = box w0\nr0 = box w0\nreturn w0");
  Heap heap;
  Fiber fiber(executable, heap, 0);
  ir::Trace trace;
  EXPECT_EQ(fiber.await(trace).state, State::Finished);
  EXPECT_EQ(fiber.swept(), 2U);
  EXPECT_EQ(heap.size(), 0U);
}

TEST(Fiber, StopsExactlyAtEachLimitAndHoldsNothing) {
  const Executable executable = executable_of(nested);
  const auto end = [&](const FiberLimits& limits, uint32_t boxes = max_boxes) {
    Heap heap(boxes);
    Fiber fiber(executable, heap, 0, limits);
    ir::Trace trace;
    fiber.await(trace);
    const State state = fiber.await(trace).state;
    EXPECT_EQ(heap.size(), 0U);
    return state;
  };
  EXPECT_EQ(end({.steps = 38, .call_depth = 5, .trace_entries = 5}, 3), State::Finished);
  EXPECT_EQ(end({.steps = 37}), State::OutOfSteps);
  EXPECT_EQ(end({.call_depth = 4}), State::OutOfStack);
  EXPECT_EQ(end({.trace_entries = 4}), State::OutOfTrace);
  EXPECT_EQ(end({}, 2), State::OutOfHeap);
}

} // namespace
} // namespace ravel::vm
