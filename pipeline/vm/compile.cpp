#include "pipeline/vm/compile.h"

#include "ir/limits.h"
#include "pipeline/vm/allocate.h"
#include "pipeline/vm/moves.h"
#include "pipeline/vm/opcodes.h"

#include <algorithm>

namespace ravel::vm {
namespace {

using ir::BlockId;
using ir::Type;
using ir::ValueId;
using Code = std::vector<Instruction>;

constexpr std::string_view too_large = "the bytecode would be too large";

class FunctionCompiler {
public:
  FunctionCompiler(const ir::Function& function, const Liveness& liveness, const Allocation& allocation)
      : function_(function), liveness_(liveness), allocation_(allocation), labels_(function.blocks.size()) {}

  Result<Function> run() {
    code_.reserve(function_.value_types.size() + (2 * function_.blocks.size()));
    drop_unused(function_.parameters());
    const std::span<const BlockId> order = liveness_.order();
    for (size_t i = 0; i < order.size(); ++i) {
      next_block_ = i + 1 < order.size() ? std::optional(order[i + 1]) : std::nullopt;
      place(index(order[i]));
      RAVEL_TRY(compile_instructions(order[i]));
      compile_terminator(order[i]);
      if (code_.size() > max_instructions)
        return error("{}", too_large);
    }
    for (Instruction& instruction : code_)
      for (uint32_t& target : instruction.targets)
        target = labels_[target];
    return Function{registers(function_.parameters()), function_.result_types, std::move(code_)};
  }

private:
  Result<> compile_instructions(BlockId block) {
    auto last_use = liveness_.last_uses(block).begin();
    for (const ir::Instruction& source : function_.blocks[block].instructions) {
      const std::optional<Opcode> opcode = find_opcode(source.op);
      if (!opcode)
        return error("bytecode has no {}", ir::info(source.op).name);
      Instruction instruction{*opcode, registers(source.results), registers(source.operands)};
      for (Register& operand : instruction.operands)
        operand.move = *last_use++ && operand.type == Type::Ref;
      instruction.immediate = info(*opcode).has_immediate ? source.immediate : 0;
      instruction.callees = source.callees;
      code_.push_back(std::move(instruction));
      drop_unused(source.results);
    }
    return {};
  }

  void drop_unused(std::span<const ValueId> values) {
    for (const ValueId value : values)
      if (function_.type(value) == Type::Ref && !liveness_.used(value))
        code_.push_back(drop(value));
  }

  void compile_terminator(BlockId block) {
    const ir::Terminator& terminator = function_.blocks[block].terminator;
    const std::vector<ir::Edge>& edges = terminator.edges;
    std::vector<Register> operands = registers(terminator.operands);
    switch (terminator.kind) {
    case ir::TerminatorKind::Br:
      return branch(block, edges[0], {});
    case ir::TerminatorKind::CondBr: {
      // Fall into the only edge that needs code, so that neither takes two jumps, or else into the next block.
      const bool first_is_bare = edge_code(block, edges[0]).empty();
      const bool second_is_bare = edge_code(block, edges[1]).empty();
      if (first_is_bare == second_is_bare ? edges[0].target == next_block_ : second_is_bare)
        return branch(block, edges[0], Instruction{Opcode::JumpUnless, {}, operands}, {&edges[1], 1});
      return branch(block, edges[1], Instruction{Opcode::JumpIf, {}, operands}, {&edges[0], 1});
    }
    case ir::TerminatorKind::Switch:
      return branch(block, edges[0], Instruction{Opcode::Switch, {}, operands, 0, {}, terminator.case_values},
                    std::span(edges).subspan(1));
    case ir::TerminatorKind::Yield:
      append(edge_code(block, edges[0], operands.data()));
      return code_.push_back({Opcode::Yield, {}, operands, 0, {index(edges[0].target)}});
    case ir::TerminatorKind::Return:
      move_last_mentions(operands);
      return code_.push_back({Opcode::Return, {}, operands});
    case ir::TerminatorKind::Unreachable:
      return code_.push_back({Opcode::Trap});
    }
  }

  /// The `choice` jumps along one of the `taken` edges, or falls through to `otherwise`. An edge that needs code gets
  /// it in a stub after the block.
  void branch(BlockId block, const ir::Edge& otherwise, std::optional<Instruction> choice,
              std::span<const ir::Edge> taken = {}) {
    struct Stub {
      uint32_t label;
      Code code;
      BlockId target;
    };
    std::vector<Stub> stubs;
    stubs.push_back({new_label(), edge_code(block, otherwise), otherwise.target});
    size_t size = 0;
    for (const ir::Edge& edge : taken) {
      // Past the limit the function is refused, so there is no point in more code.
      Code code = size > max_instructions ? Code() : edge_code(block, edge);
      size += code.size();
      choice->targets.push_back(code.empty() ? index(edge.target) : new_label());
      if (!code.empty())
        stubs.push_back({choice->targets.back(), std::move(code), edge.target});
    }
    if (choice)
      code_.push_back(*std::move(choice));
    for (Stub& stub : stubs) {
      place(stub.label);
      append(std::move(stub.code));
      if (&stub != &stubs.back() || stub.target != next_block_)
        code_.push_back({.opcode = Opcode::Jump, .targets = {index(stub.target)}});
    }
  }

  /// Makes the code for an edge. It drops the references that die there, and moves the edge's arguments. If that would
  /// overwrite `*saved`, its value goes to a spare register, which `*saved` then names.
  Code edge_code(BlockId block, const ir::Edge& edge, Register* saved = nullptr) const {
    std::vector<Move> moves;
    std::vector<ValueId> passed_references;
    for (size_t i = 0; i < edge.arguments.size(); ++i) {
      const ValueId parameter = function_.blocks[edge.target].parameters[i];
      const ValueId argument = edge.arguments[i];
      if (!liveness_.used(parameter))
        continue;
      moves.push_back({reg(parameter), reg(argument), liveness_.live_in(edge.target).contains(argument)});
      if (function_.type(argument) == Type::Ref)
        passed_references.push_back(argument);
    }
    std::ranges::sort(passed_references);

    Code code;
    for (const ValueId value : liveness_.references_at_end(block))
      if (!liveness_.live_in(edge.target).contains(value) && !std::ranges::binary_search(passed_references, value))
        code.push_back(drop(value));

    PerBank<uint32_t> scratch = allocation_.bank_sizes;
    const auto overwrites_saved = [&](const Move& move) { return move.to == *saved && move.from != *saved; };
    if (saved != nullptr && std::ranges::any_of(moves, overwrites_saved)) {
      const Register spare{saved->type, scratch[saved->type]++};
      moves.push_back({spare, std::exchange(*saved, spare)});
    }
    order_moves(moves, scratch, code);
    return code;
  }

  void move_last_mentions(std::vector<Register>& operands) const {
    std::vector<bool> seen(allocation_.bank_sizes[Type::Ref]);
    for (size_t i = operands.size(); i-- > 0;)
      if (operands[i].type == Type::Ref && !seen[operands[i].number]) {
        seen[operands[i].number] = true;
        operands[i].move = true;
      }
  }

  Instruction drop(ValueId value) const { return {Opcode::Drop, {}, {reg(value).moved()}}; }
  Register reg(ValueId value) const { return allocation_.registers[value]; }
  std::vector<Register> registers(std::span<const ValueId> values) const {
    std::vector<Register> all(values.size());
    std::ranges::transform(values, all.begin(), [&](ValueId value) { return reg(value); });
    return all;
  }

  void append(Code code) { std::ranges::move(code, std::back_inserter(code_)); }
  void place(uint32_t label) { labels_[label] = static_cast<uint32_t>(code_.size()); }
  uint32_t new_label() {
    labels_.push_back(0);
    return static_cast<uint32_t>(labels_.size() - 1);
  }

  const ir::Function& function_;
  const Liveness& liveness_;
  const Allocation& allocation_;
  /// The position of each label. Until the end, targets are labels, and a block's label is its number.
  std::vector<uint32_t> labels_;
  std::optional<BlockId> next_block_;
  Code code_;
};

} // namespace

Result<Module> compile(const ir::Case& subject) {
  if (const auto reason = ir::exceeded_limit(subject, {}))
    return error("{}", *reason);
  Module module{.array_words = subject.program.array_words, .launch = subject.launch, .inputs = subject.inputs};
  size_t instructions = 0;
  uint64_t flow_bits = 0;
  for (const ir::Function& source : subject.program.functions) {
    RAVEL_LET(liveness, Liveness::compute(source));
    RAVEL_LET(allocation, allocate_registers(source, liveness));
    RAVEL_LET(function, FunctionCompiler(source, liveness, allocation).run());
    instructions += function.code.size();
    flow_bits += BasicBlocks(function).size() * uint64_t{FrameLayout(function).size()};
    if (instructions > max_instructions || flow_bits > max_flow_bits)
      return error("{}", too_large);
    module.functions.add(std::move(function));
  }
  return module;
}

} // namespace ravel::vm
