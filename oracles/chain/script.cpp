#include "oracles/chain/script.h"

#include "oracles/chain/placeholders.h"
#include "oracles/reproducing/script.h"
#include "pipeline/buffers.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::chain {
namespace {

using oracles::Format;

/// Each word of the right trace buffer that is not zero, with its position before it, as `grep -n` prints them.
std::string expected_words(const oracles::Input& input) {
  std::string text;
  for (size_t line = 0; const uint32_t word : pipeline::trace_buffer(input.reference.traces))
    if (++line, word != 0)
      text += fmt::format("{}:{}\n", line, word);
  return text;
}

/// Adds the line for a step, from one file of the script to another.
void add_step(oracles::ToolScript& script, const RouteRun& run, const Step& step, const std::string& input,
              const std::string& output, std::string_view patience) {
  std::map<std::string, std::string> values = run.fixed_placeholders();
  values.insert({{"input", input}, {"output", output}, {"data", "%t.data"}, {"here", "."}});
  const Path& program = run.programs[step.tool].path;
  // Two programs of one name are told apart by their tools' names.
  const bool shares_name = std::ranges::any_of(run.programs, [&](const Program& other) {
    return other.path != program && other.path.filename() == program.filename();
  });
  std::string line = fmt::format(
      "{}{}", patience, oracles::tool_line({shares_name ? run.chain.tools[step.tool].name : program.string()}));
  for (const std::string& word : step.arguments) {
    line += ' ' + expand(
                      word, [&](const std::string& name) { return values.at(name); },
                      [](const std::string& text) { return oracles::literal(shell_quote(text)); });
  }
  script.needs_own_files |= step.mentions("here") || !own_files(run.chain, step).empty() || shares_name;
  script.lines.push_back(line + (step.mentions("input") ? "" : " < " + input) +
                         (step.mentions("output") ? "" : " > " + output));
  script.tool_folders.push_back(program.parent_path());
}

} // namespace

oracles::ToolScript script_of(const RouteRun& run, const oracles::Outcome& failure) {
  // Both forms' reproducers have comments that start as LLVM's do.
  constexpr Format comments = Format::LlvmText;
  oracles::ToolScript script;
  std::string file = run.subject.script_input;
  for (const Step& step : run.route.steps) {
    const bool is_last = &step == &run.route.steps.back();
    const bool is_runner = is_last && run.route.judged == Judged::ByRunner;
    if (is_runner) {
      script.comments = '\n' + as_comments(runner_data(run.request.input), comments, "data") +
                        as_comments(expected_words(run.request.input), comments, "word");
      script.lines.push_back(lines_tagged(comments, "data") + " > %t.data");
    }
    const std::string output = is_last && run.route.judged == Judged::ByEvaluator
                                   ? run.subject.script_output
                                   : fmt::format("%t.{}{}", step.name, step.extension);
    add_step(script, run, step, std::exchange(file, output), output, patience(failure));
    // SPIR-V is the one form that is not text, and its own reproducer prints it.
    if (script.lines.size() == 1 && step.extension != extension(Format::Spirv))
      script.showing = {script.lines[0], "cat " + output};
    if (is_runner)
      script.lines.insert(script.lines.end(),
                          {lines_tagged(comments, "word") + " > %t.expected",
                           fmt::format("xargs printf '%%u\\n' < {} | grep -nvx 0 | diff %t.expected -", output)});
  }
  if (run.route.judged == Judged::ByEvaluator)
    script.output.emplace();
  return script;
}

} // namespace ravel::chain
