#include "fuzzers/targets/runtime/robustness.h"

#include "fuzzers/targets/inputs/codec.h"
#include "fuzzers/targets/runtime/report.h"
#include "ir/parse.h"
#include "ir/print.h"
#include "ir/shapes.h"
#include "oracles/check.h"
#include "oracles/triage/signature.h"
#include "oracles/vm/oracle.h"
#include "pipeline/spirv/validator/dot.h"
#include "pipeline/spirv/validator/validate.h"
#include "pipeline/vm/file.h"

namespace ravel::fuzzers {
namespace {

/// Lanes are few, since each may run to the full step budget.
constexpr uint32_t max_bytecode_lanes = 16;
constexpr uint64_t parsed_case_steps = 1000;

} // namespace

void exercise_case_parser(std::string_view bytes) {
  const auto subject = ir::parse_case(bytes);
  if (!subject)
    return;
  const std::string text = print(*subject);
  const auto again = ir::parse_case(text);
  RAVEL_ASSERT(again && print(*again) == text);
  RAVEL_ASSERT(shapes_of(*subject) == shapes_of(*again));
  std::ignore = ir::run_lane(*subject, subject->launch.lanes() - 1, {.step_budget = parsed_case_steps});
}

void exercise_bytecode(std::string_view bytes) {
  static const oracles::OracleInfo info = oracles::vm_oracle();
  static const auto oracle = info.open({}).value();
  const std::string file = decode_bytecode(bytes);
  if (const auto module = vm::load_verified(file); !module || module->launch.lanes() > max_bytecode_lanes)
    return;
  const oracles::Outcome outcome = check(*oracle, {oracles::Input::from_bytes(oracles::Format::Bytecode, file, "input"),
                                                   with_fallbacks({}, info.settings)});
  if (!outcome.passed())
    report_failure({{{info.name}, {oracles::Format::Bytecode}}, outcome},
                   triage::signature(oracle->release().project, outcome, {}));
}

void exercise_spirv_reader(std::string_view bytes) {
  if (const auto module = spirv::Module::read(bytes))
    std::ignore = to_dot(*module, validate(*module));
}

} // namespace ravel::fuzzers
