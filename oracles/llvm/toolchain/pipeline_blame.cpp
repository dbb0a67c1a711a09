#include "oracles/llvm/toolchain/pipeline_blame.h"

#include "oracles/first_wrong_pass.h"
#include "oracles/llvm/toolchain/pass_names.h"
#include "support/files.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::llvm_ir {

std::vector<std::string> optional_passes(std::string_view log) {
  constexpr std::string_view marker = "BISECT: running pass (";
  std::vector<std::string> passes;
  for (const std::string& line : split(log, '\n'))
    if (const size_t close = line.find(") "); line.starts_with(marker) && close != std::string::npos)
      passes.push_back(pass_name(line.substr(close + 2, line.find(" on ") - close - 2)));
  return passes;
}

std::optional<oracles::Outcome> narrow_pipeline(const Toolchain& toolchain, const std::string& module,
                                                const Passes& passes, const std::string& finish,
                                                oracles::Outcome failure, const oracles::Judge& evaluate) {
  const auto opt = [&](const Passes& run, const std::string& input, std::initializer_list<std::string> flags) {
    Command command{toolchain.command(run), input};
    if (toolchain.linked())
      command.words[0] = Path(toolchain.tool_folders().front()) / command.words[0];
    command.words.insert(command.words.end(), flags);
    return toolchain.run_tool(command);
  };
  const auto judge_after = [&](size_t count) {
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
  const oracles::PassSeries series{optional_passes(whole->errors), judge_after};
  if (series.passes.empty())
    return std::nullopt;
  const auto [count, found] = first_wrong_pass(series, failure);
  if (count == series.passes.size() && !judge_after(count).failed())
    return std::nullopt;
  failure.blame = found.blame;
  failure.exact_blame = found.exact_blame;
  return failure;
}

} // namespace ravel::llvm_ir
