#pragma once

// A reproducer holds its command as `RUN:` lines, in the notation of LLVM's test runner: `%s` is the file, `%t` starts
// the name of a temporary file, and `%%` is a percent sign.

#include "oracles/reproducer.h"

namespace ravel::oracles {

/// What starts a comment in a file of that format.
std::string_view comment_mark(Format format);
/// Each line of the text as a comment. With a tag, `lines_tagged` gives the text back.
std::string as_comments(std::string_view text, Format format, std::string_view tag = {});
/// A user's text without its lines of comment, which may hold another script.
std::string without_comments(std::string_view text, Format format);
/// The piece of a script that prints the comments with a tag.
std::string lines_tagged(Format format, std::string_view tag);

/// Words as a piece of a script. The first names a program, and loses its folder.
std::string tool_line(std::vector<std::string> words);
/// Escapes shell text so that a script leaves it as it is.
std::string literal(std::string_view text);
/// The lines as one shell command for a file called `repro`, with that format's extension.
std::string as_command(std::span<const std::string> lines, Format format);

/// A file that starts with its script.
Reproducer scripted(Format format, std::span<const std::string> lines, std::string_view body);

/// Runs a command beside a reproducer's file, with its tools. The result is absent if one of those tools is missing.
std::optional<CommandRun> run_beside(const Reproducer& reproducer, const std::string& command);

/// The first reproducer whose command fails here. If none does, or there is no time to find out, it is simply the first
/// choice.
Reproducer first_that_fails(std::vector<Reproducer> choices, const Circumstances& circumstances);

/// The prefix that limits the time of a tool which may be the one to hang.
inline std::string_view patience(const Outcome& failure) { return failure.timed_out ? "timeout 20 " : ""; }
/// Whether the compiler's output has to run for the failure to show. If no failure is known, it has to run too.
inline bool shows_in_running(const Outcome& failure) {
  return !failure.is_fault() || (failure.kind != Kind::Crash && failure.kind != Kind::InvalidOutput &&
                                 failure.kind != Kind::VerdictMismatch && !failure.timed_out);
}

} // namespace ravel::oracles
