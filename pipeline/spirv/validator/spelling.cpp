#include "pipeline/spirv/validator/spelling.h"

#include <algorithm>

namespace ravel::spirv {
namespace {

struct Row {
  uint32_t number;
  std::string_view name;
};

constexpr Row opcodes[] = {
#include <Op.inc>
};
constexpr Row storage_classes[] = {
#include <StorageClass.inc>
};
constexpr Row capabilities[] = {
#include <Capability.inc>
};
constexpr Row builtins[] = {
#include <BuiltIn.inc>
};
constexpr Row extended_instructions[] = {
#include <GLSLstd450.inc>
};

std::string look_up(std::span<const Row> rows, uint32_t number, std::string_view kind) {
  const auto row = std::ranges::find(rows, number, &Row::number);
  return row == rows.end() ? fmt::format("{} {}", kind, number) : std::string(row->name);
}

} // namespace

std::string spell(spv::Op opcode) { return look_up(opcodes, std::to_underlying(opcode), "opcode"); }
std::string spell(spv::StorageClass storage) { return look_up(storage_classes, std::to_underlying(storage), "number"); }
std::string spell(spv::Capability capability) {
  return look_up(capabilities, std::to_underlying(capability), "number");
}
std::string spell(spv::BuiltIn builtin) { return look_up(builtins, std::to_underlying(builtin), "number"); }
std::string spell_extended(uint32_t instruction) { return look_up(extended_instructions, instruction, "number"); }

} // namespace ravel::spirv
