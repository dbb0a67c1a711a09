#include "oracles/amdgpu/evidence/assembly.h"

#include "support/files.h"
#include "support/text.h"

#include <regex>

namespace ravel::amdgpu {
namespace {

/// A longer pattern says little, and a change that fixes nothing would break it.
constexpr size_t max_pattern_lines = 6;
/// A single instruction is seldom wrong by itself.
constexpr size_t min_pattern_lines = 2;

/// How many lines on each side of a site count as near it.
constexpr size_t nearby_lines = 10;

bool is_label(std::string_view line) { return line.ends_with(':'); }

/// The line with FileCheck's patterns in place of the numbers of registers and labels.
std::string any_registers(const std::string& line) {
  static const std::regex single(R"(\b([sva])\d+\b)");
  static const std::regex range(R"(\b([sva])\[\d+:\d+\])");
  static const std::regex label(R"(\.LBB\d+_\d+)");
  return std::regex_replace(
      std::regex_replace(std::regex_replace(line, single, "$1{{[0-9]+}}"), range, R"($1{{\[[0-9:]+\]}})"), label,
      ".LBB{{[0-9_]+}}");
}

std::vector<std::string> spelt(std::string_view code, bool exactly) {
  std::vector<std::string> lines = split(code, '\n');
  if (!exactly)
    std::ranges::transform(lines, lines.begin(), any_registers);
  return lines;
}

std::optional<size_t> line_of(std::span<const std::string> lines, const Site& site) {
  size_t skipped = 0;
  for (auto line = std::ranges::find(lines, site.function + ':'); line != lines.end(); ++line)
    if (!is_label(*line) && skipped++ == site.position)
      return line - lines.begin();
  return std::nullopt;
}

/// Whether any of `count` lines, from `first` on, is near a site.
bool is_near(std::span<const size_t> site_lines, size_t first, size_t count) {
  return std::ranges::any_of(
      site_lines, [&](size_t line) { return first <= line + nearby_lines && line < first + count + nearby_lines; });
}

std::vector<size_t> lines_of(std::span<const std::string> lines, std::span<const Site> sites) {
  std::vector<size_t> found;
  for (const Site& site : sites)
    if (const auto line = line_of(lines, site))
      found.push_back(*line);
  return found;
}

struct Window {
  size_t first = 0;
  size_t count = 0;
};

/// The shortest run of lines round a line that is in none of the other listings. It stays within the line's function.
std::optional<Window> telling_window(std::span<const std::string> lines, size_t line,
                                     std::span<const std::vector<std::string>> others) {
  const auto starts_function = [](const std::string& text) { return is_label(text) && !text.starts_with('.'); };
  for (size_t count = min_pattern_lines; count <= max_pattern_lines; ++count)
    for (size_t first = line - std::min(line, count - 1); first <= line && first + count <= lines.size(); ++first) {
      const auto run = lines.subspan(first, count);
      const auto has_run = [&](const std::vector<std::string>& other) {
        return !std::ranges::search(other, run).empty();
      };
      if (std::ranges::none_of(run, starts_function) && std::ranges::none_of(others, has_run))
        return Window{first, count};
    }
  return std::nullopt;
}

std::string checks_for(const std::string& function, std::span<const std::string> plain,
                       std::span<const std::string> patterns) {
  std::string text = "; This sequence is a fingerprint of the wrong code, and no right code that was tried has it:\n";
  for (const std::string& line : plain)
    text += fmt::format(";   {}\n", line);
  return text +
         fmt::format("; CHECK-LABEL: {{{{^}}}}{}:\n; CHECK-NOT: {}\n", function, join(patterns, "{{[[:space:]]+}}"));
}

} // namespace

std::string code_lines(std::string_view assembly) {
  std::string code;
  bool in_code = false;
  for (const std::string& whole : split(assembly, '\n')) {
    const std::string_view line = trim(std::string_view(whole).substr(0, whole.find(';')));
    if (line.starts_with(".type") || line.starts_with(".section") || line.starts_with(".Lfunc_end"))
      in_code = line.ends_with("@function");
    else if (in_code && is_label(line) && !line.contains("$local"))
      code += fmt::format("{}\n", line);
    else if (in_code && !line.empty() && !line.starts_with('.') && !is_label(line))
      code += fmt::format("  {}\n", line);
  }
  return code;
}

std::string unified_diff(std::string_view before, std::string_view after, uint32_t context) {
  const auto folder = TemporaryFolder::create();
  if (!folder || !write_file(folder->path() / "before", before))
    return {};
  const auto finished =
      run_command({{"diff", fmt::format("-U{}", context), folder->path() / "before", "-"}, std::string(after)});
  const size_t hunks = finished ? finished->output.find("\n@@") : std::string::npos;
  return hunks == std::string::npos ? "" : finished->output.substr(hunks + 1);
}

std::string code_round(std::string_view code, std::span<const Site> sites) {
  const std::vector<std::string> lines = split(code, '\n');
  const std::vector<size_t> places = lines_of(lines, sites);
  std::string text;
  for (size_t n = 0; n < lines.size(); ++n)
    if (is_near(places, n, 1))
      text += fmt::format("{}{}\n", n == places[0] ? "=> " : is_label(lines[n]) ? "" : "   ", lines[n]);
    else if (!text.ends_with("...\n"))
      text += "...\n";
  return text;
}

std::string hunks_round(std::string_view changes, std::string_view code, std::span<const Site> sites) {
  const std::vector<size_t> places = lines_of(split(code, '\n'), sites);
  std::string kept;
  while (!changes.empty()) {
    // A hunk starts as in `@@ -12,7 +12,9 @@`.
    const std::string_view hunk = changes.substr(0, std::min(changes.find("\n@@"), changes.size() - 1) + 1);
    changes.remove_prefix(hunk.size());
    const std::vector<std::string> range = split(hunk.substr(4, hunk.find(" +") - 4), ',');
    if (is_near(places, parse_unsigned(range.front()).value_or(0),
                range.size() == 2 ? parse_unsigned(range[1]).value_or(0) : 1))
      kept += hunk;
  }
  return kept;
}

size_t distance(std::string_view code, std::string_view other) {
  const auto changed_lines = [&](bool exactly) {
    const std::string changes =
        unified_diff(join(spelt(code, exactly), "\n") + '\n', join(spelt(other, exactly), "\n") + '\n', 0);
    return std::ranges::count_if(split(changes, '\n'), [](const std::string& line) { return !line.starts_with('@'); });
  };
  return (4 * changed_lines(false)) + changed_lines(true);
}

std::string rejecting_checks(std::string_view code, std::span<const Site> sites, std::span<const std::string> right) {
  const std::vector<std::string> plain = spelt(code, true);
  for (const bool exactly : {false, true}) {
    // With no right listing to compare it with, only the very same code is known to be wrong.
    if (!exactly && right.empty())
      continue;
    const std::vector<std::string> patterns = spelt(code, exactly);
    std::vector<std::vector<std::string>> others;
    for (const std::string& listing : right)
      others.push_back(spelt(listing, exactly));
    for (const Site& site : sites)
      if (const auto window =
              line_of(plain, site).and_then([&](size_t line) { return telling_window(patterns, line, others); }))
        return checks_for(site.function, std::span(plain).subspan(window->first, window->count),
                          std::span(patterns).subspan(window->first, window->count));
  }
  return {};
}

} // namespace ravel::amdgpu
