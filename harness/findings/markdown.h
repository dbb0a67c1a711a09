#pragma once

#include <string>
#include <string_view>

namespace ravel::harness::markdown {

// Helpers that write Markdown, so that text from tools and files stays text and never becomes markup.

/// The text on one line, with all that Markdown or HTML would act on escaped. It is safe in a table's cell.
std::string text(std::string_view plain);
/// Paragraphs, one to a line, in which what stands between backticks is code. All else is escaped.
std::string prose(std::string_view plain);
/// A section that a reader has to open. Its contents are Markdown.
std::string folded(std::string_view title, std::string_view contents);
/// A fenced block that nothing within can close.
std::string block(std::string_view contents, std::string_view language = {});

} // namespace ravel::harness::markdown
