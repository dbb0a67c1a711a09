#include "ir/verify.h"

#include "ir/dominators.h"
#include "ir/limits.h"
#include "ir/typing.h"
#include "ir/verify_interactions.h"
#include "ir/wave_words.h"
#include "support/result.h"

#include <algorithm>
#include <bit>
#include <set>

namespace ravel::ir {
namespace {

Result<> verify_launch(const Launch& launch) {
  const auto product = [](const Dimensions& size) { return static_cast<double>(size[0]) * size[1] * size[2]; };
  const double lanes = product(launch.group_size) * product(launch.group_count);
  if (lanes == 0)
    return error("each dimension of the launch must be at least 1");
  if (product(launch.group_size) > max_group_lanes || lanes > max_lanes)
    return error("the launch is past the limit of {} lanes in a group and {} in all", max_group_lanes, max_lanes);
  return {};
}

Result<> verify_sizes(const Case& subject) {
  RAVEL_TRY(verify_launch(subject.launch));
  RAVEL_TRY(verify_interaction_lines(subject));
  const Inputs& inputs = subject.inputs;
  const uint32_t lanes = subject.launch.lanes();
  if (std::popcount(inputs.uniform.size()) > 1 || inputs.uniform.size() > max_input_words)
    return error("there are {} uniform input words; pad them to a power of two, at most {}", inputs.uniform.size(),
                 max_input_words);
  if (inputs.lane_words > max_input_words)
    return error("a lane's row is past the limit of {} words", max_input_words);
  if (inputs.per_lane.size() != size_t{inputs.lane_words} * lanes)
    return error("the launch has {} lanes, and each needs one row of {} words", lanes, inputs.lane_words);
  if (!subject.expected.empty() && subject.expected.rbegin()->first >= lanes)
    return error("a trace is expected of lane {}, but the launch has {} lanes", subject.expected.rbegin()->first,
                 lanes);
  if (std::popcount(subject.program.array_words) > 1 || subject.program.array_words > max_array_words)
    return error("the array's size must be a power of two, at most {}", max_array_words);
  if (std::popcount(subject.program.global_words) > 1 || subject.program.global_words > max_array_words)
    return error("the size of global memory must be a power of two, at most {}", max_array_words);
  if (size_t{subject.program.global_words} * lanes > max_global_words)
    return error("the lanes' global memory is past the limit of {} words in all", max_global_words);
  if (subject.program.functions.empty())
    return error("the case has no function");
  if (block_count(subject.program) > max_blocks)
    return error("the program is past the limit of {} blocks", max_blocks);
  return {};
}

/// Checks one function, and keeps `place` at what it is checking.
class FunctionVerifier {
public:
  FunctionVerifier(const Case& subject, FunctionId id, Place& place)
      : subject_(subject), function_(subject.program.functions[id]), place_(place),
        definitions_(function_.value_types.size()) {
    place_ = {id};
  }

  /// Checks that every index is in range, so that the other checks may follow them, also into callees.
  Result<> references() {
    if (function_.blocks.empty())
      return error("the function has no block");
    for (BlockId id : function_.blocks.ids()) {
      const Block& block = function_.blocks[id];
      place_.block = id;
      bool known = true;
      const auto check_value = [&](ValueId value) { known = known && function_.value_types.has(value); };
      for_each_definition(block, check_value);
      for_each_use(block, check_value);
      for (const Instruction& instruction : block.instructions)
        for (FunctionId callee : instruction.callees)
          known = known && subject_.program.functions.has(callee);
      for (const Edge& edge : block.terminator.edges)
        known = known && function_.blocks.has(edge.target);
      for (const auto& declared : {block.merge, block.continue_target})
        known = known && function_.blocks.has(declared.value_or(entry_block));
      if (!known)
        return error("the block names a value, block or function that does not exist");
      if (block.continue_target && !block.merge)
        return error("'continue' needs a 'merge' beside it");
    }
    return {};
  }

  Result<> body() {
    if (place_.function == entry_function && (!function_.parameters().empty() || function_.result_types.size() != 1 ||
                                              !admits(TypeClass::ScalarInteger, function_.result_types[0])))
      return error("the first function must have no parameters and one integer result");
    RAVEL_TRY(memories());
    RAVEL_TRY(find_definitions());
    const Dominators dominators(control_flow_graph(function_));
    for (BlockId id : function_.blocks.ids()) {
      const Block& block = function_.blocks[id];
      place_.block = id;
      place_.instruction = 0;
      for (const Instruction& instruction : block.instructions) {
        RAVEL_TRY(available(instruction.operands, "operand", dominators));
        RAVEL_TRY(info(instruction.op).effect == Effect::Calls ? call(instruction) : op(instruction));
        ++*place_.instruction;
      }
      RAVEL_TRY(available(block.terminator.operands, "operand", dominators));
      RAVEL_TRY(terminator(block.terminator));
      for (const Edge& edge : block.terminator.edges) {
        if (edge.target == entry_block)
          return error("no edge may lead to a function's first block");
        RAVEL_TRY(available(edge.arguments, "edge argument", dominators));
        RAVEL_TRY(
            match(edge.arguments, function_, function_.blocks[edge.target].parameters, "the edge's target takes"));
      }
    }
    return {};
  }

private:
  struct Definition {
    BlockId block;
    /// The position of the first instruction in that block that may use the value.
    uint32_t from;
  };

  /// Checks that the case has the memory that each of its pointer types leads to.
  Result<> memories() const {
    const Program& program = subject_.program;
    for (const auto& types : {std::span(function_.value_types), std::span(function_.result_types)})
      for (const Type type : types) {
        if ((type == Type::PrivatePointer || type == Type::FlatPointer) && program.array_words == 0)
          return error("a {} needs an 'array' line", name(type));
        if ((type == Type::GlobalPointer || type == Type::FlatPointer) && program.global_words == 0)
          return error("a {} needs a 'global' line", name(type));
        if (type == Type::UniformPointer && subject_.inputs.uniform.empty())
          return error("a {} needs an 'input' line", name(type));
      }
    return {};
  }

  Result<> find_definitions() {
    for (BlockId id : function_.blocks.ids()) {
      place_.block = id;
      bool twice = false;
      uint32_t from = 0;
      const auto define = [&](ValueId value) { twice |= std::exchange(definitions_[value], {{id, from}}).has_value(); };
      std::ranges::for_each(function_.blocks[id].parameters, define);
      for (const Instruction& instruction : function_.blocks[id].instructions) {
        ++from;
        std::ranges::for_each(instruction.results, define);
      }
      if (twice)
        return error("the block defines a value that already has a definition");
    }
    return {};
  }

  Result<> available(std::span<const ValueId> values, std::string_view role, const Dominators& dominators) const {
    for (size_t n = 0; n < values.size(); ++n) {
      const std::optional<Definition>& definition = definitions_[values[n]];
      if (!definition)
        return error("{} {} has no definition", role, n + 1);
      if (definition->block == place_.block
              ? definition->from <= *place_.instruction
              : definition->block == entry_block || dominators.dominates(definition->block, *place_.block))
        continue;
      if (!dominators.reachable(*place_.block))
        return error("this block is unreachable, so {} {} must come from earlier in it or from the first block", role,
                     n + 1);
      return error("the definition of {} {} does not dominate this use; pass it as a block argument", role, n + 1);
    }
    return {};
  }

  Result<> match(std::span<const ValueId> values, std::span<const Type> wanted, std::string_view what) const {
    if (std::ranges::equal(values, wanted, {}, [&](ValueId value) { return function_.type(value); }))
      return {};
    return error("{} {}, not {}", what, spell(wanted), spell(types_of(function_, values)));
  }

  Result<> match(std::span<const ValueId> values, const Function& owner, std::span<const ValueId> parameters,
                 std::string_view what) const {
    const auto same = [&](ValueId value, ValueId parameter) { return function_.type(value) == owner.type(parameter); };
    return std::ranges::equal(values, parameters, same) ? Result<>() : match(values, types_of(owner, parameters), what);
  }

  Result<> op(const Instruction& instruction) const {
    const OpInfo& row = info(instruction.op);
    RAVEL_TRY(check_types(function_, instruction));
    if (row.features.contains(Feature::Ieee) && !subject_.program.ieee_floats)
      return error("'{}' is seldom exact, so it needs the line 'floats ieee'", row.name);
    if ((instruction.op == Op::Load || instruction.op == Op::Store) && subject_.program.array_words == 0)
      return error("'{}' needs an 'array' line", row.name);
    if (instruction.op == Op::InputAt && subject_.inputs.uniform.empty())
      return error("'{}' needs an 'input' line", row.name);
    RAVEL_TRY(immediate(instruction));
    return verify_interaction(subject_, function_, instruction);
  }

  Result<> immediate(const Instruction& instruction) const {
    const OpInfo& row = info(instruction.op);
    const uint64_t value = instruction.immediate;
    const auto below = [&](uint64_t bound, std::string_view what) -> Result<> {
      if (value < bound)
        return {};
      return error("'{} {}' is out of range: there are {} {}", row.name, value, bound, what);
    };
    switch (row.immediate) {
    case Immediate::None:
      return value == 0 ? Result<>() : error("'{}' takes no number", row.name);
    case Immediate::Bits:
    case Immediate::Member:
    case Immediate::Picks:
      return {}; // These were checked together with the types, on which they depend.
    case Immediate::Bytes:
      return std::has_single_bit(value) && value <= max_alignment
                 ? Result<>()
                 : error("'{}' ends with a number of bytes, which is a power of two up to {}", row.name, max_alignment);
    case Immediate::FrameSlot:
      RAVEL_TRY(below(subject_.program.frame.size(), "slots in the frame"));
      return match(instruction.op == Op::Save ? instruction.operands : instruction.results,
                   std::span(&subject_.program.frame[value], 1), "the slot holds");
    case Immediate::Spelling:
      return below(copy_spellings, "spellings");
    case Immediate::Combiner:
    case Immediate::Idiom:
      return below(immediate_words(row.immediate).size(), "kinds");
    case Immediate::LaneMask:
      return below(std::min(subject_.launch.wave_size, shuffle_lanes),
                   "lanes within its reach, by the 'wave_size' line");
    case Immediate::Dimension:
      return below(3, "dimensions");
    case Immediate::InputWord:
      return below(subject_.inputs.uniform.size(), "uniform input words");
    case Immediate::LaneWord:
      return below(subject_.inputs.lane_words, "words in a lane's row");
    }
    std::unreachable();
  }

  Result<> call(const Instruction& instruction) const {
    std::span<const ValueId> arguments = instruction.operands;
    if (instruction.op == Op::CallIndirect) {
      if (!std::has_single_bit(instruction.callees.size()))
        return error("'call_indirect' needs a power of two of callees");
      if (arguments.empty() || function_.type(arguments[0]) != Type::I32)
        return error("'call_indirect' first takes an i32 that picks the callee");
      arguments = arguments.subspan(1);
    } else if (instruction.callees.size() != 1) {
      return error("'call' has one callee");
    }
    for (FunctionId id : instruction.callees) {
      if (id == entry_function)
        return error("nothing may call the first function");
      const Function& callee = subject_.program.functions[id];
      RAVEL_TRY(match(arguments, callee, callee.parameters(), "the callee takes"));
      RAVEL_TRY(match(instruction.results, callee.result_types, "the callee gives"));
    }
    return immediate(instruction);
  }

  Result<> terminator(const Terminator& end) const {
    using enum TerminatorKind;
    const size_t edges = end.kind == Switch                    ? end.case_values.size() + 1
                         : end.kind == CondBr                  ? 2
                         : end.kind == Br || end.kind == Yield ? 1
                                                               : 0;
    if (end.edges.size() != edges || (end.kind != Switch && !end.case_values.empty()))
      return error("the terminator needs {} edge(s), not {}", edges, end.edges.size());
    switch (end.kind) {
    case Br:
    case Unreachable:
      return match(end.operands, {}, "the terminator takes");
    case CondBr:
      return match(end.operands, std::array{Type::I1}, "'cond_br' takes");
    case Switch:
      if (std::set(end.case_values.begin(), end.case_values.end()).size() != end.case_values.size())
        return error("two cases of the switch have the same value");
      return match(end.operands, std::array{Type::I32}, "'switch' takes");
    case Return:
      return match(end.operands, function_.result_types, "the function returns");
    case Yield:
      if (end.operands.size() != 1 || !admits(TypeClass::ScalarInteger, function_.type(end.operands[0])))
        return error("'yield' takes one integer");
      return {};
    }
    std::unreachable();
  }

  const Case& subject_;
  const Function& function_;
  Place& place_;
  IndexVector<ValueId, std::optional<Definition>> definitions_;
};

Result<> verify_at(const Case& subject, Place& place) {
  RAVEL_TRY(verify_sizes(subject));
  std::set<std::string_view> names;
  for (FunctionId id : subject.program.functions.ids()) {
    RAVEL_TRY(FunctionVerifier(subject, id, place).references());
    if (const std::string& text = subject.program.functions[id].name; text.empty() || !names.insert(text).second)
      return error("the function needs a name of its own");
  }
  const bool meet = lanes_meet(subject.program);
  for (FunctionId id : subject.program.functions.ids()) {
    FunctionVerifier verifier(subject, id, place);
    if (meet)
      RAVEL_TRY(verify_meeting_function(subject.program, subject.program.functions[id]));
    RAVEL_TRY(verifier.body());
  }
  return {};
}

} // namespace

std::string to_string(const Program& program, const Violation& violation) {
  const Place& place = violation.place;
  if (!place.function)
    return violation.message;
  std::string text = "@" + program.functions[*place.function].name;
  if (place.block)
    text += fmt::format(" ^b{}", index(*place.block));
  if (place.instruction)
    text += fmt::format(", instruction {}", *place.instruction);
  return text + ": " + violation.message;
}

std::expected<void, Violation> verify(const Case& subject) {
  Place place;
  if (auto verified = verify_at(subject, place); !verified)
    return std::unexpected(Violation{place, std::move(verified.error().message)});
  return {};
}

} // namespace ravel::ir
