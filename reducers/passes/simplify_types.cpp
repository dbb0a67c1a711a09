// Gives all values of one type a simpler one: a scalar becomes an `i32`, and a composite loses members.

#include "ir/floats.h"
#include "ir/typing.h"
#include "reducers/editing.h"
#include "reducers/pass.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <set>

namespace ravel::reducers {

using namespace ir;

namespace {

/// Replaces a type where it stands alone and where it is a member.
Type replaced(Type type, Type old_type, Type new_type) {
  if (type == old_type || is_scalar(type))
    return type == old_type ? new_type : type;
  std::vector<Type> members(length(type));
  for (uint32_t n = 0; n < members.size(); ++n)
    members[n] = replaced(member(type, n), old_type, new_type);
  return is_vector(type)  ? vector_of(members[0], length(type))
         : is_array(type) ? array_of(members[0], length(type))
                          : struct_of(members);
}

uint64_t converted(uint64_t bits, Type from, Type to) {
  if (kind(from) == TypeKind::Float && kind(to) == TypeKind::Float)
    return float_bits(float_value(bits, from), to);
  return bits & bit_mask(to) & (from == Type::FlatPointer ? ~flat_global_bit : ~uint64_t{0});
}

/// Makes an instruction fit its new types: with fewer members, as another op on its operands, or else as a zero.
void mend(const Function& function, Instruction& instruction) {
  if (!instruction.callees.empty() || check_types(function, instruction))
    return;
  const Instruction old = instruction;
  std::vector<Instruction> candidates(2, old);
  candidates[0].immediate = 0;
  if (old.op == Op::Compose)
    candidates[1].operands.resize(std::min<size_t>(old.operands.size(), length(function.type(old.results[0]))));
  for (const Op op : {Op::Add, Op::Ne})
    candidates.push_back({op, old.results, old.operands});
  // For an `insert`, the inserted value is tried before the whole.
  for (const Op op : {Op::Copy, Op::ZExt, Op::Trunc})
    for (size_t n = 0; n < old.operands.size(); ++n)
      candidates.push_back({op, old.results, {old.operands[old.op == Op::Insert ? 1 - n : n]}});
  const auto fitting = std::ranges::find_if(
      candidates, [&](const Instruction& other) { return check_types(function, other).has_value(); });
  instruction = fitting != candidates.end() ? *fitting : Instruction{Op::Const, old.results};
}

using TypeChange = std::function<Type(Type)>;

void retype(Function& function, const TypeChange& change) {
  const IndexVector<ValueId, Type> before = function.value_types;
  for (Type& type : function.value_types)
    type = change(type);
  for (Type& type : function.result_types)
    type = change(type);
  for (Block& block : function.blocks)
    for (size_t position = block.instructions.size(); position-- > 0;) {
      Instruction& instruction = block.instructions[position];
      const Op op = instruction.op;
      if (op == Op::Const)
        instruction.immediate =
            converted(instruction.immediate, before[instruction.results[0]], function.type(instruction.results[0]));
      mend(function, instruction);
      // A new copy is bypassed, since `Size` counts it as a computation, which the op that it replaces may not have
      // been.
      if (instruction.op == Op::Copy && op != Op::Copy)
        replace_uses(function, instruction.results[0], instruction.operands[0]);
      if (instruction.op != op && (instruction.op == Op::Copy || instruction.results.empty()))
        erase_at(block.instructions, position);
    }
}

void retype(Program& program, const TypeChange& change) {
  for (Type& type : program.frame)
    type = change(type);
  for (Function& function : program.functions)
    retype(function, change);
}

std::vector<Type> simpler_types(Type type) {
  if (type == Type::FlatPointer)
    return {Type::PrivatePointer, Type::GlobalPointer};
  if (is_scalar(type))
    return kind(type) == TypeKind::Float ? std::vector{Type::I32, Type::F32} : std::vector{Type::I32};
  std::vector<Type> members(length(type));
  for (uint32_t n = 0; n < members.size(); ++n)
    members[n] = member(type, n);
  std::vector<Type> simpler = members;
  members.pop_back();
  if (members.size() > 1)
    simpler.push_back(is_vector(type)  ? vector_of(members[0], length(type) - 1)
                      : is_array(type) ? array_of(members[0], length(type) - 1)
                                       : struct_of(members));
  return simpler;
}

} // namespace

Edits simplify_types(const Case& subject, const Profile& /*profile*/) {
  std::set<std::pair<Type, Type>> changes;
  for (const Function& function : subject.program.functions)
    for (const Type whole : std::set(function.value_types.begin(), function.value_types.end()))
      for (const Type type : {whole, element(whole)})
        for (const Type simpler : simpler_types(type))
          if (type != Type::I1 && simpler != type)
            changes.emplace(type, simpler);
  Edits edits;
  // Composite types sort last, and are to be tried first.
  for (const auto& change : std::views::reverse(changes))
    edits.emplace_back([old_type = change.first, new_type = change.second](Case& edited) {
      retype(edited.program, [&](Type type) { return replaced(type, old_type, new_type); });
    });
  // A conversion ties two vector types to one length, so neither can change alone. This edit makes all vectors scalars.
  if (std::ranges::any_of(changes, [](const auto& change) { return is_vector(change.first); }))
    edits.emplace_back(
        [](Case& edited) { retype(edited.program, [](Type type) { return is_vector(type) ? element(type) : type; }); });
  return edits;
}

} // namespace ravel::reducers
