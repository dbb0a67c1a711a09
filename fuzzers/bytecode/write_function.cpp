#include "fuzzers/bytecode/write_function.h"

#include "fuzzers/bytecode/code_writer.h"
#include "pipeline/vm/opcodes.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

using ir::FunctionId;
using ir::Type;
using vm::Instruction;
using vm::Opcode;
using vm::Register;

/// The register that counts down loops and recursion. It lies just past the banks, where no drawn instruction writes,
/// and is the first parameter of every callee.
Register countdown(const BytecodeStyle& style) { return {Type::I32, style.bank_sizes[Type::I32]}; }

std::vector<Register> draw_registers(const BytecodeStyle& style, uint32_t most, Choices& choices) {
  std::vector<Register> registers = style.registers();
  choices.shuffle(registers);
  registers.resize(std::min<size_t>(registers.size(), choices.between(0, most)));
  return registers;
}

bool same_signature(const vm::Function& one, const vm::Function& other) {
  return one.result_types == other.result_types &&
         std::ranges::equal(one.parameters, other.parameters, {}, &Register::type, &Register::type);
}

class FunctionWriter {
public:
  FunctionWriter(const vm::Module& module, FunctionId id, const BytecodeStyle& style, Choices& choices)
      : module_(module), id_(id), style_(style), choices_(choices), out_(module, style, choices) {
    for (const vm::OpcodeInfo& row : vm::opcode_table()) {
      straight_weights_.push_back(row.ends_block() ? 0 : style.weight(row.opcode));
      ending_weights_.push_back(row.ends_block() ? style.weight(row.opcode) : 0);
    }
  }

  std::vector<Instruction> write() {
    const std::vector<Register>& parameters = module_.functions[id_].parameters;
    assumed_.emplace_back(parameters.begin(), parameters.end());
    const uint32_t share = std::max(1U, style_.segments / style_.functions);
    const std::vector<Register> all = style_.registers();
    for (uint32_t more = choices_.between(share / 2, share * 3 / 2); more-- > 1;) {
      RegisterSet& assumed = assumed_.emplace_back();
      for (const Register reg : all)
        if (choices_.below(all.size() + 4) < 8)
          assumed.insert(reg);
    }

    if (id_ == ir::entry_function)
      start_countdown();
    std::vector<uint32_t> starts;
    for (; segment_ < assumed_.size(); ++segment_) {
      starts.push_back(static_cast<uint32_t>(out_.code().size()));
      out_.assume(assumed_[segment_]);
      for (uint32_t count = choices_.between(0, style_.most_instructions); count-- > 0;)
        write_straight(draw_opcode(straight_weights_));
      write_ending();
    }
    for (Instruction& instruction : out_.code())
      for (uint32_t& target : instruction.targets)
        target = starts[target];
    return std::move(out_.code());
  }

private:
  Opcode draw_opcode(std::span<const uint32_t> weights) {
    return vm::opcode_table()[choices_.weighted(weights)].opcode;
  }
  Register spare(Type type) const { return {type, style_.bank_sizes[type] + 1}; }

  void start_countdown() {
    const Register count = countdown(style_);
    out_.append({style_.divergent ? Opcode::LaneInput : Opcode::Input, {count}});
    out_.append({Opcode::Const, {spare(Type::I32)}, {}, choices_.pick(std::array{3U, 7U, 7U, 15U})});
    out_.append({Opcode::And, {count}, {count, spare(Type::I32)}});
  }

  /// Appends code that counts down, and returns the register that says whether the count has run out.
  Register tick() {
    const Register count = countdown(style_);
    out_.append({Opcode::Const, {spare(Type::I32)}, {}, 1});
    out_.append({choices_.one_in(3) ? Opcode::AShr : Opcode::Sub, {count}, {count, spare(Type::I32)}});
    out_.append({Opcode::SLt, {spare(Type::I1)}, {count, spare(Type::I32)}});
    return spare(Type::I1);
  }

  void write_straight(Opcode opcode) {
    const uint32_t later = static_cast<uint32_t>(module_.functions.size()) - index(id_) - 1;
    if (opcode == Opcode::Drop)
      out_.append({opcode, {}, {out_.operand(Type::Ref)}});
    else if (vm::info(opcode).callees == 0)
      out_.append_op(opcode);
    else if (later != 0)
      write_call(opcode, id_at<FunctionId>(index(id_) + 1 + choices_.below(later)));
  }

  void write_call(Opcode opcode, FunctionId id) {
    const vm::Function& callee = module_.functions[id];
    Instruction call{.opcode = opcode, .callees = {id}};
    if (opcode == Opcode::CallIndirect) {
      std::vector<FunctionId> alike;
      for (const FunctionId other : module_.functions.ids())
        if (other > id_ && same_signature(module_.functions[other], callee))
          alike.push_back(other);
      for (const size_t size = size_t{1} << choices_.below(3); call.callees.size() < size;)
        call.callees.push_back(choices_.pick(alike));
      call.operands.push_back(out_.operand(Type::I32));
    }
    call.operands.push_back(countdown(style_));
    for (const Register parameter : std::span(callee.parameters).subspan(1))
      call.operands.push_back(out_.operand(parameter.type));
    std::vector<Register> free = style_.registers();
    choices_.shuffle(free);
    for (const Type type : callee.result_types) {
      const auto found = std::ranges::find(free, type, &Register::type);
      call.results.push_back(*found);
      free.erase(found);
    }
    out_.append(std::move(call));
  }

  void write_ending() {
    const uint32_t next = segment_ + 1;
    if (next == assumed_.size())
      return write_return();
    if (style_.recursion && id_ != ir::entry_function && choices_.one_in(3)) {
      write_jump({Opcode::JumpIf, {}, {tick()}, 0, {forward()}});
      write_call(Opcode::Call, id_at<FunctionId>(choices_.between(1, index(id_))));
      return out_.establish(assumed_[next]);
    }

    const Opcode opcode = draw_opcode(ending_weights_);
    if (opcode == Opcode::Return && segment_ != 0)
      return write_return();
    if (opcode == Opcode::Return || opcode == Opcode::Trap)
      return write_hidden_trap();

    const bool backward = choices_.percent(style_.backward_percent);
    const bool guarded = backward && !(vm::info(opcode).falls_through && choices_.percent(style_.unguarded_percent));
    if (guarded && opcode == Opcode::JumpUnless)
      return write_jump({opcode, {}, {tick()}, 0, {choices_.below(next)}});
    if (guarded)
      write_jump({Opcode::JumpIf, {}, {tick()}, 0, {forward()}});

    Instruction ending{opcode};
    if (opcode == Opcode::Switch)
      ending = draw_switch();
    else if (opcode == Opcode::Yield)
      ending.operands = {out_.operand(out_.draw_type([](Type type) { return type != Type::Ref; }))};
    else if (opcode != Opcode::Jump)
      ending.operands = {out_.operand(Type::I1)};
    ending.targets.resize(opcode == Opcode::Switch ? ending.case_values.size() : 1);
    for (uint32_t& target : ending.targets)
      target = backward && !choices_.one_in(4) ? choices_.below(next) : forward();
    write_jump(std::move(ending));
  }

  Instruction draw_switch() {
    const Register selector = spare(Type::I32);
    const Register source = out_.operand(Type::I32);
    // One mask has the top bit as well as the low ones, so that the values are sparse and some are negative.
    const uint32_t mask = choices_.pick(std::array{3U, 7U, 0x80000003U});
    out_.append({Opcode::Const, {selector}, {}, mask});
    out_.append({Opcode::And, {selector}, {source, selector}});
    Instruction ending{Opcode::Switch, {}, {selector}};
    for (uint32_t count = choices_.below(6); count-- > 0;)
      if (const uint32_t value = choices_.bits32() & mask; std::ranges::count(ending.case_values, value) == 0)
        ending.case_values.push_back(value);
    return ending;
  }

  /// Appends a jump whose targets are numbers of segments, after setting the registers that those segments assume.
  void write_jump(Instruction jump) {
    for (const uint32_t target : jump.targets)
      out_.establish(assumed_[target]);
    if (vm::info(jump.opcode).falls_through)
      out_.establish(assumed_[segment_ + 1]);
    out_.append(std::move(jump));
  }

  /// Writes a jump that is always taken, before a trap or before code that reads unset registers.
  void write_hidden_trap() {
    if (choices_.one_in(2)) {
      const Register same = out_.operand(Type::I32);
      out_.append({Opcode::Eq, {spare(Type::I1)}, {same, same}});
      write_jump({Opcode::JumpIf, {}, {spare(Type::I1)}, 0, {forward()}});
      return out_.append({Opcode::Trap});
    }
    write_jump({.opcode = Opcode::Jump, .targets = {forward()}});
    out_.append({Opcode::Drop, {}, {spare(Type::Ref)}});
  }

  void write_return() {
    // A function emits some registers before it returns, so that what it computed shows in the trace.
    for (uint32_t count = choices_.below(id_ == ir::entry_function ? 5 : 2); count-- > 0;) {
      Register shown = out_.operand(out_.draw_type([](Type) { return true; }));
      if (shown.type == Type::Ref)
        out_.append({Opcode::Unbox, {spare(Type::I32)}, {std::exchange(shown, spare(Type::I32))}});
      out_.append({Opcode::Emit, {}, {shown}});
    }
    Instruction ending{Opcode::Return};
    for (const Type type : module_.functions[id_].result_types)
      ending.operands.push_back(out_.operand(type));
    out_.append(std::move(ending));
  }

  /// Draws a later segment to jump to. It is mostly a near one, so that lanes run much of the code.
  uint32_t forward() {
    const size_t ahead = assumed_.size() - segment_ - 1;
    return segment_ + 1 + choices_.below(choices_.one_in(6) ? ahead : std::min<size_t>(ahead, 2));
  }

  const vm::Module& module_;
  FunctionId id_;
  const BytecodeStyle& style_;
  Choices& choices_;
  CodeWriter out_;
  std::vector<uint32_t> straight_weights_;
  std::vector<uint32_t> ending_weights_;
  /// For each segment, the registers that it assumes to be set.
  std::vector<RegisterSet> assumed_;
  uint32_t segment_ = 0;
};

} // namespace

void declare_functions(vm::Module& module, const BytecodeStyle& style, Choices& choices) {
  module.functions.add(
      {.result_types = {style.bank_sizes[Type::I64] != 0 && choices.one_in(3) ? Type::I64 : Type::I32}});
  while (module.functions.size() < style.functions) {
    vm::Function function = module.functions.back();
    // Functions that share a signature can share an indirect call.
    if (module.functions.size() == 1 || choices.one_in(2)) {
      function = {.parameters = draw_registers(style, choices.one_in(8) ? 64 : 5, choices)};
      function.parameters.insert(function.parameters.begin(), countdown(style));
      for (const Register reg : draw_registers(style, 4, choices))
        function.result_types.push_back(reg.type);
    }
    module.functions.add(std::move(function));
  }
}

void write_function(vm::Module& module, FunctionId id, const BytecodeStyle& style, Choices& choices) {
  module.functions[id].code = FunctionWriter(module, id, style, choices).write();
}

void spread_registers(vm::Module& module, uint32_t stride) {
  const auto spread = [&](std::vector<Register>& registers) {
    for (Register& reg : registers)
      reg.number *= stride;
  };
  for (vm::Function& function : module.functions) {
    spread(function.parameters);
    for (Instruction& instruction : function.code) {
      spread(instruction.results);
      spread(instruction.operands);
    }
  }
}

} // namespace ravel::fuzzers
