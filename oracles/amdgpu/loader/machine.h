#pragma once

#include "oracles/emulator/dispatch.h"
#include "oracles/outcome.h"
#include "oracles/release.h"

namespace ravel::amdgpu {

/// Whether a release of LLVM or of RADV is expected to avoid the hazards of SGPR reads. A release that lacks those
/// waits would fail many cases, and so hide its other faults.
SgprReadHazards sgpr_read_hazards(const oracles::Release& release);

/// The emulator behind its loader, with a decoder for each target that it has met.
class Machine {
public:
  explicit Machine(SgprReadHazards sgpr_reads = SgprReadHazards::Checked) : sgpr_reads_(sgpr_reads) {}

  /// Loads a code object and runs one of its kernels. A dispatch that stops early gives its outcome.
  oracles::OrOutcome<Completion> run(std::string_view object, std::string_view kernel, const Chip& chip,
                                     const Dispatch& dispatch);
  oracles::OrOutcome<Completion> run(const Kernel& kernel, const Dispatch& dispatch);

  using Judge = std::function<oracles::Outcome(const Completion&)>;
  /// Runs a dispatch and judges it. If the dispatch promises one answer and the order of its waves may matter, it is
  /// run in every order, until one does not pass. Afterwards, `dispatch` holds the last order that ran. The log gets
  /// the first run, and then any other that does not pass.
  oracles::Outcome check(std::string_view object, std::string_view kernel, const Chip& chip, Dispatch& dispatch,
                         const Judge& judge);
  oracles::Outcome check(const Kernel& kernel, Dispatch& dispatch, const Judge& judge);
  /// The decoder for a target, which is made at its first use.
  Decoder& decoder(Target target);

private:
  SgprReadHazards sgpr_reads_;
  std::map<Target, Decoder> decoders_;
};

/// Runs a dispatch again to learn which instruction left the byte at an address, and says so in a line.
std::string who_stored(Machine& machine, std::string_view object, std::string_view kernel, const Chip& chip,
                       Dispatch dispatch, uint64_t address);

} // namespace ravel::amdgpu
