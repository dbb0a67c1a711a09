#include "harness/workers/serve.h"

#include "fuzzers/targets/inputs/codec.h"
#include "harness/printable/printable.h"
#include "harness/workers/channel.h"
#include "harness/workers/fuzzer_binary.h"
#include "harness/workers/plan_tasks.h"
#include "ir/print.h"
#include "oracles/activity.h"
#include "oracles/cured_check.h"
#include "support/text.h"

#include <sys/time.h>
#include <unistd.h>

#include <cmath>

namespace ravel::harness {
namespace {

using oracles::Activity;
using oracles::Format;
using oracles::Owner;
using oracles::Request;

/// An input's time limit grows with its size, and is doubled at this many instructions and blocks, or bytes.
constexpr double instructions_per_timeout = 1000;
constexpr double bytes_per_timeout = 50'000;

double size_factor(const oracles::Input& input) {
  const ir::Program& program = input.subject.program;
  return 1 + (static_cast<double>(block_count(program) + instruction_count(program)) / instructions_per_timeout) +
         (static_cast<double>(input.bytes.size()) / bytes_per_timeout);
}

class Server {
public:
  Server(const Descriptor& socket, const Service& service) : socket_(socket), service_(service) {}

  void answer(const Job& job) {
    time_factor_ = job.time_factor;
    allow_time(1 / std::min(time_factor_, 1.0));
    if (auto answered = try_answer(job); !answered)
      for (uint32_t n = 0; n < job.count; ++n)
        reply({.refusal = answered.error(), .broken = answered.error().broken});
    allow_time(0);
  }

private:
  oracles::OrUnavailable<void> try_answer(const Job& job) {
    if (job.task == Job::Task::Applies) {
      RAVEL_LET(info, find_oracle(service_.registry, job.selection.choice.name));
      const auto& [format, bytes, name] = job.input;
      RAVEL_TRY(info->applies ? info->applies(oracles::Input::from_bytes(format, bytes, name)) : Result<>());
      reply({});
      return {};
    }
    RAVEL_TRY(open(job.selection));
    if (job.task == Job::Task::Probe || job.task == Job::Task::Identify) {
      if (job.admit)
        RAVEL_TRY(read_request(job));
      // A setting may name the device, which has to be open before its version is known.
      const ir::Settings& settings = job.selection.choice.settings;
      std::ignore = oracle_->limits(with_fallbacks(settings, info_->settings));
      reply({.text = job.task == Job::Task::Probe ? version(settings) : code_files(settings),
             .batch_size = static_cast<uint32_t>(oracle_->batch_size()),
             .release = release(settings)});
    } else if (job.task == Job::Task::Survey) {
      reply({.text = lacking_values()});
    } else if (job.task == Job::Task::Fuzz) {
      fuzz(job);
    } else if (job.task == Job::Task::Generate) {
      const Request request = generate(job, 0);
      reply({.settings = oracles::without_empty(request.settings), .input = request.input.file()});
    } else if (job.task == Job::Task::Decode) {
      RAVEL_LET(request, fuzzers::Codec(*oracle_, *info_).decode(job.input.bytes));
      reply({.text = print(request.input.subject)});
    } else {
      RAVEL_LET(request, read_request(job));
      Reply result = examine(job, request);
      if (job.admit && result.outcome.bad_input)
        return error("{}: {}", request.input.name, result.outcome.message);
      reply(std::move(result));
    }
    return {};
  }

  oracles::OrUnavailable<void> open(const Selection& selection) {
    if (oracle_)
      return {};
    RAVEL_LET(info, find_oracle(service_.registry, selection.choice.name));
    const Activity activity(Owner::Ravel, "open");
    RAVEL_LET(oracle, open_oracle(*info, selection.tools));
    info_ = info;
    oracle_ = std::move(oracle);
    // The time that opening the oracle took is not charged to any case.
    cpu_mark_ = cpu_seconds();
    target_mark_ = oracles::target_cpu_seconds();
    return {};
  }

  /// The release under test. A user's command that replaces the target counts as the oracle's project, with no release
  /// number.
  oracles::Release release(const ir::Settings& settings) const {
    const oracles::Release own = oracle_->release();
    return {printable(own.project), replacing_command(settings, info_->settings).empty() ? own.number : ""};
  }

  std::string version(const ir::Settings& settings) const {
    const std::string command = replacing_command(settings, info_->settings);
    return printable(command.empty() ? oracle_->version()
                                     : fmt::format("{} through `{}`", oracle_->release().project, command));
  }

  std::string code_files(const ir::Settings& settings) const {
    const std::string command = replacing_command(settings, info_->settings);
    CodeFiles files = command.empty() ? oracle_->code() : code_behind_shell(command);
    for (const auto& [key, value] : unsafe_settings(settings, info_->settings))
      files.merge(code_named_in(value));
    files.insert(info_->target_files.begin(), info_->target_files.end());
    std::string lines;
    for (const Path& file : files)
      lines += file.string() + '\n';
    return lines;
  }

  std::string lacking_values() const {
    std::string lines;
    for (const oracles::SettingSpec& spec : info_->settings) {
      // Asking about all of a list's items at once is quicker, and is usually enough.
      if (!spec.items.empty() && oracle_->offers(spec.name, join(spec.items, ",")))
        continue;
      for (const std::string& value : spec.items.empty() ? spec.values : spec.items)
        if (!oracle_->offers(spec.name, value))
          lines += fmt::format("{}={}\n", spec.name, value);
    }
    return lines;
  }

  Result<Request> read_request(const Job& job) {
    RAVEL_LET(input, oracles::Input::from_file(job.input));
    Request request{std::move(input), with_fallbacks(job.selection.choice.settings, info_->settings)};
    allow_time(size_factor(request.input));
    if (job.admit) {
      RAVEL_TRY(offers_all(*oracle_, request.settings));
      RAVEL_TRY(oracle_->admit(request));
    }
    return request;
  }

  Reply examine(const Job& job, Request& request) {
    Reply result{.settings = oracles::without_empty(request.settings)};
    if (!job.cures.empty() && job.task != Job::Task::Contrast) {
      // The time is doubled, since a cure may compile the case to look for signs of its bug, and so to see whether it
      // applies.
      allow_time(size_factor(request.input) * 2);
      const std::string& fuzzer = job.selection.tools.fuzzer;
      auto [outcome, applied] =
          fuzzer.empty() ? check_cured(*oracle_, *info_, request, job.cures, job.blame, job.cures_optional)
                         : check_cured_with_fuzzer(fuzzer, info_->name, request, job.cures, job.cures_optional);
      result.outcome = std::move(outcome);
      result.applied = std::move(applied);
      return result;
    }
    if (job.task == Job::Task::Trace)
      request.log = [&](std::string_view line) { result.text.append(line).push_back('\n'); };
    do_plan_task(*oracle_, *info_, job, request, result);
    return result;
  }

  Request generate(const Job& job, uint32_t offset) {
    allow_time(1);
    const Activity activity(Owner::Ravel, "generator");
    return service_.make_case(*oracle_, *info_, job.selection.choice.settings, job.first + offset);
  }

  void fuzz(const Job& job) {
    std::vector<Request> batch;
    for (uint32_t n = 0; job.screen && n < job.count; ++n)
      batch.push_back(generate(job, n));
    const std::vector<bool> passed = screen(batch);
    for (uint32_t n = 0; n < job.count; ++n) {
      const Request request = job.screen ? std::move(batch[n]) : generate(job, n);
      allow_time(size_factor(request.input));
      Reply result{.outcome = job.screen && passed[n] ? oracles::pass() : check(*oracle_, request),
                   .settings = oracles::without_empty(request.settings)};
      if (!result.outcome.passed() && result.outcome.verdict != oracles::Verdict::Skipped)
        result.input = request.input.file();
      reply(std::move(result));
    }
  }

  std::vector<bool> screen(const std::vector<Request>& batch) {
    std::vector<const Request*> admitted;
    double size = 0;
    for (const Request& request : batch)
      if (request.input.format != Format::Case ||
          !exceeded_limit(request.input.subject, oracle_->limits(request.settings))) {
        admitted.push_back(&request);
        size += size_factor(request.input);
      }
    std::vector<bool> passed(batch.size());
    if (admitted.empty())
      return passed;
    allow_time(size);
    const std::vector<bool> answers = oracle_->screen(admitted);
    for (size_t n = 0; n < admitted.size(); ++n)
      passed[admitted[n] - batch.data()] = answers[n];
    return passed;
  }

  /// Restarts the time limit, at `factor` times the job's own. A factor of zero lifts the limit.
  void allow_time(double factor) const {
    const double seconds = service_.timeout_seconds * time_factor_ * factor;
    limit_waiting(seconds);
    double whole = 0;
    const double fraction = std::modf(seconds, &whole);
    const itimerval timer{{}, {static_cast<time_t>(whole), static_cast<suseconds_t>(fraction * 1e6)}};
    setitimer(ITIMER_PROF, &timer, nullptr);
  }

  void reply(Reply result) {
    const double cpu = cpu_seconds();
    const double target = oracles::target_cpu_seconds();
    result.target_seconds = target - std::exchange(target_mark_, target);
    result.harness_seconds = cpu - std::exchange(cpu_mark_, cpu) - result.target_seconds;
    result.blame_seconds = oracles::blame_seconds() - std::exchange(blame_mark_, oracles::blame_seconds());
    // Whatever is printed from here on belongs to the next case, and explains its crash.
    [[maybe_unused]] const int emptied = ftruncate(STDERR_FILENO, 0);
    send(socket_, result);
  }

  const Descriptor& socket_;
  const Service& service_;
  const oracles::OracleInfo* info_ = nullptr;
  std::unique_ptr<oracles::Oracle> oracle_;
  double time_factor_ = 1;
  double cpu_mark_ = 0;
  double target_mark_ = 0;
  double blame_mark_ = 0;
};

} // namespace

void serve(const Descriptor& socket, const Service& service) {
  Server server(socket, service);
  while (const auto job = receive_job(socket))
    server.answer(*job);
}

} // namespace ravel::harness
