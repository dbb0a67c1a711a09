#include "oracles/amdgpu/cures/cures.h"
#include "oracles/amdgpu/cures/listing.h"
#include "oracles/amdgpu/cures/replacing.h"
#include "oracles/amdgpu/cures/vgpr.h"

#include <set>

namespace ravel::cures {
namespace {

bool rewrite(llvm::Function& function) {
  bool changed = false;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    auto* callee = call == nullptr ? nullptr : llvm::dyn_cast<llvm::Instruction>(call->getCalledOperand());
    if (callee != nullptr && callee->getParent() == call->getParent()) {
      call->setCalledOperand(in_vgpr(callee, call));
      changed = true;
    }
  }
  return changed;
}

/// The virtual register with which a text of machine IR begins, without its class or its part.
std::string register_at(std::string_view text) { return std::string(text.substr(0, text.find_first_of(".:, "))); }

/// The loop over the callees has two blocks. The first reads the callee, and the second ends with `SI_WATERFALL_LOOP`.
bool defines_callee_late(const std::vector<std::string>& machine_ir) {
  constexpr std::string_view read = "V_READFIRSTLANE_B32 ";
  std::set<std::string> read_here;
  std::set<std::string> read_before;
  bool is_late = false;
  for (const std::string& line : machine_ir) {
    if (line.starts_with("bb.")) {
      read_before = std::exchange(read_here, {});
      is_late = false;
    }
    if (const size_t at = line.find(read); at != std::string::npos)
      read_here.insert(register_at(line.substr(at + read.size())));
    is_late |= read_before.contains(register_at(line));
    if (is_late && line.starts_with("SI_WATERFALL_LOOP"))
      return true;
  }
  return false;
}

bool adjust(oracles::Oracle& oracle, oracles::Request& request) {
  oracles::Request selection = request;
  selection.settings["verify"] = "off";
  add_flag(selection, "-stop-after=finalize-isel");
  if (!defines_callee_late(listing(oracle, selection)))
    return false;
  request.edits.push_back(before_pass({}, last_ir_pass, rewrite).edit);
  return true;
}

} // namespace

/// A call of a divergent pointer is put in a loop over the callees, together with the code that passes its arguments.
/// If the scheduler has put the computing of the pointer among that code, the loop reads the pointer too early. Where
/// the machine IR shows that, this finishes each pointer that is computed in its call's block before the call begins.
oracles::Cure callee_before_call() { return {.name = "callee-before-call", .adjust = adjust}; }

} // namespace ravel::cures
