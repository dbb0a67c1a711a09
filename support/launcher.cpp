#include "support/launcher.h"

#include "support/paused_tool.h"

#include <algorithm>

namespace ravel {
namespace {

/// A reduction runs a few command lines thousands of times. One that has come this often gets a tool of its own, paused
/// at its input. For `opt`, starting that costs as much as it saves in this many runs.
constexpr uint32_t runs_before_own_tool = 16;
constexpr size_t max_own_tools = 6;
/// The search for a blame runs many command lines once each, and those must not push out the ones that recur.
constexpr size_t max_recent_commands = 48;

uint32_t afresh_scopes = 0;

} // namespace

bool loads_afresh() { return afresh_scopes > 0; }

Launcher::Afresh::Afresh() { ++afresh_scopes; }
Launcher::Afresh::~Afresh() { --afresh_scopes; }

Launcher::Launcher(std::vector<std::string> environment, std::vector<std::string> when_paused)
    : environment_(std::move(environment)), paused_environment_(std::move(when_paused)) {
  paused_environment_.insert(paused_environment_.end(), environment_.begin(), environment_.end());
}

Launcher::~Launcher() = default;

Launcher::Recent& Launcher::note(const Command& command) {
  if (const auto found = std::ranges::find(recent_, command.words, &Recent::words); found != recent_.end())
    recent_.splice(recent_.begin(), recent_, found);
  else
    recent_.push_front({command.words});
  if (recent_.size() > max_recent_commands)
    recent_.pop_back();
  size_t tools = 0;
  recent_.remove_if([&](const Recent& recent) { return recent.slot.tool && ++tools > max_own_tools; });
  ++recent_.front().runs;
  return recent_.front();
}

Result<Finished> Launcher::run(const Command& command) {
  Slot& program = programs_[command.words[0]];
  if (loads_afresh() || program.refused)
    return run_command(command, environment_);

  Recent& recent = note(command);
  const bool repeated =
      program.trusted && !command.input.empty() && recent.runs > runs_before_own_tool && !recent.slot.refused;
  Slot& slot = repeated ? recent.slot : program;
  if (!slot.tool)
    slot.tool = PausedTool::start(command, repeated ? PausedTool::Pause::AtInput : PausedTool::Pause::AtMain,
                                  paused_environment_);
  if (!slot.tool) {
    slot.refused = true;
    return run(command);
  }

  std::optional<Finished> paused = slot.tool->run(command);
  if (!slot.tool->goes_on())
    slot.tool.reset();
  // A program that does not take its arguments from `main` fails every command. So until one has succeeded, a failure
  // is tried again in the usual way.
  slot.trusted |= repeated || (paused && paused->succeeded());
  if (paused && slot.trusted)
    return *std::move(paused);
  RAVEL_LET(plain, run_command(command, environment_));
  if (paused && plain.succeeded())
    slot = {.refused = true};
  return std::move(plain);
}

} // namespace ravel
