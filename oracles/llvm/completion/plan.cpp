#include "oracles/llvm/completion/plan.h"

#include "oracles/check.h"
#include "oracles/llvm/toolchain/forked.h"
#include "oracles/reproducing/script.h"
#include "support/launcher.h"

namespace ravel::llvm_ir {
namespace {

using namespace oracles;

constexpr const char* setting_name = "completed";

bool has(const Settings& settings, const char* key, std::string_view value) {
  const auto found = settings.find(key);
  return found != settings.end() && found->second == value;
}

bool is_module(const Input& input) { return input.format == Format::LlvmText || input.format == Format::LlvmBitcode; }

Request with_setting(Request request, const char* value) {
  request.settings[setting_name] = value;
  return request;
}

/// The request with the completed module as its input, if its settings ask for that alone.
std::optional<Request> completed_request(const Request& request, Use use) {
  if (!is_module(request.input) || !has(request.settings, setting_name, "only"))
    return std::nullopt;
  auto completed = complete(*request.input.artifact(), use);
  if (!completed)
    return std::nullopt;
  Request changed = request;
  changed.input = Input::from_bytes(Format::LlvmText, std::move(completed->text), request.input.name);
  return changed;
}

uint32_t blocks_run(const Outcome& outcome) { return outcome.facts.coverage.value_or(Coverage()).blocks_run; }

Outcome follow_up(Oracle& oracle, const Request& request, Use use, Outcome written) {
  const bool ran_all = written.passed() && blocks_run(written) == written.facts.coverage.value_or(Coverage()).blocks;
  if (written.is_fault() || written.bad_input || (ran_all && use == Use::Kernels))
    return written;
  const auto completed = complete(*request.input.artifact(), use);
  const Request only = with_setting(request, "only");
  // Another build of LLVM may not read what the linked one prints.
  if (!completed || (ran_all && !completed->tells_path) || !oracle.admit(only))
    return written;
  Outcome outcome = check(oracle, only);
  if (outcome.is_fault()) {
    outcome.detail +=
        fmt::format("{}this is the completed module, which `ravel emit --as complete` prints with {}=only",
                    outcome.detail.empty() ? "" : "\n", setting_name);
    return outcome;
  }
  const bool tells_more = outcome.passed() ? blocks_run(outcome) >= blocks_run(written)
                                           : outcome.verdict == Verdict::Undecided && !written.passed();
  if (!tells_more || outcome.bad_input)
    return written;
  if (outcome.passed())
    outcome.message.insert(0, "in the completed module, ");
  return outcome;
}

/// Whether a check is sure not to fail. One that may crash or hang runs in a copy of this process.
bool holds(Oracle& oracle, const Request& request, const Outcome& feared) {
  if (shows_in_running(feared) || feared.kind == Kind::InvalidOutput)
    return !check(oracle, request).failed();
  constexpr uint32_t seconds = 5;
  const auto check_apart = [&] {
    const Launcher::Afresh afresh;
    return std::vector<std::string>{check(oracle, request).failed() ? "fails" : "holds"};
  };
  return try_forked(check_apart, seconds) == std::vector<std::string>{"holds"};
}

/// The failure may have been that of the module as written, or of the completed one.
OrOutcome<Reproducer> reproduce(Oracle& oracle, const Request& request, Use use, const Circumstances& asked) {
  Request chosen = with_setting(request, "no");
  if (asked.failure.failed() && complete(*request.input.artifact(), use) && holds(oracle, chosen, asked.failure))
    chosen = with_setting(request, "only");
  RAVEL_LET(plan, make_plan(oracle, chosen));
  return plan.reproducer(asked);
}

} // namespace

SettingSpec completed_setting() {
  return {.name = setting_name,
          .help = "for a file of LLVM IR: no, or only, its form with new parameters for undefined operands",
          .type = SettingSpec::Type::Text,
          .is_safe = any_value};
}

std::string completion_prefix(const Settings& settings) {
  return has(settings, setting_name, "only") ? fmt::format("{}=only,", setting_name) : "";
}

Result<> admit_with_completion(const Request& request, Use use, const Admitter& as_written) {
  if (const std::string& value = request.settings.at(setting_name); !value.empty() && value != "no" && value != "only")
    return error("{}={} is neither no nor only", setting_name, value);
  if (request.input.format == Format::Case)
    RAVEL_TRY(refuse_file_settings(request.settings, {setting_name}));
  const auto completed = completed_request(request, use);
  return as_written(completed ? *completed : request);
}

OrOutcome<Plan> plan_with_completion(Oracle& oracle, const Request& request, Use use, const Planner& as_written) {
  if (auto completed = completed_request(request, use)) {
    const auto kept = std::make_shared<Request>(*std::move(completed));
    RAVEL_LET(plan, as_written(*kept));
    // The plan refers to the request, which this stage keeps alive.
    plan.stages.insert(plan.stages.begin(),
                       {.name = "complete", .transform = [kept](const ArtifactPtr&) -> OrOutcome<ArtifactPtr> {
                          return kept->input.artifact();
                        }});
    return std::move(plan);
  }
  RAVEL_LET(plan, as_written(request));
  // The arguments that a user gives are for the parameters as they are written, so the module is not completed then.
  if (!is_module(request.input) || !has(request.settings, setting_name, "") || !has(request.settings, "args", ""))
    return std::move(plan);
  plan.execution.run = [&oracle, &request, use, run = std::move(plan.execution.run)](const Artifact& output) {
    return follow_up(oracle, request, use, run(output));
  };
  if (plan.reproducer)
    plan.reproducer = [&oracle, &request, use](const Circumstances& asked) {
      return reproduce(oracle, request, use, asked);
    };
  return std::move(plan);
}

} // namespace ravel::llvm_ir
