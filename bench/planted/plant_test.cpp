#include "bench/planted/plant.h"
#include "harness/campaign/case_source.h"
#include "harness/campaign/opened.h"
#include "harness/findings/known_on_builds.h"
#include "ir/parse.h"
#include "oracles/oracle_testing.h"
#include "oracles/registry/registry.h"
#include "oracles/spirv/tools/spirv_testing.h"
#include "oracles/triage/known_file.h"

#include <gmock/gmock.h>

#include <set>

namespace ravel::planted {
namespace {

using namespace oracles;
using oracles::testing::must;

OracleInfo faulty(const Fault& fault) {
  const std::vector<OracleInfo> infos = oracles_with(fault);
  return *std::ranges::find(infos, fault.oracle, &OracleInfo::name);
}

TEST(Planted, FaultsCoverEveryOracleAndTheme) {
  std::set<std::string> names;
  std::set<std::string> oracles;
  std::set<Theme> themes;
  for (const Fault& fault : all_faults()) {
    EXPECT_TRUE(names.insert(fault.name).second) << fault.name;
    oracles.insert(fault.oracle);
    themes.insert(fault.theme);
  }
  for (const OracleInfo& info : registered_oracles())
    EXPECT_THAT(oracles, ::testing::Contains(info.name));
  EXPECT_EQ(themes.size(), std::to_underlying(Theme::Flow) + 1);
}

/// A harmless rewrite must pass. Otherwise the benchmark would count the mere trip through text as a bug found.
TEST(Planted, OnlyTheChangeItselfFails) {
  const struct {
    std::string oracle;
    std::string stage;
    Rewrite harmless;
    Rewrite harmful;
  } rows[] = {
      {"vm", "bytecode", {"\n", "\n\n"}, {"= add", "= sub"}},
      {"spirv-opt", "-O", {"\n", "\n\n"}, {"OpINotEqual", "OpIEqual"}},
      {"llvm-cfg", "structurizecfg", {"\n", "\n\n"}, {"= sub", "= lshr"}},
      {"amdgpu", "amdgpu", {"s_endpgm", "s_nop 0\ns_endpgm"}, {"global_store.*", ""}},
  };
  for (const auto& row : rows)
    for (const auto& [rewrite, verdict] : {std::pair(row.harmless, Verdict::Pass), {row.harmful, Verdict::Fail}}) {
      const OracleInfo info = faulty({"", Theme::Flow, row.oracle, row.stage, rewrite});
      const Request request = oracles::testing::request(info, ir::testing::parse(spirv::testing::counting_loop));
      const Outcome outcome = check(*must(info.open({})), request);
      EXPECT_EQ(outcome.verdict, verdict) << row.oracle << ' ' << rewrite.pattern << ": " << outcome;
    }
}

TEST(Planted, ACampaignsCasesReachEachFaultOfTheStructurizer) {
  const harness::CaseSource source{.seed = 1};
  for (const Fault& fault : case_faults()) {
    const OracleInfo info = faulty(fault);
    const auto oracle = must(info.open({}));
    Outcome outcome;
    for (uint64_t number = 0; number < 5000 && !outcome.failed(); ++number)
      outcome = check(*oracle, source.make(*oracle, info, {}, number));
    EXPECT_TRUE(outcome.failed() && outcome.blame == fault.stage) << fault.name << ": " << outcome;
  }
}

TEST(Planted, AnOracleWithNoFaultOfItsOwnCatchesTheCommonOne) {
  const ir::Case subject = must(ir::parse_case(must(read_file("corpus/conformance/ops/wrapping-i32.rvl"))));
  for (const Fault& fault : all_faults()) {
    if (fault.stage != first_of_target)
      continue;
    const OracleInfo info = faulty(fault);
    const auto oracle = info.open({.optional_targets = ".targets"});
    if (!oracle && !oracle.error().broken)
      continue;
    const Outcome outcome = check(*oracle.value(), oracles::testing::request(info, subject));
    EXPECT_TRUE(outcome.failed() && outcome.kind == Kind::WrongResult) << fault.name << ": " << outcome;
  }
}

/// Each case is a known issue's own reproducer, so the known bug shows too, until its cure takes that away.
TEST(Planted, AFaultBesideAKnownBugsTriggerIsNew) {
  const triage::KnownList shipped = triage::read_known_list("corpus/known-issues.toml").value();
  const std::set<std::string> sample{"llvm-cfg/fix-irreducible/wrong",
                                     "llvm-cfg/structurizecfg/wrong",
                                     "amdgpu/amdgpu/wrong",
                                     "amdgpu/si-lower-sgpr-spills/wrong",
                                     "spirv-opt/ccp/wrong",
                                     "spirv-opt/loop-invariant-code-motion/wrong"};
  size_t tried = 0;
  for (const Fault& fault : faults_beside(shipped)) {
    if (!sample.contains(fault.name))
      continue;
    ++tried;
    const ir::Case subject = with_both_triggers(fault, must(ir::parse_case(must(read_file(fault.beside)))));
    const std::vector<OracleInfo> registry = oracles_with(fault);
    harness::Pool pool(registry, {.jobs = 2});
    const harness::Opened oracle = open_oracles(pool, std::array{harness::Selection{*subject.oracle}}).present.at(0);
    harness::Failure failure = oracle.failure(InputFile::of(subject), {});
    failure.outcome = pool.run({.selection = failure.selection, .input = failure.input}).outcome;
    ASSERT_TRUE(failure.outcome.failed()) << fault.name;
    harness::KnownOnBuilds known(shipped.issues);
    EXPECT_EQ(must(known.classify(pool, failure)).known, nullptr) << fault.name;
  }
  EXPECT_EQ(tried, sample.size());
}

} // namespace
} // namespace ravel::planted
