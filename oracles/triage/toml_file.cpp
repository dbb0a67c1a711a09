#include "oracles/triage/toml_file.h"

namespace ravel::triage {

std::unexpected<Error> error_at(const Path& file, const toml::source_region& place, std::string_view message) {
  return error("{}:{}:{}: {}", file.string(), place.begin.line, place.begin.column, message);
}

Result<toml::table> read_toml(const Path& file) {
  RAVEL_LET(text, read_file(file));
  return parse_toml(text, file);
}

Result<toml::table> parse_toml(std::string_view text, const Path& file) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& fault) {
    return error_at(file, fault.source(), fault.description());
  }
}

} // namespace ravel::triage
