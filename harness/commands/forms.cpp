#include "harness/commands/forms.h"

#include <algorithm>

namespace ravel::harness {

bool is_reproducer(std::string_view form) { return form == "amber" || form == "reproducer"; }

Result<Selection> oracle_for_form(std::string_view form, const Loaded& loaded, const OracleOptions& options,
                                  Registry registry) {
  // The first of each is the default.
  static const std::map<std::string_view, std::vector<std::string>> makers{
      {"resume", {"structurizer"}}, {"structured", {"structurizer"}},
      {"bytecode", {"vm"}},         {"llvm", {"llvm-cfg", "amdgpu", "llvm-spirv", "llvm-coro"}},
      {"amdgpu", {"amdgpu"}},       {"spirv", {"spirv-opt", "spirv-val", "vulkan"}},
      {"amber", {"vulkan"}},        {"iree", {"iree"}}};
  Loaded chosen = loaded;
  if (const auto found = makers.find(form);
      found != makers.end() && !options.named() &&
      (!loaded.oracle || std::ranges::count(found->second, loaded.oracle->name) == 0))
    chosen.oracle = {found->second[0]};
  if (!chosen.oracle && !options.named())
    return error("--as takes {}; a reproducer or a pass also needs --oracle", form_names);
  RAVEL_LET(selections, select_for(chosen, options, registry));
  if (selections.size() != 1)
    return error("--as takes the form from one oracle, but {} are named", selections.size());
  return selections[0];
}

} // namespace ravel::harness
