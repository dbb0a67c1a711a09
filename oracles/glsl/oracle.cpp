#include "oracles/glsl/oracle.h"

#include "oracles/cures/cures.h"
#include "oracles/glsl/cures/cures.h"
#include "oracles/glsl/front/shader_file.h"
#include "oracles/glsl/route.h"
#include "oracles/spirv/cures/cures.h"
#include "oracles/spirv/tools/stages.h"
#include "pipeline/source/emit.h"

#include <algorithm>

namespace ravel::oracles {
namespace {

using glsl::Driver;
using glsl::Glslang;

class GlslOracle final : public Oracle {
public:
  GlslOracle(Tools tools, std::unique_ptr<Glslang> glslang, spirv::Toolchain toolchain)
      : tools_(std::move(tools)), glslang_(std::move(glslang)), toolchain_(std::move(toolchain)) {}

  /// The last project of the route is named first. It is blamed for a failure unless a stage names another project.
  std::string version() const override {
    if (!latest_)
      return {};
    return *latest_ != nullptr ? fmt::format("{} with {} and {}", (*latest_)->oracle().version(), toolchain_.version(),
                                             glslang_->version())
                               : fmt::format("{} with {}", toolchain_.version(), glslang_->version());
  }
  Release release() const override {
    const Driver* last = latest_.value_or(nullptr);
    return last != nullptr ? last->oracle().release() : toolchain_.release();
  }

  CodeFiles code() const override {
    CodeFiles files = glslang_->code();
    files.merge(toolchain_.code("spirv-opt"));
    if (const Driver* last = latest_.value_or(nullptr))
      files.merge(last->oracle().code());
    return files;
  }

  Settings draw(Choices& choices, Settings given) const override {
    if (const Driver* chosen = driver(given).value_or(nullptr))
      return chosen->draw(choices, std::move(given));
    // glslang's module is evaluated on every check, so without a driver `passes=none` would add nothing.
    given.try_emplace("passes", choices.one_in(2) ? "O" : "Os");
    return given;
  }

  ir::Limits limits(const Settings& settings) const override {
    ir::Limits limits = with_chosen_lanes(source::limits(source::Language::Glsl), settings);
    limits.recursive_yields = false;
    const Driver* chosen = driver(settings).value_or(nullptr);
    return chosen != nullptr ? chosen->narrowed(limits, settings) : limits;
  }

  Result<> admit(const Request& request) override {
    RAVEL_LET(chosen, driver(request.settings));
    if (request.input.format == Format::Case)
      return refuse_file_settings(request.settings, {"buffers", "groups"});
    RAVEL_TRY(spirv::read_given(request.settings));
    const auto module = glsl::compile_file(*glslang_, request);
    if (!module)
      return module.error().bad_input ? error("{}", module.error().message) : Result<>();
    // A module that is not valid gets its verdict before any driver sees it.
    if (chosen == nullptr ||
        !spirv::validate_output(*spirv::make_module_artifact(*module), toolchain_, spirv::vulkan_environment(*module))
             .passed())
      return {};
    RAVEL_LET(compiled, glsl::module_request(*glslang_, request));
    return chosen->admit(compiled);
  }

  OrOutcome<Plan> plan(const Request& request) override {
    const auto chosen = driver(request.settings);
    if (!chosen)
      return std::unexpected(undecided(chosen.error().message));
    const glsl::Route route{request, *glslang_, [this] { return other_glslangs(); },
                            *chosen != nullptr ? toolchain_apart() : toolchain_, *chosen};
    RAVEL_LET(made, request.input.format == Format::Case ? glsl::case_plan(route) : glsl::file_plan(route));
    made.reproducer = [route, stages = made.stages](const Circumstances& asked) {
      return glsl::reproducer(route, stages, asked);
    };
    return std::move(made);
  }

private:
  /// The driver that the settings name, or null if the evaluator runs the shader. A driver is opened the first time
  /// that it is named.
  Result<Driver*> driver(const Settings& settings) const {
    latest_.reset();
    const std::string name = Driver::chosen(settings, tools_);
    if (name.empty())
      return latest_.emplace(nullptr);
    if (!drivers_.contains(name)) {
      RAVEL_LET(opened, Driver::open(name, tools_));
      drivers_[name] = std::move(opened);
    }
    RAVEL_TRY(drivers_[name]->choose(settings));
    return latest_.emplace(drivers_[name].get());
  }

  /// The same release of SPIRV-Tools, run as separate programs. A crash of this process is blamed on the driver, so
  /// spirv-opt must not run in it.
  const spirv::Toolchain& toolchain_apart() {
    if (!apart_)
      apart_ = toolchain_.linked() ? spirv::Toolchain::open(toolchain_.tool_folder()).value_or(toolchain_) : toolchain_;
    return *apart_;
  }

  /// The builds of glslang to compare with: the one from `scripts/get` and the one in PATH, except the one under test.
  std::span<const std::unique_ptr<Glslang>> other_glslangs() {
    if (others_)
      return *others_;
    others_.emplace();
    std::vector<CodeFiles> seen{glslang_->code()};
    for (const Tools& tools : {tools_.defaults(), Tools()})
      if (auto other = Glslang::open(tools); other && std::ranges::count(seen, (*other)->code()) == 0) {
        seen.push_back((*other)->code());
        others_->push_back(*std::move(other));
      }
    return *others_;
  }

  Tools tools_;
  std::unique_ptr<Glslang> glslang_;
  std::optional<std::vector<std::unique_ptr<Glslang>>> others_;
  spirv::Toolchain toolchain_;
  std::optional<spirv::Toolchain> apart_;
  /// The drivers that are open, by the names of their oracles.
  mutable std::map<std::string, std::unique_ptr<Driver>> drivers_;
  /// The driver that was last asked for. It is null for the evaluator, and absent if the driver did not open.
  mutable std::optional<Driver*> latest_{nullptr};
};

OrUnavailable<std::unique_ptr<Oracle>> open_glsl(const Tools& tools) {
  RAVEL_LET(glslang, Glslang::open(tools));
  RAVEL_LET(toolchain, spirv::Toolchain::open(tools.path("spirv-tools")));
  return std::make_unique<GlslOracle>(tools, std::move(glslang), std::move(toolchain));
}

} // namespace

OracleInfo glsl_oracle() {
  std::vector<SettingSpec> settings{
      {.name = "passes",
       .help = "spirv-opt does not run, or runs with -O or -Os",
       .values = {"none", "O", "Os"},
       .fallback = "O",
       .weights = {2, 1, 1}},
      {.name = "style",
       .help = "after an arm of an if that jumps away, the other arm follows, or is its else",
       .values = {"flat", "nested"},
       .fallback = "flat",
       .only_for_cases = true},
      spirv::emit_settings().front()};
  settings.back().only_for_cases = false;
  // Cases whose lanes interact are drawn seldom. In GLSL they have only shared memory and barriers, and a few in a
  // hundred of them are skipped.
  settings.emplace_back(lanes_setting()).weights = {9, 1};
  std::ranges::copy(glsl::driver_settings(), std::back_inserter(settings));
  std::ranges::copy(spirv::run_setting_specs(), std::back_inserter(settings));
  std::vector<ToolSpec> tools = common_tools({"spirv-tools", "icd"});
  tools.insert(tools.begin(), Glslang::tool_spec());
  return {.name = "glsl",
          .summary = "GLSL through glslang and spirv-opt, on the evaluator or a driver",
          .settings = std::move(settings),
          .formats = {Format::Glsl},
          .open = open_glsl,
          .time_share = 2,
          .cures = {cures::value_from_source_loop(), cures::endless_source_loop(), cures::partial_subgroup(),
                    cures::double_round_even(), cures::inlined_unreachable(), cures::narrow_signed_division(),
                    cures::narrow_signed_shift()},
          .may_race = true,
          .tools = std::move(tools),
          .emits_by_default = {"glsl"}};
}

} // namespace ravel::oracles
