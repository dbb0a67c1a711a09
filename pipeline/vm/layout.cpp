#include "pipeline/vm/layout.h"

#include "pipeline/vm/opcodes.h"

#include <algorithm>

namespace ravel::vm {

FrameLayout::FrameLayout(const Function& function) {
  PerBank<uint32_t> sizes;
  const auto cover = [&](std::span<const Register> registers) {
    for (const Register reg : registers)
      sizes[reg.type] = std::max(sizes[reg.type], reg.number + 1);
  };
  cover(function.parameters);
  for (const Instruction& instruction : function.code) {
    cover(instruction.results);
    cover(instruction.operands);
  }
  for (const ir::Type type : bank_types) {
    starts_[type] = size_;
    size_ += sizes[type];
  }
}

BasicBlocks::BasicBlocks(const Function& function) {
  const std::vector<Instruction>& code = function.code;
  std::vector<bool> leads(code.size() + 1);
  leads[0] = true;
  for (size_t position = 0; position < code.size(); ++position) {
    for (const uint32_t target : code[position].targets)
      leads[target] = true;
    if (info(code[position].opcode).ends_block())
      leads[position + 1] = true;
  }

  containing_.reserve(leads.size());
  for (uint32_t position = 0; position < leads.size(); ++position) {
    if (leads[position])
      starts_.push_back(position);
    containing_.push_back(id_at<ir::BlockId>(starts_.size() - 1));
  }

  for (const ir::BlockId block : IdRange<ir::BlockId>{size()}) {
    const Instruction& last = code[end(block) - 1];
    if (info(last.opcode).falls_through)
      arcs_.push_back({block, containing(end(block))});
    for (const uint32_t target : last.targets)
      arcs_.push_back({block, containing(target)});
  }
}

} // namespace ravel::vm
