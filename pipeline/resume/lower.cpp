#include "pipeline/resume/lower.h"

#include "ir/call_graph.h"
#include "ir/edit.h"
#include "ir/graph.h"
#include "ir/ssa.h"
#include "pipeline/frame.h"
#include "pipeline/resume/memory.h"

#include <algorithm>

namespace ravel::resume {
namespace {

using ir::BlockId;
using ir::FunctionId;
using ir::Op;
using ir::Terminator;
using ir::Type;
using ir::ValueId;
using pipeline::Frame;

/// The frame that each lowered function takes and returns. The tag is the resume point. Point 0 holds the arguments on
/// the way in and the results on the way out; each other holds what lives across one suspension.
using Frames = IndexVector<FunctionId, std::optional<Frame>>;

/// Lowers one function, after all that it calls. Until its last step the function stays in SSA form, with a plain
/// branch at each suspension.
class Lowering {
public:
  /// `memory` is the program's frame, or null if what lives across a suspension stays in values.
  Lowering(ir::Function& function, const Frames& frames, std::vector<Type>* memory)
      : function_(function), frames_(frames), memory_(memory) {}

  Result<Frame> run(bool drives) {
    for (ir::Block& block : function_.blocks)
      block.merge = block.continue_target = std::nullopt;
    ir::remove_unreachable_blocks(function_);
    for (const BlockId block : function_.blocks.ids())
      if (Terminator& terminator = function_.blocks[block].terminator; terminator.kind == ir::TerminatorKind::Yield) {
        function_.blocks[block].instructions.push_back({Op::Yielded, {}, std::exchange(terminator.operands, {})});
        terminator.kind = ir::TerminatorKind::Br;
        suspend_at(block);
      }
    for (const BlockId block : function_.blocks.ids())
      expand_calls(block);

    if (memory_ != nullptr)
      keep_in_memory(function_, resume_blocks(), *memory_);
    else
      find_saved_values();
    frame_.make_room(ir::types_of(function_, function_.parameters()));
    if (!drives)
      frame_.make_room(function_.result_types);
    for (const Suspension& suspension : suspensions_)
      frame_.make_room(ir::types_of(function_, suspension.saved));
    if (frame_.size() > max_frame_values)
      return error("a coroutine's frame would hold more than {} values", max_frame_values);

    if (!drives)
      return_in_frame();
    add_dispatch(drives);
    if (memory_ == nullptr)
      ir::rebuild_ssa(function_, ir::Unassigned::Poison);
    ir::renumber_values(function_);
    return frame_;
  }

private:
  struct Suspension {
    /// The only way into this block is the edge across which the function suspends.
    BlockId resume;
    std::vector<ValueId> saved;
  };

  void suspend_at(BlockId block) { suspensions_.push_back({ir::split_edge(function_, block, 0)}); }

  IndexVector<BlockId, bool> resume_blocks() const {
    IndexVector<BlockId, bool> resumes(function_.blocks.size(), false);
    for (const Suspension& suspension : suspensions_)
      resumes[suspension.resume] = true;
    return resumes;
  }

  std::vector<ValueId> new_values(std::span<const Type> types) {
    std::vector<ValueId> values;
    values.reserve(types.size());
    for (const Type type : types)
      values.push_back(function_.value_types.add(type));
    return values;
  }

  void expand_calls(BlockId block) {
    // Calls are expanded from the end of the block, so that no instruction moves twice.
    for (size_t position = function_.blocks[block].instructions.size(); position-- > 0;) {
      if (std::ranges::none_of(function_.blocks[block].instructions[position].callees,
                               [&](FunctionId callee) { return frames_[callee].has_value(); }))
        continue;
      const BlockId after = ir::split_block(function_, block, position + 1);
      const ir::Instruction call = std::move(function_.blocks[block].instructions.back());
      function_.blocks[block].instructions.pop_back();
      function_.blocks[after].parameters = call.results;
      if (call.op == Op::Call)
        add_call(block, call.callees[0], call.operands, after);
      else
        add_direct_calls(block, call, after);
    }
  }

  /// Turns an indirect call into a switch over direct ones. The callees' frames differ, so they no longer have one
  /// signature.
  void add_direct_calls(BlockId block, const ir::Instruction& call, BlockId after) {
    const ValueId mask = ir::append_constant(function_, block, Type::I32, call.callees.size() - 1);
    Terminator choice{ir::TerminatorKind::Switch,
                      {ir::append(function_, block, Op::And, Type::I32, {call.operands[0], mask})}};
    for (const FunctionId callee : call.callees) {
      if (!choice.edges.empty())
        choice.case_values.push_back(choice.edges.size());
      choice.edges.push_back({function_.blocks.add({})});
      add_call(choice.edges.back().target, callee, std::span(call.operands).subspan(1), after);
    }
    function_.blocks[block].terminator = std::move(choice);
  }

  /// Ends `block` with a call whose results go to `after`. A step function is called until it finishes, and the caller
  /// suspends each time that it does not.
  void add_call(BlockId block, FunctionId callee, std::span<const ValueId> arguments, BlockId after) {
    const std::vector<Type> result_types = ir::types_of(function_, function_.blocks[after].parameters);
    if (!frames_[callee]) {
      const std::vector<ValueId> results = new_values(result_types);
      function_.blocks[block].instructions.push_back(
          {Op::Call, results, {arguments.begin(), arguments.end()}, 0, {callee}});
      function_.blocks[block].terminator = Terminator::br({after, results});
      return;
    }
    const Frame& frame = *frames_[callee];
    const std::vector<ValueId> given = new_values(frame.types());
    const std::vector<ValueId> returned = new_values(frame.types());
    const BlockId step = function_.blocks.add({given, {{Op::Call, returned, given, 0, {callee}}}});
    const BlockId pause = function_.blocks.add({.terminator = Terminator::br({step, returned})});
    const ValueId zero = ir::append_constant(function_, step, Type::I32, 0);
    const ValueId finished = ir::append(function_, step, Op::Eq, Type::I1, {returned[0], zero});
    function_.blocks[step].terminator =
        Terminator::cond_br(finished, {after, frame.unpack(returned, result_types)}, {pause});
    function_.blocks[block].terminator = Terminator::br({step, frame.pack(function_, block, 0, arguments)});
    suspend_at(pause);
  }

  /// Finds the values that live across each suspension, by walking up from each value's uses to its definition.
  void find_saved_values() {
    IndexVector<BlockId, Suspension*> resumed(function_.blocks.size());
    for (Suspension& suspension : suspensions_)
      resumed[suspension.resume] = &suspension;
    IndexVector<ValueId, BlockId> definition(function_.value_types.size());
    IndexVector<ValueId, std::vector<BlockId>> uses(definition.size());
    for (const BlockId block : function_.blocks.ids()) {
      ir::for_each_definition(function_.blocks[block], [&](ValueId value) { definition[value] = block; });
      ir::for_each_use(function_.blocks[block], [&](ValueId value) { uses[value].push_back(block); });
    }

    const ir::Graph flow = ir::control_flow_graph(function_);
    IndexVector<BlockId, std::optional<ValueId>> visited_for(flow.size());
    for (const ValueId value : uses.ids())
      for (std::vector<BlockId>& work = uses[value]; !work.empty();) {
        const BlockId block = work.back();
        work.pop_back();
        if (block == definition[value] || std::exchange(visited_for[block], value) == value)
          continue;
        if (resumed[block]) {
          resumed[block]->saved.push_back(value);
          if (resumed[block]->saved.size() > max_frame_values)
            return; // The caller refuses a frame of this size.
        }
        work.insert(work.end(), flow.predecessors(block).begin(), flow.predecessors(block).end());
      }
  }

  void return_in_frame() {
    for (const BlockId block : function_.blocks.ids())
      if (Terminator& terminator = function_.blocks[block].terminator; terminator.kind == ir::TerminatorKind::Return)
        terminator.operands = frame_.pack(function_, block, 0, terminator.operands);
    function_.result_types = frame_.types();
  }

  /// The dispatch has a block to itself: code that stood before it would run again at every resumption.
  void add_dispatch(bool drives) {
    const ir::Graph flow = ir::control_flow_graph(function_);
    const BlockId start = function_.blocks.add(std::exchange(function_.blocks[ir::entry_block], {}));
    const BlockId dispatch = drives ? function_.blocks.add({}) : ir::entry_block;
    if (drives)
      function_.blocks[ir::entry_block].terminator =
          Terminator::br({dispatch, frame_.pack(function_, ir::entry_block, 0, {})});

    const std::vector<ValueId> frame = new_values(frame_.types());
    const auto restore = [&](BlockId block) {
      return ir::Edge{block, frame_.unpack(frame, ir::types_of(function_, function_.blocks[block].parameters))};
    };
    Terminator choice{ir::TerminatorKind::Switch, {frame[0]}, {restore(start)}};
    for (const Suspension& suspension : suspensions_) {
      const auto point = static_cast<uint32_t>(choice.edges.size());
      const BlockId source = flow.predecessors(suspension.resume)[0];
      const BlockId block = source == ir::entry_block ? start : source;
      std::vector<ValueId> packed = frame_.pack(function_, block, point, suspension.saved);
      function_.blocks[block].terminator =
          drives ? Terminator::br({dispatch, std::move(packed)}) : Terminator::ret(std::move(packed));
      function_.blocks[suspension.resume].parameters = suspension.saved;
      choice.edges.push_back(restore(suspension.resume));
      choice.case_values.push_back(point);
    }
    function_.blocks[dispatch].parameters = frame;
    function_.blocks[dispatch].terminator = std::move(choice);
  }

  ir::Function& function_;
  const Frames& frames_;
  std::vector<Type>* memory_;
  std::vector<Suspension> suspensions_;
  Frame frame_;
};

} // namespace

Result<ir::Program> lower(ir::Program program, Storage storage) {
  const ir::CallGraph calls(program);
  Frames frames(program.functions.size());
  for (const FunctionId function : calls.callees_first) {
    if (!calls.may_yield[function])
      continue;
    if (calls.recursive[function])
      return error("a recursive function may yield, so its frame has no bound");
    RAVEL_LET(frame,
              Lowering(program.functions[function], frames, storage == Storage::Memory ? &program.frame : nullptr)
                  .run(function == ir::entry_function));
    frames[function] = frame;
  }
  return program;
}

} // namespace ravel::resume
