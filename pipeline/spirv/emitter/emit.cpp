#include "pipeline/spirv/emitter/emit.h"

#include "ir/limits.h"
#include "pipeline/expand.h"
#include "pipeline/memory_form.h"
#include "pipeline/spirv/emitter/arithmetic.h"
#include "pipeline/spirv/emitter/block_order.h"
#include "pipeline/spirv/emitter/instructions.h"
#include "pipeline/spirv/emitter/reconverge.h"
#include "pipeline/spirv/validator/rules.h"

#include <algorithm>

namespace ravel::spirv {
namespace emitter {
namespace {

using ir::BlockId;
using ir::TerminatorKind;

// These are among the specification's universal limits.
constexpr size_t max_parameters = 255;
constexpr size_t max_members = 16'383;
constexpr size_t max_local_variables = 524'287;

struct Controls {
  SpvLoopControlMask loop;
  SpvSelectionControlMask selection;
};
constexpr Controls controls_by_hints[] = {{SpvLoopControlMaskNone, SpvSelectionControlMaskNone},
                                          {SpvLoopControlUnrollMask, SpvSelectionControlFlattenMask},
                                          {SpvLoopControlDontUnrollMask, SpvSelectionControlDontFlattenMask}};

class FunctionEmitter {
public:
  FunctionEmitter(FunctionContext context, ir::FunctionId id, const EmitOptions& options)
      : context_(std::move(context)), builder_(context_.builder), function_(context_.function), id_(id),
        options_(options), blocks_(function_.blocks.size()) {}

  Result<> emit() {
    if (function_.parameters().size() > max_parameters || function_.result_types.size() > max_members)
      return error("a function has more parameters or results than SPIR-V allows");
    const std::vector<BlockId> order = block_order(function_, options_.case_order);
    for (const BlockId block : order)
      declare(block);
    const Words parameters = context_.ids_of(function_.parameters());
    if (options_.variables)
      for (const ir::Type type : memory_.emplace(function_, options_.demoted).types())
        variables_.add(context_.new_variable(builder_.type(type)));
    for (const BlockId block : order) {
      if (function_.blocks[block].terminator.case_values.size() > max_switch_cases)
        return error("a switch has more cases than SPIR-V allows");
      emit_body(block);
    }
    if (context_.variables.words.size() / 4 > max_local_variables)
      return error("a function has more variables than SPIR-V allows");

    Code code{builder_};
    code.words.reserve(assembled_words());
    for (const BlockId block : order)
      assemble(code, block);
    Words types;
    for (const ir::ValueId parameter : function_.parameters())
      types.push_back(context_.type_of(parameter));
    const Id result = is_entry_point() ? builder_.type(SpvOpTypeVoid) : result_type(builder_, function_);
    builder_.add_function(context_.function_ids[id_], result, types, parameters, code.words);
    return {};
  }

private:
  struct BlockCode {
    Id label = 0;
    /// For each parameter: its phi's operands.
    std::vector<Words> incoming;
    Words body;
  };

  bool is_entry_point() const { return id_ == ir::entry_function; }

  void declare(BlockId block) {
    BlockCode& code = blocks_[block];
    code.label = builder_.new_id();
    if (!options_.plain)
      builder_.name(code.label, fmt::format("{}.b{}", function_.name, index(block)));
    code.incoming.resize(function_.blocks[block].parameters.size());
    for (const ir::ValueId parameter : function_.blocks[block].parameters)
      context_.ids[parameter] = builder_.new_id();
  }

  void load(Code& code, std::optional<pipeline::VariableId> variable, ir::ValueId value) {
    if (variable)
      context_.ids[value] = code.value(SpvOpLoad, context_.type_of(value), {variables_[*variable]});
  }
  void store(Code& code, std::optional<pipeline::VariableId> variable, Id value) {
    if (variable)
      code.put(SpvOpStore, {variables_[*variable], value});
  }

  /// Emits a block's instructions with the loads and stores of its variables, and loads what its terminator needs.
  void emit_with_variables(Code& code, BlockId id) {
    const ir::Block& block = function_.blocks[id];
    for (const ir::ValueId parameter : block.parameters)
      if (id == ir::entry_block || memory_->inbox(parameter)) {
        load(code, memory_->inbox(parameter), parameter);
        store(code, memory_->home(parameter), context_.ids[parameter]);
      }
    for (const ir::Instruction& instruction : block.instructions) {
      for (const ir::ValueId operand : instruction.operands)
        load(code, memory_->source(operand), operand);
      emit_instruction(context_, code, instruction);
      for (const ir::ValueId result : instruction.results)
        store(code, memory_->home(result), context_.ids[result]);
    }
    for (const ir::ValueId value : memory_->reads(block.terminator))
      load(code, memory_->source(value), value);
  }

  void emit_body(BlockId id) {
    const ir::Block& block = function_.blocks[id];
    Code code{builder_};
    if (is_entry_point() && id == ir::entry_block)
      context_.runtime.prologue(code);
    if (memory_)
      emit_with_variables(code, id);
    else
      for (const ir::Instruction& instruction : block.instructions)
        emit_instruction(context_, code, instruction);

    const ir::Terminator& terminator = block.terminator;
    const bool yields = terminator.kind == TerminatorKind::Yield;
    if (yields || (terminator.kind == TerminatorKind::Return && is_entry_point()))
      context_.runtime.record(code, yields ? ir::Tag::Yield : ir::Tag::Result, function_.type(terminator.operands[0]),
                              context_.ids[terminator.operands[0]]);
    pass_arguments(code, id);
    const auto [op, operands] = spell_terminator(code, terminator);
    const Controls controls = controls_by_hints[std::to_underlying(options_.hints)];
    if (block.merge && block.continue_target)
      code.put(SpvOpLoopMerge, {blocks_[*block.merge].label, blocks_[*block.continue_target].label, controls.loop});
    else if (block.merge)
      code.put(SpvOpSelectionMerge, {blocks_[*block.merge].label, controls.selection});
    code.put(op, operands);
    blocks_[id].body = std::move(code.words);
  }

  /// The arguments that each target of a terminator gets. A phi has one value for each predecessor, not for each edge,
  /// so where edges share a target and differ in an argument, that is chosen here by the terminator's own condition.
  std::map<BlockId, Words> arguments_by_target(Code& code, const ir::Terminator& terminator) {
    std::map<BlockId, Words> arguments;
    for (size_t edge = 0; edge < terminator.edges.size(); ++edge) {
      const BlockId target = terminator.edges[edge].target;
      const Words own = context_.ids_of(terminator.edges[edge].arguments);
      Words& chosen = arguments.try_emplace(target, own).first->second;
      if (chosen == own)
        continue;
      const Id selector = context_.ids[terminator.operands[0]];
      const Id boolean = builder_.type(ir::Type::I1);
      const Id taken =
          terminator.kind == TerminatorKind::CondBr
              ? code.value(SpvOpLogicalNot, boolean, {selector})
              : code.value(SpvOpIEqual, boolean, {selector, builder_.word(terminator.case_values[edge - 1])});
      for (size_t n = 0; n < own.size(); ++n)
        if (chosen[n] != own[n])
          chosen[n] = code.select(ir::Type::I1, taken, function_.type(function_.blocks[target].parameters[n]), own[n],
                                  chosen[n]);
    }
    return arguments;
  }

  /// Passes a terminator's arguments, to phis or to variables. If its edges differ in an argument, that parameter has
  /// an inbox, so each of those arguments has been loaded.
  void pass_arguments(Code& code, BlockId from) {
    const ir::Terminator& terminator = function_.blocks[from].terminator;
    for (const auto& [target, arguments] : arguments_by_target(code, terminator)) {
      const ir::Edge& edge = *std::ranges::find(terminator.edges, target, &ir::Edge::target);
      for (size_t n = 0; n < arguments.size(); ++n) {
        if (memory_)
          store(code, memory_->destination(edge, n), arguments[n]);
        else
          blocks_[target].incoming[n].insert(blocks_[target].incoming[n].end(), {arguments[n], blocks_[from].label});
      }
    }
  }

  std::pair<SpvOp, Words> spell_terminator(Code& code, const ir::Terminator& terminator) {
    const auto label = [&](size_t edge) { return blocks_[terminator.edges[edge].target].label; };
    Words operands = context_.ids_of(terminator.operands);
    switch (terminator.kind) {
    case TerminatorKind::Br:
    case TerminatorKind::Yield:
      return {SpvOpBranch, {label(0)}};
    case TerminatorKind::CondBr:
      return {SpvOpBranchConditional, {operands[0], label(0), label(1)}};
    case TerminatorKind::Switch:
      operands.push_back(label(0));
      for (size_t n = 0; n < terminator.case_values.size(); ++n)
        operands.insert(operands.end(), {terminator.case_values[n], label(n + 1)});
      return {SpvOpSwitch, operands};
    case TerminatorKind::Return:
      if (is_entry_point() || operands.empty())
        return {SpvOpReturn, {}};
      if (operands.size() > 1)
        operands = {code.value(SpvOpCompositeConstruct, result_type(builder_, function_), operands)};
      return {SpvOpReturnValue, operands};
    case TerminatorKind::Unreachable:
      break;
    }
    return {SpvOpUnreachable, {}};
  }

  /// An upper bound on the function's size in words, so that the vector for it is allocated only once.
  size_t assembled_words() const {
    size_t words = context_.variables.words.size();
    for (const BlockCode& block : blocks_) {
      words += 2 + block.body.size();
      for (const Words& operands : block.incoming)
        words += 4 + operands.size();
    }
    return words;
  }

  void assemble(Code& code, BlockId id) {
    // The block's words are moved out, so that they are freed once they have been assembled.
    const BlockCode block = {blocks_[id].label, std::move(blocks_[id].incoming), std::move(blocks_[id].body)};
    code.put(SpvOpLabel, {block.label});
    if (id == ir::entry_block) {
      code.words.insert(code.words.end(), context_.variables.words.begin(), context_.variables.words.end());
    } else if (!memory_) {
      for (size_t n = 0; const ir::ValueId parameter : function_.blocks[id].parameters) {
        const Words& operands = block.incoming[n++];
        code.value(operands.empty() ? SpvOpUndef : SpvOpPhi, context_.type_of(parameter), operands,
                   context_.ids[parameter]);
      }
    }
    code.words.insert(code.words.end(), block.body.begin(), block.body.end());
  }

  FunctionContext context_;
  Builder& builder_;
  const ir::Function& function_;
  ir::FunctionId id_;
  const EmitOptions& options_;
  IndexVector<BlockId, BlockCode> blocks_;
  std::optional<pipeline::MemoryForm> memory_;
  IndexVector<pipeline::VariableId, Id> variables_;
};

} // namespace
} // namespace emitter

Result<std::vector<uint32_t>> emit(const ir::Case& subject, const EmitOptions& options) {
  if (const auto reason = ir::exceeded_limit(
          subject,
          {.features = options.minor_version < 3 ? emitted_features.without(subgroup_features) : emitted_features,
           .recursion = false,
           .indirect_calls = false,
           .subgroups = true}))
    return error("{}", *reason);

  std::optional<ir::Program> reconverging;
  const ir::Program& program =
      options.barriers ? reconverging.emplace(emitter::reconverge_after_calls(subject.program)) : subject.program;
  emitter::Builder builder(options.minor_version);
  emitter::Runtime runtime(builder, subject, options);
  IndexVector<ir::FunctionId, Id> function_ids;
  for (const ir::Function& function : program.functions) {
    function_ids.push_back(builder.new_id());
    builder.name(function_ids.back(), function.name);
  }
  for (const ir::FunctionId id : program.functions.ids()) {
    const std::optional<ir::Function> expanded =
        pipeline::expand(program.functions[id], emitter::lacks, subject, {.structured = true, .accumulates = true});
    const ir::Function& function = expanded ? *expanded : program.functions[id];
    emitter::FunctionContext context{program, subject.inputs, function, builder, runtime, function_ids, {}, {builder}};
    context.ids.resize(function.value_types.size());
    RAVEL_TRY(emitter::FunctionEmitter(std::move(context), id, options).emit());
  }
  if (builder.too_large())
    return error("the module has more ids, or an instruction more words, than SPIR-V allows");
  const ir::Dimensions& size = subject.launch.group_size;
  return builder.finish(function_ids[ir::entry_function], {size.begin(), size.end()},
                        program.reconvergence == ir::Reconvergence::Maximal);
}

} // namespace ravel::spirv
