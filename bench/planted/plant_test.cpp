#include "bench/planted/plant.h"
#include "harness/campaign/case_source.h"
#include "oracles/oracle_testing.h"
#include "oracles/registry/registry.h"
#include "oracles/spirv/tools/spirv_testing.h"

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
  std::set<std::string_view> names;
  std::set<std::string_view> oracles;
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

/// Otherwise the benchmark would count the trip through text as a find.
TEST(Planted, OnlyTheChangeItselfFails) {
  const struct {
    std::string_view oracle;
    std::string_view stage;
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

} // namespace
} // namespace ravel::planted
