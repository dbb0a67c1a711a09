#include "harness/workers/job.h"

#include "ir/print.h"
#include "support/text.h"

namespace ravel::harness {

Result<const oracles::OracleInfo*> find_oracle(Registry registry, std::string_view name) {
  std::vector<std::string> names;
  for (const oracles::OracleInfo& info : registry) {
    if (info.name == name)
      return &info;
    names.push_back(info.name);
  }
  return error("no oracle is called '{}'; there are {}", name, join(names, ", "));
}

Specimen specimen_of(ir::Case subject) {
  subject.oracle.reset();
  subject.expected.clear();
  return {oracles::Format::Case, ir::print(subject), "<case>"};
}

} // namespace ravel::harness
