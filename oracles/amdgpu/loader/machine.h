#pragma once

#include "oracles/emulator/dispatch.h"
#include "oracles/outcome.h"

namespace ravel::amdgpu {

/// The emulator behind its loader, with a decoder for each target that it has met.
class Machine {
public:
  /// Loads a code object and runs one of its kernels. A dispatch that stops early gives its outcome.
  oracles::OrOutcome<Completion> run(std::string_view object, std::string_view kernel, const Chip& chip,
                                     const Dispatch& dispatch);
  oracles::OrOutcome<Completion> run(const Kernel& kernel, const Dispatch& dispatch);
  /// Made at its first use.
  Decoder& decoder(Target target);

private:
  std::map<Target, Decoder> decoders_;
};

/// Runs a dispatch again to learn which instruction left the byte at an address, and says so in a line.
std::string who_stored(Machine& machine, std::string_view object, std::string_view kernel, const Chip& chip,
                       Dispatch dispatch, uint64_t address);

} // namespace ravel::amdgpu
