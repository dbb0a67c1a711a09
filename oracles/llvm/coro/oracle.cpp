#include "oracles/cures/cures.h"
#include "oracles/llvm/coro/dialect.h"
#include "oracles/llvm/coro/native.h"
#include "oracles/llvm/coro/runtime.h"
#include "oracles/llvm/coro/unsplit.h"
#include "oracles/llvm/reproducing/tidy.h"
#include "oracles/llvm/stages/stages.h"
#include "oracles/llvm/toolchain/backend.h"
#include "oracles/llvm/toolchain/codegen_blame.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/llvm/toolchain/pipeline_blame.h"
#include "oracles/reproducing/script.h"
#include "pipeline/llvm/coroutine.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::coro {
namespace {

using llvm_ir::Toolchain;
using oracles::Artifact;
using oracles::ArtifactPtr;
using oracles::OrOutcome;
using oracles::Outcome;

/// A reproducer's `timeout` counts wall-clock time, so it allows this many times the CPU time.
constexpr uint32_t wall_clock_factor = 15;

/// The values of the setting `lowering`, in the order of `llvm_ir::Lowering`.
constexpr std::string_view lowering_names[] = {"switch", "elidable", "annotated", "retcon"};

std::vector<oracles::SettingSpec> settings() {
  return {
      {.name = "machine",
       .help = "what the program runs as",
       .values = {std::string(machines[0].name), std::string(machines[1].name)},
       .fallback = std::string(machines[0].name)},
      {.name = "opt",
       .help = "the level of both opt and llc",
       .values = {"0", "2", "1", "3"},
       .fallback = "2",
       .weights = {5, 5, 1, 1}},
      {.name = "lowering",
       .help =
           "switched resume with heap frames, with elidable ones, or with coro_elide_safe; or returned continuations",
       .values = {std::begin(lowering_names), std::end(lowering_names)},
       .fallback = "switch"},
      {.name = "arguments",
       .help = "how many extra arguments of mixed width the entry coroutine takes",
       .values = {"0", "3", "9", "24", "64"},
       .fallback = "64"},
      {.name = "callees",
       .help = "whether callees may be inlined and lose arguments",
       .values = {"internal", "opaque"},
       .fallback = "internal",
       .weights = {2, 1}},
      llvm_ir::values_setting(),
  };
}

/// One request, with its settings read.
struct Job {
  Job(const oracles::Request& request, llvm_ir::CoroutineDialect dialect)
      : subject(request.input.subject),
        machine(*std::ranges::find(machines, request.settings.at("machine"), &Machine::name)),
        codegen(codegen_for(machine, number(request, "opt"))),
        passes{fmt::format("default<O{}>", codegen.level), codegen.target},
        options{.lowering = static_cast<llvm_ir::Lowering>(
                    std::ranges::find(lowering_names, request.settings.at("lowering")) - std::begin(lowering_names)),
                .values = llvm_ir::chosen_values(request.settings),
                .opaque_callees = request.settings.at("callees") == "opaque",
                .probes = number(request, "arguments"),
                .dialect = dialect},
        script(request.input, options.probes) {}

  static uint32_t number(const oracles::Request& request, const char* key) {
    return static_cast<uint32_t>(*parse_unsigned(request.settings.at(key)));
  }
  std::string module() const { return module_header(machine) + emit_coroutines(subject, options) + script.globals(); }

  const ir::Case& subject;
  const Machine& machine;
  llvm_ir::Codegen codegen;
  llvm_ir::Passes passes;
  llvm_ir::CoroutineOptions options;
  Script script;
};

/// Makes the reproducer. The runtime's IR stands in its comments, so that the passes see only the module that they saw
/// in the check.
oracles::Reproducer reproducer(const Job& job, const Toolchain& toolchain, const Outcome& failure) {
  using oracles::tool_line;
  constexpr auto format = oracles::Format::LlvmText;
  const std::string lower = tool_line(toolchain.command(job.passes)) + " < %s";
  std::vector lines{
      fmt::format("{}{} > %t.lowered.ll", patience(failure), lower),
      fmt::format("{}{} < %t.lowered.ll > case.o", patience(failure), tool_line(llc_command(toolchain, job.codegen)))};
  std::string text = '\n' + job.module();
  // The program is linked and run even for a crash, since that may be the compiled program's and not the compiler's.
  if (!failure.timed_out) {
    const std::string objects[] = {"case.o", "runtime.o"};
    lines.insert(lines.end(),
                 {fmt::format("{} | {} > runtime.o", lines_tagged(format, "runtime"),
                              tool_line(llc_command(toolchain, codegen_for(job.machine, 1)))),
                  tool_line(link_command(job.machine, objects, "repro")),
                  fmt::format("timeout {} ./repro > %t.actual", job.script.cpu_seconds() * wall_clock_factor),
                  lines_tagged(format, "expect") + " | diff - %t.actual"});
    text += fmt::format("\n{}\n{}", as_comments(runtime(job.machine), format, "runtime"),
                        as_comments(job.script.expected_output(), format, "expect"));
  }
  oracles::Reproducer made = scripted(format, lines, text);
  made.tool_folders = toolchain.tool_folders();
  made.validity = llvm_ir::validity_in_words(false) +
                  " The program has no undefined behaviour, and prints what is expected when it is run without LLVM's "
                  "coroutine passes.";
  return made;
}

bool calls_coroutine_intrinsic(std::string_view module) {
  return std::ranges::any_of(split(module, '\n'), [](const std::string& line) {
    return line.contains("@llvm.coro.") && !line.starts_with("declare");
  });
}

class CoroOracle final : public oracles::Oracle {
public:
  CoroOracle(Toolchain toolchain, llvm_ir::CoroutineDialect dialect)
      : toolchain_(std::move(toolchain)), dialect_(dialect) {}

  std::string version() const override { return toolchain_.version(); }
  oracles::Release release() const override { return toolchain_.release(); }
  CodeFiles code() const override { return toolchain_.code(); }
  ir::Limits limits(const oracles::Settings& /*settings*/) const override { return {.prefer_yields = true}; }

  OrOutcome<oracles::Plan> plan(const oracles::Request& request) override {
    const auto job = std::make_shared<const Job>(request, dialect_);
    const auto execute = [this, job](const std::string& object) {
      const auto& host = native(job->machine);
      return host ? host->run(object, job->script) : host.error();
    };
    const auto interpret = [this, job](std::string module) {
      const auto& host = native(job->machine);
      return host ? host->run_unoptimised(std::move(module), job->script) : host.error();
    };
    const auto evaluate = [interpret](const Artifact& module) { return interpret(module.bytes()); };

    oracles::Stage emit{
        .name = "llvm",
        .transform = [job](ArtifactPtr) -> OrOutcome<ArtifactPtr> { return llvm_ir::module_artifact(job->module()); },
        .verify = [this](const Artifact& module) { return toolchain_.verify(module); },
        .evaluate = [interpret](const Artifact& module) { return interpret(without_coroutine_passes(module.bytes())); },
    };
    oracles::Stage lower{
        .name = "lowered",
        .owner = oracles::Owner::Target,
        .transform = [this, job](ArtifactPtr module) { return toolchain_.run(std::move(module), job->passes); },
        .evaluate = evaluate,
        .narrow =
            [this, job, evaluate](ArtifactPtr module, const Outcome& failure) {
              // A half-lowered module that still calls a coroutine intrinsic is not run, since the backend would die on
              // it.
              const auto evaluate_lowered = [&](const Artifact& finished) {
                return calls_coroutine_intrinsic(finished.bytes()) ? oracles::undecided("a coroutine is not lowered")
                                                                   : evaluate(finished);
              };
              return narrow_pipeline(toolchain_, module->bytes(), job->passes, "default<O0>", failure,
                                     evaluate_lowered);
            },
    };
    oracles::Stage compile{
        .name = "object",
        .owner = oracles::Owner::Target,
        .transform = [this, job](ArtifactPtr module) -> OrOutcome<ArtifactPtr> {
          RAVEL_LET(object, generate_code(toolchain_, std::move(module), job->codegen));
          return make_artifact(oracles::Format::Object, std::move(object));
        },
        .narrow =
            [this, job, evaluate, execute](ArtifactPtr module, const Outcome& failure) {
              return narrow_codegen(toolchain_, module->bytes(), job->codegen, failure,
                                    {evaluate, "x86-isel", execute});
            },
    };
    return oracles::Plan{
        .stages = {std::move(emit), std::move(lower), std::move(compile)},
        .execution = {.name = "run", .run = [execute](const Artifact& object) { return execute(object.bytes()); }},
        .reproducer =
            [this, job](const oracles::Circumstances& asked) { return reproducer(*job, toolchain_, asked.failure); },
    };
  }

private:
  const OrOutcome<Native>& native(const Machine& machine) {
    if (!natives_.contains(machine.name))
      natives_.emplace(machine.name, Native::open(machine));
    return natives_.at(machine.name);
  }

  Toolchain toolchain_;
  llvm_ir::CoroutineDialect dialect_;
  std::map<std::string_view, OrOutcome<Native>> natives_;
};

oracles::OrUnavailable<std::unique_ptr<oracles::Oracle>> open(const oracles::Tools& tools) {
  RAVEL_LET(toolchain, llvm_ir::open_with_backend(tools.path("llvm"), "X86", codegen_for(machines[0], 0)));
  RAVEL_LET(dialect, find_dialect(toolchain));
  const auto linker = run_command({{"ld", "--version"}});
  if (!linker)
    return error("{}; install a linker (Debian: binutils)", linker.error().message);
  if (!linker->succeeded())
    return oracles::broken({"`ld --version` fails: " + oracles::tool_failure(*linker).message});
  return std::make_unique<CoroOracle>(std::move(toolchain), dialect);
}

} // namespace
} // namespace ravel::coro

namespace ravel::oracles {

OracleInfo llvm_coro_oracle() {
  return {.name = "llvm-coro",
          .summary = "LLVM's coroutine lowering",
          .component = "coroutines",
          .yield_words = "a suspension point",
          .settings = coro::settings(),

          .open = coro::open,
          .time_share = 1,
          .cures = {cures::recursive_argument()},
          .tools = common_tools({"llvm"}),
          .emits = {"llvm"}};
}

} // namespace ravel::oracles
