#include "harness/workers/fuzzer_binary.h"

#include "fuzzers/targets/inputs/failure_log.h"
#include "ir/print.h"
#include "oracles/activity.h"
#include "support/files.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::harness {
namespace {

using namespace oracles;

/// The time that ClusterFuzz allows an input.
constexpr uint32_t fuzzer_seconds = 25;

Result<Finished> run_fuzzer(const std::string& program, std::string_view flag, std::string input,
                            std::span<const std::string> cures = {}) {
  // Without `-runs=0`, a libFuzzer target that is not one of Ravel's would start to fuzz.
  Command command{{program, std::string(flag), "-runs=0"}, std::move(input), fuzzer_seconds};
  for (const std::string& cure : cures)
    command.words.push_back(std::string(fuzzers::cure_flag) + cure);
  return run_command(command);
}

std::string case_text(const std::string& oracle, const Request& request) {
  ir::Case subject = request.input.subject;
  subject.oracle = {oracle, without_empty(request.settings)};
  return print(subject);
}

class FuzzerOracle final : public Oracle {
public:
  FuzzerOracle(std::string program, FuzzerBinary binary, std::unique_ptr<Oracle> local)
      : program_(std::move(program)), binary_(std::move(binary)), local_(std::move(local)) {}

  ir::Limits limits(const ir::Settings& /*settings*/) const override { return {.features = ir::all_features}; }
  std::string version() const override {
    return fmt::format("{} in {}", binary_.version, Path(program_).filename().string());
  }

  /// The release has no number, since the fuzz target may have been built with any.
  Release release() const override { return {local_ ? local_->release().project : Release().project}; }

  CodeFiles code() const override { return code_behind({program_, std::string(fuzzers::describe_flag), "-runs=0"}); }

  Result<> admit(const Request& request) override {
    return request.input.format == Format::Case ? Result<>() : error("--fuzzer takes a case or a fuzzer's input");
  }

  OrOutcome<Plan> plan(const Request& request) override {
    const auto check = [this, &request](const Artifact&) {
      const auto finished = run_fuzzer(program_, fuzzers::check_flag, case_text(binary_.oracle, request));
      return finished ? fuzzers::logged_outcome(*finished) : undecided(finished.error().message);
    };
    const auto local = local_ ? local_->plan(request) : Plan();
    return Plan{{}, {"fuzzer", Owner::Target, check}, local ? local->reproducer : nullptr};
  }

private:
  std::string program_;
  FuzzerBinary binary_;
  std::unique_ptr<Oracle> local_;
};

} // namespace

Result<FuzzerBinary> describe_fuzzer(const std::string& program) {
  RAVEL_LET(finished, run_fuzzer(program, fuzzers::describe_flag, {}));
  const std::vector<std::string> lines = split(finished.output, '\n');
  if (lines.size() >= 3 && lines[0] == fuzzers::target_greeting)
    return FuzzerBinary{lines[1], lines[2]};
  if (!finished.succeeded() && finished.errors.contains("error while loading"))
    return error("{}", first_line(finished.errors));
  return error(
      "{}: not one of Ravel's differential fuzz targets. The input of a robustness target is plain bytes, which "
      "libFuzzer shrinks with -minimize_crash=1",
      program);
}

Result<std::string> decode_with_fuzzer(const std::string& program, std::string bytes) {
  RAVEL_LET(finished, run_fuzzer(program, fuzzers::decode_flag, std::move(bytes)));
  if (!finished.succeeded())
    return error("{}", tool_failure(finished).message);
  return std::move(finished.output);
}

Cured check_cured_with_fuzzer(const std::string& program, const std::string& oracle, const Request& request,
                              std::span<const std::string> cures, bool all_optional) {
  const Activity activity(Owner::Target, "fuzzer");
  const auto finished = run_fuzzer(program, fuzzers::check_flag, case_text(oracle, request), cures);
  if (!finished)
    return {undecided(finished.error().message)};
  Cured cured{fuzzers::logged_outcome(*finished)};
  if (const size_t heading = finished->output.rfind(fuzzers::applied_heading); heading != std::string::npos) {
    cured.applied = split(first_line(finished->output.substr(heading + fuzzers::applied_heading.size())), ' ');
    if (!all_optional && std::ranges::count(cured.applied, cures.back()) == 0)
      return {skipped("the cure has nothing to change")};
  }
  return cured;
}

OrUnavailable<std::unique_ptr<Oracle>> open_oracle(const OracleInfo& info, const Tools& tools) {
  if (tools.fuzzer.empty())
    return info.open(tools);
  RAVEL_LET(binary, describe_fuzzer(tools.fuzzer));
  if (binary.oracle != info.name)
    return error("{} is a target for {}", tools.fuzzer, binary.oracle);
  return std::make_unique<FuzzerOracle>(tools.fuzzer, std::move(binary), info.open(tools).value_or(nullptr));
}

} // namespace ravel::harness
