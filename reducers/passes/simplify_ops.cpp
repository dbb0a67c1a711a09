// Replaces an op that some targets lack with a basic one, and an index into a vector with the constant that it held.

#include "ir/typing.h"
#include "reducers/editing.h"
#include "reducers/pass.h"

namespace ravel::reducers {

using namespace ir;

Edits simplify_ops(const Case& subject, const Profile& profile) {
  Edits edits;
  bool needs_ieee = false;
  for (const Site site : all_blocks(subject))
    for (size_t position = 0; position < site.block_in(subject).instructions.size(); ++position) {
      const Function& function = site.function_in(subject);
      const Instruction& old = site.block_in(subject).instructions[position];
      const auto offer = [&](const Instruction& other) {
        if (check_types(function, other))
          edits.emplace_back([=](Case& edited) { site.block_in(edited).instructions[position] = other; });
      };
      needs_ieee |= info(old.op).features.contains(Feature::Ieee);
      if (old.op == Op::ExtractAt || old.op == Op::InsertAt)
        offer({old.op == Op::ExtractAt ? Op::Extract : Op::Insert,
               old.results,
               {old.operands.begin(), old.operands.end() - 1},
               profile.first_value(site.function, old.operands.back()) % length(function.type(old.operands[0]))});
      else if (!info(old.op).features.empty() && old.operands.size() >= 2)
        for (const Op op : {Op::Add, Op::ULt, Op::FAdd})
          offer({op, old.results, {old.operands[0], old.operands[1]}});
    }
  if (subject.program.ieee_floats && !needs_ieee)
    edits.emplace_back([](Case& edited) { edited.program.ieee_floats = false; });
  return edits;
}

} // namespace ravel::reducers
