#include "oracles/llvm/toolchain/pipeline_blame.h"

#include "oracles/llvm/toolchain/pass_names.h"
#include "support/files.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::llvm_ir {
namespace {

struct OptionalPass {
  int64_t number;
  std::string name;
};

/// From lines such as `BISECT: running pass (20) early-cse on main`.
std::vector<OptionalPass> optional_passes(std::string_view log) {
  constexpr std::string_view marker = "BISECT: running pass (";
  std::vector<OptionalPass> passes;
  for (const std::string& line : split(log, '\n'))
    if (const size_t close = line.find(") "); line.starts_with(marker) && close != std::string::npos)
      passes.push_back({std::ssize(passes) + 1, line.substr(close + 2, line.find(" on ") - close - 2)});
  return passes;
}

} // namespace

std::optional<oracles::Outcome> narrow_pipeline(const Toolchain& toolchain, const std::string& module,
                                                const Passes& passes, const std::string& finish,
                                                oracles::Outcome failure, const oracles::Judge& evaluate) {
  const auto opt = [&](const Passes& run, const std::string& input, std::initializer_list<std::string> flags) {
    Command command{toolchain.command(run), input};
    if (toolchain.linked())
      command.words[0] = Path(RAVEL_LINKED_LLVM_TOOLS) / command.words[0];
    command.words.insert(command.words.end(), flags);
    return toolchain.run_tool(command);
  };
  const auto judge_after = [&](int64_t count) {
    auto finished = opt(passes, module,
                        {fmt::format("-opt-bisect-limit={}", count), "-opt-bisect-print-ir-path=-", "-disable-output"});
    if (finished && !finished->output.empty() && !finish.empty())
      finished = opt({finish, passes.target}, finished->output, {});
    if (!finished || finished->output.empty())
      return oracles::undecided("opt printed no module");
    return evaluate(*make_artifact(oracles::Format::LlvmText, finished->output));
  };

  const auto whole = opt(passes, module, {"-opt-bisect-limit=-1", "-disable-output"});
  if (!whole || !judge_after(0).passed())
    return std::nullopt;
  const std::vector<OptionalPass> series = optional_passes(whole->errors);
  bool proven = true;
  const auto culprit = std::ranges::partition_point(series, [&](const OptionalPass& last) {
    const oracles::Outcome outcome = judge_after(last.number);
    proven = outcome.failed() ? proven : outcome.passed();
    return !outcome.failed();
  });
  if (culprit == series.end())
    return std::nullopt;
  failure.blame = pass_name(culprit->name);
  failure.exact_blame = proven;
  return failure;
}

} // namespace ravel::llvm_ir
