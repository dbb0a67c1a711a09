// Decodes and runs atomics. Each lane in turn loads, applies a row and stores, with nothing in between.

#include "oracles/emulator/memory_unit.h"
#include "support/text.h"

namespace ravel::amdgpu {
namespace {

using Space = Access::Space;

/// Moves the data of one atomic instruction to and from memory, through one or two spare registers.
class Update {
public:
  Update(Wave& wave, const Access& access)
      : wave_(wave), spare_(wave, static_cast<uint8_t>(access.bytes / 4)), access_(access) {
    access_.pieces[0].data = spare_.operand();
  }

  /// Applies the row for one lane, and returns the word as it was before.
  Shadowed apply(const AtomicRow& row, uint32_t lane, Shadowed data, Shadowed expected = {}) {
    move(lane, false);
    const Shadowed old = wave_.read(spare_.operand(), lane);
    const auto result = row.apply({old.bits, data.bits, expected.bits, 8U * access_.bytes});
    if (!result)
      wave_.stop(Stop::Reason::Unsupported, "the emulator lacks atomics on denormals, NaNs and opposite zeros", lane);
    const bool is_junk = (old.undefined | data.undefined | expected.undefined) != 0;
    wave_.write(spare_.operand(), lane, {result.value_or(0), is_junk ? ~uint64_t{0} : 0});
    move(lane, true);
    return old;
  }

  bool reached_local() const { return reached_local_; }

private:
  void move(uint32_t lane, bool is_store) {
    access_.is_store = is_store;
    reached_local_ |= access_lanes(wave_, access_, LaneMask{1} << lane);
  }

  Wave& wave_;
  SpareRegisters spare_;
  Access access_;
  bool reached_local_ = false;
};

void execute_atomic(Wave& wave, const Instruction& instruction) {
  const Atomic& atomic = instruction.atomic;
  Update update(wave, instruction.access);
  // The order of the lanes is the hardware's to choose.
  const bool backward = wave.device.dispatch.order == WaveOrder::Backward;
  wave.device.completion.order_may_matter |= instruction.loads_through && std::popcount(wave.exec) > 1;
  for (uint32_t n = 0; n < wave.lanes && wave.running; ++n)
    if (const uint32_t lane = backward ? wave.lanes - 1 - n : n; ((wave.exec >> lane) & 1) != 0)
      wave.write(atomic.result, lane,
                 update.apply(*atomic.row, lane, wave.read(instruction.access.pieces[0].data, lane),
                              wave.read(atomic.expected, lane)));
  count_access(wave, instruction, update.reached_local());
}

/// `ds_append` and `ds_consume` add or subtract the number of active lanes, and give them all the old word.
void execute_count(Wave& wave, const Instruction& instruction) {
  if (wave.exec != 0) {
    const auto count = static_cast<uint64_t>(std::popcount(wave.exec));
    const Shadowed old = Update(wave, instruction.access).apply(*instruction.atomic.row, wave.first_active(), {count});
    for_lanes_in(wave.exec, [&](uint32_t lane) { wave.write(instruction.atomic.result, lane, old); });
  }
  count_access(wave, instruction, true);
}

const AtomicRow* find_row(std::string_view name) {
  for (const AtomicRow& row : atomic_rows())
    if (std::ranges::count(split(row.names, ' '), name) != 0)
      return &row;
  return nullptr;
}

struct Family {
  std::string_view prefix;
  Space space;
};

constexpr Family families[] = {{"global_atomic_", Space::Global},
                               {"flat_atomic_", Space::Flat},
                               {"buffer_atomic_", Space::Buffer},
                               {"ds_", Space::Local}};

bool returns_by_modifier(Statement& statement) {
  return statement.take("glc") || statement.take("sc0") || statement.take("th").value_or("").ends_with("_RETURN");
}

Operand part(Operand range, uint32_t first, uint8_t words) {
  range.number += first;
  range.words = words;
  return range;
}

/// Takes the data out of the operands, and leaves the addresses.
bool take_data(std::string_view name, std::vector<Operand>& operands, Instruction& instruction) {
  Access& access = instruction.access;
  Atomic& atomic = instruction.atomic;
  const auto words = static_cast<uint8_t>(access.bytes / 4);
  // LDS takes the expected word as an operand of its own, and the other address spaces take it after the data in one
  // range of registers.
  const bool separate = atomic.row->compares && access.space == Space::Local;
  const ptrdiff_t first = access.space == Space::Buffer ? 0 : 1;
  const ptrdiff_t end = first + (separate ? 2 : 1);
  if (std::ssize(operands) < end)
    return false;
  const Operand given = operands[first];
  Operand& data = access.pieces[0].data;
  data = part(given, 0, words);
  if (atomic.row->compares)
    atomic.expected = separate ? operands[first + 1] : part(given, words, words);
  // `ds_cmpstore` replaced `ds_cmpst`, with the operands swapped.
  if (name == "cmpst_b")
    std::swap(data, atomic.expected);
  operands.erase(operands.begin() + first, operands.begin() + end);
  return given.is_vector() && given.words == words * (atomic.row->compares && !separate ? 2 : 1);
}

} // namespace

bool decode_atomic(Statement& statement, Target target, Instruction& instruction) {
  const auto* family =
      std::ranges::find_if(families, [&](const Family& row) { return statement.mnemonic.starts_with(row.prefix); });
  if (family == std::end(families))
    return false;
  std::string name(statement.mnemonic.substr(family->prefix.size()));
  const bool counts = name == "append" || name == "consume";
  const bool named_returning = take_piece(name, "_rtn");
  const bool wide = take_piece(name, "_x2") || take_piece(name, "64");
  take_piece(name, "32");
  const AtomicRow* row = find_row(!counts ? name : name == "append" ? "add" : "sub");
  std::vector<Operand> operands = statement.operands;
  if (!row || operands.empty())
    return false;

  Access& access = instruction.access;
  access = {.space = family->space,
            .is_store = true,
            .bytes = static_cast<uint8_t>(wide ? 8 : 4),
            .pieces = {{.offset = statement.take_number("offset").value_or(0)}}};
  instruction.atomic.row = row;
  instruction.is_collective = true;
  instruction.execute = counts ? execute_count : execute_atomic;
  if (counts || named_returning || returns_by_modifier(statement)) {
    if (!operands[0].is_vector())
      return false;
    instruction.atomic.result = part(operands[0], 0, static_cast<uint8_t>(access.bytes / 4));
    expect_load(target, instruction);
    // A buffer's atomic returns the word in the place of its data, so any load into that register must have landed.
    if (access.space == Space::Buffer)
      instruction.lands_behind.reset();
    else
      operands.erase(operands.begin());
  }
  take_cache_modifiers(statement);
  return counts ? operands.empty()
                : take_data(name, operands, instruction) && take_addresses(statement, operands, access);
}

} // namespace ravel::amdgpu
