// Decodes wave operations and barriers, at which a lane pauses, and the intrinsics that only ask about the wave.

#include "oracles/llvm/evaluator/decoder.h"
#include "oracles/llvm/evaluator/group.h"
#include "oracles/llvm/evaluator/promises.h"
#include "oracles/llvm/evaluator/wave_rows.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace ravel::llvm_ir {
namespace {

constexpr auto nothing = [](const Meeting&) { return true; };
constexpr WaveOp barriers[] = {
    {"wave.barrier", nothing, Wait::WaveBarrier},
    {"s.barrier", nothing, Wait::Barrier},
    {"s.barrier.signal", nothing, Wait::Signal},
    {"s.barrier.wait", nothing, Wait::SignalledBarrier},
};

const std::vector<WaveOp>& wave_ops() {
  static const std::vector<WaveOp> all = [] {
    std::vector<WaveOp> rows;
    for (const std::span<const WaveOp> table : {wave_summaries(), wave_moves(), std::span<const WaveOp>(barriers)})
      rows.insert(rows.end(), table.begin(), table.end());
    rows.push_back({"strict.wwm", meet_whole_wave});
    return rows;
  }();
  return all;
}

/// `immediate` is the position in `wave_ops`.
const Step* run_meeting(Machine& machine, const Step& step, Cell*) {
  if (Promises* promises = machine.promises.get()) {
    if (!machine.keeps(step, promises->meet()) ||
        (wait_at(step) != Wait::Operation && !machine.keeps(step, promises->synchronize())))
      return nullptr;
  }
  return machine.pause(step);
}

/// Adds to `in[1]` the bits of `in[0]` that stand for lower lanes, of the 32 from `First` on.
template <uint32_t First>
const Step* run_count_below(Machine& machine, const Step& step, Cell* frame) {
  const ir::Launch& launch = machine.lane.launch;
  const uint32_t lane = machine.lane.lane % launch.lanes_per_group() % launch.wave_size;
  const Cell mask = frame[step.in[0]];
  const Cell start = frame[step.in[1]];
  frame[step.result] = {(start.bits + std::popcount(mask.bits & (low_mask(lane) >> First))) & low_mask(32),
                        derived(mask.taint, start.taint)};
  return step.next();
}

const Step* run_wave_size(Machine& machine, const Step& step, Cell* frame) {
  frame[step.result] = {machine.lane.launch.wave_size};
  return step.next();
}

struct Query {
  std::string_view name;
  decltype(Step::run) run;
};
constexpr Query queries[] = {
    {"mbcnt.lo", run_count_below<0>},
    {"mbcnt.hi", run_count_below<32>},
    {"wavefrontsize", run_wave_size},
};

/// The row for an intrinsic, or null.
template <class Row>
const Row* find_row(std::span<const Row> rows, unsigned id) {
  llvm::StringRef name = id != 0 ? llvm::Intrinsic::getBaseName(id) : "";
  if (!name.consume_front("llvm.amdgcn."))
    return nullptr;
  const auto row = std::ranges::find(rows, std::string_view(name), &Row::name);
  return row == rows.end() ? nullptr : &*row;
}

bool can_run(Decoder& decoder, const llvm::CallInst& call, const WaveOp& op) {
  // A convergence token would say which lanes meet, and the evaluator does not follow tokens.
  if (call.hasOperandBundles())
    return false;
  // The barrier numbered -1 is the group's own.
  if (op.wait == Wait::Signal || op.wait == Wait::SignalledBarrier)
    return llvm::cast<llvm::ConstantInt>(call.getArgOperand(0))->isMinusOne();
  // Only in the atomic optimizer's code is every use of a whole wave's value known to be marked as one.
  if (decoder.machine.rules.original && (op.name == "strict.wwm" || op.name == "set.inactive"))
    return false;
  const auto& leaves = decoder.shape(&call).leaves;
  return std::ranges::all_of(leaves, [&](const Leaf& leaf) { return leaf.width <= 64 && leaf.type == leaves[0].type; });
}

} // namespace

bool decode_wave(Decoder& decoder, const llvm::Instruction& instruction) {
  if (!decoder.machine.rules.in_step)
    return false;
  const Query* query = find_row<Query>(queries, intrinsic_id(instruction));
  const WaveOp* op = find_row<WaveOp>(wave_ops(), intrinsic_id(instruction));
  if (!query && !op)
    return false;
  const auto& call = llvm::cast<llvm::CallInst>(instruction);
  Step step{query ? query->run : run_meeting, decoder.result()};
  for (unsigned n = 0; n < call.arg_size(); ++n)
    if (query)
      step.in[n] = decoder.operand(n);
    else
      step.list.push_back(decoder.operand(n));
  if (op) {
    if (!can_run(decoder, call, *op))
      decoder.refuse();
    const Shape& shape = decoder.shape(&call);
    step.width = shape.leaves.empty() ? 0 : shape.leaves[0].width;
    step.result_width = shape.cells;
    step.immediate = op - wave_ops().data();
  }
  decoder.add(std::move(step));
  apply_float_flags(decoder, instruction);
  return true;
}

bool lanes_interact(const llvm::Module& module) {
  const auto asks_for_lanes = [](const llvm::Function& function) {
    const unsigned id = function.getIntrinsicID();
    return !function.use_empty() && (find_row<Query>(queries, id) || find_row<WaveOp>(wave_ops(), id));
  };
  const auto is_shared = [](const llvm::GlobalVariable& variable) {
    return variable.getAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS;
  };
  return llvm::any_of(module, asks_for_lanes) || llvm::any_of(module.globals(), is_shared);
}

bool is_meeting(const Step& step) { return step.run == run_meeting; }
Wait wait_at(const Step& step) { return wave_ops()[step.immediate].wait; }
bool meet(const Meeting& meeting) { return wave_ops()[meeting.step.immediate].compute(meeting); }

void leave_open(const Meeting& meeting, uint32_t lane) {
  for (Cell& cell : meeting.result(lane))
    cell = {meeting.machine.choose() & low_mask(meeting.step.width), make_taint(Level::Open, meeting.step.place)};
}

bool is_uniform(const Meeting& meeting, size_t position, uint32_t cells) {
  const std::span first(meeting.operand(meeting.first(), position), cells);
  for (const uint32_t lane : meeting.active)
    if (!std::ranges::equal(first, std::span(meeting.operand(lane, position), cells), {}, &Cell::bits, &Cell::bits))
      return false;
  return true;
}

void depend_on(const Meeting& meeting, uint32_t lane, Taint taint) {
  if (taint != Taint::None)
    for (Cell& cell : meeting.result(lane))
      cell.taint = make_taint(Level::Open, birthplace(taint));
}

Taint worst_taint(const Meeting& meeting, size_t position) {
  Taint taint = Taint::None;
  for (const uint32_t lane : meeting.active)
    taint = std::max(taint, meeting.operand(lane, position)->taint);
  return taint;
}

} // namespace ravel::llvm_ir
