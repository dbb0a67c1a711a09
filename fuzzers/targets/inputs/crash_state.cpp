#include "fuzzers/targets/inputs/crash_state.h"

#include "support/hash.h"

#include <fmt/core.h>

namespace ravel::fuzzers {
namespace {

constexpr size_t line_length = 80;
constexpr size_t tag_length = 6;
constexpr size_t frame_length = 24;

/// A hash of the text, spelled in consonants. ClusterFuzz drops numbers, and frames that start with words such as `new`
/// or `free`. Consonants spell neither.
std::string digest(std::string_view text, uint64_t salt, size_t length) {
  constexpr std::string_view letters = "bcdfghjklmnpqrstvwxz";
  const uint64_t key = hash_combine(hash_text(text), salt);
  std::string name;
  for (size_t n = 0; n < length; ++n)
    name += letters[hash_combine(key, n) % letters.size()];
  return name;
}

} // namespace

std::string crash_state(std::string_view oracle, std::string_view signature) {
  // The project's name is cut from the signature, since the oracle's name already says which project it is.
  std::string line = fmt::format("[{}] {}", oracle, signature.substr(signature.find(": ") + 2));
  if (line.ends_with(": "))
    line.resize(line.size() - 2);
  if (line.size() > line_length)
    line = fmt::format("{} ~{}", line.substr(0, line_length - tag_length - 2), digest(signature, 0, tag_length));
  return fmt::format("ASSERTION FAILED: {}\n    #0 0x0 in {}\n    #1 0x0 in {}\nSignature: {}\n", line,
                     digest(signature, 1, frame_length), digest(signature, 2, frame_length), signature);
}

bool erase_crash_state(std::string& log) {
  const size_t start = log.rfind("ASSERTION FAILED: [");
  if (start == std::string::npos)
    return false;
  // A target of Ravel 0.1 prints only the first line.
  const size_t last_line = log.find("\nSignature: ", start);
  log.erase(start, log.find('\n', last_line == std::string::npos ? start : last_line + 1) - start);
  return true;
}

} // namespace ravel::fuzzers
