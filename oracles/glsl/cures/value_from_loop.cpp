#include "oracles/glsl/cures/cures.h"
#include "support/text.h"

namespace ravel::cures {
namespace {

oracles::ArtifactPtr add_unused_breaks(const oracles::Artifact& source) {
  std::string text;
  bool changed = false;
  for (std::string line : split(source.bytes(), '\n')) {
    const size_t length = line.size();
    if (line.ends_with('{') && (line.starts_with("do ") || line.starts_with("for (") || line.starts_with("while (")))
      line += unused_break;
    else if (const size_t test = line.rfind(" while ("); line.starts_with("do ") && test != std::string::npos)
      line.insert(test, " }").insert(2, fmt::format(" {{ {}", unused_break));
    changed |= line.size() != length;
    text += line + '\n';
  }
  return changed ? make_artifact(oracles::Format::Glsl, std::move(text)) : nullptr;
}

} // namespace

/// SwiftShader and lavapipe 22 let a later iteration of a loop overwrite a value for a lane that has left. This adds a
/// break that no lane takes at the start of each loop. Each value then leaves the loop through a phi, which those
/// drivers do mask.
oracles::Cure value_from_source_loop() { return {.name = "value-from-loop", .edit = {"glslang", add_unused_breaks}}; }

} // namespace ravel::cures
