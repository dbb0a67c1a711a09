#include "harness/commands/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

namespace ravel::harness {
namespace {

using oracles::Verdict;

constexpr double terminal_interval = 0.2;
constexpr double log_interval = 10;

} // namespace

StatusLine::StatusLine()
    : terminal_(isatty(STDERR_FILENO) != 0), next_(wall_seconds() + (terminal_ ? 0 : log_interval)) {}

bool StatusLine::due() const { return wall_seconds() >= next_; }

void StatusLine::show(std::string_view status) {
  if (!due())
    return;
  next_ = wall_seconds() + (terminal_ ? terminal_interval : log_interval);
  if (!terminal_)
    return note(status);
  // The status is cut to the terminal's width, since a line that wrapped could not be rewritten.
  winsize size{};
  const size_t columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
  fmt::print(stderr, "\r\x1b[K{}", status.substr(0, columns - 1));
  showing_ = true;
}

void StatusLine::note(std::string_view line) {
  clear();
  fmt::print(stderr, "{}\n", printable(line));
}

void StatusLine::clear() {
  if (std::exchange(showing_, false))
    std::fputs("\r\x1b[K", stderr);
}

std::string table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths(rows.front().size());
  for (const auto& row : rows)
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  std::string text;
  for (const auto& row : rows)
    for (size_t column = 0; column < row.size(); ++column)
      text += column + 1 == row.size() ? row[column] + "\n" : fmt::format("{:{}}  ", row[column], widths[column]);
  return printable(text);
}

std::string indented(std::string_view text) {
  std::string result;
  for (char c : printable(text.substr(0, text.find_last_not_of('\n') + 1)))
    result += result.empty() || result.ends_with('\n') ? std::string("  ") + c : std::string(1, c);
  return result.empty() ? result : result + "\n";
}

std::string describe(const oracles::Outcome& outcome) {
  std::string text(name(outcome.verdict));
  if (outcome.failed() || outcome.verdict == Verdict::Internal)
    text += fmt::format(" ({}) in {}{}", name(outcome.kind), outcome.exact_blame ? "" : "the stage ", outcome.blame);
  return printable(outcome.message.empty() ? text : text + ": " + outcome.message);
}

std::string novelty(const Finding& finding) {
  std::string text = finding.internal() ? "internal" : finding.is_new() ? "new" : "known";
  if (finding.on_baseline == OnBaseline::Passes)
    text = "regressed";
  if (finding.on_baseline == OnBaseline::FailsAlike)
    text += ", already there";
  return finding.flaky ? text + ", flaky" : text;
}

} // namespace ravel::harness
