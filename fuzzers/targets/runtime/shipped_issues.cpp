#include "fuzzers/targets/runtime/shipped_issues.h"

#include "ir/parse.h"
#include "oracles/check.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

namespace ravel::fuzzers {
namespace {

struct ShippedFile {
  std::string_view path;
  std::string_view text;
};
constexpr ShippedFile shipped_files[] = {
#include "shipped_files.inc"
};

std::string_view shipped(std::string_view path) {
  const auto* file = std::ranges::find(shipped_files, path, &ShippedFile::path);
  RAVEL_ASSERT(file != std::end(shipped_files));
  return file->text;
}

/// Exit statuses that no library or sanitizer uses.
enum class Replay : uint8_t { Shows = 111, Gone = 112 };
constexpr unsigned replay_seconds = 20;

/// Nothing if the child died as the issue may: by a crash if it is one, and otherwise by an assertion.
std::optional<Replay> replay(const triage::KnownIssue& issue, const oracles::OracleInfo& info, ir::Case subject) {
  std::fflush(nullptr);
  const pid_t child = fork();
  RAVEL_ASSERT(child >= 0);
  if (child == 0) {
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    // A sanitizer's handlers would spend a second on a stack trace.
    for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGALRM})
      std::signal(number, SIG_DFL);
    alarm(replay_seconds);
    const ir::OracleChoice choice{info.name, with_fallbacks(subject.oracle->settings, info.settings)};
    const oracles::Request request{oracles::Input::from_case(std::move(subject)).value(), choice.settings};
    const bool shows = issue.has_symptom(choice, check(*info.open({}).value(), request));
    _exit(std::to_underlying(shows ? Replay::Shows : Replay::Gone));
  }
  int status = 0;
  waitpid(child, &status, 0);
  const auto answer = static_cast<Replay>(WIFEXITED(status) ? WEXITSTATUS(status) : 0);
  if (answer == Replay::Shows || answer == Replay::Gone)
    return answer;
  const bool asserted = WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT;
  return asserted || std::ranges::count(issue.kinds, oracles::Kind::Crash) != 0 ? std::nullopt
                                                                                : std::optional(Replay::Shows);
}

} // namespace

ShippedIssues::ShippedIssues(std::span<const oracles::OracleInfo> infos) {
  for (const oracles::SettingSpec& spec : infos[0].settings)
    if (spec.type == oracles::SettingSpec::Type::List)
      pass_list_ = spec.name;
  constexpr std::string_view list = "known-issues.toml";
  const auto issues = triage::parse_known_issues(shipped(list), list).value();
  for (const triage::KnownIssue& issue : issues) {
    if (!issue.tests.empty() || std::ranges::count(issue.oracles, infos[0].name) == 0)
      continue;
    const ir::Case subject = ir::parse_case(shipped(issue.reproducer.string())).value();
    const auto info = std::ranges::find(infos, subject.oracle->name, &oracles::OracleInfo::name);
    const std::optional<Replay> answer = info == infos.end() ? Replay::Shows : replay(issue, *info, subject);
    if (!answer) {
      fmt::print(stderr, "Leaving out the cases that may crash as {} does\n", issue.id);
      fatal_.push_back({issue, with_fallbacks(subject.oracle->settings, info->settings)});
    }
    // On other cases, one that was fatal may only fail.
    if (answer != Replay::Gone)
      survivable_.push_back(issue);
  }
}

bool ShippedIssues::may_crash(const ir::Case& subject) const {
  const ir::OracleChoice& choice = *subject.oracle;
  return std::ranges::any_of(fatal_, [&](const Fatal& fatal) {
    // A preset runs passes that it does not name.
    const auto passes = choice.settings.find(pass_list_);
    const auto named = [&](const std::string& pass) { return passes->second.contains(pass); };
    const bool runs_pass = passes == choice.settings.end() || std::ranges::any_of(fatal.issue.blame, named) ||
                           std::ranges::count(fatal.settings, *passes) != 0;
    return runs_pass && fatal.issue.concerns(choice) &&
           fatal.issue.traits.subset_of(triage::traits_of(subject, subject.oracle->settings));
  });
}

bool ShippedIssues::explain(const ir::Case& subject, const oracles::Outcome& outcome) const {
  const triage::Traits traits = triage::traits_of(subject, subject.oracle->settings);
  return std::ranges::any_of(survivable_, [&](const triage::KnownIssue& issue) {
    return issue.matches(*subject.oracle, outcome, traits, {});
  });
}

} // namespace ravel::fuzzers
