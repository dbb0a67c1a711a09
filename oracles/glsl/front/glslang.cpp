#include "oracles/glsl/front/glslang.h"

#include "oracles/activity.h"
#include "oracles/chain/programs.h"
#include "oracles/spirv/tools/amber.h"
#include "support/replace.h"
#include "support/text.h"

namespace ravel::glsl {
namespace {

using oracles::OrOutcome;
using oracles::Outcome;

constexpr size_t max_recent = 4;

// The program's exit statuses.
constexpr int bad_usage = 1;
constexpr int compiling_failed = 2;
constexpr int linking_failed = 3;

chain::Tool tool_called(std::string program) {
  return {.name = "glslang",
          .project = "glslang",
          .program = std::move(program),
          .version_arguments = {"--version"},
          .get = "scripts/get glslang"};
}

/// The first error, without the word `ERROR` before it.
std::string first_error(std::string_view said) {
  constexpr std::string_view mark = "ERROR: ";
  const size_t start = said.find(mark);
  return first_line(start == std::string_view::npos ? said : said.substr(start + mark.size()));
}

Outcome failure_of(const Finished& finished) {
  const std::string said = finished.output + finished.errors;
  const int status = finished.end == Finished::End::Exited ? finished.code : -1;
  if (status == bad_usage && !said.contains("ERROR: "))
    return oracles::undecided("this glslang does not take the options", said);
  if (status != compiling_failed && status != linking_failed)
    return oracles::tool_failure(finished);
  if (said.contains("Failed to open file"))
    return oracles::undecided("glslang could not write to the temporary folder", said);
  if (first_error(said).contains("extension not supported"))
    return oracles::skipped("this glslang lacks an extension");
  Outcome refusal = fail(oracles::Kind::Crash, first_error(said), said);
  refusal.bad_input = true;
  return refusal;
}

} // namespace

oracles::ToolSpec Glslang::tool_spec() { return spec_of(tool_called("glslang")); }

oracles::OrUnavailable<std::unique_ptr<Glslang>> Glslang::open(const oracles::Tools& tools) {
  auto found = chain::find_programs({.tools = {tool_called("glslang")}}, tools);
  // The program was called glslangValidator until release 12.3.
  if (!found && !found.error().broken)
    if (auto older = chain::find_programs({.tools = {tool_called("glslangValidator")}}, tools))
      found = std::move(older);
  RAVEL_LET(programs, std::move(found));
  return std::make_unique<Glslang>(programs[0].path, programs[0].version);
}

CodeFiles Glslang::code() const { return code_behind({program_, "--version"}); }

std::vector<std::string> Glslang::command(uint32_t minor_version, std::string_view source) const {
  std::vector<std::string> words{program_, "-V", "--quiet", "--target-env"};
  // No release of Vulkan has SPIR-V 1.4 as its own version, so that is asked for by name.
  if (minor_version == 4)
    words.insert(words.end(), {"vulkan1.1", "--target-env", "spirv1.4"});
  else
    words.push_back(fmt::format("vulkan{}", spirv::oldest_vulkan(minor_version)));
  for (const std::string stage : {"vertex", "fragment"})
    if (source.contains(fmt::format("\n#pragma shader_stage({})", stage)))
      words.insert(words.end(), {"-S", stage.substr(0, 4)});
  return words;
}

OrOutcome<std::string> Glslang::compile_afresh(const std::string& source, uint32_t minor_version) const {
  const auto run = [&]() -> Result<Finished> {
    RAVEL_LET(folder, TemporaryFolder::create());
    const Path input = folder.path() / shader_name;
    const Path output = folder.path() / "shader.spv";
    RAVEL_TRY(write_file(input, source));
    Command whole{command(minor_version, source)};
    whole.words.insert(whole.words.end(), {input, "-o", output});
    whole.cpu_seconds = oracles::cpu_seconds_left().value_or(whole.cpu_seconds);
    RAVEL_LET(finished, run_command(whole));
    // The folder is removed from the output, since it has another name on each run.
    for (std::string* said : {&finished.output, &finished.errors})
      *said = replace_all(*said, folder.path().string() + '/', "");
    if (finished.succeeded())
      finished.output = read_file(output).value_or("");
    return std::move(finished);
  };
  auto finished = run();
  if (!finished)
    return std::unexpected(oracles::undecided(finished.error().message));
  if (!finished->succeeded())
    return std::unexpected(failure_of(*finished));
  if (finished->output.empty())
    return std::unexpected(oracles::undecided("glslang wrote no module", finished->errors));
  return std::move(finished->output);
}

OrOutcome<std::string> Glslang::compile(const std::string& source, uint32_t minor_version, Author author) {
  for (const Compiled& earlier : recent_)
    if (earlier.minor_version == minor_version && earlier.source == source && !(earlier.was_warm && loads_afresh()))
      return earlier.module;

  WarmGlslang& warm = warm_.try_emplace(minor_version, command(minor_version)).first->second;
  const bool may_be_warm = author == Author::Ravel && !loads_afresh();
  const std::optional<std::string> quick = may_be_warm ? warm.compile(source) : std::nullopt;
  OrOutcome<std::string> module = quick ? *quick : compile_afresh(source, minor_version);
  if (may_be_warm && !quick && module)
    warm.learn(source, *module);

  // A timeout or an undecided run is not remembered, since another try may have more time, or more disk space.
  if (module || (module.error().failed() && !module.error().timed_out))
    recent_.push_front({source, minor_version, module, quick.has_value()});
  if (recent_.size() > max_recent)
    recent_.pop_back();
  return module;
}

uint32_t chosen_minor_version(const oracles::Settings& settings) {
  return static_cast<uint32_t>(settings.at("spirv").back() - '0');
}

} // namespace ravel::glsl
