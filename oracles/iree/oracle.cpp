#include "oracles/iree/oracle.h"

#include "oracles/activity.h"
#include "oracles/cures/cures.h"
#include "oracles/iree/emit.h"
#include "oracles/iree/evaluate.h"
#include "oracles/iree/registers.h"
#include "oracles/iree/resumer.h"
#include "oracles/iree/toolchain.h"
#include "oracles/reproducing/script.h"
#include "support/text.h"

#include <algorithm>
#include <numeric>

namespace ravel::oracles {
namespace {

iree::Member member(const Request& request) {
  const auto is = [&](const char* key, std::string_view value) { return request.settings.at(key) == value; };
  return {&request.input.subject,
          {.inlining = is("inline", "yes"),
           .yieldable_calls = is("calls", "yieldable"),
           .opaque_constants = is("constants", "opaque"),
           .branch_tables = is("switch", "table"),
           .public_export = is("export", "public")}};
}

std::string emit_alone(const Request& request) { return iree::emit_module(std::array{member(request)}); }

bool uses_resumer(const Request& request) {
  return request.settings.at("resume") == "ravel" && ir::exceeded_limit(request.input.subject, {.yields = false});
}

bool has_pipeline_op(const ir::Case& subject) {
  for (const ir::Function& function : subject.program.functions)
    for (const ir::Block& block : function.blocks)
      for (const ir::Instruction& instruction : block.instructions)
        if (ir::info(instruction.op).pipeline_only)
          return true;
  return false;
}

uint64_t total_steps(const Input& input) {
  return std::reduce(input.reference.steps.begin(), input.reference.steps.end());
}

Outcome compare(const Input& input, const OrOutcome<iree::Returned>& returned) {
  if (!returned)
    return returned.error();
  const std::vector<ir::Trace>& traces = input.reference.traces;
  Outcome outcome = compare_traces(traces, iree::split_traces(returned->list, input.subject.launch.lanes()));
  uint64_t yields = 0;
  for (const ir::Trace& trace : traces)
    yields += static_cast<uint64_t>(std::ranges::count(trace, ir::Tag::Yield, &ir::TraceEntry::tag));
  // A yield's entry in the trace comes from a call before it, so only the count of suspensions shows that it really
  // suspended.
  if (outcome.passed() && returned->suspensions.value_or(yields) != yields)
    return fail(Kind::WrongResult, fmt::format("expected {} suspensions, got {}", yields, *returned->suspensions));
  return outcome;
}

Outcome evaluate_mlir(const Artifact& mlir, const Input& input) {
  // The evaluator's budget allows for the step of a case that takes the most VM ops. That is a popcount, or a switch at
  // four ops for each of its values.
  size_t widest = 0;
  for (const ir::Function& function : input.subject.program.functions)
    for (const ir::Block& block : function.blocks)
      widest = std::max(widest, block.terminator.edges.size());
  return compare(input, iree::evaluate(mlir.bytes(), iree::export_name(0), total_steps(input) * (500 + (4 * widest))));
}

Reproducer reproducer(const Request& request, const iree::Toolchain& toolchain, const Outcome& failure) {
  const std::string compile = "iree-compile --compile-mode=vm %s";
  std::vector lines{fmt::format("{}{} -o %t.vmfb", patience(failure), compile)};
  std::string text = '\n' + emit_alone(request);
  // The reproducer runs the module even for an invalid output, since a wrong allocation of registers is looked for only
  // once a run has failed.
  const bool is_run =
      shows_in_running(failure) || failure.kind == Kind::InvalidOutput || failure.blame == "iree-run-module";
  if (is_run) {
    std::string run = "--function=" + iree::export_name(0);
    std::string expected;
    for (const uint64_t element : iree::flatten(request.input.reference.traces))
      expected += fmt::format("{}\n", static_cast<int64_t>(element));
    text += "\n// What it must return has a tag (1 emit, 2 yield, 3 result) before each value.\n" +
            as_comments(expected, Format::Mlir, "expect");
    if (uses_resumer(request)) {
      const Path library = "./resumer.so";
      lines.push_back(lines_tagged(Format::Mlir, "c") + " | " + tool_line(iree::resumer_build_command(library)));
      run = literal(shell_command(iree::resumer_arguments(library, iree::export_name(0))));
      text += '\n' + as_comments(iree::resumer_source(), Format::Mlir, "c");
    }
    lines.insert(lines.end(), {fmt::format("timeout 5 iree-run-module --module=%t.vmfb {} > %t.printed", run),
                               "sed -n 's/.*: i64=//p' %t.printed > %t.actual",
                               lines_tagged(Format::Mlir, "expect") + " | diff - %t.actual"});
  }
  Reproducer made = scripted(Format::Mlir, lines, text);
  if (is_run)
    made.showing_command =
        as_command(std::array{compile + " --iree-vm-bytecode-module-output-format=annotated-mlir-text"}, Format::Mlir);
  made.tool_folders = {toolchain.folder()};
  made.validity = "`iree-opt` verifies the input. The program has no undefined behaviour, and an evaluator of the VM "
                  "dialect gets the expected values from it.";
  return made;
}

class IreeOracle final : public Oracle {
public:
  explicit IreeOracle(iree::Toolchain toolchain) : toolchain_(std::move(toolchain)) {}

  std::string version() const override { return toolchain_.version(); }
  Release release() const override { return toolchain_.release(); }
  CodeFiles code() const override { return toolchain_.code(); }

  /// Cases are limited in size, since the time to compile a larger one could be mistaken for a hang.
  ir::Limits limits(const Settings& /*settings*/) const override {
    return {.prefer_yields = true, .blocks = 1000, .lanes = 1024};
  }

  OrOutcome<Plan> plan(const Request& request) override {
    if (has_pipeline_op(request.input.subject))
      return std::unexpected(skipped("IREE has no poison or lowered yield"));
    Plan plan;
    plan.stages.push_back(
        {.name = "iree",
         .transform = [&request](ArtifactPtr) -> OrOutcome<ArtifactPtr> {
           return make_artifact(Format::Mlir, emit_alone(request));
         },
         .evaluate = [&request](const Artifact& mlir) { return evaluate_mlir(mlir, request.input); }});
    plan.stages.push_back({.name = "iree-compile",
                           .owner = Owner::Target,
                           .transform = [this](ArtifactPtr mlir) -> OrOutcome<ArtifactPtr> {
                             RAVEL_LET(module, toolchain_.compile(mlir->bytes()));
                             return make_artifact(Format::IreeModule, std::move(module));
                           },
                           .evaluate = [this, &request](const Artifact&) { return inspect_registers(request); }});
    plan.execution = {"iree-run-module", Owner::Target, [this, &request](const Artifact& compiled) {
                        Outcome outcome = run(compiled.bytes(), 0, request);
                        // Nothing here tells wrong bytecode from a wrong run of it.
                        outcome.exact_blame = !outcome.failed();
                        return outcome;
                      }};
    plan.reproducer = [this, &request](const Circumstances& asked) {
      return reproducer(request, toolchain_, asked.failure);
    };
    return plan;
  }

  size_t batch_size() const override { return 16; }

  /// Compiles the whole batch as one module. Each export runs in a process of its own, which is cheap, so that one
  /// fault costs one case.
  std::vector<bool> screen(std::span<const Request* const> batch) override {
    std::vector<bool> passed(batch.size(), false);
    std::vector<size_t> places;
    std::vector<iree::Member> members;
    for (size_t place = 0; place < batch.size(); ++place)
      if (!has_pipeline_op(batch[place]->input.subject)) {
        places.push_back(place);
        members.push_back(member(*batch[place]));
      }
    if (members.empty())
      return passed;
    const std::string mlir = iree::emit_module(members);
    const Activity activity(Owner::Target, "iree-compile");
    const auto module = toolchain_.compile(mlir);
    for (size_t i = 0; module && i < places.size(); ++i)
      passed[places[i]] = run(*module, i, *batch[places[i]]).passed();
    return passed;
  }

private:
  /// Checks the registers that IREE has allocated. The allocator's faults have many symptoms, and this names them by
  /// their cause.
  Outcome inspect_registers(const Request& request) const {
    const auto annotated = [&, mlir = emit_alone(request)] {
      const Activity activity(Owner::Target, "iree-compile");
      return toolchain_.compile(mlir, iree::Toolchain::Output::Annotated);
    }();
    return annotated ? iree::check_registers(*annotated) : oracles::undecided("IREE could not annotate the module");
  }

  Outcome run(const std::string& module, size_t position, const Request& request) {
    // The VM takes well under a microsecond for a step of the case.
    const auto cpu_seconds = static_cast<uint32_t>(1 + (total_steps(request.input) / 100'000));
    const std::string function = iree::export_name(position);
    return compare(request.input, uses_resumer(request) ? toolchain_.run_resuming(module, function, cpu_seconds)
                                                        : toolchain_.run(module, function, cpu_seconds));
  }

  iree::Toolchain toolchain_;
};

SettingSpec choice(const char* name, const char* help, const char* simpler, const char* other) {
  return {.name = name, .help = help, .values = {simpler, other}, .fallback = simpler};
}

/// Keeps a campaign from drawing a setting's second value. That value hangs IREE 3.14 on a large share of all cases, so
/// a campaign would find little else.
SettingSpec never_drawn(SettingSpec spec) {
  spec.weights = {1, 0};
  return spec;
}

} // namespace

OracleInfo iree_oracle() {
  return {
      .name = "iree",
      .summary = "IREE's VM compiler and runtime",
      .component = "VM",
      .yield_words = "a yield",
      .settings = {never_drawn(choice("resume", "what resumes a yield: Ravel's native module, or iree_vm_invoke",
                                      "ravel", "iree")),
                   never_drawn(choice("export", "the visibility of the exported function", "private", "public")),
                   choice("inline", "whether IREE may inline the case's functions", "no", "yes"),
                   choice("calls", "whether a call that may yield is a vm.call or a vm.call.yieldable", "plain",
                          "yieldable"),
                   choice("constants", "whether constants are hidden behind optimization barriers", "plain", "opaque"),
                   choice("switch", "whether a switch is a chain of vm.cond_br or a vm.br_table", "chain", "table")},

      .open = [](const Tools& tools) -> OrUnavailable<std::unique_ptr<Oracle>> {
        RAVEL_LET(toolchain, iree::Toolchain::open(tools));
        return std::make_unique<IreeOracle>(std::move(toolchain));
      },
      .time_share = 2,
      .cures = {cures::constant_multiply_add()},
      .tools = common_tools({"iree"}),
      .emits_by_default = {"iree"}};
}

} // namespace ravel::oracles
