#include "oracles/structurizer/oracle.h"

#include "oracles/stages/case_stages.h"

namespace ravel::oracles {
namespace {

bool lowers_yields(const Settings& settings) { return settings.at("yields") == "lower"; }

class StructurizerOracle final : public Oracle {
public:
  std::string version() const override { return "in-tree"; }

  ir::Limits limits(const Settings& settings) const override {
    constexpr ir::Limits any{.features = ir::all_features.without(ir::interactions)};
    return lowers_yields(settings) ? with_lowered_yields(any, settings) : any;
  }

  OrOutcome<Plan> plan(const Request& request) override {
    Plan plan;
    if (lowers_yields(request.settings))
      plan.stages.push_back(resume_stage(request.input, chosen_storage(request.settings), Owner::Target));
    plan.stages.push_back(structured_stage(request.input, Owner::Target));
    plan.execution = {"interpreter", Owner::Ravel, plan.stages.back().evaluate};
    return plan;
  }
};

} // namespace

OracleInfo structurizer_oracle() {
  return {
      .name = "structurizer",
      .summary = "the in-tree resume lowering and structurizer",
      .settings = {{.name = "yields",
                    .help = "whether yields stay as terminators, or resume lowering runs first",
                    .values = {"keep", "lower"},
                    .fallback = "lower",
                    .weights = {1, 3}},
                   frame_setting()},
      .open = [](const Tools&) -> Result<std::unique_ptr<Oracle>> { return std::make_unique<StructurizerOracle>(); },
      .time_share = 1,
      .most_drawn_blocks = ir::max_blocks,
      .emits_by_default = {"resume", "structured"}};
}

} // namespace ravel::oracles
