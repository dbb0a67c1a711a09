#include "fuzzers/generators/rounds.h"

#include "ir/term.h"

namespace ravel::fuzzers {

using namespace ir;

Rounds run_in_rounds(Case& subject, uint32_t count, bool declared) {
  auto& functions = subject.program.functions;
  const Type type = functions[entry_function].result_types[0];
  Function body = std::exchange(functions[entry_function], {"main", {Type::I32}});
  body.name = "round";
  const FunctionId callee = functions.add(std::move(body));
  Function& main = functions[entry_function];
  const BlockId first = main.blocks.add({});
  const BlockId header = main.blocks.add({});
  const BlockId before = main.blocks.add({});
  const BlockId call = main.blocks.add({});
  const BlockId after = main.blocks.add({});
  const BlockId latch = main.blocks.add({});
  const BlockId last = main.blocks.add({});

  // The count comes from an input where there is one, so that the loop is not unrolled.
  const Term zero{main, first, append_constant(main, first, Type::I32, 0)};
  const std::vector<uint32_t>& words = subject.inputs.uniform;
  const Term limit = words.empty() ? zero.constant(count)
                                   : Term{main, first, append(main, first, Op::Input, Type::I32)} ^ (words[0] ^ count);
  main.blocks[first].terminator = Terminator::br({header, {zero.id, zero.id}});
  const Term round{main, latch, add_parameter(main, header, Type::I32)};
  const Term sum{main, after, add_parameter(main, header, Type::I32)};
  main.blocks[header].terminator = Terminator::br({before});

  // SPIR-V promises that lanes meet at a merge block, and nothing of a return.
  main.blocks[before].terminator =
      declared ? Terminator{TerminatorKind::Switch, {zero.id}, {{call}}} : Terminator::br({call});
  const Term result{main, after, main.value_types.add(type)};
  main.blocks[call].instructions.push_back({.op = Op::Call, .results = {result.id}, .callees = {callee}});
  main.blocks[call].terminator = Terminator::br({after});
  const Term low = result.resized(Type::I32);
  const Term own = result.width() > 32 ? low ^ (result >> 32).resized(Type::I32) : low;
  const Term mixed = sum.with(Op::Mul, 31) + own;
  main.blocks[after].terminator = Terminator::br({latch});

  main.blocks[latch].terminator = Terminator::br({last});
  if (count > 1) {
    const Term next = round + 1;
    main.blocks[latch].terminator =
        Terminator::cond_br(next.with(Op::ULt, {limit}).id, {header, {next.id, mixed.id}}, {last});
  }
  main.blocks[last].terminator = Terminator::ret({mixed.id});
  if (declared)
    main.blocks[before].merge = after;
  if (declared && count > 1) {
    main.blocks[header].merge = last;
    main.blocks[header].continue_target = latch;
  }
  return {first, last, call};
}

} // namespace ravel::fuzzers
