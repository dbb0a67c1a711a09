#include "oracles/amdgpu/user_file.h"

#include "oracles/amdgpu/chip_names.h"
#include "oracles/amdgpu/each_entry.h"
#include "oracles/amdgpu/loader/disassembler.h"
#include "oracles/amdgpu/runnable.h"
#include "oracles/amdgpu/stages.h"
#include "oracles/amdgpu/triple.h"
#include "oracles/llvm/evaluator/launch.h"
#include "oracles/llvm/toolchain/module.h"
#include "support/text.h"

namespace ravel::amdgpu {
namespace {

using namespace oracles;

/// The outcome for a file that was only compiled. In a file that is compiled as it is, a function's own chip overrides
/// the options'.
Outcome only_compiled(const OwnTarget& own, const llvm_ir::Codegen& codegen) {
  const llvm_ir::Target& target = codegen.target;
  const bool verifies = std::ranges::count(codegen.flags, "-verify-machineinstrs") != 0;
  std::set<std::string> cpus(own.cpus.begin(), own.cpus.end());
  if (cpus.erase("") != 0 || cpus.empty())
    cpus.insert(target.cpu);
  return {.message =
              fmt::format("it compiles{} for {} under {}; that code was not run", verifies ? " and verifies" : "",
                          join(std::vector(cpus.begin(), cpus.end()), " and "), target.triple)};
}

/// A user's file, and how it is compiled.
struct UserFile {
  Options options;
  OwnTarget own;
};

Result<UserFile> read_file(const llvm_ir::Toolchain& toolchain, const Request& request) {
  // A module that does not parse is not an error here. The code that reads it next reports that.
  UserFile file{read_options(request.settings, false),
                read_own_target(*request.input.artifact()).value_or(OwnTarget{.has_kernels = true})};
  llvm_ir::Codegen& codegen = file.options.codegen;
  codegen.verify_passes = false;
  const std::string& chosen = request.settings.at("triple");
  RAVEL_LET(triple, spell_triple(toolchain, chosen.empty() ? usual_triple(file.own) : chosen, codegen.target.cpu));
  codegen.target.triple = file.options.only == Only::Run && !is_for_hsa(triple) ? amdgpu_triple : triple;
  // LLVM does not hold R600's code to the machine verifier, and may hang in writing it as an object.
  if (codegen.target.triple.starts_with("r600")) {
    codegen.output = llvm_ir::Codegen::Output::Assembly;
    if (request.settings.at("verify") == "off")
      std::erase(codegen.flags, "-verify-machineinstrs");
  }
  return file;
}

bool is_only_compiled(const Options& options) {
  return options.only == Only::Compile || !is_for_hsa(options.codegen.target.triple);
}

/// Refuses settings that do not fit the file.
Result<> admit_settings(const llvm_ir::Toolchain& toolchain, const UserFile& file, const Request& request) {
  const llvm_ir::Target& target = file.options.codegen.target;
  if (is_unnumbered_chip(target.cpu) && !llvm_ir::admit(toolchain, {.target = target, .level = 0}))
    return error("cpu={} is not for the triple {}; set triple=", target.cpu, target.triple);
  const ArtifactPtr module = request.input.artifact();
  if (is_only_compiled(file.options) || !llvm_ir::parse(*module))
    return {};
  if (file.own.triple.empty() && !file.own.has_kernels && file.options.only == Only::Both &&
      request.settings.at("kernel").empty())
    return error("the module has no AMDGPU triple and no amdgpu_kernel function; set only=run to check its functions");
  if (std::ranges::all_of(std::array{"kernel", "launch", "args"},
                          [&](const char* key) { return request.settings.at(key).empty(); }))
    return {};
  RAVEL_LET(runnable, make_runnable(*module, file.options, request.settings));
  return admit_calls(runnable.text.empty() ? *module : *make_artifact(Format::LlvmText, runnable.text),
                     runnable.entries, request.settings);
}

} // namespace

Reference without_running(const Input& input, const Outcome& compiled) {
  return {
      .evaluate =
          [&input](const Artifact& module) {
            return input.format == Format::Case ? llvm_ir::evaluate_launch(module, input) : undecided("it was not run");
          },
      .execute = [compiled](const std::string& /*object*/, bool /*logged*/) { return compiled; },
      .describe = [] { return "The failure shows in compiling."; },
  };
}

Outcome not_run(const std::string& reason) {
  return undecided("it compiles and verifies, but its code was not run, since " + reason);
}

Result<> admit_flags(const llvm_ir::Toolchain& toolchain, const Options& options, const Settings& settings) {
  if (!settings.at("flags").empty())
    if (const auto admitted = llvm_ir::admit(toolchain, options.codegen); !admitted)
      return error("flags={}: {}", settings.at("flags"), admitted.error().message);
  return {};
}

Result<> admit_file(const llvm_ir::Toolchain& toolchain, const Request& request) {
  const Settings& settings = request.settings;
  if (const std::string& only = settings.at("only"); !only.empty() && only != "compile" && only != "run")
    return error("'{}' is not a value of amdgpu's setting 'only'; use compile or run", only);
  const auto of_file = [&](const Error& problem) { return error("{}: {}", request.input.name, problem.message); };
  const auto file = read_file(toolchain, request);
  if (!file)
    return of_file(file.error());
  RAVEL_TRY(admit_flags(toolchain, file->options, settings));
  RAVEL_TRY(toolchain.admit(*request.input.artifact(), request.input.name, file->options.codegen.target));
  const auto fits = admit_settings(toolchain, *file, request);
  return fits ? fits : of_file(fits.error());
}

OrOutcome<Plan> plan_file(const llvm_ir::Toolchain& toolchain, Machine& machine, const Request& request) {
  const auto file = read_file(toolchain, request);
  if (!file)
    return std::unexpected(undecided(file.error().message));
  const Options& options = file->options;
  const auto compile = [&](const Request& asked, const Outcome& compiled) {
    return make_plan(toolchain, asked, options, without_running(asked.input, compiled), machine);
  };
  if (options.only == Only::Compile)
    return compile(request, only_compiled(file->own, options.codegen));
  if (is_only_compiled(options))
    return compile(
        request, not_run("Ravel launches only amdhsa kernels, and the module is for " + options.codegen.target.triple));
  auto runnable = make_runnable(*request.input.artifact(), options, request.settings);
  if (!runnable && options.only == Only::Run)
    return std::unexpected(undecided(runnable.error().message));
  if (!runnable)
    return compile(request, undecided(runnable.error().message));

  const auto adapted = std::make_shared<Request>(request);
  if (!runnable->text.empty()) {
    adapted->input = Input::from_bytes(Format::LlvmText, std::move(runnable->text), request.input.name);
    if (const auto readable = toolchain.admit(*adapted->input.artifact(), "module", options.codegen.target); !readable)
      return std::unexpected(
          undecided(toolchain.version() + " cannot read the module as Ravel has adapted it", readable.error().message));
  }
  Plan plan = compile(*adapted, not_run("the emulator lacks " + request.settings.at("cpu")));
  if (options.chip) {
    RAVEL_LET(reference, entries_reference(*adapted, std::move(runnable->entries), machine, *options.chip));
    plan = make_plan(toolchain, *adapted, options, reference, machine);
  }
  // The plan refers to the request, which this stage keeps alive.
  plan.stages.insert(plan.stages.begin(),
                     {.name = "runnable", .transform = [adapted](const ArtifactPtr&) -> OrOutcome<ArtifactPtr> {
                        return adapted->input.artifact();
                      }});
  return plan;
}

} // namespace ravel::amdgpu
