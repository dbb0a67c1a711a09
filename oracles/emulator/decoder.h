#pragma once

#include "oracles/emulator/instruction.h"

#include <functional>
#include <unordered_map>

namespace ravel::amdgpu {

struct Disassembled {
  std::string text;
  uint32_t size = 0;
  /// Whether the text encodes back to the same bytes. If not, it may lack something that the bytes say.
  bool faithful = true;
};
/// Prints the instruction at the start of some bytes, in LLVM's syntax; nothing if they hold none.
using Disassembler = std::function<std::optional<Disassembled>(std::string_view bytes)>;

/// Decodes each distinct encoding once, for all the kernels of one target.
class Decoder {
public:
  Decoder(Target target, Disassembler disassembler, SgprReadHazards sgpr_reads = SgprReadHazards::Checked)
      : target_(target), disassembler_(std::move(disassembler)), sgpr_reads_(sgpr_reads) {}

  /// The instruction at the start of the bytes, or null if there is none. It lives until the next `trim`.
  const Instruction* at(std::string_view bytes);
  /// Forgets everything once the cache is large, which literals and offsets bring about in a long campaign. Under a
  /// guided fuzzer it always forgets, so that an input's coverage does not depend on those before it.
  void trim();
  /// Notes each mnemonic in the code as a feature, whether or not it runs.
  void note_emitted(std::string_view code) const;

private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  Target target_;
  Disassembler disassembler_;
  SgprReadHazards sgpr_reads_;
  std::unordered_map<std::string, Instruction, Hash, std::equal_to<>> by_encoding_;
};

} // namespace ravel::amdgpu
