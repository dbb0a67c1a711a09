#include "harness/commands/file_settings.h"
#include "harness/commands/loaded.h"
#include "harness/commands/terminal.h"
#include "harness/findings/finding_json.h"

namespace ravel::harness {
namespace {

Json json_of(const std::vector<ir::Trace>& traces) {
  Json lanes = Json::array();
  for (const ir::Trace& trace : traces) {
    Json& entries = lanes.emplace_back(Json::array());
    for (const ir::TraceEntry& entry : trace) {
      const std::string text = to_string(entry);
      entries.push_back({{"tag", text.substr(0, text.find(' '))}, {"value", entry.value}});
    }
  }
  return {{"format", results_format_version}, {"traces", lanes}};
}

class Run final : public Subcommand {
public:
  std::string name() const override { return "run"; }
  std::string summary() const override { return "Print a case's reference traces, or follow its run on one oracle"; }

  std::vector<Option> options() override {
    return oracles_.after({{"file", "FILE", "A case or a finding", &file_},
                           {"--trace", "", "List what the oracle executes, step by step", &trace_}});
  }

  Result<Exit> run(const Invocation& invocation) override {
    if (oracles_.named() || trace_)
      return run_on_oracle(invocation);
    RAVEL_LET(subject, load_case(file_));
    RAVEL_LET(input, oracles::Input::from_case(std::move(subject)));
    const std::vector<ir::Trace>& traces = input.reference.traces;
    if (invocation.json)
      fmt::print("{}", json_text(json_of(traces)));
    for (size_t lane = 0; lane < traces.size() && !invocation.json; ++lane)
      fmt::print("lane {}: {}\n", lane, to_string(traces[lane]));
    return Exit::Success;
  }

private:
  Result<Exit> run_on_oracle(const Invocation& invocation) const {
    RAVEL_LET(loaded, load(file_));
    RAVEL_LET(selections, select_for(loaded, oracles_, invocation.registry));
    if (selections.size() != 1)
      return error("name one oracle, as in --oracle amdgpu:cpu=gfx1030");
    selections = {with_file_settings(selections, loaded, invocation.registry).back()};
    RAVEL_LET(pool_options, oracles_.pool());
    Pool pool(invocation.registry, pool_options);
    const Opening opening = open_oracles(pool, selections);
    report_missing(opening.missing);
    if (opening.present.empty())
      return Exit::NothingDecided;
    const Reply reply = pool.run({.task = trace_ ? Job::Task::Trace : Job::Task::Check,
                                  .selection = selections[0],
                                  .input = *loaded.for_oracle(*opening.present[0].info),
                                  .admit = true});
    if (reply.refusal)
      return std::unexpected(*reply.refusal);
    if (trace_ && reply.text.empty() && reply.outcome.passed())
      fmt::print(stderr, "{} lists no steps; only one with an emulator or a VM does\n", selections[0].choice.name);
    Json result = Json(reply.outcome);
    result.update({{"format", results_format_version}, {"trace", reply.text}});
    fmt::print("{}", invocation.json ? json_text(result)
                                     : printable(reply.text) + describe(reply.outcome) + "\n" +
                                           indented(explanation(reply.outcome)));
    return reply.outcome.passed() ? Exit::Success : reply.outcome.failed() ? Exit::FailedCheck : Exit::NothingDecided;
  }

  OracleOptions oracles_;
  std::string file_;
  bool trace_ = false;
};

} // namespace

std::unique_ptr<Subcommand> run_case_command() { return std::make_unique<Run>(); }

} // namespace ravel::harness
