#include "oracles/llvm/evaluator/kernel.h"

#include "oracles/llvm/evaluator/audit.h"
#include "oracles/llvm/evaluator/decoder.h"
#include "oracles/llvm/evaluator/group.h"
#include "oracles/llvm/evaluator/parameters.h"
#include "oracles/llvm/evaluator/sharing.h"
#include "oracles/llvm/evaluator/watch.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/llvm/toolchain/target_machine.h"

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace ravel::llvm_ir {
namespace {

using oracles::OrOutcome;

constexpr unsigned group_address_space = 3;

/// The module with the data layout that the backend will give it.
OrOutcome<std::shared_ptr<Parsed>> parse_for_amdgpu(const oracles::Artifact& artifact) {
  static const auto target = make_target_machine({"amdgcn-amd-amdhsa"});
  if (!target)
    return std::unexpected(oracles::undecided(target.error().message));
  RAVEL_LET(parsed, parse(artifact));
  llvm::Module& module = parsed->module();
  if (module.getDataLayoutStr().empty())
    module.setDataLayout((*target)->createDataLayout());
  // Only the size of a pointer into LDS is checked, since releases differ in the rest of the layout.
  if (module.getDataLayout().getPointerSizeInBits(group_address_space) != 32)
    return std::unexpected(oracles::undecided("the module has another target's data layout; remove that line"));
  return std::move(parsed);
}

/// One run of a kernel on a machine of its own.
class KernelRun {
public:
  KernelRun(const llvm::Function& kernel, const KernelCall& call, Sharing* sharing)
      : kernel_(kernel), module_(*kernel.getParent()), call_(call),
        machine_(module_, {.reference = true,
                           .original = call.original,
                           .open_addresses = true,
                           .in_step = lanes_interact(module_)}) {
    machine_.lane = {.launch = call.launch, .permutes_span_wave = call.permutes_span_wave};
    machine_.sharing = sharing;
    if (sharing)
      sharing->start_run();
  }

  void report_accesses() {
    machine_.on_access = [this](ObjectId object, uint32_t offset, uint32_t size, bool writes, bool atomic) {
      const auto position = static_cast<uint32_t>(std::ranges::find(buffers_, object) - buffers_.begin());
      if (!machine_.memory[object].constant)
        call_.on_access({machine_.lane.lane, position + (position < buffers_.size() ? 0 : index(object)), offset, size,
                         writes, atomic});
    };
  }

  OrOutcome<KernelResult> run(Meet meet) {
    if (machine_.rules.in_step && call_.launch.wave_size == 0)
      return std::unexpected(oracles::undecided("the module and the settings disagree on the size of a wave"));
    RAVEL_LET(passed, pass_arguments(machine_, kernel_, call_.arguments));
    arguments_ = std::move(passed.cells);
    buffers_ = std::move(passed.buffers);
    describe_launch(machine_, kernel_, arguments_);
    if (call_.watch && meet == Meet::Together) {
      machine_.watch = call_.watch;
      call_.watch->start(buffers_);
    }

    KernelResult result;
    uint64_t longest_block = 0;
    for (const llvm::Function& function : module_)
      for (const llvm::BasicBlock& block : function)
        longest_block = std::max<uint64_t>(longest_block, block.size());
    for (uint32_t first = 0; first < call_.launch.lanes(); first += call_.launch.lanes_per_group()) {
      forget_group_memory(machine_, module_);
      refill_local_buffers(machine_, buffers_, call_.arguments);
      if (machine_.sharing)
        machine_.sharing->start_group();
      RAVEL_LET(end, machine_.rules.in_step ? run_in_step(first, meet) : run_in_turn(first));
      met_openly |= end.met_openly;
      for (const uint64_t left : end.budgets)
        result.steps.push_back((call_.step_budget - left + 1) * longest_block);
    }

    for (const ObjectId buffer : buffers_) {
      const Object& object = machine_.memory[buffer];
      result.buffers.push_back(object.bytes);
      std::vector<bool>& defined = result.defined.emplace_back(object.bytes.size());
      std::vector<bool>& spoiled = result.spoiled.emplace_back(object.bytes.size());
      for (size_t n = 0; n < defined.size(); ++n) {
        defined[n] = object.taint(n) == Taint::None;
        spoiled[n] = level(object.taint(n)) == Level::Undef || level(object.taint(n)) == Level::Poison;
      }
    }
    return result;
  }

  bool met_openly = false;

private:
  OrOutcome<GroupEnd> run_in_step(uint32_t first, Meet meet) {
    std::vector<PausedLane> lanes;
    for (uint32_t lane = first; lane < first + call_.launch.lanes_per_group(); ++lane)
      lanes.push_back(machine_.start(lane, kernel_, arguments_, call_.step_budget));
    return run_group(machine_, std::move(lanes), {.meet = meet, .holds = call_.holds});
  }

  OrOutcome<GroupEnd> run_in_turn(uint32_t first) {
    GroupEnd end;
    for (uint32_t& lane = machine_.lane.lane = first; lane < first + call_.launch.lanes_per_group(); ++lane) {
      if (const auto finished = machine_.run(kernel_, arguments_, call_.step_budget); !finished) {
        oracles::Outcome outcome = machine_.outcome(finished.error());
        outcome.lane = lane;
        return std::unexpected(std::move(outcome));
      }
      end.budgets.push_back(machine_.budget_left());
    }
    return end;
  }

  const llvm::Function& kernel_;
  const llvm::Module& module_;
  const KernelCall& call_;
  Machine machine_;
  std::vector<Cell> arguments_;
  std::vector<ObjectId> buffers_;
};

/// Whether every byte that is defined in `result` is the same in `other`.
bool settles(const KernelResult& result, const KernelResult& other) {
  for (size_t buffer = 0; buffer < result.buffers.size(); ++buffer)
    for (size_t n = 0; n < result.buffers[buffer].size(); ++n)
      if (result.defined[buffer][n] &&
          (!other.defined[buffer][n] || result.buffers[buffer][n] != other.buffers[buffer][n]))
        return false;
  return true;
}

OrOutcome<KernelResult> run_original(const llvm::Function& kernel, const KernelCall& call) {
  Sharing sharing(call.launch);
  bool reports = static_cast<bool>(call.on_access);
  bool met_openly = false;
  const auto run = [&](Meet meet) {
    for (;;) {
      KernelRun attempt(kernel, call, &sharing);
      if (std::exchange(reports, false))
        attempt.report_accesses();
      auto result = attempt.run(meet);
      met_openly |= attempt.met_openly;
      if (!result || sharing.raced() || !sharing.found_contest())
        return result;
    }
  };
  RAVEL_LET(result, run(Meet::Together));
  result.raced = sharing.raced();
  result.contested = sharing.has_contests() || sharing.has_repeats();
  if (result.raced)
    return std::move(result);
  if (sharing.broke_exclusion())
    return std::unexpected(
        oracles::fail(oracles::Kind::Fault, "the program may break a promise: `noalias`, with another lane"));
  if (met_openly)
    for (const Meet meet : {Meet::Alone, Meet::EvenAndOdd})
      if (const auto other = run(meet); !other || sharing.raced() || !settles(result, *other))
        return std::unexpected(
            oracles::undecided("the result depends on which lanes meet at a wave operation, which the IR leaves open"));
  return std::move(result);
}

} // namespace

OrOutcome<std::vector<Signature>> signatures(const oracles::Artifact& module) {
  RAVEL_LET(parsed, parse_for_amdgpu(module));
  std::vector<Signature> found;
  for (const llvm::Function& function : parsed->module())
    if (!function.isDeclaration())
      found.push_back(signature_of(function));
  return found;
}

OrOutcome<KernelResult> run_kernel(const oracles::Artifact& module, const KernelCall& call) {
  RAVEL_LET(parsed, parse_for_amdgpu(module));
  const llvm::Function* kernel = parsed->module().getFunction(call.name);
  if (!kernel || kernel->isDeclaration())
    return std::unexpected(oracles::undecided("no kernel has that name and that many parameters", call.name));
  if (call.original && lost_lifetime_markers(module.bytes(), parsed->module()))
    return std::unexpected(oracles::undecided("a lifetime marker is not for a whole `alloca`"));

  if (call.original)
    return run_original(*kernel, call);
  KernelRun run(*kernel, call, nullptr);
  if (call.on_access)
    run.report_accesses();
  return run.run(Meet::Together);
}

} // namespace ravel::llvm_ir
