#include "oracles/triage/known_file.h"
#include "oracles/triage/toml_file.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::triage {
namespace {

using Words = std::vector<std::string>;

uint32_t last_line_of(const toml::node& node) {
  uint32_t last = node.source().end.line;
  if (const toml::table* table = node.as_table()) {
    last = table->source().begin.line;
    for (const auto& [key, value] : *table)
      last = std::max(last, last_line_of(value));
  }
  return node.is_array_of_tables() ? std::max(last, last_line_of(node.as_array()->back())) : last;
}

/// Reads the keys of a table, and notes them so that those left over can be named. A symptom's table takes what it
/// leaves out from its issue's.
class Keys {
public:
  Keys(const Path& file, const toml::table& own, Keys* outer = nullptr) : file_(file), own_(own), outer_(outer) {}

  std::unexpected<Error> at(const char* key, std::string_view message) {
    const toml::node* node = take(key);
    return error_at(file_, (node != nullptr ? *node : own_).source(), message);
  }

  const toml::node* take(const char* key) {
    taken_.insert(key);
    const toml::node* inherited = outer_ != nullptr ? outer_->take(key) : nullptr;
    return own_.contains(key) ? own_.get(key) : inherited;
  }

  Result<> read(const char* key, std::string& value) {
    const toml::node* node = take(key);
    return node == nullptr ? Result<>() : text_of(*node, value);
  }

  Result<> read(const char* key, bool& value) {
    const toml::node* node = take(key);
    if (node != nullptr && !node->is_boolean())
      return at(key, "expected true or false");
    value = node != nullptr && node->as_boolean()->get();
    return {};
  }

  Result<> read(const char* key, Words& values) {
    const toml::node* node = take(key);
    if (node == nullptr)
      return {};
    if (!node->is_array())
      return at(key, fmt::format("'{}' is a list, as in [\"a\", \"b\"]", key));
    for (const toml::node& item : *node->as_array())
      RAVEL_TRY(text_of(item, values.emplace_back()));
    return {};
  }

  Result<> read_one_or_more(const char* key, Words& values) {
    const toml::node* node = take(key);
    return node != nullptr && !node->is_array() ? text_of(*node, values.emplace_back()) : read(key, values);
  }

  Result<> read(const char* key, std::vector<Path>& paths) {
    Words names;
    RAVEL_TRY(read_one_or_more(key, names));
    for (const std::string& name : names)
      paths.push_back(file_.parent_path() / name);
    return {};
  }

  template <class Order>
  Result<> read(const char* key, std::map<std::string, std::string, Order>& values) {
    const toml::node* node = take(key);
    if (node == nullptr)
      return {};
    if (!node->is_table())
      return at(key, fmt::format("'{}' is a table, as in {{ isel = \"global\" }}", key));
    for (const auto& [name, value] : *node->as_table()) {
      std::string& text = values[std::string(name.str())];
      if (value.is_integer())
        text = std::to_string(value.as_integer()->get());
      else
        RAVEL_TRY(text_of(value, text));
    }
    return {};
  }

  /// Reads a list of names, looks each up with `find`, and passes the result to `add`.
  Result<> read_names(const char* key, std::string_view complaint, const auto& find, const auto& add) {
    Words words;
    RAVEL_TRY(read(key, words));
    for (const std::string& word : words) {
      const auto found = find(word);
      if (!found)
        return at(key, fmt::format("'{}' is not {}", word, complaint));
      add(*found);
    }
    return {};
  }

  Result<> read(const char* key, ir::ShapeSet& shapes) {
    return read_names(key, "a shape; docs/generators.md lists them", ir::find_shape,
                      [&](ir::Shape shape) { shapes.insert(shape); });
  }

  Result<> require(std::initializer_list<const char*> keys) {
    for (const char* key : keys)
      if (take(key) == nullptr)
        return at(key, fmt::format("the issue needs '{}'", key));
    return {};
  }

  Result<> refuse_others() const {
    for (const auto& [key, value] : own_)
      if (!taken_.contains(std::string(key.str())))
        return error_at(file_, value.source(),
                        fmt::format("unknown key '{}'; an issue has {}", key.str(),
                                    join(Words(taken_.begin(), taken_.end()), ", ")));
    return {};
  }

  Result<> text_of(const toml::node& node, std::string& value) const {
    if (!node.is_string())
      return error_at(file_, node.source(), "expected text in quotes");
    value = node.as_string()->get();
    return {};
  }

private:
  const Path& file_;
  const toml::table& own_;
  Keys* outer_;
  std::set<std::string> taken_;
};

Result<> read_pattern(Keys& keys, Pattern& pattern) {
  RAVEL_TRY(keys.read("oracles", pattern.oracles));
  RAVEL_TRY(keys.read_names("kinds", "a kind; docs/known-issues.md lists them", oracles::find_kind,
                            [&](oracles::Kind kind) { pattern.kinds.push_back(kind); }));
  RAVEL_TRY(keys.read_one_or_more("blame", pattern.blame));
  RAVEL_TRY(keys.read("message", pattern.message));
  RAVEL_TRY(keys.read("detail", pattern.detail));
  return keys.read("settings", pattern.settings);
}

Result<> read_fixed_in(Keys& keys, Symptom& symptom) {
  std::string text;
  RAVEL_TRY(keys.read("fixed_in", text));
  if (text.empty())
    return {};
  const Words words = split(text, ' ');
  if (words.size() != 2 || words[1].find_first_not_of("0123456789.") != std::string::npos)
    return keys.at("fixed_in", "'fixed_in' is a project and a number, as in \"LLVM 23.1\"");
  symptom.fixed_in = {words[0], words[1]};
  return {};
}

Result<Symptom> read_symptom(Keys& keys) {
  Symptom symptom;
  RAVEL_TRY(read_pattern(keys, symptom.pattern));
  RAVEL_TRY(keys.read("project", symptom.project));
  RAVEL_TRY(keys.read("shapes", symptom.traits.shapes));
  RAVEL_TRY(keys.read_names("ops", "an op; docs/case-format.md lists them", ir::find_op,
                            [&](ir::Op op) { symptom.traits.ops.insert(op); }));
  const toml::node* cure = keys.take("cure");
  RAVEL_TRY(cure != nullptr && cure->is_table() ? keys.read("cure", symptom.cure_settings)
                                                : keys.read("cure", symptom.cure));
  RAVEL_TRY(keys.read("by_message", symptom.by_message));
  RAVEL_TRY(keys.read("reproducer", symptom.reproducers));
  RAVEL_TRY(keys.read("twin", symptom.twins));
  Words accepted;
  RAVEL_TRY(keys.read("accepted", accepted));
  symptom.accepted.insert(accepted.begin(), accepted.end());
  RAVEL_TRY(read_fixed_in(keys, symptom));
  RAVEL_TRY(keys.read("avoid", symptom.avoid));
  RAVEL_TRY(keys.read("cure_first", symptom.cure_first));
  return symptom;
}

Result<> check_complete(Keys& keys, const Symptom& symptom) {
  RAVEL_TRY(keys.require({"oracles", "kinds", "blame", "reproducer"}));
  if (symptom.by_message &&
      (symptom.pattern.message.empty() || std::ranges::count(symptom.pattern.kinds, oracles::Kind::WrongResult) != 0))
    return keys.at("by_message",
                   "'by_message' needs a 'message', and that of a wrong result says nothing of its cause");
  return {};
}

/// Format 1 matched by a signature, whose last part, if it has three, is the message without its numbers and names.
void migrate_signature(std::string_view signature, Pattern& pattern) {
  if (const size_t last = signature.rfind(": "); pattern.message.empty() && last != signature.find(": "))
    pattern.message = signature.substr(last + 2);
}

Result<> read_tests(Keys& keys, Expectation& expectation) {
  const toml::array* tests = keys.take("tests")->as_array();
  if (tests == nullptr)
    return keys.at("tests", "'tests' is a list, as in [\"a\", \"b\"]");
  for (const toml::node& item : *tests) {
    const toml::array* pair = item.as_array();
    const bool has_output = pair != nullptr && pair->size() == 2;
    std::string test;
    RAVEL_TRY(keys.text_of(has_output ? pair->front() : item, test));
    std::string& output = expectation.tests[test];
    RAVEL_TRY(has_output ? keys.text_of(pair->back(), output) : Result<>());
  }
  return {};
}

Result<> read_symptoms(Keys& keys, const Path& file, KnownIssue& issue) {
  const toml::array* tables = keys.take("symptom")->as_array();
  if (tables == nullptr || (!tables->empty() && !tables->is_array_of_tables()))
    return keys.at("symptom", "expected [[issue.symptom]]");
  for (const toml::node& table : *tables) {
    Keys inner(file, *table.as_table(), &keys);
    RAVEL_LET(symptom, read_symptom(inner));
    RAVEL_TRY(inner.refuse_others());
    RAVEL_TRY(check_complete(inner, symptom));
    issue.symptoms.push_back(std::move(symptom));
  }
  return {};
}

Result<> read_entry(const toml::table& table, const Path& file, KnownList& list) {
  Keys keys(file, table);
  KnownIssue issue{.lines = {table.source().begin.line, last_line_of(table)}};
  std::string signature;
  for (const auto& [key, place] : {std::pair("id", &issue.id),
                                   {"summary", &issue.summary},
                                   {"versions", &issue.versions},
                                   {"upstream", &issue.upstream},
                                   {"signature", &signature}})
    RAVEL_TRY(keys.read(key, *place));
  RAVEL_TRY(keys.read("about", issue.about));
  RAVEL_LET(own, read_symptom(keys));
  const bool has_tests = keys.take("tests") != nullptr;
  const bool has_symptoms = keys.take("symptom") != nullptr;
  RAVEL_TRY(keys.refuse_others());
  RAVEL_TRY(keys.require({"id", "summary", "versions"}));
  RAVEL_TRY(has_symptoms ? Result<>() : keys.require({"oracles", "kinds", "blame"}));
  if (issue.id.empty())
    return keys.at("id", "the id is empty");
  if (list.has(issue.id))
    return error("{}:{}: the id '{}' is already taken", file.string(), issue.lines.first, issue.id);

  Expectation expectation{issue.id, issue.summary, issue.versions, own.pattern, signature, {}, issue.lines};
  RAVEL_TRY(has_tests ? read_tests(keys, expectation) : Result<>());
  if (!expectation.tests.empty()) {
    list.expectations.push_back(std::move(expectation));
    return {};
  }
  RAVEL_TRY(has_symptoms ? read_symptoms(keys, file, issue) : check_complete(keys, own));
  if (!has_symptoms)
    migrate_signature(signature, issue.symptoms.emplace_back(std::move(own)).pattern);
  list.issues.push_back(std::move(issue));
  return {};
}

} // namespace

Result<KnownList> read_known_list(const Path& file) {
  RAVEL_LET(text, read_file(file));
  return parse_known_list(text, file);
}

Result<KnownList> parse_known_list(std::string_view text, const Path& file) {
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

  KnownList list;
  for (const auto& [key, value] : root) {
    if (key == "format")
      continue;
    if (key != "issue" || !value.is_array_of_tables())
      return error("{}:{}: expected [[issue]], not '{}'", file.string(), key.source().begin.line, key.str());
    for (const toml::node& entry : *value.as_array())
      RAVEL_TRY(read_entry(*entry.as_table(), file, list));
  }
  return list;
}

} // namespace ravel::triage
