#include "oracles/oracle.h"

namespace ravel::oracles {

Result<Input> Input::from_case(ir::Case subject) {
  auto finished = ir::run(subject);
  if (!finished)
    return error("{}", to_string(subject.program, to_violation(finished.error())));
  return Input{Format::Case, std::move(subject), *std::move(finished)};
}

Input Input::from_bytes(Format format, std::string bytes, std::string name) {
  return {.format = format, .bytes = std::move(bytes), .name = std::move(name)};
}

ArtifactPtr Input::artifact() const {
  return format == Format::Case ? make_artifact(subject) : make_artifact(format, bytes);
}

} // namespace ravel::oracles
