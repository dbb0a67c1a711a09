#include "oracles/amdgpu/cures/cures.h"

namespace ravel::cures {
namespace {

bool rewrite(ir::Case& subject) {
  ir::Program callees = subject.program;
  callees.functions[ir::entry_function].blocks.clear();
  if (subject.program.shared.global ||
      (!has_effect(callees, ir::Effect::ReadsShared) && !has_effect(callees, ir::Effect::WritesShared)))
    return false;
  subject.program.shared.global = true;
  return true;
}

} // namespace

/// GlobalISel compiles a callee's use of LDS to a trap, if that memory belongs to one kernel. This moves such memory to
/// a buffer.
oracles::Cure lds_in_callee() { return {"lds-in-callee", rewrite}; }

} // namespace ravel::cures
