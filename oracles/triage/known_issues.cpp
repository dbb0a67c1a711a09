#include "oracles/triage/known_issues.h"

#include "oracles/triage/entry_shapes.h"
#include "oracles/triage/signature.h"
#include "oracles/triage/toml_file.h"
#include "support/text.h"

#include <algorithm>
#include <sstream>

namespace ravel::triage {
namespace {

std::string_view name(ir::Op op) { return info(op).name; }
std::string_view name(const std::string& word) { return word; }

template <class Range>
std::string names_of(const Range& items) {
  std::vector<std::string> names;
  for (const auto& item : items)
    names.emplace_back(name(item));
  return join(names, ", ");
}

uint32_t last_line_of(const toml::table& table) {
  uint32_t last = table.source().begin.line;
  for (const auto& [key, value] : table)
    last = std::max(last, value.is_table() ? last_line_of(*value.as_table()) : value.source().end.line);
  return last;
}

/// Takes the keys out of one table, so that those left over can be named.
class EntryReader {
public:
  EntryReader(const toml::table& table, const Path& file) : table_(table), file_(file) {}

  Result<KnownIssue> read() {
    KnownIssue issue{.first_line = table_.source().begin.line, .last_line = last_line_of(table_)};
    std::string reproducer;
    std::vector<std::string> kinds;
    for (const auto& [key, place] : {std::pair("id", &issue.id),
                                     {"summary", &issue.summary},
                                     {"message", &issue.message},
                                     {"detail", &issue.detail},
                                     {"signature", &issue.signature},
                                     {"versions", &issue.versions},
                                     {"upstream", &issue.upstream},
                                     {"reproducer", &reproducer}})
      RAVEL_TRY(text(key, *place));
    RAVEL_TRY(list("oracles", issue.oracles));
    RAVEL_TRY(list("kinds", kinds));
    RAVEL_TRY(table_["blame"].is_array() ? list("blame", issue.blame) : text("blame", issue.blame.emplace_back()));
    RAVEL_TRY(list("tests", issue.tests));
    RAVEL_TRY(shapes("shapes", issue.traits.shapes));
    RAVEL_TRY(ops(issue.traits.ops));
    RAVEL_TRY(shapes("avoid", issue.avoid));
    RAVEL_TRY(settings(issue.settings));
    for (const auto& [key, value] : table_)
      if (std::ranges::count(keys_, key.str()) == 0)
        return at(value, fmt::format("unknown key '{}'; an issue has {}", key.str(), join(keys_, ", ")));
    for (const char* key : {"id", "summary", "oracles", "kinds", "blame", "versions", "reproducer"})
      if (!table_.contains(key) && (issue.tests.empty() || key != std::string_view("reproducer")))
        return at(table_, fmt::format("the issue needs '{}'", key));
    if (issue.id.empty())
      return at(*table_.get("id"), "the id is empty");
    for (const std::string& word : kinds) {
      const auto kind = oracles::find_kind(word);
      if (!kind)
        return at(*table_.get("kinds"), fmt::format("'{}' is not a kind; docs/known-issues.md lists them", word));
      issue.kinds.push_back(*kind);
    }
    if (issue.tests.empty() && issue.traits.empty() && issue.signature.empty() &&
        (issue.message.empty() || std::ranges::count(issue.kinds, oracles::Kind::WrongResult) != 0))
      return at(table_,
                "the match is too wide: give 'shapes', 'ops', 'signature' or, unless it is a wrong result, 'message'");
    if (table_.contains("reproducer"))
      issue.reproducer = file_.parent_path() / reproducer;
    return issue;
  }

private:
  std::unexpected<Error> at(const toml::node& node, std::string_view message) const {
    return error_at(file_, node.source(), message);
  }

  const toml::node* take(const char* key) { return table_.get(keys_.emplace_back(key)); }

  Result<> text_of(const toml::node& node, std::string& value) const {
    if (!node.is_string())
      return at(node, "expected text in quotes");
    value = node.as_string()->get();
    return {};
  }

  Result<> text(const char* key, std::string& value) {
    const toml::node* node = take(key);
    return node == nullptr ? Result<>() : text_of(*node, value);
  }

  Result<> list(const char* key, std::vector<std::string>& values) {
    const toml::node* node = take(key);
    if (node == nullptr)
      return {};
    if (!node->is_array())
      return at(*node, fmt::format("'{}' is a list, as in [\"a\", \"b\"]", key));
    for (const toml::node& item : *node->as_array())
      RAVEL_TRY(text_of(item, values.emplace_back()));
    return {};
  }

  Result<> shapes(const char* key, ir::ShapeSet& set) {
    std::vector<std::string> words;
    RAVEL_TRY(list(key, words));
    for (const std::string& word : words) {
      const auto shape = ir::find_shape(word);
      if (!shape)
        return at(*table_.get(key), fmt::format("'{}' is not a shape; there are {}", word, names_of(ir::all_shapes())));
      set.insert(*shape);
    }
    return {};
  }

  Result<> ops(std::set<ir::Op>& set) {
    std::vector<std::string> words;
    RAVEL_TRY(list("ops", words));
    for (const std::string& word : words) {
      const auto op = ir::find_op(word);
      if (!op)
        return at(*table_.get("ops"), fmt::format("'{}' is not an op; docs/case-format.md lists them", word));
      set.insert(*op);
    }
    return {};
  }

  Result<> settings(ir::Settings& values) {
    const toml::node* node = take("settings");
    if (node == nullptr)
      return {};
    if (!node->is_table())
      return at(*node, "'settings' is a table, as in { isel = \"global\" }");
    for (const auto& [key, value] : *node->as_table()) {
      std::string& setting = values[std::string(key.str())];
      if (value.is_integer())
        setting = std::to_string(value.as_integer()->get());
      else
        RAVEL_TRY(text_of(value, setting));
    }
    return {};
  }

  const toml::table& table_;
  const Path& file_;
  std::vector<std::string> keys_;
};

template <class Range>
toml::array array_of_names(const Range& items) {
  toml::array names;
  for (const auto& item : items)
    names.push_back(name(item));
  return names;
}

} // namespace

bool KnownIssue::blames(std::string_view pass) const { return std::ranges::count(blame, pass) != 0; }

bool KnownIssue::concerns(const ir::OracleChoice& choice) const {
  return std::ranges::count(oracles, choice.name) != 0 && std::ranges::includes(choice.settings, settings);
}

bool KnownIssue::has_symptom(const ir::OracleChoice& choice, const oracles::Outcome& outcome) const {
  // An entry that names an assertion covers it in every pass.
  const bool any_pass = is_own_assertion(outcome) && tests.empty() &&
                        (message.starts_with("Assertion `") || signature.contains(": crash: Assertion"));
  return outcome.failed() && concerns(choice) && std::ranges::count(kinds, outcome.kind) != 0 &&
         (any_pass || blames(outcome.blame)) && outcome.message.contains(message) && outcome.detail.contains(detail);
}

bool KnownIssue::matches(const ir::OracleChoice& choice, const oracles::Outcome& outcome, const Traits& reduced,
                         std::string_view reduced_signature) const {
  // Release 0.1.0 stored an assertion's signature with its pass.
  const bool same_signature = signature.empty() || signature == reduced_signature ||
                              (is_own_assertion(outcome) && signature.ends_with(": " + symptom(outcome)));
  return tests.empty() && has_symptom(choice, outcome) && same_signature &&
         traits.subset_of({with_input_shapes(reduced.shapes, outcome), reduced.ops});
}

Result<std::vector<KnownIssue>> read_known_issues(const Path& file) {
  RAVEL_LET(text, read_file(file));
  return parse_known_issues(text, file);
}

Result<std::vector<KnownIssue>> parse_known_issues(std::string_view text, const Path& file) {
  // A list is empty for a moment while its first entry is added.
  if (text.empty())
    return {};
  RAVEL_LET(root, parse_toml(text, file));
  const std::optional<int64_t> format = root["format"].value<int64_t>();
  if (!format)
    return error("{}: a list of known issues starts with 'format = {}'", file.string(), known_issues_format_version);
  if (*format > known_issues_format_version)
    return error("{}: the list is in format {}, newer than this Ravel's {}; upgrade Ravel", file.string(), *format,
                 known_issues_format_version);

  std::vector<KnownIssue> issues;
  for (const auto& [key, value] : root) {
    if (key == "format")
      continue;
    if (key != "issue" || !value.is_array_of_tables())
      return error("{}:{}: expected [[issue]], not '{}'", file.string(), key.source().begin.line, key.str());
    for (const toml::node& entry : *value.as_array()) {
      RAVEL_LET(issue, EntryReader(*entry.as_table(), file).read());
      if (std::ranges::count(issues, issue.id, &KnownIssue::id) != 0)
        return error("{}:{}: the id '{}' is already taken", file.string(), entry.source().begin.line, issue.id);
      issues.push_back(std::move(issue));
    }
  }
  return issues;
}

std::string known_issue_text(const KnownIssue& issue, const Path& file) {
  std::ostringstream text;
  text << "[[issue]]\n";
  // A table for each key, since one table would sort them.
  const auto write = [&](const char* key, const auto& value) {
    if (!value.empty())
      text << toml::table{{key, value}} << '\n';
  };
  toml::table settings;
  settings.insert(issue.settings.begin(), issue.settings.end());
  settings.is_inline(true);
  write("id", issue.id);
  write("summary", issue.summary);
  write("oracles", array_of_names(issue.oracles));
  write("kinds", array_of_names(issue.kinds));
  if (issue.blame.size() == 1)
    write("blame", issue.blame[0]);
  else
    write("blame", array_of_names(issue.blame));
  write("message", issue.message);
  write("detail", issue.detail);
  write("settings", settings);
  write("shapes", array_of_names(issue.traits.shapes.list()));
  write("ops", array_of_names(issue.traits.ops));
  write("signature", issue.signature);
  write("versions", issue.versions);
  write("upstream", issue.upstream);
  if (!issue.reproducer.empty())
    write("reproducer", issue.reproducer.lexically_proximate(file.parent_path()).string());
  write("avoid", array_of_names(issue.avoid.list()));
  write("tests", array_of_names(issue.tests));
  return text.str();
}

Result<std::string> with_known_issue(std::string text, const KnownIssue& issue, const Path& file) {
  if (text.empty())
    text = fmt::format("format = {}\n", known_issues_format_version);
  text += "\n" + known_issue_text(issue, file);
  // No entry can follow a list that is written as one inline array.
  RAVEL_TRY(parse_known_issues(text, file));
  return text;
}

} // namespace ravel::triage
