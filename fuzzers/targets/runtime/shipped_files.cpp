#include "fuzzers/targets/runtime/shipped_files.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

// The table's texts carry their lengths, since counting them would exceed the compiler's limit on constant evaluation.
using std::string_view_literals::operator""sv;

struct ShippedFile {
  std::string_view path;
  std::string_view text;
};
constexpr ShippedFile shipped_files[] = {
#include "shipped_files.inc"
};

} // namespace

Result<std::string> read_shipped(const Path& path) {
  const auto* file = std::ranges::find(shipped_files, path.string(), &ShippedFile::path);
  if (file == std::end(shipped_files))
    return error("{} is not compiled in", path.string());
  return std::string(file->text);
}

} // namespace ravel::fuzzers
