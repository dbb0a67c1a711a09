#include "oracles/amdgpu/cures/assembly.h"
#include "oracles/amdgpu/cures/cures.h"

#include <algorithm>

namespace ravel::cures {
namespace {

/// A set of the kinds of instruction whose write of VCC may be unfinished. One path gives at most one kind.
using Writers = unsigned;
constexpr Writers scalar_writer = 1;
constexpr Writers vector_writer = 2;

bool is_vcc(const std::string& operand) { return operand.starts_with("vcc"); }

bool has_no_result(const AssemblyLine& line) {
  return line.name.starts_with("s_cmp") || line.name.starts_with("s_bitcmp");
}

bool is_scalar_read(const AssemblyLine& line) {
  if (!line.name.starts_with("s_") || line.operands.empty())
    return false;
  return line.name.starts_with("s_cbranch_vcc") ||
         std::any_of(line.operands.begin() + (has_no_result(line) ? 0 : 1), line.operands.end(), is_vcc);
}

bool writes_vcc(const AssemblyLine& line) {
  const bool has_carry = line.name.contains("_co_") || line.name.starts_with("v_div_scale");
  return (!line.operands.empty() && !has_no_result(line) && is_vcc(line.operands[0])) ||
         (line.operands.size() > 1 && has_carry && is_vcc(line.operands[1]));
}

Writers after(const AssemblyLine& line, Writers writers) {
  // LLVM takes these accesses to memory to finish every write.
  if (line.name.starts_with("s_load") || line.name.starts_with("s_buffer_") || line.name.starts_with("buffer_"))
    return 0;
  if (writes_vcc(line))
    return line.name.starts_with("s_") ? scalar_writer : vector_writer;
  if (std::ranges::count(line.operands, "depctr_sa_sdst(0)") != 0)
    writers &= ~scalar_writer;
  if (std::ranges::count(line.operands, "depctr_va_vcc(0)") != 0 || is_scalar_read(line))
    writers &= ~vector_writer;
  return writers;
}

Additions lost_waits(std::span<const AssemblyLine> lines) {
  Additions additions;
  std::map<std::string, Writers> at_label;
  for (bool changed = true; std::exchange(changed, false);) {
    additions.clear();
    Writers writers = 0;
    for (size_t n = 0; n < lines.size(); ++n) {
      const AssemblyLine& line = lines[n];
      if (line.is_label())
        writers |= at_label[line.name];
      if (writers == (scalar_writer | vector_writer) && is_scalar_read(line))
        additions.emplace(n, "s_wait_alu depctr_sa_sdst(0)");
      writers = after(line, writers);
      if (line.is_branch() && !line.operands.empty()) {
        Writers& target = at_label[line.operands[0] + ':'];
        changed |= (writers & ~target) != 0;
        target |= writers;
      }
      if (line.name == "s_branch" || line.name == "s_endpgm" || line.name.starts_with("s_setpc"))
        writers = 0;
    }
  }
  return additions;
}

Additions lost_waits_on_gfx12(std::span<const AssemblyLine> lines) {
  const auto names_gfx12 = [](const AssemblyLine& line) {
    return line.name == ".amdgcn_target" && !line.operands.empty() && line.operands[0].contains("gfx12");
  };
  return std::ranges::any_of(lines, names_gfx12) ? lost_waits(lines) : Additions();
}

} // namespace

/// `amdgpu-wait-sgpr-hazards` forgets a scalar write of VCC at a scalar read that a vector write reaches too, by
/// another path. This adds the wait before each such read, and before no other.
oracles::Cure wait_after_join() { return in_assembly("wait-after-join", lost_waits_on_gfx12); }

} // namespace ravel::cures
