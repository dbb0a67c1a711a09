#pragma once

#include "oracles/emulator/hsa_launcher.h"
#include "support/text.h"

#include <cstring>

namespace ravel::amdgpu::testing {

/// A kernel written as text, with no assembler: each line counts as one word, so a branch's offset is in lines.
/// It gets the argument pointer in s[0:1], and one argument, a buffer of 128 zeroed words.
struct TextKernel {
  TextKernel(std::string_view chip, uint32_t lanes, std::string_view text) : lines(split(text, '\n')) {
    kernel.chip = find_chip(chip);
    kernel.allocation = {.wave_lanes = lanes, .sgprs = 32, .vgprs = 16};
    kernel.launcher = launcher;
    for (uint32_t n = 0; n < lines.size(); ++n)
      kernel.image.append(reinterpret_cast<const char*>(&n), sizeof n);
    kernel.code_bytes = kernel.image.size();
    kernel.functions[0] = "k";
    const uint64_t address = buffer_address(0);
    dispatch = {.launch = {.group_size = {4, 1, 1}},
                .arguments = {reinterpret_cast<const char*>(&address), sizeof address},
                .buffers = {{address, std::string(512, '\0')}},
                .steps = std::vector<uint64_t>(max_wave_lanes)};
  }

  Completion run() const {
    Decoder decoder(kernel.target(), [this](std::string_view bytes) {
      uint32_t line = 0;
      std::memcpy(&line, bytes.data(), sizeof line);
      return Disassembled{lines[line], 4};
    });
    return amdgpu::run(kernel, decoder, dispatch);
  }

  std::vector<std::string> lines;
  std::shared_ptr<HsaLauncher> launcher = std::make_shared<HsaLauncher>(
      KernelDescriptor{.argument_bytes = 8,
                       .user_sgprs = 2,
                       .user_data = 1U << std::to_underlying(KernelDescriptor::UserData::Arguments)});
  Kernel kernel;
  Dispatch dispatch;
};

constexpr std::string_view early_use = "a loaded value is used before a sufficient wait";

/// Runs `body` with the buffer in s[8:9] and the lane's offset in v15, then stores v1 there.
inline TextKernel storing_v1(std::string_view body, std::string_view chip = "gfx1100") {
  return {chip, find_chip(chip)->has_wave32() ? 32U : 64U,
          "s_load_b64 s[8:9], s[0:1], null\n s_waitcnt lgkmcnt(0)\n v_lshlrev_b32 v15, 2, v0\n" + std::string(body) +
              "\n global_store_b32 v15, v1, s[8:9]\n s_endpgm"};
}

inline TextKernel with_scratch(TextKernel text, uint32_t bytes) {
  text.kernel.allocation.has_scratch = true;
  text.kernel.allocation.scratch_bytes = bytes;
  return text;
}

/// The message of the stop, or `ok`.
inline std::string ending(const TextKernel& text) {
  const Completion completion = text.run();
  return completion.stop ? completion.stop->message : "ok";
}

/// The first words of the buffer. Empty if the kernel stops early.
inline std::vector<uint32_t> results(const TextKernel& text, size_t count = 4) {
  const Completion completion = text.run();
  if (completion.stop)
    return {};
  std::vector<uint32_t> words(count);
  std::memcpy(words.data(), completion.buffers[0].bytes.data(), 4 * count);
  return words;
}

} // namespace ravel::amdgpu::testing
