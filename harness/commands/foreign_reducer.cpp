#include "harness/commands/foreign_reducer.h"

#include "harness/commands/installation.h"
#include "ir/oracle_choice.h"
#include "oracles/triage/signature.h"
#include "support/text.h"

namespace ravel::harness {
namespace {

using oracles::Format;

constexpr uint32_t max_cpu_seconds = 24 * 3600;

std::string llvm_reduce(const oracles::Tools& tools, std::string_view version) {
  if (!tools.llvm.empty())
    return (Path(tools.llvm) / "llvm-reduce").string();
  // Debian names each release's programs after it.
  constexpr std::string_view project = "LLVM ";
  if (!version.starts_with(project))
    return "llvm-reduce";
  return fmt::format("llvm-reduce-{}", version.substr(project.size(), version.find('.') - project.size()));
}

Result<> run_tool(std::vector<std::string> words) {
  const std::string tool = words[0];
  RAVEL_LET(finished, run_command({std::move(words), {}, max_cpu_seconds}));
  if (!finished.succeeded())
    return error("{} failed: {}", tool, trim(finished.errors + finished.output));
  return {};
}

} // namespace

std::string same_failure_command(const Failure& failure, double timeout_seconds) {
  std::vector<std::string> words{own_program().string(),
                                 "check",
                                 "--no-known",
                                 "--jobs",
                                 "1",
                                 "--timeout",
                                 fmt::format("{}", timeout_seconds),
                                 "--oracle",
                                 to_string(failure.selection.choice),
                                 "--symptom",
                                 triage::symptom(failure.outcome)};
  for (std::string& word : tool_options(failure.selection.tools))
    words.push_back(std::move(word));
  return fmt::format("fails() {{ {} \"$1\" >/dev/null 2>&1; [ $? -eq 1 ]; }}; fails", shell_command(words));
}

Result<Specimen> reduce_foreign(const Specimen& specimen, const std::string& test, const oracles::Tools& tools,
                                std::string_view version, uint32_t jobs, const Path& folder) {
  RAVEL_LET(scratch, TemporaryFolder::create());
  const std::string script = (scratch.path() / "test").string();
  RAVEL_TRY(write_file(script, fmt::format("#!/bin/sh\n{} \"$1\"\n", test)));
  std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  std::string input = (scratch.path() / fmt::format("input{}", extension(specimen.format))).string();
  RAVEL_TRY(write_file(input, specimen.bytes));

  const bool llvm = specimen.format == Format::LlvmText || specimen.format == Format::LlvmBitcode;
  const Format format = llvm ? specimen.format : Format::Spirv;
  const std::string output = (folder / fmt::format("partly-reduced{}", extension(format))).string();
  RAVEL_TRY(make_folders(folder));
  if (llvm) {
    RAVEL_TRY(
        run_tool({llvm_reduce(tools, version), "--test=" + script, fmt::format("-j={}", jobs), "-o", output, input}));
  } else {
    const auto tool = [&](const char* name) { return (Path(tools.spirv_tools) / name).string(); };
    if (specimen.format == Format::SpirvText) {
      const std::string text = std::exchange(input, input + ".spv");
      RAVEL_TRY(run_tool({tool("spirv-as"), "--target-env", "spv1.3", "-o", input, text}));
    }
    const std::string prefix = "--temp-file-prefix=" + (scratch.path() / "try").string();
    RAVEL_TRY(run_tool({tool("spirv-reduce"), "--step-limit=100000", prefix, input, "-o", output, "--", script}));
  }
  RAVEL_LET(bytes, read_file(output));
  std::filesystem::remove(output);
  return Specimen{format, std::move(bytes), specimen.name};
}

} // namespace ravel::harness
