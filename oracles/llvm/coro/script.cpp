#include "oracles/llvm/coro/script.h"

#include "oracles/llvm/coro/runtime.h"
#include "pipeline/buffers.h"
#include "pipeline/llvm/coroutine.h"
#include "support/assert.h"
#include "support/text.h"

#include <algorithm>
#include <cstring>
#include <set>

namespace ravel::coro {
namespace {

using llvm_ir::Probe;
using llvm_ir::Report;
using oracles::Kind;
using oracles::Outcome;

/// This is about a hundredth of the rate at which unoptimised code runs.
constexpr uint64_t steps_per_cpu_second = 2'000'000;

/// Notes the first visit to each `yield`.
class FirstYields final : public ir::Observer {
public:
  FirstYields(const ir::Program& program, std::vector<Run>& runs) : program_(program), runs_(runs) {}

private:
  void on_lane(uint32_t lane) override { now_ = {lane, 0}; }
  void on_edge(ir::FunctionId function, ir::BlockId block, uint32_t /*edge*/) override {
    if (program_.functions[function].blocks[block].terminator.kind != ir::TerminatorKind::Yield)
      return;
    ++*now_.last_yield;
    if (seen_.emplace(function, block).second)
      runs_.push_back(now_);
  }

  const ir::Program& program_;
  std::vector<Run>& runs_;
  Run now_;
  std::set<std::pair<ir::FunctionId, ir::BlockId>> seen_;
};

template <class Letter>
void add_line(std::string& text, Letter letter, uint64_t value) {
  text += fmt::format("{} {:016x}\n", static_cast<char>(letter), value);
}

struct Meaning {
  char letter;
  std::string_view text;
  /// The kind of failure, if the line is a notice that ends the program.
  std::optional<Kind> fault;
};

constexpr Meaning meanings[] = {
    {std::to_underlying(Report::Probe), "argument"},
    {std::to_underlying(Report::Emit), "emit"},
    {std::to_underlying(Report::Yield), "yield"},
    {std::to_underlying(Report::Result), "result"},
    {std::to_underlying(Report::Destroyed), "cleanup after yield"},
    {std::to_underlying(Notice::Leak), "a frame was not freed", Kind::Leak},
    {std::to_underlying(Notice::BadFree), "what was freed is not a live frame", Kind::Fault},
    {std::to_underlying(Notice::StrayWrite), "memory outside the live frames was written", Kind::Fault},
};

const Meaning* find_meaning(std::string_view line) {
  const auto* found = line.size() == line_bytes ? std::ranges::find(meanings, line[0], &Meaning::letter) : nullptr;
  return found == std::end(meanings) ? nullptr : found;
}

/// A line of the program's output in words, as in `yield 3`.
std::string describe(std::string_view line) {
  if (line.empty() || line[0] == std::to_underlying(Notice::Lane))
    return "the end";
  const Meaning* meaning = find_meaning(line);
  const auto value = meaning ? parse_unsigned(fmt::format("0x{}", trim(line.substr(1)))) : std::nullopt;
  return value ? fmt::format("{} {}", meaning->text, *value) : "a line that no report prints";
}

std::string describe(const Run& run) {
  return run.last_yield ? fmt::format("lane {}, destroyed at its yield {}", run.lane, *run.last_yield)
                        : fmt::format("lane {}", run.lane);
}

/// The outcome of a run whose output went wrong at the line `actual`.
Outcome mismatch(const Run& run, std::string_view expected, std::string_view actual, const Finished& program) {
  // The limit is so far above what right code needs that this is wrong code, and not a slow case.
  if (actual.empty() && program.end == Finished::End::TimedOut)
    return oracles::fail(Kind::Hang, "the program did not finish", describe(run));
  if (actual.empty() && program.end == Finished::End::Signalled)
    return oracles::fail(Kind::Fault, fmt::format("the program was killed: {}", strsignal(program.code)),
                         describe(run));
  if (actual.starts_with(std::to_underlying(Notice::HeapFull)))
    return oracles::undecided("the frames of one lane filled the heap", describe(run));
  if (const Meaning* meaning = find_meaning(actual); meaning && meaning->fault)
    return oracles::fail(*meaning->fault, std::string(meaning->text), describe(run));
  return oracles::fail(Kind::WrongResult,
                       fmt::format("{}: expected {}, got {}", describe(run), describe(expected), describe(actual)));
}

} // namespace

Script::Script(const oracles::Input& input, uint32_t probes) : input_(input), probes_(probes) {
  const uint32_t lanes = input.subject.launch.lanes();
  for (uint32_t lane = 0; lane < lanes; ++lane)
    runs_.push_back({lane});
  FirstYields observer(input.subject.program, runs_);
  RAVEL_ASSERT(ir::run(input.subject, {.observer = &observer}).has_value());
  for (uint32_t lane = 0; lane < lanes; ++lane)
    if (const auto yields = std::ranges::count(input.reference.traces[lane], ir::Tag::Yield, &ir::TraceEntry::tag))
      runs_.push_back({lane, static_cast<uint32_t>(yields)});
}

std::string Script::globals() const {
  const auto array = [](std::string_view name, const std::vector<uint32_t>& words) {
    std::string text = fmt::format("@{} = constant [{} x i32] [", name, words.size());
    for (size_t n = 0; n < words.size(); ++n)
      text += fmt::format("{}i32 {}", n == 0 ? "" : ", ", static_cast<int32_t>(words[n]));
    return text + "]\n";
  };
  std::vector<uint32_t> runs;
  for (const Run& run : runs_)
    runs.insert(runs.end(), {run.lane, run.last_yield.value_or(0) - 1});
  return array("input", pipeline::input_buffer(input_.subject)) + array("runs", runs) +
         fmt::format("@run_count = constant i32 {}\n", runs_.size());
}

std::string Script::expected_output(const Run& run) const {
  std::string text;
  const auto add_probes = [&](bool late) {
    for (uint32_t n = 0; n < probes_; ++n)
      if (const Probe probe(n); probe.late == late)
        add_line(text, Report::Probe, probe.value(run.lane));
  };
  add_line(text, Notice::Lane, run.lane);
  add_probes(false);
  uint32_t yields = 0;
  for (const auto [tag, value] : input_.reference.traces[run.lane]) {
    if (tag == ir::Tag::Result)
      add_probes(true);
    add_line(text, tag == ir::Tag::Emit ? Report::Emit : tag == ir::Tag::Yield ? Report::Yield : Report::Result, value);
    if (tag == ir::Tag::Yield && ++yields == run.last_yield) {
      add_line(text, Report::Destroyed, value);
      break;
    }
  }
  return text;
}

std::string Script::expected_output() const {
  std::string text;
  for (const Run& run : runs_)
    text += expected_output(run);
  return text;
}

uint32_t Script::cpu_seconds() const {
  uint64_t steps = 0;
  for (const Run& run : runs_)
    steps += input_.reference.steps[run.lane] + (uint64_t{100} * input_.reference.traces[run.lane].size());
  return static_cast<uint32_t>(1 + (steps / steps_per_cpu_second));
}

Outcome Script::judge(const Finished& program) const {
  std::string_view rest = program.output;
  for (const Run& run : runs_) {
    const std::string expected = expected_output(run);
    const size_t same = std::ranges::mismatch(expected, rest).in1 - expected.begin();
    const size_t position = same - (same % line_bytes);
    rest.remove_prefix(position);
    // The next run's first line is the sign that this one was audited. After the last run, the sign is a clean exit.
    const bool closed = &run == &runs_.back() ? rest.empty() && program.succeeded()
                                              : rest.starts_with(std::to_underlying(Notice::Lane));
    if (position == expected.size() && closed)
      continue;
    Outcome outcome =
        mismatch(run, std::string_view(expected).substr(position, line_bytes), rest.substr(0, line_bytes), program);
    outcome.lane = run.lane;
    if (outcome.kind == Kind::WrongResult && outcome.failed())
      outcome.detail = fmt::format("line {} of the output\nthe lane's whole trace: {}",
                                   1 + ((program.output.size() - rest.size()) / line_bytes),
                                   to_string(input_.reference.traces[run.lane]));
    return outcome;
  }
  return oracles::pass();
}

} // namespace ravel::coro
