#include "oracles/opencl/blame.h"

#include "oracles/activity.h"
#include "oracles/first_wrong_pass.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/llvm/toolchain/pass_names.h"
#include "oracles/llvm/toolchain/pipeline_blame.h"

namespace ravel::opencl {
namespace {

using oracles::Outcome;

/// If a Clang gives no IR, the outcome is undecided, and says nothing about the source.
Outcome evaluate(const Compilation& compilation, const oracles::OrOutcome<std::string>& text) {
  return text ? compilation.evaluate(*llvm_ir::module_artifact(*text)) : oracles::undecided(text.error().message);
}

} // namespace

Outcome judge_source(Compilation& compilation, const std::string& source) {
  const Build& build = compilation.build;
  Outcome own = evaluate(compilation, compilation.front_end(source));
  if (!own.failed())
    return own;
  std::string agreeing;
  for (const Path& program : other_clangs(build.clang.program(), build.optional_targets)) {
    Outcome other = evaluate(
        compilation, Clang(build.toolchain, program)
                         .compile(compilation.unit(source), compilation.options.words, Clang::Output::Unoptimized));
    if (other.passed())
      return other;
    if (other.failed())
      agreeing += fmt::format("\nthe IR of {} is wrong too", program.string());
  }
  if (agreeing.empty())
    return oracles::undecided("the front end's IR is wrong, and no second Clang says whether the source is",
                              own.message);
  own.detail += agreeing;
  return own;
}

std::optional<Outcome> blame_optimizer(const Compilation& compilation, const Unit& unit, Outcome failure) {
  if (failure.kind == oracles::Kind::Crash || failure.timed_out) {
    const std::string_view pass = llvm_ir::running_pass(failure.detail);
    // For a loop pass, the stack dump names only the list of passes that holds it.
    if (pass.empty() || pass.contains('('))
      return std::nullopt;
    failure.blame = llvm_ir::pass_name(pass);
    return failure;
  }
  const auto limited = [&](int64_t count) {
    std::vector<std::string> words = compilation.options.words;
    words.insert(words.end(), {"-mllvm", fmt::format("-opt-bisect-limit={}", count)});
    return compilation.build.clang.run(unit, std::move(words), Clang::Output::Optimized);
  };
  const auto judge_after = [&](size_t count) {
    const auto run = limited(static_cast<int64_t>(count));
    return run ? evaluate(compilation, run->output) : oracles::undecided(run.error().message);
  };
  const auto whole = limited(-1);
  if (!whole || !evaluate(compilation, whole->output).failed() || !judge_after(0).passed())
    return std::nullopt;
  const oracles::PassSeries series{llvm_ir::optional_passes(whole->errors), judge_after};
  if (series.passes.empty())
    return std::nullopt;
  // The failure stays as the whole pipeline shows it, since that is what the reproducer runs.
  const Outcome found = first_wrong_pass(series, failure).failure;
  failure.blame = found.blame;
  failure.exact_blame = found.exact_blame;
  return failure;
}

bool fails_outside_clang(const Compilation& compilation, const std::string& module) {
  // A crash in the linked library would end this process and give no answer, so that release's llc runs instead.
  const llvm_ir::Toolchain& given = compilation.build.toolchain;
  static const auto programs = llvm_ir::Toolchain::open(llvm_ir::Toolchain().tool_folders().front());
  const auto object = generate_code(given.linked() && programs ? *programs : given, llvm_ir::module_artifact(module),
                                    compilation.options.backend.codegen);
  const oracles::Activity activity(oracles::Owner::Ravel, "emulator");
  return (object ? compilation.reference.execute(*object, false) : object.error()).failed();
}

} // namespace ravel::opencl
