// The evaluator on the modules of cases whose lanes interact. A fault is planted by emitting another program.

#include "oracles/oracle_testing.h"
#include "oracles/spirv/evaluator/judge.h"
#include "pipeline/spirv/emitter/emit.h"
#include "support/files.h"
#include "support/replace.h"

#include <gtest/gtest.h>

#include <filesystem>

namespace ravel::spirv {
namespace {

using oracles::Input;
using oracles::Outcome;
using oracles::Verdict;
using oracles::testing::must;

constexpr std::string_view topic = "corpus/conformance/reconvergence";

ir::Case parse(const std::string& text) { return ir::testing::parse(replace_all(text, "ravel 2\n", "")); }

Module module_of(const ir::Case& subject) { return must(Module::read(must(emit(subject, {})))); }

TEST(EmittedWaves, EachQuadOfAReconvergenceCaseHasItsTracesAtEveryWaveSize) {
  size_t cases = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(topic)) {
    if (!file.is_regular_file())
      continue;
    ++cases;
    ir::Case subject = parse(must(read_file(file.path())));
    const bool has_waves = subject.launch.wave_size != 0;
    for (uint32_t size = 4; size <= 64; size *= 2) {
      subject.launch.wave_size = has_waves ? size : 0;
      const Input input = must(Input::from_case(subject));
      for (uint32_t lane = 0; lane < subject.launch.lanes(); ++lane)
        ASSERT_EQ(input.reference.traces[lane], subject.expected.at(lane % 4)) << file << ", " << size;
      ASSERT_EQ(judge_traces_for_driver(module_of(subject), input), oracles::pass()) << file << ", " << size;
    }
  }
  EXPECT_GE(cases, 40U);
}

/// A case of the topic, and the module of its text after some replacements.
struct Planted {
  Planted(std::string_view name, std::initializer_list<std::pair<const char*, const char*>> edits)
      : text(must(read_file(fmt::format("{}/{}.rvl", topic, name)))), input(must(Input::from_case(parse(text)))) {
    for (const auto& [from, to] : edits) {
      EXPECT_TRUE(text.contains(from)) << from;
      text = replace_all(text, from, to);
    }
  }

  Module module() const { return module_of(parse(text)); }
  Outcome judged() const { return judge_traces(module(), input); }

  std::string text;
  Input input;
};

TEST(EmittedWaves, PlantedFaultsFail) {
  const Planted faults[] = {
      // A ballot is sunk into a branch, and hoisted out of one.
      {"uniform/ballot-used-in-arm", {{"call @show(%before)", "%sunk: i32 = ballot %true\ncall @show(%sunk)"}}},
      {"same-ballot-thrice", {{"call @show(%arm)", "call @show(%before)"}}},
      // A counter is wrongly taken for uniform after a divergent loop.
      {"uniform/counter-after-loop", {{"first_lane %i", "copy %i, 0"}}},
      {"uniform/barrier-after-loop", {{"  barrier\n", ""}}},
      // Only the barrier between a read and the next write is dropped.
      {"barrier-in-continue", {{"  barrier\n  emit", "  emit"}}},
  };
  for (const Planted& fault : faults)
    EXPECT_EQ(fault.judged().verdict, Verdict::Fail) << fault.text;
}

TEST(EmittedWaves, ALostPromiseIsNoFailureButADriverCannotBeHeldToIt) {
  for (const char* name : {"before-break", "continue-target", "after-two-returns"}) {
    const Planted weakened(name, {{"reconvergence maximal\n", ""}});
    EXPECT_EQ(weakened.judged(), oracles::pass()) << name;
    EXPECT_EQ(judge_traces_for_driver(weakened.module(), weakened.input).message,
              "the result depends on which lanes meet")
        << name;
  }
}

} // namespace
} // namespace ravel::spirv
