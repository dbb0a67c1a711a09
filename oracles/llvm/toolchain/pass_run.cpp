#include "oracles/llvm/toolchain/pass_run.h"

#include "oracles/llvm/toolchain/printed_modules.h"
#include "support/text.h"

#include <algorithm>
#include <set>

namespace ravel::llvm_ir {
namespace {

using oracles::OrOutcome;

/// Each block of each loop, with its function and the loop's depth, from the lines that `print<loops>` writes:
/// `Loop at depth 1 containing: %a<header>,%b<latch>`.
std::set<std::string> blocks_in_loops(std::string_view listing) {
  constexpr std::string_view marker = "containing: ";
  std::set<std::string> blocks;
  std::string function;
  for (const std::string& line : split(listing, '\n')) {
    const size_t list = line.find(marker);
    if (list == std::string::npos)
      function = line;
    else
      for (const std::string& block : split(std::string_view(line).substr(list + marker.size()), ','))
        blocks.insert(function + line.substr(0, list) + block.substr(0, block.find('<')));
  }
  return blocks;
}

} // namespace

PassRun::PassRun(const Toolchain& toolchain, std::string source, std::vector<Step> steps, Passes options)
    : toolchain_(toolchain), source_(std::move(source)), steps_(std::move(steps)), options_(std::move(options)),
      modules_(steps_.size()) {
  run_whole(false);
}

OrOutcome<Finished> PassRun::run(size_t count, std::span<const size_t> printed, std::string_view more) const {
  // The first item makes this a module pipeline, which takes passes of every kind.
  Passes passes = options_;
  passes.pipeline = "no-op-module";
  for (size_t n = 0; n < count; ++n) {
    const bool prints = std::ranges::count(printed, n) != 0;
    // `verify` does nothing after a pass that claims to have changed nothing. A module that Ravel will read is verified
    // whatever the passes claim.
    passes.pipeline += fmt::format(",{}{},verify{}", steps_[n].pass,
                                   prints || n + 1 == count ? ",invalidate<verify>" : "", prints ? ",print" : "");
  }
  passes.pipeline += more;
  return toolchain_.launch({toolchain_.command(passes), source_});
}

void PassRun::keep(size_t step, std::string_view text) {
  // Most passes change nothing, and their output need not be parsed again.
  const bool unchanged = step > 0 && modules_[step - 1] && modules_[step - 1]->bytes() == text;
  if (!modules_[step])
    modules_[step] = unchanged ? modules_[step - 1] : module_artifact(std::string(text));
  completed_ = std::max(completed_, step + 1);
}

void PassRun::run_whole(bool print_all) {
  printed_all_ = print_all;
  const size_t last = steps_.size() - 1;
  std::vector<size_t> wanted;
  for (size_t n = 0; n <= last; ++n)
    if (print_all || (steps_[n].watched && n != last))
      wanted.push_back(n);
  auto finished = run(steps_.size(), wanted);
  if (!finished) {
    failure_ = finished.error();
    return;
  }
  const PrintedModules printed = printed_modules(finished->errors);
  const size_t count = printed.modules.size();
  const bool faithful = finished->succeeded()
                            ? count == wanted.size() && (!print_all || printed.modules.back().text == finished->output)
                            : count <= std::min(wanted.size(), last);
  for (size_t n = 0; faithful && n < count; ++n)
    keep(wanted[n], printed.modules[n].text);
  if (finished->succeeded()) {
    completed_ = steps_.size();
    // Modules that are missing from the standard error may have gone to the output.
    if (count == wanted.size())
      keep(last, finished->output);
    else
      printed_all_ = true;
    return;
  }
  finished->errors = std::string(printed.rest);
  if (!failure_)
    failure_ = llvm_tool_failure(*finished);
  if (faithful && count > 0 && count < wanted.size() && wanted[count] == wanted[count - 1] + 1)
    failed_step_ = wanted[count];
}

OrOutcome<void> PassRun::run_prefix(size_t step) {
  RAVEL_LET(finished, run(step + 1, {}));
  if (!finished.succeeded())
    return std::unexpected(llvm_tool_failure(finished));
  keep(step, finished.output);
  return {};
}

OrOutcome<void> PassRun::completes(size_t step) {
  if (!failure_)
    return {};
  // A failure stands even if the runs that look for its step do not repeat it.
  if (step + 1 == steps_.size() || !failure_->failed())
    return std::unexpected(*failure_);
  if (step >= completed_ && step != failed_step_ && !printed_all_ && !steps_[step].watched)
    run_whole(true);
  if (step < completed_)
    return {};
  return step == failed_step_ ? std::unexpected(*failure_) : run_prefix(step);
}

OrOutcome<std::shared_ptr<const ModuleArtifact>> PassRun::after(size_t step) {
  if (!modules_[step] && !printed_all_)
    run_whole(true);
  if (!modules_[step])
    RAVEL_TRY(run_prefix(step));
  return modules_[step];
}

bool PassRun::has_stale_loops(size_t step) const {
  const auto finished =
      run(step + 1, {}, ",function(print<loops>),print,function(invalidate<all>),function(print<loops>)");
  if (!finished || !finished->succeeded())
    return false;
  // The printed module only separates the two listings of loops.
  const PrintedModules printed = printed_modules(finished->errors);
  return printed.modules.size() == 1 && blocks_in_loops(printed.modules[0].before) != blocks_in_loops(printed.rest);
}

} // namespace ravel::llvm_ir
