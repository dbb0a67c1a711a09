#include "oracles/iree/toolchain.h"

#include "oracles/iree/resumer.h"
#include "support/text.h"

#include <charconv>

namespace ravel::iree {
namespace {

using oracles::fail;
using oracles::Kind;

/// The resumer restates types that IREE may change. It is trusted only after it has run this module rightly.
constexpr std::string_view one_yield = R"(vm.module @ravel {
  vm.export @probe
  vm.func private @probe() -> !vm.list<i64> {
    %one = vm.const.i32 1
    vm.yield ^resume
  ^resume:
    %list = vm.list.alloc %one : (i32) -> !vm.list<i64>
    vm.list.resize %list, %one : (!vm.list<i64>, i32)
    vm.return %list : !vm.list<i64>
  }
})";

std::optional<int64_t> leading_number(std::string_view text) {
  int64_t number = 0;
  const auto status = std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), number).ec;
  return status == std::errc() ? std::optional(number) : std::nullopt;
}

/// The compiler's limit on CPU time, which is over ten times what it usually needs.
uint32_t compile_seconds(std::string_view mlir) { return static_cast<uint32_t>(2 + (mlir.size() / 20'000)); }

/// An error reads `FILE:LINE: CODE; what; where`, and a stack of the module's functions follows.
std::string status_message(std::string_view errors) {
  const std::vector<std::string> parts = split(first_line(errors), ';');
  if (parts.empty())
    return "the run failed";
  const std::string code = parts[0].substr(parts[0].rfind(' ') + 1);
  return parts.size() == 1 ? code : code + ": " + parts[1];
}

/// The resumer prints `resumed 3 times`. A list prints as `result[0]: vm.list`, and then as `child_list[0]: i64=-5` for
/// each element. Two results print as `result[0]: i64=3` and so on.
OrOutcome<Returned> read_output(const std::string& output) {
  if (!output.contains("vm.list") && !output.contains("result[1]: i64="))
    return std::unexpected(fail(Kind::Fault, "the export returned no list", output));
  Returned returned;
  constexpr std::string_view resumed = "resumed ";
  std::string_view rest = output;
  if (const size_t at = rest.find(resumed); at != std::string_view::npos)
    returned.suspensions = leading_number(rest.substr(at + resumed.size()));
  constexpr std::string_view element = ": i64=";
  for (size_t at = rest.find(element); at != std::string_view::npos; at = rest.find(element)) {
    rest.remove_prefix(at + element.size());
    const std::optional<int64_t> number = leading_number(rest);
    if (!number)
      return std::unexpected(oracles::undecided("iree-run-module printed a list that Ravel cannot read", output));
    returned.list.push_back(static_cast<uint64_t>(*number));
  }
  return returned;
}

} // namespace

oracles::OrUnavailable<Toolchain> Toolchain::open(const oracles::Tools& tools) {
  Toolchain toolchain(tools.path("iree").empty() ? Path(tools.optional_targets) / "iree" / "bin"
                                                 : Path(tools.path("iree")));
  for (const char* program : {"iree-compile", "iree-opt", "iree-run-module"})
    if (std::error_code ignored; !std::filesystem::exists(toolchain.folder_ / program, ignored))
      return error("{} is not in {}: run `scripts/get iree`, or name your own build with --iree BINDIR", program,
                   toolchain.folder_.string());
  const auto asked = toolchain.launcher_->run({{toolchain.folder_ / "iree-compile", "--version"}});
  if (!asked)
    return oracles::broken(asked.error());
  const Finished& finished = *asked;
  if (!finished.succeeded())
    return oracles::broken({"iree-compile --version failed: " + oracles::tool_failure(finished).message});
  constexpr std::string_view marker = "IREE compiler version ";
  const size_t start = finished.output.find(marker);
  const std::string line =
      start == std::string::npos ? "(unknown)" : first_line(finished.output.substr(start + marker.size()));
  toolchain.number_ = line.substr(0, line.find(' '));
  return toolchain;
}

CodeFiles Toolchain::code() const {
  CodeFiles files = code_behind({folder_ / "iree-compile", "--version"});
  files.merge(code_behind({folder_ / "iree-run-module", "--help"}));
  return files;
}

OrOutcome<Finished> Toolchain::run_tool(Command command) const {
  command.words[0] = folder_ / command.words[0];
  auto finished = launcher_->run(command);
  if (!finished)
    return std::unexpected(oracles::undecided("an IREE tool could not be started", finished.error().message));
  return *std::move(finished);
}

OrOutcome<std::string> Toolchain::compile(const std::string& mlir, Output output) const {
  Command command{
      {"iree-compile", "--compile-mode=vm", "--mlir-disable-threading", "--mlir-print-op-on-diagnostic=false", "-"},
      mlir,
      compile_seconds(mlir)};
  if (output == Output::Annotated)
    command.words.emplace_back("--iree-vm-bytecode-module-output-format=annotated-mlir-text");
  RAVEL_LET(finished, run_tool(std::move(command)));
  if (finished.succeeded())
    return std::move(finished.output);
  if (finished.end == Finished::End::Exited) {
    // With no passes, iree-opt only parses and verifies.
    RAVEL_LET(parsed, run_tool({{"iree-opt"}, mlir}));
    if (parsed.end == Finished::End::Exited && !parsed.succeeded())
      return std::unexpected(
          oracles::internal("IREE refuses the module: " + oracles::crash_message(parsed.errors), parsed.errors));
  }
  return std::unexpected(oracles::tool_failure(finished));
}

OrOutcome<Returned> Toolchain::run_module(const std::string& module, std::span<const std::string> arguments,
                                          uint32_t cpu_seconds) const {
  Command command{{"iree-run-module", "--module=-"}, module, cpu_seconds};
  command.words.insert(command.words.end(), arguments.begin(), arguments.end());
  RAVEL_LET(finished, run_tool(std::move(command)));
  if (finished.succeeded())
    return read_output(finished.output);
  oracles::Outcome failure = oracles::tool_failure(finished);
  if (failure.failed() && finished.end == Finished::End::Exited)
    failure = fail(Kind::Fault, status_message(finished.errors), finished.errors);
  return std::unexpected(std::move(failure));
}

OrOutcome<Returned> Toolchain::run(const std::string& module, std::string_view function, uint32_t cpu_seconds) const {
  return run_module(module, std::array{fmt::format("--function={}", function)}, cpu_seconds);
}

OrOutcome<Returned> Toolchain::run_through(std::string_view resumer, const std::string& module,
                                           std::string_view function, uint32_t cpu_seconds) const {
  const auto folder = TemporaryFolder::create();
  const Path library = folder ? folder->path() / "resumer.so" : Path();
  if (const auto written = folder ? write_file(library, resumer) : std::unexpected(folder.error()); !written)
    return std::unexpected(oracles::undecided("the resumer could not be written", written.error().message));
  return run_module(module, resumer_arguments(library, function), cpu_seconds);
}

OrOutcome<std::string> Toolchain::working_resumer() const {
  auto resumer = build_resumer();
  if (!resumer)
    return std::unexpected(oracles::undecided("yields need a C compiler called cc", resumer.error().message));
  const auto module = compile(std::string(one_yield));
  const auto probed = module ? run_through(*resumer, *module, "probe", 1) : std::unexpected(module.error());
  if (!probed || probed->list.size() != 1 || probed->suspensions != 1)
    return std::unexpected(oracles::undecided("Ravel cannot resume a yield on this IREE: try the setting resume=iree",
                                              probed ? "" : probed.error().message));
  return *std::move(resumer);
}

OrOutcome<Returned> Toolchain::run_resuming(const std::string& module, std::string_view function,
                                            uint32_t cpu_seconds) {
  if (!resumer_)
    resumer_ = working_resumer();
  if (!*resumer_)
    return std::unexpected(resumer_->error());
  return run_through(**resumer_, module, function, cpu_seconds);
}

} // namespace ravel::iree
