#include "pipeline/vm/fiber.h"

#include <algorithm>
#include <bit>

namespace ravel::vm {
namespace {

int64_t as_signed(uint64_t bits, uint8_t spare) { return static_cast<int64_t>(bits << spare) >> spare; }
uint64_t flag(bool holds) { return holds ? 1 : 0; }
/// Clang copies the dispatch only into a block that ends with a plain jump. This empty statement makes such a block
/// after a conditional branch.
void pad() { asm volatile(""); }

} // namespace

std::string_view name(State state) {
  constexpr std::string_view names[] = {"suspended",    "finished",     "destroyed",   "trapped",
                                        "out of steps", "out of stack", "out of heap", "out of trace entries"};
  return names[std::to_underlying(state)];
}

Fiber::Fiber(const Executable& executable, Heap& heap, uint32_t lane, const FiberLimits& limits)
    : executable_(executable), heap_(heap), limits_(limits), lane_id_(executable.launch_.lane_id(lane)),
      group_id_(executable.launch_.group_id(lane)), array_(executable.array_words_), resume_(executable.steps_.data()),
      steps_left_(static_cast<int64_t>(limits.steps)) {
  RAVEL_ASSERT(steps_left_ >= 0);
  RAVEL_ASSERT(lane < executable.lanes());
  row_ = executable.inputs_.row(lane);
  push_frame(executable.routines_[ir::entry_function], nullptr);
}

Event Fiber::await(ir::Trace& trace) {
  if (last_.state != State::Suspended)
    return last_;
  last_ = run(trace);
  while (last_.state != State::Suspended && !frames_.empty()) {
    const uint32_t held = pop_frame();
    swept_ += last_.state == State::Finished ? held : 0;
  }
  return last_;
}

void Fiber::destroy() {
  if (last_.state == State::Suspended)
    last_ = {State::Destroyed};
  while (!frames_.empty())
    pop_frame();
}

std::vector<BoxId> Fiber::references() const {
  std::vector<BoxId> held;
  for (const Frame& frame : frames_)
    for (uint32_t slot = frame.routine->first_reference; slot < frame.routine->frame_size; ++slot)
      if (const uint64_t bits = stack_[frame.base + slot]; bits != 0)
        held.push_back(id_at<BoxId>(bits));
  return held;
}

inline uint64_t Fiber::read(uint64_t* frame, Slot slot) {
  if (slot.access == Executable::Access::Integer)
    return frame[slot.at];
  if (slot.access == Executable::Access::Move)
    return std::exchange(frame[slot.at], 0);
  heap_.retain(id_at<BoxId>(frame[slot.at]));
  return frame[slot.at];
}

inline void Fiber::write(uint64_t* frame, Slot slot, uint64_t bits) {
  if (slot.access != Executable::Access::Integer && frame[slot.at] != 0) {
    heap_.release(id_at<BoxId>(frame[slot.at]));
    ++swept_;
  }
  frame[slot.at] = bits;
}

inline uint64_t* Fiber::push_frame(const Routine& routine, const Step* call) {
  const size_t base = frames_.empty() ? 0 : frames_.back().base + frames_.back().routine->frame_size;
  // The stack gets one slot more, since a call with no operands still reads slot 0 as its selector, even if the frame
  // has no registers.
  if (stack_.size() <= base + routine.frame_size)
    stack_.resize(base + routine.frame_size + 1);
  frames_.push_back({&routine, base, call});
  uint64_t* frame = stack_.data() + base;
  std::fill(frame + routine.first_reference, frame + routine.frame_size, 0);
  return frame;
}

inline uint32_t Fiber::pop_frame() {
  const Routine& routine = *frames_.back().routine;
  const uint64_t* frame = registers();
  uint32_t held = 0;
  for (uint32_t slot = routine.first_reference; slot < routine.frame_size; ++slot)
    if (frame[slot] != 0) {
      heap_.release(id_at<BoxId>(frame[slot]));
      ++held;
    }
  frames_.pop_back();
  return held;
}

inline const Fiber::Step* Fiber::call(const Step& step, uint64_t selector) {
  const Executable::Transfer& transfer = executable_.transfers_[step.link];
  const Routine& callee = executable_.routines_[transfer.callees[selector & (transfer.callees.size() - 1)]];
  const size_t caller_base = frames_.back().base;
  uint64_t* to = push_frame(callee, &step);
  uint64_t* from = stack_.data() + caller_base;
  for (size_t i = 0; i < transfer.operands.size(); ++i)
    to[callee.parameters[i].at] = read(from, transfer.operands[i]);
  return executable_.steps_.data() + callee.start;
}

inline const Fiber::Step* Fiber::return_from(const Step& step) {
  const Step* call = frames_.back().call;
  const std::vector<Slot>& operands = executable_.transfers_[step.link].operands;
  const std::vector<Slot>& results = executable_.transfers_[call->link].results;
  uint64_t* from = registers();
  uint64_t* to = stack_.data() + frames_[frames_.size() - 2].base;
  for (size_t i = 0; i < operands.size(); ++i)
    write(to, results[i], read(from, operands[i]));
  swept_ += pop_frame();
  return call + 1;
}

const Fiber::Step* Fiber::switch_target(const Step& step, uint64_t value) const {
  const std::vector<Executable::SwitchCase>& cases = executable_.switches_[step.link];
  const auto found = std::ranges::lower_bound(cases, value, {}, &Executable::SwitchCase::value);
  return found != cases.end() && found->value == value ? executable_.steps_.data() + found->target : &step + 1;
}

void Fiber::select(uint64_t* frame, const Step& step) {
  uint64_t chosen = read(frame, step.b);
  uint64_t other = read(frame, step.c);
  if (frame[step.a.at] == 0)
    std::swap(chosen, other);
  if (step.x.access != Executable::Access::Integer)
    heap_.release(id_at<BoxId>(other));
  write(frame, step.x, chosen);
}

bool Fiber::box(uint64_t* frame, const Step& step) {
  const std::optional<BoxId> made = heap_.allocate(static_cast<uint32_t>(frame[step.a.at]));
  if (made)
    write(frame, step.x, index(*made));
  return made.has_value();
}

uint64_t Fiber::unbox(uint64_t* frame, Slot slot) {
  const auto held = id_at<BoxId>(read(frame, slot));
  const uint32_t value = heap_.value(held);
  heap_.release(held);
  return value;
}

// The rules of the dispatch loop:
// 1. The module is verified, so no register, target or index is checked. The limits are.
// 2. A register holds its value zero-extended. A result that can spill over is masked with `step->bits`.
// 3. Integers are read and written in place. Whatever may be a reference goes through `read` and `write`.
// 4. A call may move the stack, so `r` is fetched again after each call and return.
// 5. Steps are paid for at the end of each straight run, in `go_to` and `leave`. So between two handlers there is only
//    the computed goto, which compilers then copy into each.
// 6. The first step of a `Pair` has a handler that does both. The second keeps its own, since a jump may land on it.
// 7. Nothing here comes from the op table: the VM must be able to disagree with the interpreter.
Event Fiber::run(ir::Trace& trace) {
  // clang-format off
  static const std::array handlers{
      &&Const, &&Copy, &&Add, &&Sub, &&Mul, &&And, &&Or, &&Xor, &&Not, &&Shl, &&LShr, &&AShr,
      &&UMin, &&UMax, &&SMin, &&SMax, &&PopCount, &&Eq, &&Ne, &&ULt, &&ULe, &&SLt, &&SLe, &&Select, &&ZExt,
      &&SExt, &&Trunc, &&Box, &&Unbox, &&LaneId, &&GroupId, &&Input, &&InputAt, &&LaneInput, &&Load, &&Store, &&Emit,
      &&Call, &&Call, &&Drop, &&Jump, &&JumpIf, &&JumpUnless, &&Switch, &&Yield, &&Return, &&Trap,
      &&EqJump, &&NeJump, &&ULtJump, &&ULeJump, &&SLtJump, &&SLeJump, &&CopyJump, &&MulAdd};
  // clang-format on
  static_assert(std::tuple_size_v<decltype(handlers)> == std::to_underlying(Executable::Pair::MulAdd) + 1);

  const Step* const code = executable_.steps_.data();
  const std::vector<uint32_t>& uniform = executable_.inputs_.uniform;
  const Step* step = nullptr;
  const Step* next = resume_;
  const Step* unpaid = next;
  uint64_t* r = registers();
  // A local stays in a machine register, which a member could not: any write to the frame might alias it.
  int64_t steps_left = steps_left_;

  const auto x = [&]() -> uint64_t& { return r[step->x.at]; };
  const auto a = [&] { return r[step->a.at]; };
  const auto b = [&] { return r[step->b.at]; };
  const auto signed_a = [&] { return as_signed(a(), step->spare); };
  const auto signed_b = [&] { return as_signed(b(), step->spare); };
  const auto count = [&] { return b() & (63U - step->spare); };
  const auto go_to = [&](const Step* target) {
    steps_left -= next - unpaid;
    unpaid = next = target;
    return steps_left >= 0;
  };
  const auto test = [&](bool holds) {
    x() = flag(holds);
    step = next++;
    return holds == (step->handler == std::to_underlying(Opcode::JumpUnless)) || go_to(code + step->link);
  };
  const auto leave = [&](State state, uint64_t value = 0) {
    steps_left_ = steps_left - (next - unpaid);
    return steps_left_ < 0 ? Event{State::OutOfSteps} : Event{state, value};
  };

  for (;;) {
    step = next++;
    goto* handlers[step->handler];
    // clang-format off
  Const:      x() = step->bits; continue;
  Copy:       write(r, step->x, read(r, step->a)); continue;
  Add:        x() = (a() + b()) & step->bits; continue;
  Sub:        x() = (a() - b()) & step->bits; continue;
  Mul:        x() = (a() * b()) & step->bits; continue;
  And:        x() = a() & b(); continue;
  Or:         x() = a() | b(); continue;
  Xor:        x() = a() ^ b(); continue;
  Not:        x() = a() ^ step->bits; continue;
  Shl:        x() = (a() << count()) & step->bits; continue;
  LShr:       x() = a() >> count(); continue;
  AShr:       x() = static_cast<uint64_t>(signed_a() >> count()) & step->bits; continue;
  UMin:       x() = a() < b() ? a() : b(); continue;
  UMax:       x() = a() < b() ? b() : a(); continue;
  SMin:       x() = signed_a() < signed_b() ? a() : b(); continue;
  SMax:       x() = signed_a() < signed_b() ? b() : a(); continue;
  PopCount:   x() = static_cast<uint64_t>(std::popcount(a())); continue;
  Eq:         x() = flag(a() == b()); continue;
  Ne:         x() = flag(a() != b()); continue;
  ULt:        x() = flag(a() < b()); continue;
  ULe:        x() = flag(a() <= b()); continue;
  SLt:        x() = flag(signed_a() < signed_b()); continue;
  SLe:        x() = flag(signed_a() <= signed_b()); continue;
  Select:     select(r, *step); continue;
  ZExt:       x() = a(); continue;
  SExt:       x() = static_cast<uint64_t>(signed_a()) & step->bits; continue;
  Trunc:      x() = a() & step->bits; continue;
  Box:        if (!box(r, *step)) return leave(State::OutOfHeap); continue;
  Unbox:      x() = unbox(r, step->a); continue;
  LaneId:     x() = lane_id_[step->bits]; continue;
  GroupId:    x() = group_id_[step->bits]; continue;
  Input:      x() = uniform[step->bits]; continue;
  InputAt:    x() = uniform[a() & (uniform.size() - 1)]; continue;
  LaneInput:  x() = row_[step->bits]; continue;
  Load:       x() = array_[a() & (array_.size() - 1)]; continue;
  Store:      array_[a() & (array_.size() - 1)] = static_cast<uint32_t>(b()); continue;
  Drop:       heap_.release(id_at<BoxId>(read(r, step->a))); continue;
  Jump:       if (!go_to(code + step->link)) break; pad(); continue;
  JumpIf:     if (a() != 0 && !go_to(code + step->link)) break; continue;
  JumpUnless: if (a() == 0 && !go_to(code + step->link)) break; continue;
  Switch:     if (!go_to(switch_target(*step, a()))) break; continue;
  Trap:       return leave(State::Trapped);
  EqJump:     if (!test(a() == b())) break; pad(); continue;
  NeJump:     if (!test(a() != b())) break; pad(); continue;
  ULtJump:    if (!test(a() < b())) break; pad(); continue;
  ULeJump:    if (!test(a() <= b())) break; pad(); continue;
  SLtJump:    if (!test(signed_a() < signed_b())) break; pad(); continue;
  SLeJump:    if (!test(signed_a() <= signed_b())) break; pad(); continue;
  CopyJump:   x() = a(); step = next++; if (!go_to(code + step->link)) break; pad(); continue;
  MulAdd:     { const uint64_t product = x() = (a() * b()) & step->bits; step = next++;
                x() = (product + b()) & step->bits; } continue;
    // clang-format on
  Emit:
    if (!count_trace_entry())
      return leave(State::OutOfTrace);
    trace.push_back({ir::Tag::Emit, a()});
    continue;
  Call:
    if (frames_.size() >= limits_.call_depth)
      return leave(State::OutOfStack);
    if (!go_to(call(*step, a())))
      break;
    r = registers();
    continue;
  Yield:
    resume_ = code + step->link;
    return count_trace_entry() ? leave(State::Suspended, a()) : leave(State::OutOfTrace);
  Return:
    if (frames_.size() == 1)
      return count_trace_entry() ? leave(State::Finished, a()) : leave(State::OutOfTrace);
    if (!go_to(return_from(*step)))
      break;
    r = registers();
  }
  return leave(State::OutOfSteps);
}

} // namespace ravel::vm
