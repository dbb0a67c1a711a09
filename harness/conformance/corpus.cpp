#include "harness/conformance/corpus.h"

#include "ir/parse.h"

#include <set>

namespace ravel::harness::conformance {

Result<std::vector<NamedCase>> read_cases(const Path& folder, std::string_view prefix) {
  std::set<Path> files;
  std::error_code status;
  for (std::filesystem::recursive_directory_iterator entry(folder, status), end; !status && entry != end;
       entry.increment(status))
    if (entry->path().extension() == ".rvl")
      files.insert(entry->path());
  if (status || files.empty())
    return error("{}: {}", folder.string(), status ? status.message() : "the folder has no .rvl file");

  std::vector<NamedCase> cases;
  for (const Path& file : files) {
    const std::string name = file.lexically_relative(folder).replace_extension().string();
    if (name.contains('@'))
      return error("{}: '@' ends a case's part of a test's name; rename the file", file.string());
    RAVEL_LET(text, read_file(file));
    RAVEL_LET(subject, ir::parse_valid_case(text, file.string()));
    cases.push_back({std::string(prefix) + name, std::move(subject), file});
  }
  return cases;
}

} // namespace ravel::harness::conformance
