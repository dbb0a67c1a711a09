#include "pipeline/vm/moves.h"

#include <map>

namespace ravel::vm {

void order_moves(std::span<const Move> moves, const PerBank<uint32_t>& scratch, std::vector<Instruction>& code) {
  struct Source {
    /// The register that now holds the source's value.
    Register place;
    uint32_t readers = 0;
    bool keep = false;
  };
  std::map<Register, Source> sources;
  std::map<Register, Register> pending;
  for (const Move& move : moves) {
    Source& source = sources.try_emplace(move.from, Source{move.from}).first->second;
    source.keep |= move.keep || move.to == move.from;
    if (move.to != move.from) {
      ++source.readers;
      pending.emplace(move.to, move.from);
    }
  }

  const auto copy = [&](Register to, Register from, bool last) {
    code.push_back({Opcode::Copy, {to}, {from.moved(last && from.type == ir::Type::Ref)}});
  };
  // Writing a register may free its source to be written, and so on down a chain.
  const auto write_chain = [&](Register to) {
    for (auto move = pending.find(to); move != pending.end();) {
      const auto [destination, from] = *move;
      pending.erase(move);
      Source& source = sources.at(from);
      const bool last = --source.readers == 0;
      copy(destination, source.place, last && !source.keep);
      move = last ? pending.find(from) : pending.end();
    }
  };

  for (const Move& move : moves)
    if (!sources.contains(move.to))
      write_chain(move.to);
  // Only cycles are left.
  while (!pending.empty()) {
    const Register first = pending.begin()->first;
    const Register saved{first.type, scratch[first.type]};
    copy(saved, first, true);
    sources.at(first).place = saved;
    write_chain(first);
  }
}

} // namespace ravel::vm
