#include "harness/commands/forms.h"

#include <algorithm>

namespace ravel::harness {

bool is_reproducer(std::string_view form) { return form == "amber" || form == "reproducer"; }

Result<Selection> oracle_for_form(std::string_view form, const Loaded& loaded, const OracleOptions& options,
                                  Registry registry) {
  const auto own = find_oracle(registry, loaded.oracle ? loaded.oracle->name : "");
  const bool own_emits = own && std::ranges::count((*own)->emits, form) != 0;
  Loaded chosen = loaded;
  for (const oracles::OracleInfo& info : registry)
    if (!options.overrules() && !own_emits && std::ranges::count(info.emits_by_default, form) != 0 &&
        (!own || *own != &info))
      chosen.oracle = {info.name};
  if (!chosen.oracle && !options.named())
    return error("--as takes {}; a reproducer or a pass also needs --oracle", form_names);
  RAVEL_LET(selections, select_for(chosen, options, registry));
  if (selections.size() != 1)
    return error("--as takes the form from one oracle, but {} are named", selections.size());
  return selections[0];
}

} // namespace ravel::harness
