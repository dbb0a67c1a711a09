#include "oracles/chain/target_files.h"

#include "oracles/chain/oracle.h"

#include <algorithm>
#include <set>

namespace ravel::chain {

using oracles::OracleInfo;

Result<std::vector<OracleInfo>> with_target_files(oracles::Registry registry, std::span<const std::string> files) {
  std::vector<OracleInfo> all(registry.begin(), registry.end());
  std::vector<std::shared_ptr<const oracles::FormInfo>> forms;
  for (const OracleInfo& info : registry)
    if (info.form)
      forms.push_back(info.form);

  std::vector<oracles::Plugin> plugins;
  std::vector<std::string> plugin_files;
  std::set<Path> seen;
  for (const std::string& file : files) {
    RAVEL_LET(text, read_file(file));
    const Path whole = std::filesystem::absolute(file).lexically_normal();
    if (!seen.insert(whole).second)
      continue;
    RAVEL_LET(description, read_description(text, file, forms));
    if (auto* plugin = std::get_if<oracles::Plugin>(&description)) {
      plugins.push_back(std::move(*plugin));
      plugin_files.push_back(whole);
      continue;
    }
    auto& chain = std::get<Chain>(description);
    // The name `test` is taken, since it stands for the command of `ravel reduce --test`.
    if (find_oracle(all, chain.name) || chain.name == "test")
      return error("{}: another oracle is called '{}'; give this one a 'name' of its own", file, chain.name);
    all.emplace_back(oracle_of(std::move(chain))).target_files = {whole};
  }
  if (plugins.empty())
    return all;
  const auto host = std::ranges::find_if(all, [](const OracleInfo& info) { return info.with_plugins != nullptr; });
  if (host == all.end())
    return error("{}: no oracle in this build of Ravel takes a plugin; see 'ravel oracles'", plugin_files[0]);
  *host = host->with_plugins(plugins);
  host->target_files = std::move(plugin_files);
  return all;
}

} // namespace ravel::chain
