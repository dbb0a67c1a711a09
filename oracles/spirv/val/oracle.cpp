#include "oracles/spirv/val/oracle.h"

#include "oracles/activity.h"
#include "oracles/glsl/front/taking_source.h"
#include "oracles/reproducing/script.h"
#include "oracles/spirv/tools/leaner.h"
#include "oracles/spirv/tools/subgroup_modules.h"
#include "oracles/spirv/val/compare.h"
#include "pipeline/spirv/validator/validate.h"

#include <algorithm>

namespace ravel::oracles {
namespace {

/// Adds SPV_KHR_maximal_reconvergence, and its execution mode, to an emitted module.
OrOutcome<ArtifactPtr> ask_for_reconvergence(ArtifactPtr artifact) {
  RAVEL_LET(module, spirv::read_module(*artifact));
  const auto globals = module.globals();
  const auto first_word = [](spv::Op opcode, size_t count) {
    return static_cast<uint32_t>(count << spv::WordCountShift) | std::to_underlying(opcode);
  };
  std::vector<uint32_t> words(module.words().begin(), module.words().end());
  const auto after = [&](const spirv::Instruction& instruction) {
    return words.begin() + (std::to_address(instruction.operands.end()) - module.words().data());
  };

  const auto entry_point = std::ranges::find(globals, spv::Op::OpEntryPoint, &spirv::Instruction::opcode);
  words.insert(after(*entry_point),
               {first_word(spv::Op::OpExecutionMode, 3), entry_point->operands[1], spirv::maximally_reconverges});

  constexpr std::string_view name = "SPV_KHR_maximal_reconvergence";
  std::vector<uint32_t> extension(2 + (name.size() / 4));
  extension[0] = first_word(spv::Op::OpExtension, extension.size());
  for (size_t at = 0; at < name.size(); ++at)
    extension[1 + (at / 4)] |= static_cast<uint32_t>(name[at]) << (8 * (at % 4));
  const auto past_capabilities = std::ranges::find_if(
      globals, [](const spirv::Instruction& global) { return global.opcode != spv::Op::OpCapability; });
  words.insert(after(past_capabilities[-1]), extension.begin(), extension.end());
  return spirv::make_module_artifact(words);
}

class SpirvValOracle final : public Oracle {
public:
  explicit SpirvValOracle(spirv::Toolchain toolchain)
      : toolchain_(std::move(toolchain)), knows_reconvergence_(toolchain_.knows_maximal_reconvergence()) {}

  std::string version() const override { return toolchain_.version(); }
  Release release() const override { return toolchain_.release(); }
  CodeFiles code() const override { return toolchain_.code("spirv-val"); }

  Settings draw(Choices& /*choices*/, Settings given) const override {
    if (!knows_reconvergence_)
      given.try_emplace("reconvergence", "plain");
    return given;
  }
  Source source(const Settings& settings) const override {
    return settings.at("input") == "valid" ? Source::Declared : Source::NearlyDeclared;
  }
  ir::Limits limits(const Settings& /*settings*/) const override {
    // No lane runs here, and a yield is only a branch.
    return {.features = spirv::emitted_features.without(ir::interactions), .recursion = false, .indirect_calls = false};
  }

  Result<> admit(const Request& request) override {
    if (request.input.format != Format::Case)
      RAVEL_TRY(spirv::module_of_file(request.input, toolchain_));
    return {};
  }

  OrOutcome<Plan> plan(const Request& request) override {
    const Input& input = request.input;
    const auto author = input.format == Format::Case ? spirv::Author::Ravel : spirv::Author::User;

    const auto emission = [&request](const spirv::EmitOptions& options) {
      std::vector stages{spirv::emit_stage(options)};
      if (request.settings.at("reconvergence") == "maximal")
        stages.push_back({.name = "reconvergence", .transform = ask_for_reconvergence});
      return stages;
    };
    const spirv::EmitOptions options = spirv::emit_options(request.settings);
    Plan plan{author == spirv::Author::Ravel ? emission(options) : std::vector{spirv::file_stage(input, toolchain_)}};
    plan.execution = {"spirv-val", Owner::Target,
                      [this, author](const Artifact& artifact) { return compare(artifact, author); }};
    plan.reproducer = [this, stages = plan.stages, &input](const Circumstances& asked) -> OrOutcome<Reproducer> {
      RAVEL_LET(module, spirv::transform(stages, input));
      return reproducer(input, module->bytes(), asked.failure);
    };
    plan.leaner = [&request, options, emission](uint32_t /*lane*/) {
      return request.input.format == Format::Case ? spirv::lean_modules(request, options, emission, {})
                                                  : spirv::tidier(request);
    };
    return plan;
  }

private:
  /// Makes a reproducer whose command expects spirv-val to give the in-tree validator's verdict.
  Reproducer reproducer(const Input& input, const std::string& bytes, const Outcome& failure) const {
    const auto module = spirv::Module::read(bytes);
    const auto breach = module && failure.kind != Kind::Crash ? spirv::validate(*module) : std::nullopt;
    const std::string validate = fmt::format("{}{}spirv-val --target-env {} ", breach ? "! " : "", patience(failure),
                                             spirv::universal_environment(bytes));
    // There may be no text, since the linked disassembler may be older than the module. The reproducer is then the
    // binary.
    const auto text = spirv::reproducer_text(input, bytes);
    Reproducer made =
        text ? scripted(Format::SpirvText, std::array{spirv::assembling_line(bytes), validate + "%t.spv"}, '\n' + *text)
             : Reproducer{"repro.spv", bytes, validate + "repro.spv"};
    made.tool_folders = {toolchain_.tool_folder()};
    made.launch_settings.emplace();
    if (breach)
      made.validity = fmt::format("The module is not valid, so `spirv-val` should reject it: {}. See {} in the "
                                  "specification.",
                                  breach->message, section(breach->rule));
    else if (failure.kind != Kind::Crash)
      made.validity = "The module keeps every rule of sections 2.11 and 2.16 of the specification for control flow, by "
                      "an independent validator that was written from them.";
    return made;
  }

  Outcome compare(const Artifact& artifact, spirv::Author author) const {
    const std::string bytes = artifact.bytes();
    std::optional<spirv::Breach> breach;
    {
      const Activity activity(Owner::Ravel, "validator");
      const auto module = spirv::Module::read(bytes);
      if (!module)
        return internal(module.error().message);
      if (std::vector words(module->words().begin(), module->words().end());
          !knows_reconvergence_ && spirv::remove_reconvergence(words))
        return skipped("this SPIRV-Tools lacks SPV_KHR_maximal_reconvergence");
      breach = spirv::validate(*module);
    }
    const auto complaint = toolchain_.validate(bytes, spirv::universal_environment(bytes));
    return complaint ? spirv::compare_verdicts(breach, *complaint, author) : complaint.error();
  }

  spirv::Toolchain toolchain_;
  bool knows_reconvergence_;
};

} // namespace

OracleInfo spirv_val_oracle() {
  std::vector<SettingSpec> settings = spirv::emit_settings();
  settings.push_back({.name = "reconvergence",
                      .help = "whether a case's module asks for maximal reconvergence",
                      .values = {"plain", "maximal"},
                      .fallback = "plain",
                      .weights = {3, 1}});
  settings.push_back({.name = "input",
                      .help = "a campaign generates valid declarations, or moves one edge or declaration",
                      .values = {"valid", "near-valid"},
                      .fallback = "valid",
                      .weights = {1, 3}});
  OracleInfo info{.name = "spirv-val",
                  .summary = "SPIRV-Tools' validator",
                  .component = "spirv-val",
                  .settings = only_for_cases(std::move(settings), {"reconvergence", "input"}),
                  .formats = {Format::Spirv, Format::SpirvText},
                  .open = [](const Tools& tools) -> Result<std::unique_ptr<Oracle>> {
                    RAVEL_LET(toolchain, spirv::Toolchain::open(tools.path("spirv-tools")));
                    return std::make_unique<SpirvValOracle>(std::move(toolchain));
                  },
                  .time_share = 1,
                  .tools = common_tools({"spirv-tools"}),
                  .emits = {"spirv"}};
  return glsl::taking_source(std::move(info));
}

} // namespace ravel::oracles
