#include "oracles/llvm/toolchain/toolchain.h"

#include "oracles/activity.h"
#include "oracles/llvm/toolchain/linked.h"
#include "oracles/llvm/toolchain/pass_names.h"
#include "oracles/reproducing/standing_alone.h"
#include "support/files.h"
#include "support/launcher.h"
#include "support/text.h"

#include <llvm/Config/llvm-config.h>

#include <algorithm>
#include <map>

namespace ravel::llvm_ir {
namespace {

using oracles::Artifact;
using oracles::ArtifactPtr;
using oracles::OrOutcome;
using oracles::Outcome;

/// Ravel's IR has opaque pointers, which LLVM 14 reads only when told to.
constexpr std::string_view opaque_pointer = "declare void @f(ptr)\n";

/// What a tool says once its verifier has listed its complaints.
bool reports_broken_module(std::string_view errors) {
  return errors.contains("Broken function found") || errors.contains("Broken module found") ||
         errors.contains("input module is broken");
}

/// A tool that lacks something says so, and exits with 1. A tool that crashes on something does have it, and a check
/// must get to meet that bug.
bool is_refusal(const Finished& finished) {
  const std::string_view errors = finished.errors;
  return finished.end == Finished::End::Exited && finished.code == 1 && !trim(errors).empty() &&
         std::ranges::none_of(
             std::array{"Assertion `", "UNREACHABLE ", "LLVM ERROR", "Stack dump", "Sanitizer", "*** Bad "},
             [&](std::string_view sign) { return errors.contains(sign); });
}

/// A tool's message about its standard input, reworded to name `file_name`.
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

struct Toolchain::Shared {
  // Symbolizing a crash takes four times as long as the run, and far longer in a debug build. The reproducer does it.
  // Even naming the frames takes longer than a small run, so that is left to the run that confirms a failure.
  Launcher launcher{{"LLVM_DISABLE_SYMBOLIZATION=1"}, {"LLVM_ENABLE_SYMBOLIZER_MARKUP=1"}};
  std::map<std::string, Result<>> answers;
};

Toolchain::Toolchain() : number_(LLVM_VERSION_STRING), shared_(std::make_shared<Shared>()) {}

Result<Toolchain> Toolchain::open(const std::string& folder) {
  Toolchain toolchain;
  if (folder.empty())
    return toolchain;
  toolchain.folder_ = folder;
  Launcher& launcher = toolchain.shared_->launcher;
  const std::string opt = toolchain.command("opt")[0];
  const auto finished = launcher.run({{opt, "--version"}});
  if (!finished)
    return error("{}; --llvm takes the folder that holds opt and llc", finished.error().message);
  constexpr std::string_view marker = "LLVM version ";
  const size_t position = finished->output.find(marker);
  if (position == std::string::npos)
    return error("`{} --version` names no LLVM version. {}", opt, first_line(finished->errors));
  toolchain.number_ = first_line(finished->output.substr(position + marker.size()));

  const auto read_pointer = [&] {
    return launcher.run({toolchain.command(Passes{"verify"}), std::string(opaque_pointer)});
  };
  RAVEL_LET(plain, read_pointer());
  if (plain.succeeded())
    return toolchain;
  toolchain.flags_ = {"-opaque-pointers"};
  RAVEL_LET(told, read_pointer());
  if (told.succeeded())
    return toolchain;
  return error("{} ({}) cannot read a module of one line: {}. Ravel needs a working LLVM 14 or later", opt,
               toolchain.version(), llvm_tool_failure(plain).message);
}

Toolchain Toolchain::with_plugins(std::vector<std::string> libraries) const {
  Toolchain changed = *this;
  changed.plugins_ = std::move(libraries);
  return changed;
}

CodeFiles Toolchain::code() const {
  if (linked())
    return linked_code("libLLVM");
  CodeFiles files(plugins_.begin(), plugins_.end());
  for (const char* tool : {"opt", "llc", "llvm-link"})
    files.merge(code_behind({command(tool)[0], "--version"}));
  return files;
}

OrOutcome<Finished> Toolchain::launch(Command command) const {
  command.cpu_seconds = oracles::cpu_seconds_left().value_or(command.cpu_seconds);
  auto finished = shared_->launcher.run(command);
  if (!finished)
    return std::unexpected(oracles::undecided("a tool could not be started", finished.error().message));
  return *std::move(finished);
}

OrOutcome<Finished> Toolchain::run_tool(Command command) const {
  RAVEL_LET(finished, launch(std::move(command)));
  if (!finished.succeeded())
    return std::unexpected(llvm_tool_failure(finished));
  return std::move(finished);
}

Result<> Toolchain::ask_once(std::string key, const std::function<Result<>()>& ask) const {
  if (const auto known = shared_->answers.find(key); known != shared_->answers.end())
    return known->second;
  return shared_->answers.emplace(std::move(key), ask()).first->second;
}

Result<> Toolchain::admit_command(const std::vector<std::string>& words) const {
  return ask_once(shell_command(words), [&]() -> Result<> {
    RAVEL_LET(finished, shared_->launcher.run({words}));
    // The tools only warn of a processor or a feature that they do not know, and opt also only warns of such a target.
    for (const std::string& line : split(finished.errors, '\n'))
      if (line.contains("is not a recognized") || line.contains("failed to create target machine"))
        return error("{}", line);
    if (is_refusal(finished))
      return error("{}", first_line(finished.errors));
    return {};
  });
}

Result<> Toolchain::admit_program(std::string_view tool) const {
  if (linked())
    return {};
  return ask_once(std::string(tool), [&]() -> Result<> {
    RAVEL_LET(finished, shared_->launcher.run({{command(tool)[0], "--version"}}));
    if (!finished.succeeded())
      return error("`{} --version` fails: {}", command(tool)[0], llvm_tool_failure(finished).message);
    return {};
  });
}

std::vector<std::string> Toolchain::tool_folders() const {
  if (linked())
    return {RAVEL_LINKED_LLVM_TOOLS};
  return {folder_, RAVEL_LINKED_LLVM_TOOLS};
}

std::vector<std::string> Toolchain::command(std::string_view tool) const {
  std::vector<std::string> words{(Path(folder_) / tool).string()};
  words.insert(words.end(), flags_.begin(), flags_.end());
  return words;
}

std::vector<std::string> Toolchain::command(const Passes& passes) const {
  std::vector<std::string> words = command("opt");
  for (const std::string& library : plugins_)
    words.push_back("-load-pass-plugin=" + library);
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

oracles::OrUnavailable<void> Toolchain::admit(const Artifact& module, std::string_view file_name,
                                              const std::optional<Target>& target) const {
  std::string text = module.bytes();
  if (module.format() == oracles::Format::LlvmBitcode)
    if (const auto parsed = Parsed::read(text, file_name))
      text = (*parsed)->text();
  RAVEL_TRY(oracles::refuse_assembly_includes(text, file_name));
  if (linked()) {
    RAVEL_LET(parsed, Parsed::read(module.bytes(), file_name));
    if (const std::string complaints = parsed->complaints(); !complaints.empty())
      return error("{}: invalid IR: {}", file_name, trim(complaints));
    if (const auto unknown = target ? std::nullopt : parsed->unknown_architecture())
      return error("{}: {} does not know the architecture '{}'; name a newer build with --llvm", file_name, version(),
                   *unknown);
    return {};
  }
  RAVEL_LET(finished, shared_->launcher.run({command(Passes{"verify", target}), contents(module)}));
  if (!finished.succeeded() && !is_refusal(finished) && !reports_broken_module(finished.errors))
    return oracles::broken({fmt::format("{}: {} fails in reading it: {}", file_name, command("opt")[0],
                                        llvm_tool_failure(finished).message)});
  if (!finished.succeeded())
    return error("{}", about_file(finished.errors, file_name));
  return {};
}

Result<> Toolchain::admit(const Passes& passes) const {
  if (!linked())
    return admit_command(command(passes));
  return ask_once(shell_command(command(passes)), [&] { return in_process::admit(passes); });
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
    auto finished = run_tool({command(passes), contents(*module)});
    if (finished)
      return module_artifact(std::move(finished->output));
    // For a loop pass, the stack dump names only the list of passes that holds it.
    Outcome& failure = finished.error();
    if (const std::string_view pass = running_pass(failure.detail);
        !pass.contains('(') && (failure.kind == oracles::Kind::Crash || failure.timed_out))
      failure.blame = pass_name(pass);
    return std::unexpected(std::move(finished).error());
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
