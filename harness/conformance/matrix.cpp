#include "harness/conformance/matrix.h"

#include "ir/oracle_choice.h"
#include "oracles/triage/toml_file.h"

#include <algorithm>

namespace ravel::harness::conformance {
namespace {

Result<> read_key(Row& row, std::string_view key, const toml::node& value, Registry registry) {
  if (key == "oracle") {
    RAVEL_LET(choice, ir::parse_oracle_choice(value.value_or(std::string_view())));
    row.choice = std::move(choice);
    return check_choice(registry, row.choice);
  }
  if (key == "cases") {
    const toml::array* patterns = value.as_array();
    if (patterns == nullptr || !(patterns->empty() || patterns->is_homogeneous<std::string>()))
      return error("'cases' is a list of patterns, as in [\"loops/*\"]");
    row.cases.clear();
    for (const toml::node& pattern : *patterns)
      row.cases.push_back(pattern.as_string()->get());
    return {};
  }
  if (key != "graphs" && key != "yield_graphs")
    return error("unknown key '{}'; a row has oracle, cases, graphs and yield_graphs", key);
  const int64_t blocks = value.value_exact<int64_t>().value_or(-1);
  if (blocks < 0 || blocks > max_graph_blocks)
    return error("'{}' takes 0 to {} blocks", key, max_graph_blocks);
  (key == "graphs" ? row.graphs : row.yield_graphs) = static_cast<uint32_t>(blocks);
  return {};
}

} // namespace

Result<> check_choice(Registry registry, const ir::OracleChoice& choice) {
  RAVEL_LET(info, find_oracle(registry, choice.name));
  // An oracle that this build lacks has no list of settings. It is reported as missing later.
  return info->summary.empty() ? Result<>() : validate(choice, info->settings);
}

Result<std::vector<Row>> read_matrix(const Path& file, Registry registry) {
  RAVEL_LET(root, triage::read_toml(file));
  if (const int64_t format = root["format"].value_or(int64_t{0}); format != matrix_format_version)
    return format < matrix_format_version
               ? error("{}: a matrix starts with 'format = {}'", file.string(), matrix_format_version)
               : error("{}: the matrix is in format {}, newer than this Ravel's {}; upgrade Ravel", file.string(),
                       format, matrix_format_version);
  root.erase("format");

  std::vector<Row> rows;
  for (const auto& [name, tables] : root) {
    if (name != "row" || !tables.is_array_of_tables())
      return triage::error_at(file, name.source(), fmt::format("expected [[row]], not '{}'", name.str()));
    for (const toml::node& table : *tables.as_array()) {
      Row& row = rows.emplace_back();
      for (const auto& [key, value] : *table.as_table())
        if (const auto taken = read_key(row, key.str(), value, registry); !taken)
          return triage::error_at(file, key.source(), taken.error().message);
      if (row.choice.name.empty())
        return triage::error_at(file, table.source(), "the row needs 'oracle'");
    }
  }
  for (const oracles::OracleInfo& info : registry) {
    if (std::ranges::any_of(rows, [&](const Row& row) { return row.choice.name == info.name; }))
      continue;
    rows.push_back({{info.name}});
    // Each other route of a chain runs other commands, which the default says nothing of.
    if (const auto routes = std::ranges::find(info.settings, "route", &oracles::SettingSpec::name);
        routes != info.settings.end())
      for (const std::string& route : routes->values)
        if (route != routes->fallback)
          rows.push_back({{info.name, {{routes->name, route}}}});
  }
  return rows;
}

} // namespace ravel::harness::conformance
