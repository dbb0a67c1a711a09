// Decodes loads and stores. A mnemonic is an address space, a direction and a size, and the three combine freely.

#include "oracles/emulator/memory_unit.h"

namespace ravel::amdgpu {
namespace {

using Space = Access::Space;

struct Family {
  std::string_view prefix;
  Space space;
  bool is_store;
};

constexpr Family families[] = {
    {"s_load", Space::Constant, false},      {"global_load", Space::Global, false},
    {"global_store", Space::Global, true},   {"flat_load", Space::Flat, false},
    {"flat_store", Space::Flat, true},       {"scratch_load", Space::Scratch, false},
    {"scratch_store", Space::Scratch, true}, {"buffer_load", Space::Buffer, false},
    {"buffer_store", Space::Buffer, true},   {"ds_read", Space::Local, false},
    {"ds_write", Space::Local, true},        {"ds_load", Space::Local, false},
    {"ds_store", Space::Local, true},        {"s_buffer_load", Space::Constant, false},
};

/// The size of an access, with its name up to gfx10, and its name since then, which LDS has always used.
struct Size {
  std::string_view old_name;
  std::string_view name;
  uint8_t bytes;
  bool is_signed = false;
};

constexpr Size sizes[] = {
    {"_byte", "_b8", 1},      {"_ubyte", "_u8", 1},         {"_sbyte", "_i8", 1, true}, {"_short", "_b16", 2},
    {"_ushort", "_u16", 2},   {"_sshort", "_i16", 2, true}, {"_dword", "_b32", 4},      {"_dwordx2", "_b64", 8},
    {"_dwordx3", "_b96", 12}, {"_dwordx4", "_b128", 16},    {"_dwordx8", "_b256", 32},  {"_dwordx16", "_b512", 64},
};

/// These modifiers steer caches, which are not modelled.
constexpr std::string_view cache_modifiers[] = {"glc", "slc", "dlc", "sc0", "sc1", "nt", "th", "scope"};

} // namespace

void take_cache_modifiers(Statement& statement) {
  for (const std::string_view name : cache_modifiers)
    statement.take(name);
}

bool take_addresses(Statement& statement, std::span<const Operand> operands, Access& access) {
  if (access.by_lane)
    return operands.empty();
  if (operands.empty())
    return false;
  switch (access.space) {
  case Space::Constant:
    access.base = operands.front();
    access.scalar_address = operands.back();
    return operands.size() == 2 && access.base.words == (statement.mnemonic.contains("buffer") ? 4 : 2);
  case Space::Buffer:
    if (operands.size() != 3 || !operands[1].is_scalar() || operands[1].words != 4)
      return false;
    access.vector_address = operands[0];
    access.base = operands[1];
    access.scalar_address = as_source(operands[2], {.bits = 32});
    return statement.take("offen").has_value() == operands[0].is_vector();
  default:
    access.vector_address = operands[0];
    if (operands.size() == 2)
      access.scalar_address = operands[1];
    return operands.size() <= 2;
  }
}

void expect_load(Target target, Instruction& instruction) {
  const Space space = instruction.access.space;
  instruction.loads_through = space == Space::Constant ? Queue::Scalar
                              : space == Space::Local  ? Queue::Local
                                                       : Queue::VectorMemory;
  // gfx12 counts its vector loads in order, but writes their registers in any order. So does gfx9 with a flat load.
  const uint32_t generation = target.chip->generation;
  if (space == Space::Local ||
      (space != Space::Constant && generation < 12 && (space != Space::Flat || generation > 9)))
    instruction.lands_behind = instruction.loads_through;
}

bool decode_memory(Statement& statement, Target target, Instruction& instruction) {
  const auto* family =
      std::ranges::find_if(families, [&](const Family& row) { return statement.mnemonic.starts_with(row.prefix); });
  if (family == std::end(families))
    return false;
  std::string rest(statement.mnemonic.substr(family->prefix.size()));
  const int64_t stride = take_piece(rest, "_stride64") || take_piece(rest, "st64") ? 64 : 1;
  const bool paired = take_piece(rest, "_2addr") || (rest.starts_with('2') && take_piece(rest, "2"));
  const bool by_lane = family->space == Space::Local && take_piece(rest, "_addtid");
  const Field field = take_piece(rest, "_d16_hi") ? high_half : take_piece(rest, "_d16") ? low_half : Field{};
  const auto* size =
      std::ranges::find_if(sizes, [&](const Size& row) { return row.name == rest || row.old_name == rest; });
  std::vector<Operand> operands = statement.operands;
  const size_t data_count = paired && family->is_store ? 2 : 1;
  if (size == std::end(sizes) || operands.size() + (by_lane ? 1 : 0) <= data_count)
    return false;

  Access& access = instruction.access;
  access = {.space = family->space,
            .is_store = family->is_store,
            .bytes = size->bytes,
            .is_signed = size->is_signed,
            .by_lane = by_lane};
  const auto data = operands.begin() + (access.is_store && access.space != Space::Buffer && !by_lane ? 1 : 0);
  const auto words = static_cast<uint8_t>((access.bytes + 3) / 4);
  if (data->words != words * (paired && !access.is_store ? 2 : 1) ||
      data->is_vector() == (access.space == Space::Constant))
    return false;
  if (paired) {
    const Operand second = access.is_store ? data[1] : data->word(words);
    access.pieces = {{*data, statement.take_number("offset0").value_or(0) * stride * access.bytes},
                     {second, statement.take_number("offset1").value_or(0) * stride * access.bytes}};
  } else {
    access.pieces = {{*data, statement.take_number("offset").value_or(0)}};
    access.pieces[0].data.field = field;
  }
  // A narrow store reads only one half of its register, and a load may be in flight to the other.
  if (access.is_store && access.bytes <= 2)
    instruction.operands[data - operands.begin()].field = field.whole() ? low_half : field;
  operands.erase(data, data + static_cast<ptrdiff_t>(data_count));
  take_cache_modifiers(statement);

  if (!access.is_store) {
    instruction.operands[0].field = field;
    expect_load(target, instruction);
  }
  instruction.execute = access.space == Space::Constant ? execute_scalar_load : execute_vector_access;
  return take_addresses(statement, operands, access);
}

} // namespace ravel::amdgpu
