#include "oracles/amdgpu/evidence/history.h"

#include "oracles/emulator/wave.h"

#include <fmt/core.h>

#include <regex>

namespace ravel::amdgpu {
namespace {

constexpr size_t max_steps = 200'000;

/// The places that an instruction reads and writes for one lane.
class Footprint {
public:
  Footprint(const Wave& wave, uint32_t lane) : wave_(wave), lane_(lane), on_(((wave.exec >> lane) & 1) != 0) {
    const Instruction& instruction = *wave.current;
    for (const Operation& part : instruction.parts)
      add_operation(part);
    if (!instruction.access.pieces.empty())
      add_access(instruction.access);
    else if (instruction.parts.empty())
      add_control(instruction);
  }

  /// Adds the words of scratch that an access reaches. Their offset is known only once the instruction has run.
  void add_scratch(const Access& access, uint32_t offset) {
    for (uint32_t word = offset / 4; word * 4 < offset + access.bytes; ++word)
      if (const Place place{Place::Kind::Scratch, word, lane_}; access.is_store)
        writes.push_back(place);
      else
        reads.push_back({.place = place});
  }

  std::vector<Input> reads;
  std::vector<Place> writes;

private:
  std::vector<Place> places(const Operand& operand, uint32_t lane) const {
    std::vector<Place> found;
    for (uint32_t n = 0; (operand.is_scalar() || operand.is_vector()) && n < operand.words; ++n)
      found.push_back(operand.is_scalar() ? Place{Place::Kind::Scalar, operand.number + n}
                                          : Place{Place::Kind::Vector, operand.number + n, lane});
    return found;
  }
  void read(const Operand& operand, uint32_t lane) {
    for (const Place& place : places(operand, lane))
      reads.push_back({.place = place});
  }
  void read_mask(uint32_t first_register) {
    reads.push_back({.place = {Place::Kind::Scalar, first_register + (lane_ / 32)}, .is_mask = true});
  }
  void write(const Operand& operand, uint32_t lane) {
    std::ranges::copy(places(operand, lane), std::back_inserter(writes));
  }

  void add_operation(Operation part) {
    write(part.flag, lane_);
    if (part.is_vector && !on_) {
      // A compare leaves 0 in the bit of a lane that is off.
      if (part.flag.is_scalar())
        read_mask(exec_register);
      return;
    }
    add_index(part);
    for (size_t n = 0; n < part.row->arity; ++n)
      if (part.is_vector && part.row->sources[n].bits == 1 && part.sources[n].is_scalar())
        read_mask(part.sources[n].number);
      else
        read(part.sources[n], lane_);
    write(part.result, lane_);
  }

  /// Moves the operands to the registers that M0 picks.
  void add_index(Operation& part) {
    const std::string& text = wave_.current->text;
    const uint32_t result_bit = 8;
    const uint32_t which = text.contains("movrels")   ? 1
                           : text.contains("movreld") ? result_bit
                           : part.is_vector           ? wave_.indexed_operands
                                                      : 0;
    if (which == 0)
      return;
    read(scalar_operand(m0_register), 0);
    const auto index = static_cast<uint16_t>(wave_.scalars[m0_register] & 0xff);
    for (size_t n = 0; n < 3; ++n)
      part.sources[n].number += ((which >> n) & 1) * index;
    part.result.number += (which & result_bit) != 0 ? index : 0;
  }

  void add_access(const Access& access) {
    if (!on_ && access.space != Access::Space::Constant)
      return;
    for (const Access::Piece& piece : access.pieces)
      access.is_store ? read(piece.data, lane_) : write(piece.data, lane_);
    read(access.vector_address, lane_);
    read(access.scalar_address, lane_);
    if (access.space == Access::Space::Constant)
      read(access.base, lane_);
  }

  void add_control(const Instruction& instruction) {
    const std::string& text = instruction.text;
    const std::vector<Operand>& operands = instruction.operands;
    const auto chosen_lane = [&] { return static_cast<uint32_t>(wave_.read(operands[2]).bits & (wave_.lanes - 1)); };
    if (text.starts_with("s_cbranch_scc")) {
      read(scalar_operand(scc_register), 0);
    } else if (text.starts_with("s_cbranch_vcc")) {
      read_mask(vcc_register);
    } else if (text.starts_with("v_readlane") || text.starts_with("v_readfirstlane")) {
      read(operands[1], operands.size() == 3 ? chosen_lane() : wave_.first_active());
      write(operands[0], 0);
    } else if (text.starts_with("v_writelane")) {
      read(operands[1], 0);
      write(operands[0], chosen_lane());
    } else if (text.starts_with("s_setpc") || text.starts_with("s_swappc") || text.starts_with("s_getpc")) {
      if (!text.starts_with("s_getpc"))
        read(operands.back(), 0);
      if (!text.starts_with("s_setpc"))
        write(operands[0], 0);
    } else if (text.starts_with("s_set_gpr_idx_on")) {
      read(operands[0], 0);
      write(scalar_operand(m0_register), 0);
    }
  }

  const Wave& wave_;
  uint32_t lane_;
  bool on_;
};

Shadowed value_at(const Wave& wave, const Place& place) {
  if (place.kind == Place::Kind::Scalar)
    return place.number < scalar_registers ? wave.read(scalar_operand(place.number)) : Shadowed{};
  const std::vector<VectorWord>& words = place.kind == Place::Kind::Vector ? wave.vectors : wave.scratch;
  return place.number < words.size() ? words[place.number].get(place.lane) : Shadowed{};
}

class Recorder {
public:
  explicit Recorder(uint32_t lane) : lane_(lane) {}

  void execute(Wave& wave) {
    const bool is_ours = lane_ - wave.first_lane < wave.lanes;
    // A wave that is not full may only seem to hold the lane, so the history starts again if the next wave holds it.
    if (is_ours && wave.first_lane != first_lane_)
      start(wave);
    if (is_ours && history.steps.size() < max_steps)
      history.steps.push_back(observe(wave));
    else
      wave.current->execute(wave, *wave.current);
  }

  History history;

private:
  void start(const Wave& wave) {
    first_lane_ = wave.first_lane;
    history = {.lane = lane_ - wave.first_lane, .lanes = wave.lanes};
    writers_.clear();
    active_ = true;
    whole_wave_ = false;
  }

  Step observe(Wave& wave) {
    static const std::regex bitwise(
        R"(s_(and|or|xor|xnor|nand|nor|not|mov|cselect)\w*_b(32|64) .*|v_(read|write)lane.*)");
    static const std::regex moves(R"(([sv]_mov_b(32|64)|v_accvgpr_|v_(read|write)lane|v_readfirstlane|)"
                                  R"((buffer|scratch)_(load|store)_(dword|b32|b64|b96|b128)).*)");
    static const std::regex all_lanes(R"(s_x?or_saveexec_b\d+ \S+, -1|s_mov_b\d+ exec(_lo)?, -1)");
    const Instruction& instruction = *wave.current;
    auto [known, added] = kinds_.try_emplace(wave.pc);
    if (added)
      known->second = {std::regex_match(instruction.text, bitwise), std::regex_match(instruction.text, moves),
                       std::regex_match(instruction.text, all_lanes)};
    const Kind kind = known->second;

    Step step{.pc = wave.pc,
              .text = instruction.text,
              .exec = wave.exec,
              .active = active_,
              .bitwise = kind.bitwise,
              .moves = kind.moves};
    Footprint footprint(wave, history.lane);
    const size_t register_reads = footprint.reads.size();
    for (Input& input : footprint.reads)
      input.value = value_at(wave, input.place);
    step.stores_watched = run(wave, footprint);
    for (size_t n = 0; n < footprint.reads.size(); ++n) {
      Input& input = step.inputs.emplace_back(footprint.reads[n]);
      if (n >= register_reads)
        input.value = value_at(wave, input.place);
      if (const auto writer = writers_.find(input.place); writer != writers_.end())
        input.writer = writer->second;
    }
    for (const Place& place : footprint.writes) {
      step.outputs.push_back({place, value_at(wave, place)});
      writers_[place] = history.steps.size();
    }

    step.whole_wave = whole_wave_ || kind.turns_all_on;
    if (std::ranges::count(footprint.writes, Place{Place::Kind::Scalar, exec_register}) != 0)
      whole_wave_ = kind.turns_all_on;
    if (!whole_wave_)
      active_ = ((wave.exec >> history.lane) & 1) != 0;
    step.active_after = active_;
    return step;
  }

  /// Runs the wave's current instruction, and returns whether it stored to the watched address.
  bool run(Wave& wave, Footprint& footprint) const {
    const Instruction& instruction = *wave.current;
    const bool on = ((wave.exec >> history.lane) & 1) != 0;
    std::optional<uint32_t> scratch_offset;
    wave.on_scratch = [&](uint32_t lane, uint32_t offset) {
      if (on && (lane == history.lane || !instruction.access.vector_address.is_vector()))
        scratch_offset = offset;
    };
    std::string& store = wave.device.completion.watched_store;
    store.clear();
    instruction.execute(wave, instruction);
    wave.on_scratch = nullptr;
    if (scratch_offset)
      footprint.add_scratch(instruction.access, *scratch_offset);
    return !store.empty();
  }

  struct Kind {
    bool bitwise = false;
    bool moves = false;
    bool turns_all_on = false;
  };

  uint32_t lane_;
  std::optional<uint32_t> first_lane_;
  std::map<uint64_t, Kind> kinds_;
  std::map<Place, StepIndex> writers_;
  bool active_ = true;
  bool whole_wave_ = false;
};

} // namespace

History record(const Kernel& kernel, Decoder& decoder, const Dispatch& dispatch, uint32_t lane, Experiment experiment) {
  Recorder recorder(lane);
  experiment.execute = [&](Wave& wave) { recorder.execute(wave); };
  Completion completion = run(kernel, decoder, dispatch, experiment);
  recorder.history.completion = std::move(completion);
  return std::move(recorder.history);
}

std::string to_string(const Place& place) {
  if (place.kind == Place::Kind::Scratch)
    return fmt::format("scratch+{}", place.number * 4);
  return place.kind == Place::Kind::Scalar ? scalar_name(place.number) : vector_name(place.number);
}

} // namespace ravel::amdgpu
