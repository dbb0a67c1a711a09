#pragma once

#include "support/files.h"

#include <toml++/toml.h>

namespace ravel::triage {

/// An error that names the file, line and column.
std::unexpected<Error> error_at(const Path& file, const toml::source_region& place, std::string_view message);

Result<toml::table> parse_toml(std::string_view text, const Path& file);
Result<toml::table> read_toml(const Path& file);

} // namespace ravel::triage
