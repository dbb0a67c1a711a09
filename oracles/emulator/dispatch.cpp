#include "oracles/emulator/dispatch.h"

#include "oracles/emulator/approximation.h"
#include "oracles/emulator/log.h"
#include "oracles/emulator/schedule.h"
#include "oracles/emulator/setup.h"
#include "oracles/emulator/shared_vgprs.h"
#include "support/features.h"

#include <fmt/core.h>

#include <numeric>

namespace ravel::amdgpu {
namespace {

constexpr Junk usual_junk{.multiplier = 0x9e3779b1};
/// The junk for repeated runs: the opposite of the usual junk in every bit, the two values that code most often tests
/// for, and an unrelated pattern.
constexpr Junk other_junk[] = {{usual_junk.multiplier, ~0U}, {0, 0}, {0, ~0U}, {0x85ebca6b, 0}};

/// A kernel's instructions, each decoded when a wave first reaches it.
class Code {
public:
  Code(const Kernel& kernel, Decoder& decoder) : kernel_(kernel), decoder_(decoder), by_word_(kernel.code_bytes / 4) {}

  /// Makes the instruction at the wave's `next_pc` its current one, or stops the wave.
  void fetch(Wave& wave) {
    if (wave.next_pc % 4 != 0 || wave.next_pc / 4 >= by_word_.size()) [[unlikely]]
      return wave.fault("execution left the code", wave.first_active());
    wave.pc = wave.next_pc;
    wave.current = by_word_[wave.pc / 4];
    if (!wave.current) [[unlikely]]
      admit(wave);
  }

  /// Whether any collective instruction has been reached.
  bool is_collective() const { return is_collective_; }

private:
  /// Decodes an instruction that a wave has reached for the first time, and makes the checks that need making only
  /// once.
  void admit(Wave& wave) {
    wave.current = decoder_.at(std::string_view(kernel_.image).substr(wave.pc, kernel_.code_bytes - wave.pc));
    if (!wave.current)
      return wave.stop(Stop::Reason::Unsupported, "bytes that the disassembler does not know", wave.first_active());
    const Instruction& instruction = *wave.current;
    if (!instruction.execute)
      return wave.stop(
          Stop::Reason::Unsupported,
          fmt::format("{} {}",
                      instruction.misread ? "the linked LLVM's disassembler may have misread a" : "the emulator lacks",
                      parse_statement(instruction.text).mnemonic),
          wave.first_active());
    if (!std::ranges::all_of(instruction.operands, [&](const Operand& operand) { return wave.owns(operand); }))
      return wave.fault("a register beyond the declared count", wave.first_active(),
                        fmt::format("the descriptor allocates {} SGPRs, {} VGPRs and {} AGPRs",
                                    kernel_.allocation.sgprs, kernel_.allocation.vgprs, kernel_.allocation.agprs));
    if (overlaps_special_sgprs(instruction))
      return wave.fault(
          "a register beyond the declared count", wave.first_active(),
          fmt::format("the descriptor allocates {} SGPRs, of which the last {} are special, and s{} is used",
                      kernel_.allocation.sgprs_with_special, special_sgprs_, used_sgprs_ - 1));
    by_word_[wave.pc / 4] = wave.current;
    is_collective_ |= instruction.is_collective;
    if (wants_features())
      note_feature("executed", hash_text(instruction.text.substr(0, instruction.text.find(' '))),
                   up_to(std::popcount(wave.exec), 2), instruction.text.contains("exec"));
  }

  /// On gfx9 the last two SGPRs are VCC, and FLAT_SCRATCH starts six from the end. Code that has no use for them may
  /// use those registers like any others, unless the hardware itself sets FLAT_SCRATCH.
  bool overlaps_special_sgprs(const Instruction& instruction) {
    for (const Operand& operand : instruction.operands) {
      if (!operand.is_scalar())
        continue;
      if (operand.number < general_sgprs)
        used_sgprs_ = std::max<uint32_t>(used_sgprs_, operand.number + operand.words);
      if (kernel_.chip->architected_scratch || (operand.number & ~1U) == flat_scratch_register)
        special_sgprs_ = 6;
      else if ((operand.number & ~1U) == vcc_register)
        special_sgprs_ = std::max(special_sgprs_, 2U);
    }
    const uint32_t all = kernel_.allocation.sgprs_with_special;
    return all != 0 && used_sgprs_ + special_sgprs_ > all;
  }

  const Kernel& kernel_;
  Decoder& decoder_;
  std::vector<const Instruction*> by_word_;
  // These describe the instructions that have been reached so far.
  uint32_t used_sgprs_ = 0;
  uint32_t special_sgprs_ = 0;
  bool is_collective_ = false;
};

/// The lanes in which a select takes its other source, so that this operand cannot change the result. Before a scan,
/// ACO selects in all lanes from a register that the inactive ones may still be loading.
LaneMask lanes_not_selected(const Wave& wave, const Operand& operand) {
  const Instruction& instruction = *wave.current;
  const std::vector<Operand>& operands = instruction.operands;
  if (!operand.is_vector() || !instruction.text.starts_with("v_cndmask_") || instruction.pattern ||
      operands.size() != 4 || &operand == operands.data())
    return 0;
  const Shadowed mask = wave.read(operands[3]);
  return (&operand == &operands[1] ? mask.bits : ~mask.bits) & ~mask.undefined;
}

/// To shuffle a wave of 64, ACO switches on every lane, or a whole half, and moves data through a scratch register. The
/// lanes that were waiting may still be loading into a source, which does no harm unless a lane asks for their words.
/// That is not followed here.
bool may_be_in_wide_shuffle(const Wave& wave, const Operand& source) {
  const Instruction& instruction = *wave.current;
  const Operand& result = instruction.operands[0];
  const Allocation& allocation = wave.device.kernel.allocation;
  if (wave.lanes != 64 || wave.device.kernel.chip->generation < 10 || !source.is_vector() || &source == &result)
    return false;
  const bool is_widened = result.is_vector() && result.number >= allocation.vgprs - allocation.shared_vgprs
                              ? wave.exec == low_bits(32) || wave.exec == ~low_bits(32)
                              : wave.exec == ~LaneMask{0} && (instruction.text.starts_with("v_permlane64_") ||
                                                              instruction.text.starts_with("ds_bpermute_"));
  // The lanes that do shuffle are not among those that are loading.
  const LaneMask launched = low_bits(wave.launched_lanes);
  return is_widened && wave.counters.unready_lanes(source, launched, std::nullopt) != launched;
}

/// Faults if the instruction reads or overwrites a register that a load has yet to fill.
void check_waits(Wave& wave) {
  const Instruction& instruction = *wave.current;
  std::optional<Queue> behind = instruction.lands_behind;
  const LaneMask lanes = instruction.names_a_lane
                             ? LaneMask{1} << (wave.read(instruction.operands.back()).bits & (wave.lanes - 1))
                             : wave.exec;
  bool is_doubtful = false;
  for (const Operand& operand : instruction.operands) {
    const LaneMask touched = operand.is_vector() ? lanes : ~LaneMask{0};
    LaneMask unready = wave.counters.unready_lanes(operand, touched, std::exchange(behind, std::nullopt));
    if (unready != 0)
      unready &= ~lanes_not_selected(wave, operand);
    if (unready != 0 && may_be_in_wide_shuffle(wave, operand))
      is_doubtful = true;
    else if (unready != 0)
      return wave.fault("a loaded value is used before a sufficient wait",
                        operand.is_vector() ? std::countr_zero(unready) : wave.first_active(),
                        fmt::format("a load into {} may be in flight",
                                    operand.is_vector() ? vector_name(operand.number) : scalar_name(operand.number)));
  }
  if (is_doubtful)
    wave.stop(Stop::Reason::Unsupported, "a shuffle reads a register that some lanes are still loading",
              wave.first_active());
}

/// How many instructions a wave may run before it counts as hung. Summing the lanes' steps allows for lanes that never
/// run together. Correct code at O0 was seen to take up to 16 instructions for each step. A step may also pass through
/// the flow blocks of the whole kernel, and scratch may be cleared by the byte.
uint64_t instruction_budget(const Wave& wave) {
  const Kernel& kernel = wave.device.kernel;
  const auto steps = std::span(wave.device.dispatch.steps).subspan(wave.first_lane, wave.launched_lanes);
  const uint64_t per_step = 64 + (kernel.code_bytes / 256);
  return 100'000 + (uint64_t{64} * kernel.allocation.scratch_bytes) +
         (per_step * std::accumulate(steps.begin(), steps.end(), uint64_t{0}));
}

/// This is a few seconds' work, and many times what correct code for a generated case takes. A large case whose lanes
/// interact would otherwise be run until its worker is stopped.
constexpr uint64_t most_if_lanes_interact = 4'000'000;

/// The wave's budget, raised if its lanes interact. One step may then be a lane's round of a waterfall, or a whole
/// scan. Where waves are interleaved, an atomic that is retried may also lose to each of the others.
uint64_t allowance(const Wave& wave, const Code& code) {
  const Dispatch& dispatch = wave.device.dispatch;
  if (!code.is_collective() && dispatch.launch.wave_size == 0)
    return wave.budget;
  const uint64_t wanted =
      wave.budget * (3 + (dispatch.order == WaveOrder::Interleaved ? waves_per_group(wave.device) : 0));
  return std::min(wanted, most_if_lanes_interact);
}

/// Runs at most `most` instructions.
void run_wave(Wave& wave, Code& code, uint64_t most, const std::function<void(Wave&)>& execute) {
  uint64_t executed = 0;
  for (; wave.running && executed < most; ++executed) {
    code.fetch(wave);
    if (wave.running && wave.counters.any_in_flight())
      check_waits(wave);
    if (!wave.running)
      break;
    if (const Hazard* hazard = wave.hazards.step(wave.current->hazards, wave.lanes)) [[unlikely]] {
      wave.fault(hazard->message, wave.first_active(), hazard->remedy);
      break;
    }
    wave.next_pc = wave.pc + wave.current->size;
    if (execute) [[unlikely]]
      execute(wave);
    else
      wave.current->execute(wave, *wave.current);
  }
  wave.device.completion.instructions += executed;
  wave.executed += executed;
}

void take_turn(Wave& wave, Code& code, uint64_t length, const std::function<void(Wave&)>& execute) {
  if (wave.executed == 0)
    wave.budget = instruction_budget(wave);
  // The allowance can fall below what has been run, once the code is seen to be collective.
  const uint64_t left = std::max(allowance(wave, code), wave.executed) - wave.executed;
  run_wave(wave, code, std::min(length, left), execute);
  if (!wave.running || wave.executed < allowance(wave, code))
    return;
  if (wave.executed < wave.budget)
    wave.stop(Stop::Reason::Unsupported, "a wave runs too long to tell whether it is hung", wave.first_active(), {});
  else
    wave.stop(Stop::Reason::Hang, "a wave does not finish", wave.first_active(),
              fmt::format("it was stopped there after {} instructions", wave.executed));
}

Device run_once(const Kernel& kernel, Code& code, const Dispatch& dispatch, Junk junk, int error_sign, bool logged,
                const Experiment& experiment = {}) {
  std::function<void(Wave&)> execute = experiment.execute;
  if (logged)
    execute = [&, last = std::optional<uint32_t>()](Wave& wave) mutable {
      if (std::exchange(last, wave.first_lane) != wave.first_lane)
        dispatch.log(
            fmt::format("wave of lanes {} to {}:", wave.first_lane, wave.first_lane + wave.launched_lanes - 1));
      dispatch.log(execute_logged(wave));
    };
  if (kernel.allocation.shared_vgprs != 0) {
    if (!execute)
      execute = [](Wave& wave) { wave.current->execute(wave, *wave.current); };
    execute = [inner = std::move(execute)](Wave& wave) { execute_with_shared_vgprs(wave, inner); };
  }
  Device device = make_device(kernel, dispatch, junk);
  device.error_sign = error_sign;
  Scheduler scheduler(
      device, [&](Wave& wave, uint64_t length) { take_turn(wave, code, length, execute); }, experiment.only_lane);
  for (uint32_t first = 0; first < dispatch.launch.lanes() && !device.completion.stop;
       first += dispatch.launch.lanes_per_group())
    scheduler.run_group(first);
  device.memory.resize(dispatch.buffers.size());
  device.completion.buffers = std::move(device.memory);
  return device;
}

bool stopped_by(const Completion& completion, Stop::Reason reason) {
  return completion.stop && completion.stop->reason == reason;
}

/// Blames the first use of an undefined value at which two runs differ.
Stop undefined_use_fault(const Device& first, const Device& second) {
  const auto differing = std::ranges::mismatch(first.undefined_uses, second.undefined_uses).in1;
  const UndefinedUse& use = differing == first.undefined_uses.end() ? first.undefined_uses.back() : *differing;
  constexpr std::string_view roles[] = {"a result", "a branch", "an address"};
  return {.message = fmt::format("{} depends on an undefined value", roles[std::to_underlying(use.role)]),
          .detail = describe(first.kernel, use.instruction, use.pc, use.lane) +
                    "\nthe outcome changes with what registers and scratch held before the kernel started",
          .lane = use.lane,
          .pc = use.pc,
          .junk = true};
}

bool agree(const Dispatch& dispatch, const std::vector<Buffer>& a, const std::vector<Buffer>& b) {
  if (!dispatch.is_open)
    return a == b;
  for (size_t n = 0; n < a.size(); ++n)
    for (size_t at = 0; at < a[n].bytes.size(); ++at)
      if (a[n].bytes[at] != b[n].bytes[at] && !dispatch.is_open(n, at))
        return false;
  return true;
}

bool has_room_in_lds(const Kernel& kernel, const Dispatch& dispatch) {
  constexpr uint64_t every_chips_bytes = 65'536;
  const uint64_t own = uint64_t{kernel.allocation.local_bytes} + dispatch.dynamic_local_bytes;
  return (dispatch.dynamic_local_bytes == 0 || own <= every_chips_bytes) &&
         std::ranges::none_of(dispatch.buffers, [&](const Buffer& buffer) {
           return is_in_local_aperture(buffer.address) && buffer.address - shared_aperture <= own;
         });
}

/// Runs a dispatch, and again with other junk if any was used.
Completion run_with_junk(const Kernel& kernel, Decoder& decoder, const Dispatch& dispatch, int error_sign) {
  Code code(kernel, decoder);
  Device first = run_once(kernel, code, dispatch, usual_junk, error_sign, dispatch.log != nullptr && error_sign == 0);
  if (first.undefined_uses.empty() || stopped_by(first.completion, Stop::Reason::Unsupported))
    return std::move(first.completion);
  for (const Junk junk : other_junk) {
    const Device second = run_once(kernel, code, dispatch, junk, error_sign, false);
    // A hang is expensive to repeat, and where the wave happens to be stopped means nothing.
    if (stopped_by(first.completion, Stop::Reason::Hang) && stopped_by(second.completion, Stop::Reason::Hang))
      break;
    if (first.completion.stop == second.completion.stop &&
        agree(dispatch, first.completion.buffers, second.completion.buffers))
      continue;
    first.completion.stop = stopped_by(second.completion, Stop::Reason::Unsupported)
                                ? second.completion.stop
                                : undefined_use_fault(first, second);
    break;
  }
  return std::move(first.completion);
}

} // namespace

Completion run(const Kernel& kernel, Decoder& decoder, const Dispatch& dispatch) {
  if (!has_room_in_lds(kernel, dispatch))
    return {.stop = Stop{Stop::Reason::Unsupported, "the kernel's own LDS leaves no room for what Ravel passes it"}};
  decoder.trim();
  decoder.note_emitted(std::string_view(kernel.image).substr(0, kernel.code_bytes));
  const auto repeat = [&](int error_sign) { return run_with_junk(kernel, decoder, dispatch, error_sign); };
  return allow_for_approximation(repeat(0), dispatch, repeat);
}

Completion run(const Kernel& kernel, Decoder& decoder, const Dispatch& dispatch, const Experiment& experiment) {
  Code code(kernel, decoder);
  return run_once(kernel, code, dispatch, experiment.zeroed ? Junk{} : usual_junk, 0, false, experiment).completion;
}

} // namespace ravel::amdgpu
