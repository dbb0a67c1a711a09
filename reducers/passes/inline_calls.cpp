// Inlines a direct call. The case is smaller if that was the last call to its callee.
#include "ir/inline.h"
#include "reducers/editing.h"

namespace ravel::reducers {

using namespace ir;

Edits inline_calls(const Case& subject, const Profile& /*profile*/) {
  Edits edits;
  for (const Site site : all_blocks(subject))
    for (size_t position = 0; const Instruction& call : site.block_in(subject).instructions) {
      if (call.op == Op::Call && call.callees[0] != site.function)
        edits.emplace_back([=](Case& edited) { inline_call(edited.program, site.function, site.block, position); });
      ++position;
    }
  return edits;
}

} // namespace ravel::reducers
