#include "oracles/amdgpu/exercise.h"

#include "oracles/amdgpu/loader/loader.h"
#include "oracles/amdgpu/loader/machine.h"
#include "pipeline/llvm/emit.h"
#include "support/assert.h"
#include "support/features.h"

namespace ravel::amdgpu {
namespace {

/// These are limited because a wave's budget of instructions grows with both.
constexpr uint32_t max_scratch_bytes = 1024;
constexpr size_t max_image_bytes = 65'536;

/// Makes each target's decoder and the tables of rows beforehand. Otherwise the fuzzer would credit the first input for
/// each target with the coverage of making them.
Machine prepared_machine() {
  constexpr std::string_view vector_move("\x00\x03\x00\x7e", 4);
  Machine machine;
  for (const Chip& chip : chips)
    for (const uint32_t lanes : {chip.has_wave32() ? 32U : 64U, 64U})
      machine.decoder({&chip, lanes}).at(vector_move);
  return machine;
}

} // namespace

void exercise_code_object(std::string_view bytes) {
  static Machine machine = prepared_machine();
  // Where an ELF64 header has the low byte of its flags.
  constexpr size_t flags_offset = 48;
  const auto* chip = std::ranges::find(chips, bytes.size() > flags_offset ? bytes[flags_offset] : 0, &Chip::elf_number);
  const auto kernel = chip == chips.end() ? error("") : load_kernel(bytes, llvm_ir::kernel_name, *chip);
  if (!kernel || kernel->allocation.scratch_bytes > max_scratch_bytes || kernel->image.size() > max_image_bytes)
    return;

  constexpr std::array addresses{buffer_address(0), buffer_address(1)};
  constexpr uint32_t lanes = 3;
  const Dispatch dispatch{
      .launch = {.group_size = {lanes, 1, 1}},
      .arguments = {reinterpret_cast<const char*>(addresses.data()), sizeof addresses},
      .buffers = {{addresses[0], std::string(4096, '\1'), false}, {addresses[1], std::string(16'384, '\0')}},
      .steps = std::vector<uint64_t>(lanes)};
  // Setting a sink makes the decoder forget what it has decoded, so that an input's coverage does not depend on those
  // before it.
  feature_sink = [](uint64_t) {};
  const auto first = machine.run(bytes, llvm_ir::kernel_name, *chip, dispatch);
  const auto second = machine.run(bytes, llvm_ir::kernel_name, *chip, dispatch);
  RAVEL_ASSERT(first ? second && first->buffers == second->buffers : !second && first.error() == second.error());
}

} // namespace ravel::amdgpu
