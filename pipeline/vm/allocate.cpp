#include "pipeline/vm/allocate.h"

#include <algorithm>

namespace ravel::vm {
namespace {

using ir::BlockId;
using ir::ValueId;

class Allocator {
public:
  Allocator(const ir::Function& function, const Liveness& liveness)
      : function_(function), liveness_(liveness), assigned_(function.value_types.size()),
        partner_(function.value_types.size()) {
    allocation_.registers.resize(function.value_types.size());
  }

  Result<Allocation> run() {
    for (const BlockId block : liveness_.order())
      find_partners(function_.blocks[block].terminator);
    for (const BlockId block : liveness_.order())
      RAVEL_TRY(allocate(block));
    for (const ir::Type type : bank_types)
      allocation_.bank_sizes[type] = static_cast<uint32_t>(taken_[type].size());
    return std::move(allocation_);
  }

private:
  /// Finds each value's partner, whose register it would like to share. A parameter's partner is its argument on the
  /// first edge, which is allocated before it. An argument's partner is its parameter, which helps on the later edges.
  void find_partners(const ir::Terminator& terminator) {
    for (const ir::Edge& edge : terminator.edges)
      for (size_t i = 0; i < edge.arguments.size(); ++i) {
        const ValueId parameter = function_.blocks[edge.target].parameters[i];
        const ValueId argument = edge.arguments[i];
        partner_[parameter] = partner_[parameter].value_or(argument);
        partner_[argument] = partner_[argument].value_or(parameter);
      }
  }

  Result<> allocate(BlockId id) {
    for (const ir::Type type : bank_types)
      std::ranges::fill(taken_[type], 0);
    liveness_.live_in(id).for_each([&](ValueId value) { taken(value) = 1; });

    const ir::Block& block = function_.blocks[id];
    // A call writes every parameter of a function. An edge writes only those that are used.
    RAVEL_TRY(define(block.parameters, id == ir::entry_block));
    auto last_use = liveness_.last_uses(id).begin();
    for (const ir::Instruction& instruction : block.instructions) {
      for (const ValueId operand : instruction.operands)
        if (*last_use++)
          taken(operand) = 0;
      RAVEL_TRY(define(instruction.results, true));
    }
    return {};
  }

  /// Gives registers to values that are written at the same moment. Those with a partner choose first.
  Result<> define(std::span<const ValueId> values, bool writes_unused) {
    const auto waits = [&](ValueId value) { return !assigned_[value] && (writes_unused || liveness_.used(value)); };
    for (const ValueId value : values)
      if (const std::optional<ValueId> partner = partner_[value];
          waits(value) && partner && assigned_[*partner] && taken(*partner) == 0)
        assign(value, allocation_.registers[*partner].number);
    for (const ValueId value : values) {
      if (!waits(value))
        continue;
      std::vector<uint8_t>& bank = taken_[function_.type(value)];
      const auto lowest = static_cast<uint32_t>(std::ranges::find(bank, 0) - bank.begin());
      if (lowest == max_allocated_registers)
        return error("more values are live at once than a frame has registers");
      if (lowest == bank.size())
        bank.push_back(0);
      assign(value, lowest);
    }
    for (const ValueId value : values)
      if (assigned_[value] && !liveness_.used(value))
        taken(value) = 0;
    return {};
  }

  void assign(ValueId value, uint32_t number) {
    allocation_.registers[value] = {function_.type(value), number};
    assigned_[value] = true;
    taken(value) = 1;
  }

  uint8_t& taken(ValueId value) {
    const Register reg = allocation_.registers[value];
    return taken_[reg.type][reg.number];
  }

  const ir::Function& function_;
  const Liveness& liveness_;
  Allocation allocation_;
  IndexVector<ValueId, bool> assigned_;
  IndexVector<ValueId, std::optional<ValueId>> partner_;
  PerBank<std::vector<uint8_t>> taken_;
};

} // namespace

Result<Allocation> allocate_registers(const ir::Function& function, const Liveness& liveness) {
  return Allocator(function, liveness).run();
}

} // namespace ravel::vm
