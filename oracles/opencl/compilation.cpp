#include "oracles/opencl/compilation.h"

#include "oracles/activity.h"
#include "oracles/amdgpu/each_entry.h"
#include "oracles/llvm/toolchain/module.h"

namespace ravel::opencl {

using oracles::OrOutcome;

Compilation::Compilation(Build& built, const oracles::Request& asked)
    : build(built), request(asked), options(read_options(asked.settings)),
      reference(is_case() ? case_reference(asked, built.machine, *options.backend.chip, source::kernel_name)
                          : file_reference()) {}

Unit Compilation::unit(std::string_view source) const {
  return Unit::of_source(source, is_case() ? "case.cl" : request.input.name);
}

OrOutcome<std::string> Compilation::compile(const Unit& unit, Clang::Output output) const {
  const oracles::Activity activity(oracles::Owner::Target, "clang");
  return build.clang.compile(unit, options.words, output);
}

const OrOutcome<std::string>& Compilation::front_end(const std::string& source) {
  if (const auto known = front_ends_.find(source); known != front_ends_.end())
    return known->second;
  return front_ends_.emplace(source, compile(unit(source), Clang::Output::Unoptimized)).first->second;
}

oracles::Outcome Compilation::evaluate(const oracles::Artifact& module) const {
  const auto parsed = llvm_ir::parse(module);
  if (!parsed)
    return parsed.error();
  const oracles::Activity activity(oracles::Owner::Ravel, "evaluate");
  if ((*parsed)->complaints().empty())
    return reference.evaluate(module);
  // Releases differ in what is valid, so only the build's own verifier can condemn its IR.
  const oracles::Outcome own = build.toolchain.verify(module);
  return own.passed() ? oracles::undecided("the linked LLVM's verifier refuses this build's IR") : own;
}

oracles::Outcome Compilation::vet() {
  const auto& module = front_end(request.input.bytes);
  return module ? evaluate(*llvm_ir::module_artifact(*module)) : module.error();
}

const OrOutcome<amdgpu::Reference>& Compilation::reference_of_ir() {
  if (ir_reference_)
    return *ir_reference_;
  const auto& module = front_end(request.input.bytes);
  if (!module)
    return ir_reference_.emplace(
        std::unexpected(oracles::undecided("the front end gives no IR", module.error().message)));
  ir_request_ = {oracles::Input::from_bytes(oracles::Format::LlvmText, *module, request.input.name),
                 options.backend_settings, request.log};
  return ir_reference_.emplace(kernels_reference(ir_request_, build.machine, *options.backend.chip));
}

amdgpu::Reference Compilation::file_reference() {
  return {
      .evaluate =
          [this](const oracles::Artifact& module) {
            const auto& inner = reference_of_ir();
            return inner ? inner->evaluate(module) : inner.error();
          },
      .execute =
          [this](const std::string& object, bool logged) {
            const auto& inner = reference_of_ir();
            return inner ? inner->execute(object, logged) : inner.error();
          },
      .describe =
          [this] {
            const auto& inner = reference_of_ir();
            return inner ? inner->describe() : "";
          },
      .failing_trial =
          [this](const std::string& object) {
            const auto& inner = reference_of_ir();
            return inner ? inner->failing_trial(object) : std::nullopt;
          },
      .sample =
          [this](const std::string& object) {
            const auto& inner = reference_of_ir();
            return inner ? inner->sample(object) : std::nullopt;
          },
  };
}

} // namespace ravel::opencl
