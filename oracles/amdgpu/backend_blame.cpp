#include "oracles/amdgpu/backend_blame.h"

#include "oracles/activity.h"
#include "oracles/llvm/toolchain/module.h"

namespace ravel::amdgpu {
namespace {

using llvm_ir::Codegen;
using oracles::Outcome;

/// Compiles a failing module in other ways, each of which leaves out one part of the backend.
struct StandIns {
  const llvm_ir::Toolchain& toolchain;
  const std::string& module;
  const Codegen& codegen;
  const Outcome& failure;
  const llvm_ir::CodegenJudges& judges;

  oracles::OrOutcome<std::string> compile(const Codegen& other) const {
    return llvm_ir::generate_code(toolchain, llvm_ir::module_artifact(module), other);
  }

  Outcome run(const Codegen& other) const {
    const auto object = compile(other);
    const oracles::Activity activity(oracles::Owner::Ravel, "emulator");
    return object ? judges.execute(*object) : oracles::undecided(object.error().message);
  }

  Outcome blaming(std::string part) const {
    Outcome cause = failure;
    cause.blame = std::move(part);
    cause.exact_blame = false;
    return cause;
  }

  std::optional<Outcome> selection() const {
    Codegen dag = codegen;
    const Outcome other = std::erase(dag.flags, "-global-isel") != 0 ? run(dag) : oracles::skipped({});
    if (!other.failed())
      return other.passed() ? std::optional(blaming("global-isel")) : std::nullopt;
    // There may be two faults. The one in SelectionDAG, the default, matters more, and reduction will move to it.
    auto cause = blame_backend(toolchain, module, dag, other, judges);
    if (cause)
      cause->detail += "\nthat is with isel=dag; GlobalISel's code is wrong too: " + failure.message;
    return cause;
  }

  /// Tries spilling SGPRs to scratch. They are usually spilled to a VGPR's lanes, which at O0 happens to every one that
  /// outlives a block.
  std::optional<Outcome> spills() const {
    Codegen listed = codegen;
    listed.output = Codegen::Output::Assembly;
    if (!compile(listed).value_or("").contains("v_writelane_b32"))
      return std::nullopt;
    Codegen to_scratch = codegen;
    to_scratch.flags.emplace_back("-amdgpu-spill-sgpr-to-vgpr=false");
    return run(to_scratch).passed() ? std::optional(blaming("si-lower-sgpr-spills")) : std::nullopt;
  }
};

} // namespace

std::optional<Outcome> blame_backend(const llvm_ir::Toolchain& toolchain, const std::string& module,
                                     const Codegen& codegen, const Outcome& failure,
                                     const llvm_ir::CodegenJudges& judges) {
  llvm_ir::CodegenJudges watched = judges;
  // This comes before bisection, which would name whichever later pass first exposes the fault.
  watched.blame_selection = [&] {
    const StandIns stand_ins{toolchain, module, codegen, failure, judges};
    const std::optional<Outcome> cause = stand_ins.selection();
    return cause ? cause : stand_ins.spills();
  };
  return llvm_ir::narrow_codegen(toolchain, module, codegen, failure, watched);
}

} // namespace ravel::amdgpu
