#include "fuzzers/bytecode/generate.h"

#include "fuzzers/bytecode/damage.h"
#include "fuzzers/bytecode/write_function.h"
#include "fuzzers/generators/inputs.h"
#include "ir/interpreter.h"
#include "pipeline/vm/compile.h"
#include "pipeline/vm/file.h"
#include "pipeline/vm/lift.h"
#include "pipeline/vm/verify.h"

#include <algorithm>

namespace ravel::fuzzers {
namespace {

/// The most tries for one module, which bounds the work whatever the choices are.
constexpr uint32_t max_rounds = 24;

vm::Module write_module(const ir::Launch& launch, const BytecodeStyle& style, Choices& choices) {
  vm::Module module{.array_words = 1U << choices.below(4), .launch = launch};
  // The words come from a seed, so that they do not drown the choices that shape the code in a fuzzer's bytes.
  Choices words(choices.bits32());
  module.inputs.lane_words = choices.between(1, 4);
  module.inputs.uniform.resize(size_t{1} << choices.below(4));
  module.inputs.per_lane.resize(size_t{module.inputs.lane_words} * launch.lanes());
  for (std::vector<uint32_t>* list : {&module.inputs.uniform, &module.inputs.per_lane})
    for (uint32_t& word : *list)
      word = static_cast<uint32_t>(draw_bits(ir::Type::I32, words));

  declare_functions(module, style, choices);
  for (const ir::FunctionId id : module.functions.ids())
    write_function(module, id, style, choices);
  spread_registers(module, style.stride);
  return module;
}

bool acceptable(const ir::Case& lifted, const GeneratorOptions& options) {
  if (ir::exceeded_limit(lifted, options.limits))
    return false;
  const auto run = ir::run(lifted, {.step_budget = step_budget(lifted.program)});
  const auto yields = [](const ir::Trace& trace) {
    return std::ranges::count(trace, ir::Tag::Yield, &ir::TraceEntry::tag) != 0;
  };
  return run && (!wants_yield(options) || std::ranges::any_of(run->traces, yields)) &&
         (options.avoid.empty() || !ir::shapes_of(lifted).intersects(options.avoid));
}

struct Written {
  vm::Module module;
  ir::Case lifted;
};

std::optional<Written> write_acceptable(Choices& choices, const GeneratorOptions& options) {
  const ir::Launch launch = draw_launch(choices, options);
  for (uint32_t round = 0; round < max_rounds; ++round) {
    BytecodeStyle style = draw_style(choices, options, wants_yield(options));
    // A small module is less likely to run too long, or to pass a limit.
    style.segments = std::max(1U, style.segments >> (round / 4));
    vm::Module module = write_module(launch, style, choices);
    RAVEL_ASSERT(vm::verify(module).has_value());
    if (ir::Case lifted = vm::lift(module); acceptable(lifted, options))
      return Written{std::move(module), std::move(lifted)};
  }
  return std::nullopt;
}

vm::Module compiled_case(Choices& choices, GeneratorOptions options) {
  // The case is kept small enough that bytecode can always hold it.
  options.blocks = std::min(options.blocks.value_or(12), 100U);
  return vm::compile(generate_case(choices, options)).value();
}

} // namespace

vm::Module generate_module(Choices& choices, const GeneratorOptions& options) {
  if (auto written = write_acceptable(choices, options))
    return std::move(written->module);
  // The fallback is one block that returns, which no limit rules out.
  const vm::Register result;
  return {.functions = {{{}, {result.type}, {{vm::Opcode::GroupId, {result}}, {vm::Opcode::Return, {}, {result}}}}}};
}

ir::Case generate_lifted_case(Choices& choices, const GeneratorOptions& options) {
  auto written = write_acceptable(choices, options);
  return written ? std::move(written->lifted) : generate_case(choices, options);
}

std::string generate_bytecode(Choices& choices, const GeneratorOptions& options) {
  // Lanes are few, since an edit can make every lane spin for its whole budget.
  GeneratorOptions few_lanes = options;
  few_lanes.lanes = options.lanes.value_or(choices.between(1, 6));
  if (choices.percent(45))
    return vm::encode(generate_module(choices, few_lanes));

  // Compiled code has no slack: it is one edit away from using a moved reference.
  vm::Module module = choices.one_in(4) ? compiled_case(choices, few_lanes) : generate_module(choices, few_lanes);
  if (choices.one_in(5))
    return damage_bytes(vm::encode(module), choices);
  do
    damage_module(module, choices);
  while (choices.one_in(4));
  return vm::encode(module);
}

} // namespace ravel::fuzzers
