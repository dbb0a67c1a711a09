#include "oracles/spirv/tools/toolchain.h"

#include "oracles/activity.h"
#include "oracles/spirv/tools/subgroup_modules.h"
#include "pipeline/spirv/validator/module.h"
#include "pipeline/spirv/validator/validate.h"
#include "support/files.h"
#include "support/text.h"

#include <spirv-tools/libspirv.hpp>
#include <spirv-tools/optimizer.hpp>

#include <algorithm>
#include <bit>
#include <exception>
#include <ostream>

namespace ravel::spirv {
namespace {

using oracles::OrOutcome;

constexpr uint32_t newest_minor_version = 6;
constexpr spv_target_env newest_environment = SPV_ENV_UNIVERSAL_1_6;

std::vector<uint32_t> words_of(std::string_view bytes) {
  std::vector<uint32_t> words(bytes.size() / 4);
  std::ranges::copy(bytes.substr(0, words.size() * 4), reinterpret_cast<char*>(words.data()));
  return words;
}

Result<spv_target_env> parse_environment(const std::string& name) {
  spv_target_env environment{};
  if (!spvParseTargetEnv(name.c_str(), &environment))
    return error("SPIRV-Tools knows no environment '{}'; try one such as vulkan1.2 or spv1.6", name);
  return environment;
}

/// The library takes no empty consumer, and says what went wrong only through one.
spvtools::MessageConsumer collect_errors(std::string& errors) {
  return [&errors](spv_message_level_t level, const char*, const spv_position_t&, const char* message) {
    if (level <= SPV_MSG_ERROR)
      errors += fmt::format("{}\n", message);
  };
}

/// Names the running pass in the activity record, so that a crash or a hang is blamed on it. The optimizer's only hook
/// is its time report, which has a line of headings and then a line as each pass ends.
class PassTracker final : public std::streambuf {
public:
  explicit PassTracker(std::vector<const char*> names) : names_(std::move(names)) {}

private:
  int_type overflow(int_type character) override {
    // A pass that throws also writes its line, as its stack unwinds.
    if (character == '\n' && std::uncaught_exceptions() == 0 && names_.size() > 1 && next_ < names_.size()) {
      const std::string_view name = names_[next_++];
      oracles::rename_activity(name.substr(0, name.find('=')));
    }
    return character;
  }

  std::vector<const char*> names_;
  size_t next_ = 0;
};

/// Runs the linked library. An exception from it ends the process here, as it would end one of the programs, while the
/// activity record still names the library's step.
template <class Call>
auto without_unwinding(const Call& call) noexcept {
  return call();
}

/// The first error, without the `error: line 12: ` that the programs put before it.
std::string headline(std::string_view errors) {
  if (const size_t start = errors.find("error: "); start != std::string_view::npos)
    errors.remove_prefix(start + 7);
  if (errors.starts_with("line ") && errors.contains(": "))
    errors.remove_prefix(errors.find(": ") + 2);
  return first_line(errors);
}

/// `2023.1` from a text that has `2023.1` or `v2023.1` as a word.
std::string version_in(std::string_view text) {
  for (const std::string& word : split(first_line(text), ' '))
    if (word.starts_with("20") || word.starts_with("v20"))
      return word.substr(word.find('2'));
  return first_line(text);
}

/// Phrases of spirv-val's messages for the rules that the in-tree validator has too. Its error code will not do: the
/// program does not print it, and it also covers rules of types.
constexpr std::string_view shared_rules[] = {
    "is targeted by block",
    "before its dominator",
    "already a merge block",
    "Back-edges",
    "back-edge block",
    "structurally",
    "be structured",
    "structured exit",
    "Case construct",
    "case construct",
    "is contained in the",
    "branches to the",
    "Merge Block",
    "Continue Target",
    "continue target",
    "must be different labels",
    "multiple unique predecessors",
    "Control Flow nesting depth",
};

/// Only the host says whether blocks may have the scalar layout, so a module that gets this complaint is validated
/// again with that layout allowed.
constexpr std::string_view layout_complaint = "layout rules";

Complaint complaint_of(std::string message, std::string detail) {
  const bool shared =
      std::ranges::any_of(shared_rules, [&](std::string_view phrase) { return message.contains(phrase); });
  return {std::move(message), std::move(detail), shared};
}

/// A pass that knows that it cannot handle a module says so. One that gives up in silence, or at a broken invariant,
/// has failed on valid input.
oracles::Outcome optimizer_refusal(const std::string& errors) {
  if (errors.contains("unreachable blocks during merge return"))
    return oracles::skipped("merge-return declines a module with unreachable blocks");
  for (const char* phrase : {"graphics-robust-access: Can't", "graphics-robust-access: Addressing model must",
                             "Variable cannot be replaced"})
    if (errors.contains(phrase))
      return oracles::skipped("a pass declines the module: " + headline(errors));
  if (errors.contains(fmt::format("Invalid execution mode operand: {}", maximally_reconverges)))
    return oracles::skipped("this SPIRV-Tools lacks SPV_KHR_maximal_reconvergence");
  if (errors.contains("ID overflow"))
    return oracles::undecided("the optimizer runs out of ids");
  if (errors.contains("Unknown flag"))
    return oracles::undecided("this spirv-opt lacks one of the passes");
  if (errors.contains("could not write to file") || errors.contains("could not open file"))
    return oracles::undecided("spirv-opt could not write to the temporary folder", errors);
  const std::string message = headline(errors);
  if (message.starts_with("--") || message.starts_with("Invalid argument for --")) {
    oracles::Outcome mistake = oracles::undecided(message);
    mistake.bad_input = true;
    return mistake;
  }
  return oracles::fail(oracles::Kind::Crash, message.empty() ? "the optimizer fails with no message" : message, errors);
}

} // namespace

std::string bytes_of(std::span<const uint32_t> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

uint32_t minor_version_of(std::string_view module) {
  const std::vector<uint32_t> header = words_of(module.substr(0, 8));
  if (header.size() < 2)
    return newest_minor_version;
  const uint32_t version = header[0] == spv::MagicNumber ? header[1] : std::byteswap(header[1]);
  return std::min((version >> 8) & 0xff, newest_minor_version);
}

std::string vulkan_environment(std::string_view module) { return vulkan_environment(minor_version_of(module)); }

std::string vulkan_environment(uint32_t minor_version) {
  constexpr const char* names[] = {"vulkan1.0",       "vulkan1.1", "vulkan1.1", "vulkan1.1",
                                   "vulkan1.1spv1.4", "vulkan1.2", "vulkan1.3"};
  return names[minor_version];
}

std::string universal_environment(std::string_view module) { return fmt::format("spv1.{}", minor_version_of(module)); }

Result<std::string> disassemble(std::string_view module, bool names) {
  std::string errors;
  spvtools::SpirvTools tools(newest_environment);
  tools.SetMessageConsumer(collect_errors(errors));
  std::string text;
  std::vector<uint32_t> words = words_of(module);
  const bool reconverges = disguise_reconvergence(words);
  if (!tools.Disassemble(words, &text,
                         SPV_BINARY_TO_TEXT_OPTION_INDENT | (names ? SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES : 0)))
    return error("{}", first_line(errors));
  if (reconverges)
    restore_reconvergence(text);
  return text;
}

Toolchain::Toolchain() : number_(version_in(spvSoftwareVersionString())) {}

std::string Toolchain::tool_folder() const { return linked() ? RAVEL_LINKED_SPIRV_TOOLS : folder_; }

Result<Toolchain> Toolchain::open(const std::string& folder) {
  Toolchain toolchain;
  if (folder.empty())
    return toolchain;
  toolchain.folder_ = folder;
  const auto finished = toolchain.launcher_->run({{toolchain.program("spirv-val"), "--version"}});
  if (!finished || !finished->succeeded())
    return error("--spirv-tools {}: spirv-val does not run from that folder", folder);
  toolchain.number_ = version_in(finished->output);
  return toolchain;
}

/// The programs end with status 1 when they refuse their input. Anything else is a crash or a hang.
OrOutcome<Finished> Toolchain::run_tool(Command command) const {
  command.cpu_seconds = oracles::cpu_seconds_left().value_or(command.cpu_seconds);
  auto finished = launcher_->run(command);
  if (!finished)
    return std::unexpected(oracles::undecided(finished.error().message));
  if (finished->end != Finished::End::Exited || finished->code > 1)
    return std::unexpected(oracles::tool_failure(*finished));
  return *std::move(finished);
}

std::string Toolchain::program(std::string_view name) const { return (Path(folder_) / name).string(); }

CodeFiles Toolchain::code(std::string_view name) const {
  return linked() ? linked_code("libSPIRV-Tools") : code_behind({program(name), "--version"});
}

Result<std::string> Toolchain::assemble(std::string_view text, const std::string& environment,
                                        std::string_view name) const {
  text = without_bom(text);
  if (!linked()) {
    RAVEL_LET(finished,
              run_command({{program("spirv-as"), "--preserve-numeric-ids", "--target-env", environment, "-o", "-", "-"},
                           std::string(text)}));
    if (!finished.succeeded())
      return error("{}:{}", name, headline(finished.errors));
    return std::move(finished.output);
  }
  RAVEL_LET(target, parse_environment(environment));
  spvtools::SpirvTools tools(target);
  std::string failure;
  tools.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t& place, const char* message) {
    failure = fmt::format("{}:{}:{}: {}", name, place.line + 1, place.column + 1, message);
  });
  std::vector<uint32_t> words;
  std::string source(text);
  const bool reconverges = disguise_reconvergence(source);
  if (!tools.Assemble(source, &words, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS))
    return error("{}", failure);
  if (reconverges)
    restore_reconvergence(words);
  return bytes_of(words);
}

bool Toolchain::knows_maximal_reconvergence() const {
  constexpr const char* text = "OpExecutionMode %1 MaximallyReconvergesKHR";
  if (!linked())
    return assemble(text, "spv1.3").has_value();
  static const bool knows = [] {
    std::string errors;
    spvtools::SpirvTools tools(newest_environment);
    tools.SetMessageConsumer(collect_errors(errors));
    std::vector<uint32_t> words;
    return tools.Assemble(text, &words);
  }();
  return knows;
}

OrOutcome<std::optional<Complaint>> Toolchain::validate(std::string_view module, const std::string& environment) const {
  if (!linked()) {
    Command command{{program("spirv-val"), "--target-env", environment, "-"}, std::string(module)};
    auto ran = run_tool(command);
    if (ran && ran->errors.contains(layout_complaint)) {
      command.words.insert(command.words.end() - 1, "--scalar-block-layout");
      ran = run_tool(command);
    }
    RAVEL_LET(finished, std::move(ran));
    if (finished.succeeded())
      return std::nullopt;
    // The validator always gives a reason, so a silent failure is no verdict on the module.
    if (trim(finished.errors).empty())
      return std::unexpected(oracles::tool_failure(finished));
    return complaint_of(headline(finished.errors), finished.errors);
  }
  const auto target = parse_environment(environment);
  if (!target)
    return std::unexpected(oracles::undecided(target.error().message));
  const spvtools::Context context(*target);
  std::vector<uint32_t> words = words_of(module);
  if (!knows_maximal_reconvergence())
    remove_reconvergence(words);
  spv_diagnostic diagnostic = nullptr;
  spv_result_t result =
      without_unwinding([&] { return spvValidateBinary(context.CContext(), words.data(), words.size(), &diagnostic); });
  if (diagnostic != nullptr && std::string_view(diagnostic->error).contains(layout_complaint)) {
    spvDiagnosticDestroy(std::exchange(diagnostic, nullptr));
    spvtools::ValidatorOptions options;
    options.SetScalarBlockLayout(true);
    spv_const_binary_t binary{words.data(), words.size()};
    result =
        without_unwinding([&] { return spvValidateWithOptions(context.CContext(), options, &binary, &diagnostic); });
  }
  const std::string detail = diagnostic != nullptr ? diagnostic->error : "";
  spvDiagnosticDestroy(diagnostic);
  if (result == SPV_SUCCESS)
    return std::nullopt;
  return complaint_of(first_line(detail), detail);
}

OrOutcome<std::string> Toolchain::optimize(std::string_view module, std::span<const std::string> flags,
                                           const std::string& environment) const {
  if (!linked()) {
    Command command{{program("spirv-opt"), "--skip-validation", "--target-env=" + environment}, std::string(module)};
    command.words.insert(command.words.end(), flags.begin(), flags.end());
    // The program prints its warnings on standard output, so the module cannot go there.
    const auto folder = TemporaryFolder::create();
    if (!folder)
      return std::unexpected(oracles::undecided(folder.error().message));
    const Path output = folder->path() / "output.spv";
    command.words.insert(command.words.end(), {"-", "-o", output.string()});
    RAVEL_LET(finished, run_tool(command));
    if (!finished.succeeded())
      return std::unexpected(optimizer_refusal(finished.errors));
    auto optimized = read_file(output);
    // The program does not notice when the disk is too full for the last of its output.
    if (!optimized || optimized->empty())
      return std::unexpected(
          oracles::undecided("spirv-opt wrote no module", optimized ? "" : optimized.error().message));
    return *std::move(optimized);
  }
  const auto target = parse_environment(environment);
  if (!target)
    return std::unexpected(oracles::undecided(target.error().message));
  std::string errors;
  spvtools::Optimizer optimizer(*target);
  optimizer.SetMessageConsumer(collect_errors(errors));
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  const std::vector<uint32_t> words = words_of(module);
  std::vector<uint32_t> optimized;
  if (!optimizer.RegisterPassesFromFlags({flags.begin(), flags.end()}))
    return std::unexpected(optimizer_refusal(errors));
  PassTracker tracker(optimizer.GetPassNames());
  std::ostream report(&tracker);
  // The report reads the name of scalar-replacement after freeing that pass, which ASan would rightly stop at.
  optimizer.SetTimeReport(RAVEL_SANITIZED ? nullptr : &report);
  if (!without_unwinding([&] { return optimizer.Run(words.data(), words.size(), &optimized, options); }))
    return std::unexpected(optimizer_refusal(errors));
  return bytes_of(optimized);
}

Result<std::vector<std::string>> Toolchain::passes_of(const std::string& flag) const {
  std::vector<std::string> passes;
  if (linked()) {
    std::string errors;
    spvtools::Optimizer optimizer(newest_environment);
    optimizer.SetMessageConsumer(collect_errors(errors));
    if (!optimizer.RegisterPassFromFlag(flag))
      return error("{}", first_line(errors));
    for (const char* name : optimizer.GetPassNames())
      passes.push_back(fmt::format("--{}", name));
  } else {
    // The help has a section for each flag. That of a preset lists its passes, each after two tabs.
    RAVEL_LET(help, run_command({{program("spirv-opt"), "--help"}}));
    const size_t start = help.output.find(fmt::format("\n  {}\n", flag));
    const std::string section =
        start == std::string::npos ? "" : help.output.substr(start, help.output.find("\n  -", start + 1) - start);
    for (size_t at = 0; (at = section.find("\n\t\t", at)) != std::string::npos; ++at)
      passes.push_back("--" + first_line(std::string_view(section).substr(at)));
  }
  // A single pass keeps its flag, which may hold an argument.
  return passes.size() > 1 ? passes : std::vector{flag};
}

} // namespace ravel::spirv
