#include "oracles/glsl/front/shader_file.h"

#include "oracles/reproducing/standing_alone.h"
#include "oracles/spirv/tools/stages.h"
#include "support/hash.h"
#include "support/replace.h"
#include "support/text.h"

namespace ravel::glsl {

oracles::OrOutcome<std::string> compile_file(Glslang& glslang, const oracles::Request& request) {
  const oracles::Input& file = request.input;
  if (const Result<> alone = oracles::refuse_includes(file.bytes, file.name); !alone)
    return std::unexpected(
        oracles::Outcome{.verdict = oracles::Verdict::Undecided, .message = alone.error().message, .bad_input = true});
  auto module =
      glslang.compile(std::string(without_bom(file.bytes)), chosen_minor_version(request.settings), Author::User);
  if (module || !module.error().bad_input)
    return module;
  const std::string& said = module.error().message;
  oracles::Outcome refusal =
      oracles::undecided(said.starts_with(Glslang::shader_name) ? replace_all(said, Glslang::shader_name, file.name)
                                                                : fmt::format("{}: {}", file.name, said));
  refusal.bad_input = true;
  return std::unexpected(std::move(refusal));
}

spirv::ShaderRun made_up_run(const spirv::Module& module) {
  // Small words, since a shader may well use them as indexes and as bounds of loops.
  constexpr uint32_t word_limit = 16;
  spirv::ShaderRun run;
  for (const size_t size : {64, 1024, 16'384}) {
    std::vector<uint32_t> words(size);
    for (size_t n = 0; n < size; ++n)
      words[n] = static_cast<uint32_t>(scramble(n + 1) % word_limit);
    run.buffers = {words, words};
    for (auto& [place, typed] : spirv::typed_buffers(module, words))
      if (place.set == 0 && place.binding < run.buffers.size())
        run.buffers[place.binding] = std::move(typed);
    if (spirv::reference_run(module, run))
      break;
  }
  return run;
}

Result<oracles::Request> module_request(Glslang& glslang, const oracles::Request& request) {
  const oracles::Input& file = request.input;
  RAVEL_LET(run, spirv::read_run(request.settings));
  const auto bytes = compile_file(glslang, request);
  if (!bytes && bytes.error().bad_input)
    return error("{}", bytes.error().message);
  if (!bytes)
    return error("{}: glslang does not compile it: {}", file.name, bytes.error().message);
  const auto module = spirv::Module::read(*bytes);
  if (!module)
    return error("{}: glslang's output is no module: {}", file.name, module.error().message);
  oracles::Request made = request;
  made.input = oracles::Input::from_bytes(oracles::Format::Spirv, *bytes, file.name);
  // Only a valid module may be evaluated. Whoever takes the request refuses any other.
  const bool is_valid = spirv::validate_output(*spirv::make_module_artifact(*bytes), spirv::Toolchain(),
                                               spirv::vulkan_environment(*bytes))
                            .passed();
  if (!run)
    made.settings =
        spirv::with_run(request.settings, is_valid ? made_up_run(*module) : spirv::ShaderRun{.buffers = {{0}, {0}}});
  return made;
}

} // namespace ravel::glsl
