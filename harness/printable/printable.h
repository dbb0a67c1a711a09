#pragma once

#include <string>
#include <string_view>

namespace ravel::harness {

/// Text from a tool or a file, made fit for a terminal or a report. Bytes that are not UTF-8 become U+FFFD, and each
/// control character but the tab and the newline becomes a blank.
std::string printable(std::string_view text);

} // namespace ravel::harness
