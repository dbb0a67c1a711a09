#include "harness/findings/finding.h"

#include "ir/oracle_choice.h"
#include "oracles/triage/signature.h"
#include "support/hash.h"
#include "support/text.h"

#include <algorithm>
#include <cctype>

namespace ravel::harness {

std::string_view ravel_version() { return RAVEL_VERSION; }

std::string FromSource::in_words() const {
  constexpr std::string_view starts[] = {
      "It shows from ordinary source, through a default pipeline. That is the same bug, since",
      "It was tried from source, and did not show there:", "It could not be tried from source:"};
  return fmt::format("{} {}.", starts[std::to_underlying(state)], why);
}

std::string finding_id(const oracles::Outcome& outcome, std::string_view signature) {
  return finding_id(triage::is_own_assertion(outcome) ? "assertion" : outcome.blame, signature);
}

std::string finding_id(std::string_view title, std::string_view signature) {
  // The title can be a user's text, and the id names a folder, so only letters and digits are kept.
  constexpr size_t max_prefix = 32;
  std::string prefix;
  for (const unsigned char c : title.substr(0, max_prefix))
    if (std::isalnum(c) != 0)
      prefix += static_cast<char>(std::tolower(c));
    else if (!prefix.empty() && !prefix.ends_with('-'))
      prefix += '-';
  return fmt::format("{}{}{:08x}", prefix, prefix.empty() || prefix.ends_with('-') ? "" : "-",
                     scramble(hash_text(signature)) >> 32);
}

std::vector<std::string> tool_options(const oracles::Tools& tools) {
  std::vector<std::string> words;
  for (const auto& [name, path] : tools.paths)
    if (std::ranges::count(oracles::common_tools(), name, &oracles::ToolSpec::name) != 0)
      words.insert(words.end(), {"--" + name, path});
    else
      words.insert(words.end(), {"--tool", fmt::format("{}={}", name, path)});
  if (!tools.fuzzer.empty())
    words.insert(words.end(), {"--fuzzer", tools.fuzzer});
  return words;
}

std::vector<std::string> replay_options(const oracles::Tools& tools) {
  std::vector<std::string> words = tool_options(tools);
  for (const std::string& file : tools.target_files)
    words.insert(words.end(), {"--target", file});
  return words;
}

std::string replay_command(const Finding& finding, const Path& folder, std::string_view program) {
  std::vector<std::string> words{std::string(program), "check", (folder / finding.reduced_file).string()};
  const ir::OracleChoice& choice = finding.selection.choice;
  if (!finding.reduced_file.ends_with(".rvl") || finding.has_unsafe_setting)
    words.insert(words.end(), {"--oracle", to_string(choice)});
  for (std::string& word : replay_options(finding.selection.tools))
    words.push_back(std::move(word));
  return shell_command(words);
}

} // namespace ravel::harness
