#include "oracles/amdgpu/cures/assembly.h"
#include "oracles/amdgpu/cures/cures.h"

#include <fmt/core.h>

namespace ravel::cures {
namespace {

/// For each register that has been copied, the register that took the copy.
using Copies = std::map<std::string, std::string>;

void note_copies(const AssemblyLine& line, Copies& copies) {
  const std::vector<std::string>& operands = line.operands;
  if (operands.size() >= 2 && (line.name.starts_with("v_mov_b") || line.name == "v_dual_mov_b32"))
    copies[operands[1]] = operands[0];
  if (operands.size() >= 3 && operands[operands.size() - 3] == "v_dual_mov_b32")
    copies[operands.back()] = operands[operands.size() - 2];
}

/// The pass turns `t = x`, `x = y` and `y = t` into `t = x` and a swap of `x` and `y`.
Additions lost_moves(std::span<const AssemblyLine> lines) {
  Additions additions;
  Copies copies;
  std::vector<std::string> moves;
  for (size_t n = 0; n + 1 < lines.size(); ++n) {
    const AssemblyLine& line = lines[n];
    const bool calls = line.name.starts_with("s_swappc");
    note_copies(line, copies);
    if (line.name.starts_with("v_swap_b") && line.operands.size() == 2 && copies.contains(line.operands[0]))
      moves.push_back(fmt::format("v_mov_b{} {}, {}", line.name.contains("b16") ? 16 : 32, line.operands[1],
                                  copies[line.operands[0]]));
    if (calls)
      for (const std::string& move : moves)
        additions.emplace(n + 1, move);
    if (calls || line.is_label() || line.is_branch()) {
      copies.clear();
      moves.clear();
    }
  }
  return additions;
}

} // namespace

/// `si-shrink-instructions` joins two moves before a call and one after it into a swap, though the callee overwrites
/// the last one's target. This puts that move back after the call.
oracles::Cure move_after_call() { return in_assembly("move-after-call", lost_moves); }

} // namespace ravel::cures
