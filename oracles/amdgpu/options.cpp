#include "oracles/amdgpu/options.h"

#include "oracles/amdgpu/chip_names.h"
#include "oracles/amdgpu/loader/disassembler.h"
#include "oracles/amdgpu/run_lines.h"
#include "oracles/amdgpu/triple.h"
#include "oracles/llvm/completion/plan.h"
#include "oracles/llvm/stages/stages.h"
#include "oracles/stages/case_stages.h"
#include "support/text.h"

namespace ravel::amdgpu {
namespace {

using oracles::Settings;
using oracles::SettingSpec;

/// The names are in the order of `Pipeline`.
constexpr std::string_view pipeline_names[] = {"backend", "default", "thinlto", "lto"};

SettingSpec choice(std::string name, std::string help, std::vector<std::string> values,
                   std::vector<uint32_t> weights = {}) {
  std::string fallback = values.front();
  return {std::move(name),   std::move(help),     SettingSpec::Type::Choice,
          std::move(values), std::move(fallback), std::move(weights)};
}

SettingSpec text(std::string name, std::string help, bool (*is_safe)(std::string_view) = nullptr) {
  return {.name = std::move(name), .help = std::move(help), .type = SettingSpec::Type::Text, .is_safe = is_safe};
}

/// The option of llc that a setting's value stands for, if it is one.
std::optional<std::string_view> flag_for(std::string_view key, std::string_view value) {
  if (key == "isel" && value == "global")
    return "-global-isel";
  if (key == "verify" && value == "on")
    return "-verify-machineinstrs";
  if (key == "atomics" && value != "iterative")
    return value == "dpp" ? "-amdgpu-atomic-optimizer-strategy=DPP" : "-amdgpu-atomic-optimizer-strategy=None";
  return std::nullopt;
}

/// The attributes that limit a kernel's registers. A call passes values in v0 to v31 and s0 to s33, so a limit must
/// leave those and some to work with. An array that is promoted to a vector must fit too.
std::string few_registers(const Chip* chip, Pipeline pipeline, bool has_calls) {
  // Unless the hardware points at scratch, LLVM keeps its descriptor in the highest four SGPRs that are left after VCC
  // and its like, and asserts that those do not include s32, the stack pointer. A limit of 46 puts them above it. One
  // of 40 puts them below it only where FLAT_SCRATCH is reserved too: on gfx9, until the attributor finds it unused.
  const bool takes_40 = chip && (chip->architected_scratch || (chip->generation == 9 && pipeline == Pipeline::Backend));
  const uint32_t sgprs = takes_40 ? 40 : 46;
  return fmt::format(R"("amdgpu-num-vgpr"="{}" "amdgpu-num-sgpr"="{}" "amdgpu-promote-alloca-to-vector-max-regs"="8")",
                     has_calls ? 48 : 24, has_calls ? 64 : sgprs);
}

/// Tries whether the build can compile with few registers. Releases before 20 do not always reserve FLAT_SCRATCH, which
/// only a build with assertions shows.
Result<> try_few_registers(const llvm_ir::Toolchain& toolchain) {
  const auto compile = [&](std::string_view attributes) {
    return toolchain.run_tool({llc_command(toolchain, {.target = {std::string(amdgpu_triple), "gfx900"}}),
                               fmt::format("define amdgpu_kernel void @k() {} {{ ret void }}", attributes)});
  };
  const auto limited = compile(few_registers(find_chip("gfx900"), Pipeline::Backend, false));
  if (!limited && compile(""))
    return error("{}", limited.error().message);
  return {};
}

/// Adds the user's own options. `-mattr` belongs to llc rather than to LLVM's library, so it joins the target.
void add_flags(llvm_ir::Codegen& codegen, std::string_view flags) {
  for (std::string& flag : split(flags, ' ')) {
    if (flag.starts_with("-mattr=") || flag.starts_with("--mattr="))
      codegen.target.features += (codegen.target.features.empty() ? "" : ",") + flag.substr(flag.find('=') + 1);
    else
      codegen.flags.push_back(std::move(flag));
  }
}

} // namespace

llvm_ir::Passes Options::passes(std::string_view name) const {
  return {.pipeline = fmt::format("{}<O{}>", name, codegen.level), .target = codegen.target};
}

std::vector<SettingSpec> setting_specs() {
  std::vector<std::string> cpus;
  cpus.reserve(chips.size());
  for (const Chip& chip : chips)
    cpus.emplace_back(chip.name);
  SettingSpec cpu =
      choice("cpu", "the chip; code for any other that LLVM knows is verified, but not run", std::move(cpus));
  cpu.other_prefix = "gfx";
  cpu.is_safe = is_unnumbered_chip;
  std::vector<SettingSpec> specs{
      std::move(cpu),
      choice("wave", "lanes in a wave; the gfx9 chips always have 64", {"32", "64"}),
      choice("opt", "the optimisation level", {"2", "1", "3", "0"}, {8, 3, 4, 3}),
      // GlobalISel is unfinished. It fails on about a third of all programs, and each failure costs a worker and
      // triage.
      choice("isel", "SelectionDAG or GlobalISel", {"dag", "global"}, {24, 1}),
      choice("pipeline", "what runs before the backend: nothing, default<On>, or link-time optimisation",
             {std::begin(pipeline_names), std::end(pipeline_names)}, {6, 2, 1, 1}),
      choice("graph", "the case's own graph, or the in-tree structurizer's output", {"raw", "structured"}, {3, 1}),
      llvm_ir::values_setting(),
      oracles::frame_setting(),
      oracles::lanes_setting(),
      llvm_ir::waves_setting(),
      choice("atomics", "how LLVM combines the atomics of a wave", {"iterative", "dpp", "none"}, {3, 4, 1}),
      choice("scope", "the scope of a case's atomics", {"workgroup", "agent", "system"}),
      choice("inline", "whether LLVM may inline calls", {"on", "off"}),
      choice("registers", "`few` limits the kernel's registers, so that it spills", {"all", "few"}, {4, 1}),
      // The verifier makes code generation about three times as slow.
      choice("verify", "whether the machine verifier runs after each pass", {"off", "on"}, {11, 1}),
      text("flags", "more options for llc, with blanks between them, such as -mattr=+cumode", are_safe_flags),
      text("triple", "for a file of LLVM IR: the triple to compile it under, if not its own", is_amdgpu_triple),
      text("only", "for a file of LLVM IR: `compile` it as it is, or `run` what can be run of it", oracles::any_value),
      text("kernel", "for a file of LLVM IR: the one kernel or function to check", oracles::any_value),
      text("launch", "for a file of LLVM IR: the group size and count, as in 64 or 8x4x2/2x1x1", oracles::any_value),
      text("args", "for a file of LLVM IR: the arguments, as in zeros(256),[1 2 3],7,random", oracles::any_value),
      llvm_ir::completed_setting(),
  };
  return only_for_cases(std::move(specs), {"graph", "inline", "registers", "scope"});
}

Result<> offers(const llvm_ir::Toolchain& toolchain, const std::string& key, const std::string& value) {
  llvm_ir::Codegen trial{.target = {std::string(amdgpu_triple)}, .level = 0};
  Result<> offered;
  if (key == "cpu") {
    trial.target.cpu = value;
    offered = admit(toolchain, trial);
    if (!offered && is_unnumbered_chip(value)) {
      trial.target.triple = "r600";
      offered = admit(toolchain, trial);
    }
  } else if (const auto flag = flag_for(key, value)) {
    trial.flags.emplace_back(*flag);
    offered = admit(toolchain, trial);
  } else if (key == "waves" && value == "intrinsics") {
    offered = llvm_ir::offers_wave_intrinsics(toolchain);
  } else if (key == "registers" && value == "few" && !toolchain.linked()) {
    offered = toolchain.ask_once("registers=few", [&] { return try_few_registers(toolchain); });
  } else if (key == "pipeline" && value != "backend") {
    offered = toolchain.admit({value + "<O0>", trial.target});
    if (offered && value != "default")
      offered = toolchain.admit_program("llvm-link");
  }
  if (!offered)
    return error("{} does not take {}={}: {}", toolchain.version(), key, value, offered.error().message);
  return {};
}

Settings draw_chip(Choices& choices, Settings given, const std::function<bool(const std::string&)>& is_offered) {
  if (!given.contains("cpu")) {
    const bool needs_wave32 = given.contains("wave") && given["wave"] == "32";
    std::vector<std::string_view> names;
    for (const Chip& chip : chips)
      if ((chip.has_wave32() || !needs_wave32) && (&chip == chips.data() || is_offered(std::string(chip.name))))
        names.push_back(chip.name);
    given["cpu"] = choices.pick(names);
  }
  if (const Chip* chip = find_chip(given["cpu"]); chip && !chip->has_wave32())
    given.try_emplace("wave", "64");
  return given;
}

Settings draw_target(Choices& choices, Settings given, const llvm_ir::Toolchain& toolchain) {
  given = draw_chip(choices, std::move(given),
                    [&](const std::string& cpu) { return offers(toolchain, "cpu", cpu).has_value(); });
  // Ravel cannot know what a chip that the emulator lacks supports. These two values leave it at LLVM's defaults.
  if (!find_chip(given["cpu"]))
    given.insert({{"wave", "32"}, {"registers", "all"}});
  // Where lanes stay apart these settings change nothing, and would only lengthen a finding's settings.
  if (!oracles::draw_interacting(choices, given))
    given.insert({{"waves", "loops"}, {"atomics", "iterative"}, {"scope", "workgroup"}});
  else
    given.try_emplace("graph", choices.one_in(10) ? "structured" : "raw");
  return given;
}

Options read_options(const Settings& settings, bool has_calls) {
  const auto is = [&](const char* name, std::string_view value) { return settings.at(name) == value; };
  const Chip* chip = find_chip(settings.at("cpu"));
  const bool widens = is("wave", "64") && (!chip || chip->has_wave32());
  Options options{
      .chip = chip,
      .codegen = {.target = {std::string(amdgpu_triple), settings.at("cpu"), widens ? "+wavefrontsize64" : ""},
                  .level = static_cast<uint32_t>(*parse_unsigned(settings.at("opt")))},
      .pipeline = static_cast<Pipeline>(std::ranges::find(pipeline_names, settings.at("pipeline")) - pipeline_names),
      .only = is("only", "compile") ? Only::Compile
              : is("only", "run")   ? Only::Run
                                    : Only::Both,
      .structured = is("graph", "structured"),
      .frame = oracles::chosen_storage(settings),
      .emit = {.flavour = llvm_ir::Flavour::Amdgpu,
               .values = llvm_ir::chosen_values(settings),
               .callee_attributes = is("inline", "off") ? "noinline" : "",
               .waves = {is("waves", "intrinsics"), is("scope", "system") ? "" : settings.at("scope")}},
  };
  // Code that cannot be run has only the verifier to judge it.
  for (const auto flag : {flag_for("isel", settings.at("isel")),
                          flag_for("verify", chip && options.only != Only::Compile ? settings.at("verify") : "on"),
                          flag_for("atomics", settings.at("atomics"))})
    if (flag)
      options.codegen.flags.emplace_back(*flag);
  add_flags(options.codegen, settings.at("flags"));
  if (is("registers", "few"))
    options.emit.kernel_attributes = few_registers(chip, options.pipeline, has_calls);
  return options;
}

} // namespace ravel::amdgpu
