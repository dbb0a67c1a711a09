// Replaces a computed value with a new input word that holds what each lane first computed. Unlike a constant, a
// compiler cannot fold it, and it keeps a branch divergent.
#include "reducers/editing.h"

#include <algorithm>
#include <bit>

namespace ravel::reducers {

using namespace ir;

namespace {

Instruction read_uniform(Inputs& inputs, ValueId result, uint32_t word) {
  const size_t position = std::ranges::find(inputs.uniform, word) - inputs.uniform.begin();
  if (position == inputs.uniform.size()) {
    // The table grows by repeating itself, so that most masked indexes still read the same word.
    const std::vector<uint32_t> table = inputs.uniform;
    inputs.uniform.insert(inputs.uniform.end(), table.begin(), table.end());
    inputs.uniform.resize(std::bit_ceil(position + 1));
    inputs.uniform[position] = word;
  }
  return {Op::Input, {result}, {}, position};
}

Instruction read_per_lane(Inputs& inputs, ValueId result, std::span<const uint32_t> column) {
  std::vector<uint32_t> rows;
  for (uint32_t lane = 0; lane < column.size(); ++lane) {
    rows.insert(rows.end(), inputs.row(lane).begin(), inputs.row(lane).end());
    rows.push_back(column[lane]);
  }
  inputs.per_lane = std::move(rows);
  return {Op::LaneInput, {result}, {}, inputs.lane_words++};
}

void use_input(Case& subject, const Profile& profile, Site site, size_t position, bool uniform) {
  Function& function = site.function_in(subject);
  const ValueId value = site.block_in(subject).instructions[position].results[0];
  std::vector<uint32_t> column(subject.launch.lanes());
  for (uint32_t lane = 0; lane < column.size(); ++lane)
    column[lane] = static_cast<uint32_t>(profile.first_value(site.function, value, lane));
  const ValueId word = function.type(value) == Type::I32 ? value : function.value_types.add(Type::I32);
  std::vector<Instruction> replacement{uniform ? read_uniform(subject.inputs, word, column[profile.failing_lane()])
                                               : read_per_lane(subject.inputs, word, column)};
  if (word != value)
    replacement.push_back({function.type(value) == Type::F32      ? Op::Bitcast
                           : bit_width(function.type(value)) < 32 ? Op::Trunc
                                                                  : Op::ZExt,
                           {value},
                           {word}});
  replace_instruction(site.block_in(subject), position, replacement);
}

} // namespace

Edits use_inputs(const Case& subject, const Profile& profile) {
  Edits edits;
  if (subject.launch.lanes() > Profile::max_recorded_lanes || subject.inputs.lane_words > max_input_words / 2)
    return edits;
  for (const Site site : all_blocks(subject))
    for (size_t position = 0; const Instruction& instruction : site.block_in(subject).instructions) {
      const Type type =
          instruction.results.size() == 1 ? site.function_in(subject).type(instruction.results[0]) : Type::Ref;
      const bool from_word = admits(TypeClass::ScalarInteger, type) || type == Type::F32;
      // A lane's own input can only become simpler by becoming uniform.
      const bool uniform = instruction.op == Op::LaneInput;
      if (from_word && instruction.callees.empty() && (uniform || !instruction.operands.empty()))
        edits.emplace_back([=, &profile](Case& edited) {
          if (!uniform || edited.inputs.uniform.size() < max_input_words)
            use_input(edited, profile, site, position, uniform);
        });
      ++position;
    }
  return edits;
}

} // namespace ravel::reducers
