#include "oracles/llvm/toolchain/toolchain.h"

#include "oracles/llvm/toolchain/linked.h"
#include "support/files.h"
#include "support/text.h"

#include <llvm/Config/llvm-config.h>

namespace ravel::llvm_ir {
namespace {

using oracles::Artifact;
using oracles::ArtifactPtr;
using oracles::OrOutcome;
using oracles::Outcome;

constexpr uint32_t oldest_major = 14;

/// What a tool says once its verifier has listed its complaints.
bool reports_broken_module(std::string_view errors) {
  return errors.contains("Broken function found") || errors.contains("Broken module found") ||
         errors.contains("input module is broken");
}

/// A tool's message about its standard input, as one about `file_name`.
std::string about_file(std::string_view errors, std::string_view file_name) {
  constexpr std::string_view input = "<stdin>";
  const size_t position = errors.find(input);
  if (position == std::string_view::npos)
    return fmt::format("{}: {}", file_name, trim(errors));
  return fmt::format("{}{}", file_name, trim(errors.substr(position + input.size())));
}

std::string contents(const Artifact& module) { return std::string(without_bom(module.bytes())); }

} // namespace

Outcome invalid_module(std::string_view complaints) {
  return oracles::fail(oracles::Kind::InvalidOutput, first_line(complaints), std::string(trim(complaints)));
}

Outcome llvm_tool_failure(const Finished& finished) {
  if (const std::string_view errors = finished.errors; reports_broken_module(errors))
    return invalid_module(errors.substr(0, errors.find("PLEASE submit")));
  return oracles::tool_failure(finished);
}

OrOutcome<Finished> run_tool(Command command) {
  // Symbolizing a crash takes four times as long as the run, and far longer in a debug build. The reproducer does it.
  command.words.emplace_back("--disable-symbolication");
  auto finished = run_command(command);
  if (!finished)
    return std::unexpected(oracles::undecided("a tool could not be started", finished.error().message));
  if (finished->succeeded())
    return *std::move(finished);
  return std::unexpected(llvm_tool_failure(*finished));
}

Result<Toolchain> Toolchain::open(const std::string& folder) {
  Toolchain toolchain;
  toolchain.folder_ = folder;
  std::string number = LLVM_VERSION_STRING;
  if (!folder.empty()) {
    const std::string opt = (Path(folder) / "opt").string();
    const auto finished = run_command({{opt, "--version"}});
    if (!finished)
      return error("{}; --llvm takes the folder that holds opt and llc", finished.error().message);
    constexpr std::string_view marker = "LLVM version ";
    const size_t position = finished->output.find(marker);
    if (position == std::string::npos)
      return error("`{} --version` names no LLVM version. {}", opt, first_line(finished->errors));
    number = first_line(finished->output.substr(position + marker.size()));
  }
  toolchain.version_ = "LLVM " + number;
  toolchain.major_ = static_cast<uint32_t>(parse_unsigned(number.substr(0, number.find('.'))).value_or(0));
  if (toolchain.major_ < oldest_major)
    return error("{} holds {}, and Ravel needs {} or later", folder, toolchain.version_, oldest_major);
  return toolchain;
}

std::vector<std::string> Toolchain::command(std::string_view tool) const {
  std::vector<std::string> words{(Path(folder_) / tool).string()};
  if (major_ == 14)
    words.emplace_back("-opaque-pointers");
  return words;
}

std::vector<std::string> Toolchain::command(const Passes& passes) const {
  std::vector<std::string> words = command("opt");
  const Target target = passes.target.value_or(Target{});
  for (const auto& [flag, value] : {std::pair("-mtriple=", target.triple),
                                    {"-mcpu=", target.cpu},
                                    {"-mattr=", target.features},
                                    {"-passes=", passes.pipeline}})
    if (!value.empty())
      words.push_back(flag + value);
  if (passes.verify_each)
    words.emplace_back("-verify-each");
  words.emplace_back("-S");
  return words;
}

Result<> Toolchain::admit(const Artifact& module, std::string_view file_name) const {
  if (linked()) {
    RAVEL_LET(parsed, Parsed::read(module.bytes(), file_name));
    if (const std::string complaints = parsed->complaints(); !complaints.empty())
      return error("{}: invalid IR: {}", file_name, trim(complaints));
    return {};
  }
  RAVEL_LET(finished, run_command({command(Passes{"verify"}), contents(module)}));
  if (!finished.succeeded())
    return error("{}", about_file(finished.errors, file_name));
  return {};
}

Result<> Toolchain::admit(const Passes& passes) const {
  if (linked())
    return in_process::admit(passes);
  RAVEL_LET(finished, run_command({command(passes)}));
  if (!finished.succeeded())
    return error("{}", first_line(finished.errors));
  return {};
}

Outcome Toolchain::verify(const Artifact& module) const {
  if (!linked()) {
    const auto verified = run_tool({command(Passes{"verify"}), contents(module)});
    return verified ? oracles::pass() : verified.error();
  }
  const auto parsed = parse(module);
  if (!parsed)
    return invalid_module(parsed.error().detail);
  const std::string complaints = (*parsed)->complaints();
  return complaints.empty() ? oracles::pass() : invalid_module(complaints);
}

OrOutcome<ArtifactPtr> Toolchain::run(ArtifactPtr module, const Passes& passes) const {
  if (!linked()) {
    RAVEL_LET(finished, run_tool({command(passes), contents(*module)}));
    return module_artifact(std::move(finished.output));
  }
  RAVEL_LET(parsed, parse(*module));
  if (Outcome outcome = in_process::run(*parsed, passes); !outcome.passed())
    return std::unexpected(std::move(outcome));
  if (const std::string complaints = parsed->complaints(); !complaints.empty())
    return std::unexpected(invalid_module(complaints));
  return module_artifact(std::move(parsed));
}

OrOutcome<ArtifactPtr> Toolchain::link(std::span<const Artifact* const> modules) const {
  if (linked()) {
    RAVEL_LET(parsed, parse(*module_artifact(modules[0]->bytes())));
    for (const Artifact* module : modules.subspan(1))
      if (Outcome outcome = in_process::link(*parsed, module->bytes()); !outcome.passed())
        return std::unexpected(std::move(outcome));
    return module_artifact(std::move(parsed));
  }
  const auto unwritable = [](const Error& problem) {
    return std::unexpected(oracles::undecided("a temporary file could not be written", problem.message));
  };
  const auto folder = TemporaryFolder::create();
  if (!folder)
    return unwritable(folder.error());
  std::vector<std::string> words = command("llvm-link");
  words.emplace_back("-S");
  for (const Artifact* module : modules) {
    words.push_back((folder->path() / std::to_string(words.size())).string());
    if (const auto written = write_file(words.back(), contents(*module)); !written)
      return unwritable(written.error());
  }
  RAVEL_LET(finished, run_tool({words}));
  return module_artifact(std::move(finished.output));
}

} // namespace ravel::llvm_ir
