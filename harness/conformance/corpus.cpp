#include "harness/conformance/corpus.h"

#include "ir/parse.h"
#include "support/user_files.h"

#include <set>

namespace ravel::harness::conformance {

Result<std::vector<NamedCase>> read_cases(const Path& folder, std::string_view prefix) {
  RAVEL_LET(files, files_ending_in(folder, ".rvl"));
  std::set<std::string> names;
  std::vector<NamedCase> cases;
  for (const Path& file : files) {
    const std::string name = file.lexically_relative(folder).replace_extension().string();
    if (name.contains('@'))
      return error("{}: '@' ends a case's part of a test's name; rename the file", file.string());
    if (!names.insert(name).second)
      return error("{}: another file gives a case of the same name; rename one", file.string());
    RAVEL_LET(text, read_file(file));
    RAVEL_LET(subject, ir::parse_valid_case(text, file.string()));
    cases.push_back({std::string(prefix) + name, std::move(subject), file});
  }
  return cases;
}

} // namespace ravel::harness::conformance
