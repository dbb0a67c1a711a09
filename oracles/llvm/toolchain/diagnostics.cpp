#include "oracles/llvm/toolchain/diagnostics.h"

#include <algorithm>
#include <string_view>

namespace ravel::llvm_ir {
namespace {

/// An `error:` that comes with any of these texts is about LLVM and not about the file.
constexpr std::string_view signs_of_a_bug[] = {
    // The tool died after it had printed the error.
    "Stack dump",
    "PLEASE submit",
    // The file has been read once already, so a tool has failed to read what another printed.
    "<stdin>:",
    // The AMDGPU backend reports its own broken invariants this way.
    "Illegal instruction detected",
    "illegal VGPR to SGPR copy",
    "illegal copy",
};

bool is_diagnostic(const oracles::Outcome& outcome) {
  return outcome.failed() && outcome.kind == oracles::Kind::Crash && outcome.message.starts_with("error:") &&
         std::ranges::none_of(signs_of_a_bug, [&](std::string_view sign) { return outcome.detail.contains(sign); });
}

} // namespace

void take_diagnostics_for_bad_input(std::span<oracles::Stage> stages) {
  for (oracles::Stage& stage : stages)
    stage.transform = [transform = std::move(stage.transform)](oracles::ArtifactPtr module) {
      auto output = transform(std::move(module));
      if (!output && is_diagnostic(output.error())) {
        output.error() = oracles::undecided("LLVM refuses the file: " + output.error().message);
        output.error().bad_input = true;
      }
      return output;
    };
}

} // namespace ravel::llvm_ir
