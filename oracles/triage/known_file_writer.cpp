#include "oracles/triage/known_file.h"
#include "oracles/triage/toml_file.h"

#include <sstream>

namespace ravel::triage {
namespace {

/// Writes keys in the order given, which a TOML table would sort, and leaves out those with empty values.
class EntryWriter {
public:
  EntryWriter() { text_ << "[[issue]]\n"; }

  void write(const char* key, const auto& value) {
    if (!value.empty())
      text_ << toml::table{{key, value}} << '\n';
  }

  void write_list(const char* key, const std::vector<std::string>& words) {
    toml::array array;
    array.insert(array.end(), words.begin(), words.end());
    write(key, array);
  }

  void write_one_or_more(const char* key, const std::vector<std::string>& words) {
    if (words.size() == 1)
      write(key, words[0]);
    else
      write_list(key, words);
  }

  void write_paths(const char* key, const std::vector<Path>& paths, const Path& file) {
    std::vector<std::string> names;
    names.reserve(paths.size());
    for (const Path& path : paths)
      names.push_back(path.lexically_proximate(file.parent_path()));
    write_one_or_more(key, names);
  }

  void write(const Pattern& pattern) {
    std::vector<std::string> kinds;
    kinds.reserve(pattern.kinds.size());
    for (const oracles::Kind kind : pattern.kinds)
      kinds.emplace_back(name(kind));
    toml::table settings;
    settings.insert(pattern.settings.begin(), pattern.settings.end());
    settings.is_inline(true);
    write_list("oracles", pattern.oracles);
    write_list("kinds", kinds);
    write_one_or_more("blame", pattern.blame);
    write("message", pattern.message);
    write("detail", pattern.detail);
    write("settings", settings);
  }

  std::string text() const { return text_.str(); }

private:
  std::ostringstream text_;
};

} // namespace

std::string entry_text(const KnownIssue& issue, const Path& file) {
  const Symptom& symptom = issue.symptoms.at(0);
  EntryWriter out;
  out.write("id", issue.id);
  out.write("summary", issue.summary);
  out.write(symptom.pattern);
  out.write("versions", issue.versions);
  out.write_paths("reproducer", symptom.reproducers, file);
  out.write_paths("twin", symptom.twins, file);
  out.write_list("accepted", {symptom.accepted.begin(), symptom.accepted.end()});
  return out.text();
}

std::string entry_text(const Expectation& expectation) {
  toml::array tests;
  for (const auto& [test, output] : expectation.tests)
    if (output.empty())
      tests.push_back(test);
    else
      tests.push_back(toml::array{test, output});
  EntryWriter out;
  out.write("id", expectation.id);
  out.write("summary", expectation.summary);
  out.write(expectation.pattern);
  out.write("signature", expectation.symptom);
  out.write("versions", expectation.versions);
  out.write("tests", tests);
  return out.text();
}

Result<std::string> ready_for_entries(std::string text, const Path& file) {
  if (text.empty())
    return fmt::format("format = {}\n", known_issues_format_version);
  RAVEL_TRY(parse_known_list(text, file));
  RAVEL_LET(root, parse_toml(text, file));
  // Every entry of format 1 is one of format 2, so only the number changes.
  size_t start = 0;
  for (uint32_t line = 1; line < root["format"].node()->source().begin.line; ++line)
    start = text.find('\n', start) + 1;
  if (const size_t digit = text.find_first_of("123456789", start); digit != std::string::npos)
    text.replace(digit, 1, std::to_string(known_issues_format_version));
  return text.ends_with('\n') ? text : text + '\n';
}

} // namespace ravel::triage
