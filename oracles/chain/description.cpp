#include "oracles/chain/description.h"

#include "ir/parse_features.h"
#include "oracles/chain/placeholders.h"
#include "oracles/chain/table_reader.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::chain {
namespace {

using Forms = std::span<const std::shared_ptr<const oracles::FormInfo>>;

constexpr int64_t target_format_version = 1;
constexpr int max_exit_status = 255;
constexpr int64_t max_weight = 1000;
/// The names of Ravel's own stages, which come before the steps.
constexpr std::string_view own_stage_names[] = {"resume", "structured", "spirv", "llvm"};

/// The position of the item with this name. The error lists the names that there are.
template <class Items, class Name>
Result<size_t> find_named(const TableReader& table, std::string_view key, std::string_view what,
                          const std::string& wanted, const Items& items, Name name_of) {
  std::vector<std::string> names;
  for (const auto& item : items) {
    if (std::invoke(name_of, item) == wanted)
      return names.size();
    names.push_back(std::invoke(name_of, item));
  }
  return table.mistake(
      key, fmt::format("no {} is called '{}'; there are {}", what, wanted, names.empty() ? "none" : join(names, ", ")));
}

Result<Tool> read_tool(const TableReader& table, const Chain& chain) {
  RAVEL_LET(name, table.name("name"));
  if (std::ranges::count(chain.tools, name, &Tool::name) != 0 || name == "fuzzer" ||
      std::ranges::count(oracles::common_tools(), name, &oracles::ToolSpec::name) != 0)
    return table.mistake("name", fmt::format("another tool is called '{}'", name));
  RAVEL_LET(project, table.text("project", name));
  RAVEL_LET(program, table.text("program", name));
  if (program.contains('/'))
    program = (chain.folder / program).lexically_normal();
  if (table.has("version") == table.has("version_arguments"))
    return table.mistake("version", "[[tool]] needs either 'version' or 'version_arguments'");
  RAVEL_LET(version, table.text("version", ""));
  RAVEL_LET(arguments, table.texts("version_arguments"));
  RAVEL_LET(get, table.text("get", ""));
  RAVEL_LET(statuses, table.numbers("unsupported_statuses", max_exit_status));
  RAVEL_LET(messages, table.texts("unsupported_messages"));
  if (std::ranges::any_of(messages, [](const std::string& message) { return trim(message).empty(); }))
    return table.mistake("unsupported_messages", "an empty message would make every failure a skip");
  return Tool{name, project, program, version, arguments, get, statuses, messages};
}

Result<Step> read_step(const TableReader& table, const Chain& chain, const Route& route, bool is_last) {
  RAVEL_LET(words, table.texts("command"));
  if (words.empty())
    return table.mistake("command", R"([[route.step]] needs a command, as in ["tool", "{input}", "{output}"])");
  RAVEL_LET(tool, find_named(table, "command", "[[tool]]", words[0], chain.tools, &Tool::name));
  words.erase(words.begin());

  const bool is_runner = is_last && route.judged == Judged::ByRunner;
  std::vector<std::string> known = chain.form->placeholders;
  known.insert(known.end(), common_placeholders.begin(), common_placeholders.end());
  if (is_runner)
    known.insert(known.end(), runner_placeholders.begin(), runner_placeholders.end());
  for (const std::string& word : words)
    for (const std::string& used : placeholders_in(word))
      RAVEL_TRY(find_named(table, "command", "placeholder of this step", used, known, std::identity()));

  RAVEL_LET(name, table.name("name", chain.tools[tool].name));
  if (std::ranges::count(route.steps, name, &Step::name) != 0 || std::ranges::count(own_stage_names, name) != 0)
    return table.mistake("name", fmt::format("another stage is called '{}'; give this step a 'name' of its own", name));
  const std::string own(extension(chain.form->format).substr(1));
  const bool gives_own = is_last && route.judged == Judged::ByEvaluator;
  RAVEL_LET(gives, table.name("gives", gives_own ? own : "txt"));
  if (gives_own && gives != own)
    return table.mistake(
        "gives",
        fmt::format("the evaluator needs the last step to give '{}'; or say judge = \"runner\" or \"crashes\"", own));
  if (is_runner && gives == own)
    return table.mistake("gives", "a runner gives numbers as text, and no program");
  return Step{name, tool, words, '.' + gives};
}

Result<Route> read_route(const TableReader& table, const Chain& chain) {
  RAVEL_LET(name, table.name("name", "only"));
  if (std::ranges::count(chain.routes, name, &Route::name) != 0)
    return table.mistake("name", "each [[route]] needs a 'name' of its own");
  RAVEL_LET(weight, table.number("weight", max_weight, 1));
  RAVEL_LET(judge, table.text("judge"));
  RAVEL_LET(judged, find_named(table, "judge", "judge", judge,
                               std::array<std::string, 3>{"evaluator", "runner", "crashes"}, std::identity()));
  Route route{name, static_cast<uint32_t>(weight), static_cast<Judged>(judged)};
  RAVEL_LET(steps, table.tables("step", "[[route.step]]", {"name", "command", "gives"}));
  for (const TableReader& entry : steps) {
    RAVEL_LET(step, read_step(entry, chain, route, &entry == &steps.back()));
    route.steps.push_back(std::move(step));
  }
  return route;
}

Result<Description> read_chain(const TableReader& root, const Path& folder, Forms forms) {
  RAVEL_LET(name, root.name("name"));
  RAVEL_LET(summary, root.text("summary", "the commands of a target file"));
  RAVEL_LET(takes, root.text("takes"));
  RAVEL_LET(form, find_named(root, "takes", "form in this build of Ravel", takes, forms, &oracles::FormInfo::name));
  Chain chain{.name = name, .summary = summary, .form = forms[form], .folder = folder};
  RAVEL_LET(names, root.texts("features"));
  const auto features = ir::parse_features(names);
  if (!features)
    return root.mistake("features", features.error().message);
  chain.features = *features;
  RAVEL_LET(cures, root.texts("cures"));
  for (const std::string& wanted : cures) {
    RAVEL_LET(cure, find_named(root, "cures", "cure", wanted, chain.form->cures, &oracles::Cure::name));
    chain.cures.push_back(chain.form->cures[cure]);
  }
  RAVEL_LET(tools, root.tables("tool", "[[tool]]",
                               {"name", "project", "program", "version", "version_arguments", "get",
                                "unsupported_statuses", "unsupported_messages"}));
  for (const TableReader& entry : tools) {
    RAVEL_LET(tool, read_tool(entry, chain));
    chain.tools.push_back(std::move(tool));
  }
  RAVEL_LET(routes, root.tables("route", "[[route]]", {"name", "weight", "judge", "step"}));
  for (const TableReader& entry : routes) {
    RAVEL_LET(route, read_route(entry, chain));
    chain.routes.push_back(std::move(route));
  }
  return chain;
}

Result<Description> read_plugin(const TableReader& root, const Path& folder) {
  RAVEL_LET(name, root.name("name"));
  RAVEL_LET(version, root.text("version"));
  RAVEL_LET(written, root.text("plugin"));
  const Path library = (folder / written).lexically_normal();
  if (std::error_code absent; !is_regular_file(library, absent))
    return root.mistake("plugin", fmt::format("{}: no such file", library.string()));
  RAVEL_LET(passes, root.texts("passes"));
  const auto is_one_pass = [](const std::string& pass) {
    return !pass.empty() && pass.find_first_of(" ,()") == std::string::npos;
  };
  if (passes.empty() || !std::ranges::all_of(passes, is_one_pass))
    return root.mistake("passes", R"('passes' takes the names of the plugin's passes, as in ["one", "two"])");
  return oracles::Plugin{name, version, library, passes};
}

} // namespace

bool Step::mentions(std::string_view placeholder) const {
  return std::ranges::any_of(
      arguments, [&](const std::string& word) { return std::ranges::count(placeholders_in(word), placeholder) != 0; });
}

Result<Description> read_description(std::string_view text, const Path& file, Forms forms) {
  RAVEL_LET(table, triage::parse_toml(text, file));
  if (const int64_t format = table["format"].value_or(target_format_version); format > target_format_version)
    return error("{}: the file is in format {}, newer than this Ravel's {}; upgrade Ravel", file.string(), format,
                 target_format_version);
  const bool is_plugin = table.contains("plugin");
  RAVEL_LET(root, is_plugin ? TableReader::open(file, table, "a plugin's file",
                                                {"format", "name", "version", "plugin", "passes"})
                            : TableReader::open(file, table, "a target file",
                                                {"format", "name", "summary", "takes", "features", "cures", "tool",
                                                 "route", "plugin"}));
  RAVEL_TRY(root.number("format", target_format_version, target_format_version));
  const Path folder = absolute(file).parent_path();
  return is_plugin ? read_plugin(root, folder) : read_chain(root, folder, forms);
}

} // namespace ravel::chain
