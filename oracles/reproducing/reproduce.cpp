#include "oracles/reproducing/reproduce.h"

#include "oracles/activity.h"
#include "oracles/reproducing/replay_note.h"
#include "oracles/reproducing/script.h"

namespace ravel::oracles {
namespace {

ReplayNote note_for(const Reproducer& reproducer, const OracleInfo& info, const Request& request) {
  ReplayNote note{{info.name, without_empty(request.settings)}};
  if (request.input.format == Format::Case && !reproducer.launch_settings) {
    note.subject = request.input.subject;
    return note;
  }
  note.choice.settings = for_files(std::move(note.choice.settings), info.settings);
  for (const auto& [key, value] : reproducer.launch_settings.value_or(Settings()))
    note.choice.settings[key] = value;
  note.choice.settings = without_empty(std::move(note.choice.settings));
  return note;
}

} // namespace

OrOutcome<Reproducer> reproduce(const Plan& plan, const OracleInfo& info, const Request& request,
                                const Circumstances& circumstances) {
  if (!plan.reproducer)
    return std::unexpected(skipped("the oracle has no reproducer"));
  RAVEL_LET(reproducer, plan.reproducer(circumstances));
  if (const auto format = reproducer.format)
    reproducer.text += '\n' + print(note_for(reproducer, info, request), reproducer.text, *format);

  // If the compiler hung, running the commands would only mean waiting for it once more.
  if (!circumstances.thorough || circumstances.failure.timed_out)
    return std::move(reproducer);
  const Activity activity(Owner::Target, "reproducer");
  if (!reproducer.run && !reproducer.runs_elsewhere)
    reproducer.run = run_beside(reproducer, reproducer.command);
  if (!reproducer.showing_command.empty())
    if (const auto shown = run_beside(reproducer, reproducer.showing_command); shown && !shown->failed)
      reproducer.exhibits.insert(reproducer.exhibits.begin(),
                                 {.title = "The compiler's output",
                                  .listing = fmt::format("$ {}\n{}", reproducer.showing_command, shown->output)});
  return std::move(reproducer);
}

} // namespace ravel::oracles
