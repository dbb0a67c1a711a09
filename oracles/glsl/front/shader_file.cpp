#include "oracles/glsl/front/shader_file.h"

#include "oracles/reproducing/standing_alone.h"
#include "oracles/spirv/tools/stages.h"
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

Result<oracles::Request> module_request(Glslang& glslang, const oracles::Request& request) {
  const oracles::Input& file = request.input;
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
  return made;
}

} // namespace ravel::glsl
