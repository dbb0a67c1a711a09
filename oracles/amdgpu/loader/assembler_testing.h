#pragma once

#include "oracles/amdgpu/loader/disassembler.h"
#include "oracles/amdgpu/loader/loader.h"
#include "oracles/emulator/hsa_launcher.h"
#include "oracles/llvm/toolchain/codegen.h"
#include "oracles/llvm/toolchain/module.h"
#include "support/text.h"

namespace ravel::amdgpu::testing {

/// The code object that LLVM's assembler makes of some lines; nothing if the target lacks one of them.
inline std::optional<std::string> assemble(Target target, std::string_view lines) {
  std::string module;
  for (const std::string& line : split(lines, '\n'))
    module += fmt::format("module asm \"{}\"\n", line);
  auto object = llvm_ir::generate_code({}, llvm_ir::module_artifact(module),
                                       {.target = {std::string(amdgpu_triple), std::string(target.chip->name),
                                                   target.lanes == 64 ? "+wavefrontsize64" : ""},
                                        .level = 0});
  return object ? std::optional(*std::move(object)) : std::nullopt;
}

/// Assembles what `llc` prints, which may have been edited.
inline std::optional<std::string> assemble_listing(Target target, std::string_view listing) {
  std::vector<std::string> lines = split(listing.substr(0, listing.find(".amdgpu_metadata")), '\n');
  std::erase_if(lines, [](const std::string& line) { return line.contains('"') || line.starts_with(';'); });
  return assemble(target, join(lines, "\n"));
}

/// One full wave, which runs instructions that have been through LLVM's assembler and disassembler.
class Rig {
public:
  explicit Rig(Target target)
      : kernel_{.chip = target.chip,
                .allocation = {.local_bytes = 1024,
                               .scratch_bytes = 64,
                               .wave_lanes = target.lanes,
                               .sgprs = 32,
                               .vgprs = 16,
                               .agprs = 4,
                               .has_scratch = true},
                .launcher = std::make_shared<HsaLauncher>(KernelDescriptor{})},
        dispatch_{.launch = {.group_size = {target.lanes, 1, 1}}, .buffers = {{0x1000, std::string(256, '\0')}}},
        device_(make_device(kernel_, dispatch_, {.multiplier = 0x12345677})),
        decoder_(target, make_disassembler(target)), wave{.device = device_, .lanes = target.lanes} {
    reset();
  }

  void reset() {
    device_.completion = {};
    start_group(device_);
    start_wave(wave, 0, wave.lanes);
  }

  /// Assembles and decodes the lines. The result is empty if the target lacks one of the instructions.
  std::vector<const Instruction*> decode(std::string_view lines) {
    const auto object = assemble(kernel_.target(), fmt::format(".text\n{}\ns_endpgm\n.rodata\nk.kd:\n.zero 64", lines));
    if (!object)
      return {};
    const std::string image = load_kernel(*object, "k", *kernel_.chip).value().image;
    std::vector<const Instruction*> code;
    for (size_t offset = 0; code.size() < split(lines, '\n').size(); offset += code.back()->size)
      code.push_back(decoder_.at(std::string_view(image).substr(offset)));
    return code;
  }

  /// The operand that has a name such as `v[2:3]` or `vcc`.
  static Operand operand(std::string_view name) { return parse_statement(fmt::format("x {}", name)).operands.at(0); }

  void set(const Operand& place, uint32_t lane, uint64_t value) {
    wave.write(place, {value});
    for (uint32_t n = 0; place.is_vector() && n < place.words; ++n)
      wave.vectors[place.number + n].set(lane, {value >> (32 * n)});
  }

private:
  Kernel kernel_;
  Dispatch dispatch_;
  Device device_;
  Decoder decoder_;

public:
  Wave wave;
};

} // namespace ravel::amdgpu::testing
