#pragma once

#include "fuzzers/generators/generate.h"
#include "oracles/oracle_testing.h"
#include "oracles/spirv/samples/samples.h"
#include "oracles/spirv/tools/stages.h"
#include "pipeline/spirv/validator/environment.h"

namespace ravel::spirv::testing {

using oracles::testing::must;

/// Lane n adds 10 to a sum n + 2 times, and emits each sum. Its declarations are valid.
constexpr std::string_view counting_loop = R"(
group_size 4 1 1
input 10
lane 0: 2
lane 1: 3
lane 2: 4
lane 3: 5
func @main -> i32 {
^entry:
  %n: i32 = lane_input 0
  %step: i32 = input 0
  %zero: i32 = const 0
  %one: i32 = const 1
  br ^head(%n, %zero)
^head(%i: i32, %sum: i32) merge ^done continue ^body:
  %more: i1 = ne %i, %zero
  cond_br %more, ^body, ^done
^body:
  %next: i32 = sub %i, %one
  %total: i32 = add %sum, %step
  emit %total
  br ^head(%next, %total)
^done:
  return %sum
}
)";

inline std::string assemble(std::string_view text) {
  return must(Toolchain().assemble(text, environment_of_text(text)));
}

/// Compares a module with its original, on a run or else on made-up inputs. It leaves out the coverage.
inline oracles::Outcome judge_against(const Module& module, const Module& original,
                                      const std::optional<ShaderRun>& run = {}) {
  oracles::Outcome outcome = Samples::find(original, run ? Given::of(*run) : Given()).judge_module(module);
  outcome.facts.coverage.reset();
  return outcome;
}

/// A fault that replaces the first `from` in a module's disassembly.
inline oracles::testing::Fault replacing(std::string from, std::string to) {
  return [from = std::move(from), to = std::move(to)](oracles::ArtifactPtr module) {
    std::string text = module->text();
    return oracles::make_artifact(oracles::Format::Spirv, assemble(text.replace(text.find(from), from.size(), to)));
  };
}

/// A small generated case with drawn settings, as a campaign would make it from any graph.
inline oracles::Request drawn_request(const oracles::OracleInfo& info, const oracles::Oracle& oracle, uint64_t seed,
                                      oracles::Settings given) {
  Choices choices(seed);
  given = oracles::draw_choices(choices, oracle.draw(choices, std::move(given)), oracle, info.settings);
  const ir::Limits limits = oracle.limits(oracles::with_fallbacks(given, info.settings));
  return oracles::testing::request(info, fuzzers::generate_case(choices, {.limits = limits, .blocks = 12}), given);
}

} // namespace ravel::spirv::testing
