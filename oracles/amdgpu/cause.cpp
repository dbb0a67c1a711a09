#include "oracles/amdgpu/cause.h"

#include "oracles/activity.h"
#include "oracles/amdgpu/shared_header.h"
#include "oracles/amdgpu/spill_signs.h"
#include "oracles/llvm/stages/input_shapes.h"
#include "oracles/llvm/toolchain/module.h"

namespace ravel::amdgpu {
namespace {

using llvm_ir::Codegen;
using oracles::Outcome;

constexpr std::string_view two_loops = "\nafter structurizecfg, two loops share a header";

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
    return cause;
  }

  std::optional<Outcome> selection() const {
    Codegen dag = codegen;
    const Outcome other = std::erase(dag.flags, "-global-isel") != 0 ? run(dag) : oracles::skipped({});
    if (!other.failed())
      return other.passed() ? std::optional(blaming("global-isel")) : std::nullopt;
    // There may be two faults. That of the default pipeline matters more, and reduction will move to it.
    auto cause = find_cause(toolchain, module, dag, other, judges);
    if (cause)
      cause->detail += "\nthat is with isel=dag; GlobalISel's code is wrong too: " + failure.message;
    return cause;
  }

  /// SGPRs are spilled to a VGPR's lanes: at O0, every one that outlives a block. Scratch can hold them instead.
  std::optional<Outcome> spills() const {
    Codegen listed = codegen;
    listed.output = Codegen::Output::Assembly;
    const std::string assembly = compile(listed).value_or("");
    if (spills_with_no_lanes(assembly)) {
      Outcome cause = blaming("greedy");
      cause.detail += "\na VGPR is spilled before EXEC is restored";
      return cause;
    }
    Codegen to_scratch = codegen;
    to_scratch.flags.emplace_back("-amdgpu-spill-sgpr-to-vgpr=false");
    if (!assembly.contains("v_writelane_b32") || !run(to_scratch).passed())
      return std::nullopt;
    Outcome cause = blaming("si-lower-sgpr-spills");
    if (defines_spill_register_in_loop(assembly))
      cause.detail += "\na VGPR that holds spills is made undefined within a loop";
    if (shares_whole_wave_register(assembly))
      cause.detail += "\na VGPR that holds spills is copied to an AGPR that lanes also use";
    return cause;
  }
};

} // namespace

std::optional<Outcome> find_cause(const llvm_ir::Toolchain& toolchain, const std::string& module,
                                  const Codegen& codegen, const Outcome& failure,
                                  const llvm_ir::CodegenJudges& judges) {
  llvm_ir::CodegenJudges watched = judges;
  // This comes before bisection, which would name whichever later pass first exposes the fault.
  watched.blame_selection = [&] {
    const StandIns stand_ins{toolchain, module, codegen, failure, judges};
    const std::optional<Outcome> cause = stand_ins.selection();
    return cause ? cause : stand_ins.spills();
  };
  // The first IR to be judged is the last that can be, and so has the loops that the machine code gets.
  std::optional<bool> shared_header;
  ir::ShapeSet last_right;
  bool ir_is_wrong = false;
  watched.evaluate = [&](const oracles::Artifact& snapshot) {
    if (!shared_header)
      shared_header = has_shared_header(snapshot);
    Outcome evaluated = judges.evaluate(snapshot);
    ir_is_wrong |= evaluated.failed();
    if (evaluated.passed())
      last_right = llvm_ir::input_shapes(snapshot);
    return evaluated;
  };
  auto cause = llvm_ir::narrow_codegen(toolchain, module, codegen, failure, watched);
  if (cause && ir_is_wrong && last_right.contains(ir::Shape::Irreducible) &&
      (cause->blame == "structurizecfg" || cause->blame == "unify-loop-exits")) {
    cause->detail +=
        fmt::format("\nthat is after {}, which cannot take the irreducible cycle that was left", cause->blame);
    cause->blame = "fix-irreducible";
  } else if (cause && ir_is_wrong) {
    triage::add_input_shapes(*cause, last_right);
  } else if (shared_header == true && !(cause && cause->detail.contains(two_loops))) {
    // Such loops leave junk in lane masks, which a blameless pass may bring to light.
    if (!cause) {
      cause = failure;
      cause->exact_blame = false;
    }
    cause->detail += two_loops;
  }
  return cause;
}

} // namespace ravel::amdgpu
