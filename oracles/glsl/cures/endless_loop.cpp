#include "oracles/glsl/cures/cures.h"

namespace ravel::cures {
namespace {

constexpr std::string_view head = "for (;;) ";

/// The statement or the block with which a text starts.
std::string_view first_statement(std::string_view text) {
  if (!text.starts_with('{'))
    return text.substr(0, text.find('\n'));
  size_t end = 0;
  for (int depth = 0; end < text.size() && (end == 0 || depth > 0); ++end)
    depth += text[end] == '{' ? 1 : text[end] == '}' ? -1 : 0;
  return text.substr(0, end);
}

oracles::ArtifactPtr add_unused_breaks(const oracles::Artifact& source) {
  std::string text = source.bytes();
  const size_t length = text.size();
  // An outer loop is handled first, so that a break which is added to an inner loop is not mistaken for its own.
  for (size_t at = text.find(head); at != std::string::npos; at = text.find(head, at + 1)) {
    const size_t start = at + head.size();
    if (const std::string body(first_statement(std::string_view(text).substr(start))); !body.contains("break;"))
      text.replace(start, body.size(), fmt::format("{{ {} {} }}", unused_break, body));
  }
  return text.size() != length ? make_artifact(oracles::Format::Glsl, std::move(text)) : nullptr;
}

} // namespace

/// Several drivers mishandle a loop that nothing leaves, even if no lane enters it. This gives a break to each loop
/// that has neither a condition nor a break.
oracles::Cure endless_source_loop() { return {.name = "endless-loop", .edit = {"glslang", add_unused_breaks}}; }

} // namespace ravel::cures
