#include "fuzzers/targets/inputs/failure_log.h"

#include "fuzzers/targets/inputs/crash_state.h"
#include "oracles/triage/outcome_json.h"
#include "support/text.h"

#include <algorithm>
#include <map>

namespace ravel::fuzzers {
namespace {

using oracles::Kind;
using oracles::Outcome;

constexpr std::string_view outcome_begins = "---- ravel outcome ----";
constexpr std::string_view case_begins = "---- ravel case ----";
constexpr std::string_view section_ends = "---- end ----";
/// The keys that are logged: those of an outcome's JSON, with `stage` for a blame that is not exact.
constexpr const char* logged_keys[] = {"verdict", "kind", "blame", "stage", "lane", "message", "detail", "facts"};

std::optional<std::string> section(std::string_view log, std::string_view begins) {
  const size_t start = log.rfind(begins);
  const size_t end = log.find(section_ends, start);
  if (end == std::string_view::npos)
    return std::nullopt;
  const size_t margin = start - (log.rfind('\n', start) + 1);
  std::string text;
  for (size_t line = log.find('\n', start) + 1, next = 0; line != 0 && (next = log.find('\n', line)) < end;
       line = next + 1)
    text.append(log.substr(line, next - line).substr(std::min(margin, next - line))).push_back('\n');
  return text;
}

/// Shortens a sanitizer's summary line to the kind of error and the function.
std::string summary_of(std::string_view log) {
  constexpr std::string_view marker = "SUMMARY: ";
  const size_t start = log.rfind(marker);
  if (start == std::string_view::npos)
    return {};
  const std::string line = first_line(log.substr(start + marker.size()));
  const std::vector<std::string> words = split(line, ' ');
  const size_t in = line.find(" in ");
  const std::string function = in == std::string::npos ? "" : line.substr(in, line.find_first_of("(<", in) - in);
  return words.size() < 2 ? line : fmt::format("{} {}{}", words[0], words[1], function);
}

Outcome crash_of(Finished finished) {
  // The target's own lines are removed, since they say less than what the compiler printed as it died.
  std::string& errors = finished.errors;
  if (const size_t start = errors.find(outcome_begins), end = errors.rfind(section_ends);
      start < end && end != std::string::npos)
    errors.erase(start, end + section_ends.size() - start);
  const bool was_keyed = erase_crash_state(errors);
  Outcome outcome = oracles::tool_failure(finished);
  const std::string summary = summary_of(finished.errors);
  if (finished.errors.contains("LeakSanitizer"))
    outcome = fail(Kind::Leak, "LeakSanitizer: a leak", finished.errors);
  // A sanitizer also sums up the trap or the abort with which a fatal error ends. That summary must not replace the
  // error's own message.
  else if (!summary.empty() && !was_keyed && !summary.contains("ABRT") && !outcome.timed_out)
    outcome.message = summary;
  return outcome;
}

} // namespace

std::string outcome_section(const Outcome& outcome) {
  // People read these lines too, so text stands without quotes, a line at a time.
  Json fields = outcome;
  if (!outcome.exact_blame)
    fields["stage"] = std::exchange(fields["blame"], "");
  std::string text = fmt::format("{}\n", outcome_begins);
  for (const char* key : logged_keys)
    if (const Json value = fields.value(key, Json()); !value.is_null() && value != false)
      for (const std::string& line : split(value.is_string() ? value.get<std::string>() : value.dump(), '\n'))
        text += fmt::format("{}: {}\n", key, line);
  return fmt::format("{}{}\n", text, section_ends);
}

std::string case_section(std::string_view case_text) {
  return fmt::format("{}\n{}{}\n", case_begins, case_text, section_ends);
}

std::optional<std::string> logged_case(std::string_view log) { return section(log, case_begins); }

Outcome logged_outcome(const Finished& finished) {
  if (finished.succeeded())
    return oracles::pass();
  std::map<std::string, std::string> fields;
  for (const std::string& line : split(section(finished.errors, outcome_begins).value_or(""), '\n')) {
    const size_t colon = line.find(':');
    std::string& field = fields[line.substr(0, colon)];
    field.append(field.empty() ? "" : "\n").append(trim(std::string_view(line).substr(colon + 1)));
  }
  // A crash is logged by a signal handler, which knows only where it is.
  Json whole = fields.contains("message") ? Json::object() : Json(crash_of(finished));
  for (const auto& [key, text] : fields)
    if (key != "kind" || fields.contains("message"))
      whole[key == "stage" ? "blame" : key] =
          key == "lane" || key == "facts" ? Json::parse(text, nullptr, false) : Json(text);
  whole["exact_blame"] = !fields.contains("stage");
  try {
    return whole.get<Outcome>();
  } catch (const std::exception&) {
    return crash_of(finished);
  }
}

} // namespace ravel::fuzzers
