// Replaces a call with the results that it first gave the failing lane.
#include "reducers/editing.h"

namespace ravel::reducers {

using namespace ir;

Edits drop_calls(const Case& subject, const Profile& profile) {
  Edits edits;
  for (const Site site : all_blocks(subject))
    for (size_t position = 0; const Instruction& call : site.block_in(subject).instructions) {
      if (!call.callees.empty())
        edits.emplace_back([=, &profile, results = call.results](Case& edited) {
          std::vector<Instruction> constants;
          for (ValueId result : results)
            for (Instruction& constant :
                 define_constant(site.function_in(edited), result, profile.first_scalars(site.function, result)))
              constants.push_back(std::move(constant));
          replace_instruction(site.block_in(edited), position, constants);
        });
      ++position;
    }
  return edits;
}

} // namespace ravel::reducers
