#include "fuzzers/generators/exhaustive.h"
#include "harness/conformance/baseline.h"
#include "harness/conformance/junit.h"
#include "harness/conformance/run.h"
#include "harness/conformance/small_graphs.h"
#include "ir/parse.h"
#include "ir/print.h"
#include "pipeline/spirv/validator/validate.h"
#include "support/hash.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <pugixml.hpp>

#include <set>

namespace ravel::harness::conformance {
namespace {

using oracles::Kind;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Reading the shipped cases also compares each one's `expect` lines with the interpreter.
std::vector<NamedCase> shipped() {
  const auto cases = read_cases("corpus/conformance");
  EXPECT_TRUE(cases) << cases.error().message;
  return cases.value_or(std::vector<NamedCase>());
}

TEST(Corpus, HasDistinctCommentedCasesThatExpectEveryLane) {
  const std::vector<NamedCase> cases = shipped();
  std::set<std::string> programs;
  for (const NamedCase& named : cases) {
    EXPECT_TRUE(read_file(named.file).value().starts_with("; ")) << named.name;
    // Those cases repeat the pattern of their first lanes over a group that suits every wave size.
    const uint32_t wanted = named.name.starts_with("reconvergence/") ? 4 : named.subject.launch.lanes();
    EXPECT_GE(named.subject.expected.size(), wanted) << named.name;
    EXPECT_TRUE(programs.insert(print(ir::Case{named.subject.program})).second) << named.name;
  }
  EXPECT_GE(cases.size(), 150U);
}

TEST(Corpus, CasesAreWhatTheirTopicsSay) {
  const std::map<std::string, ir::Shape> topics{{"loops", ir::Shape::Loop},
                                                {"switches", ir::Shape::Switch},
                                                {"irreducible", ir::Shape::Irreducible},
                                                {"yields", ir::Shape::Yield},
                                                {"references", ir::Shape::Ref},
                                                {"classes/yield-resume-branch", ir::Shape::Yield},
                                                {"classes/coroutine-entry", ir::Shape::Yield}};
  std::set<std::string> seen;
  for (const NamedCase& named : shipped()) {
    const std::string topic = Path(named.name).parent_path().string();
    seen.insert(topic);
    EXPECT_TRUE(!topics.contains(topic) || shapes_of(named.subject).contains(topics.at(topic))) << named.name;
    // Otherwise the SPIR-V oracles would structurize them, and their declarations would reach no tool.
    const bool declared = topic == "declared" || topic == "reconvergence" || topic == "classes/structural-dominance";
    EXPECT_TRUE(!declared || !spirv::validate(named.subject.program, {})) << named.name;
  }
  EXPECT_THAT(seen,
              ElementsAre("calls", "classes/coroutine-entry", "classes/kernel-abi", "classes/structural-dominance",
                          "classes/structurizer-poison", "classes/yield-resume-branch", "declared", "divergence",
                          "irreducible", "loops", "ops", "poison", "reconvergence", "reconvergence/uniform",
                          "references", "selections", "switches", "values", "yields"));
}

TEST(SmallGraphs, LanesTakeEveryEdgeThatCanReturn) {
  const fuzzers::ExhaustiveGraphs graphs(3);
  for (uint64_t index = 0; index < graphs.size(); ++index) {
    const ir::Case subject = small_graph_case(graphs.skeleton(index), index % 2 == 0);
    const ir::Function& graph = subject.program.functions[ir::FunctionId{}];
    if (subject.program.functions.size() > 1)
      continue;
    std::set<ir::BlockId> returning;
    for (size_t round = 0; round < graph.blocks.size(); ++round)
      for (size_t block = 0; block < graph.blocks.size(); ++block) {
        const auto& edges = graph.blocks[id_at<ir::BlockId>(block)].terminator.edges;
        if (edges.empty() || returning.contains(edges.front().target) || returning.contains(edges.back().target))
          returning.insert(id_at<ir::BlockId>(block));
      }
    // A fault planted on one edge, which passes its route as the hash, must show in some lane.
    for (const ir::BlockId block : returning)
      for (size_t place = 0; place < graph.blocks[block].terminator.edges.size(); ++place) {
        ir::Case faulty = subject;
        ir::Edge& edge = faulty.program.functions[ir::FunctionId{}].blocks[block].terminator.edges[place];
        edge.arguments[1] = edge.arguments[0];
        EXPECT_EQ(!ir::parse_valid_case(print(faulty)), returning.contains(edge.target)) << print(subject);
      }
  }
}

TEST(SmallGraphs, KeepTheirNumbersAndContents) {
  const fuzzers::ExhaustiveGraphs graphs(4);
  uint64_t digest = 0;
  for (uint64_t index = 0; index < graphs.size(); ++index)
    digest = hash_combine(digest, hash_text(print(small_graph_case(graphs.skeleton(index), true))));
  EXPECT_EQ(digest, 10193434245382130309U) << "users' expectations name these cases by number";
}

/// Fails in every other check, by a count that outlives its process.
class Unsteady final : public oracles::Oracle {
public:
  explicit Unsteady(Path counter) : counter_(std::move(counter)) {}
  std::string version() const override { return "Unsteady 1"; }
  oracles::OrOutcome<oracles::Plan> plan(const oracles::Request&) override {
    const std::string marks = read_file(counter_).value_or("") + "x";
    RAVEL_ASSERT(write_file(counter_, marks).has_value());
    return oracles::Plan{{}, {"run", oracles::Owner::Target, [marks](const oracles::Artifact&) {
                                return marks.size() % 2 == 1 ? fail(Kind::Fault, "bad luck") : oracles::pass();
                              }}};
  }

private:
  Path counter_;
};

TEST(Retries, AFailureInSomeRunsIsNewAndFlakyAndNeverFixedByOnePass) {
  const TemporaryFolder folder = TemporaryFolder::create().value();
  const auto open = [&](const oracles::Tools&) { return std::make_unique<Unsteady>(folder.path() / "count"); };
  const std::vector<oracles::OracleInfo> registry{{.name = "unsteady", .summary = "a test", .open = open}};
  const Scope scope{{{{"unsteady"}}}, {"selections/if-then"}};
  const Suite suite = make_suite(shipped(), std::vector<Row>{{{"unsteady"}}}, scope, registry).value();
  Pool pool(registry, {});
  Results results;
  const triage::KnownList none;
  KnownOnBuilds known({});
  ASSERT_TRUE(run_suite(pool, suite, {none, known}, results));
  ASSERT_EQ(results.tests.size(), 1U);
  EXPECT_EQ(results.tests[0].status, Status::NewFailure);
  EXPECT_TRUE(results.tests[0].flaky);

  // The next check passes, and the one after it does not.
  const EarlierFinding earlier{{.id = "x", .selection = scope.selections[0], .outcome = results.tests[0].outcome},
                               InputFile::of(shipped().front().subject)};
  EXPECT_EQ(replay_finding(pool, earlier, scope.selections).kind, Change::Kind::StillFails);
}

Results one_test(Status status, oracles::Outcome outcome, std::string digest = "1", bool flaky = false) {
  return {.completed = true,
          .versions = {{"toy", "Toy 2"}},
          .tests = {{"a", "toy", std::move(digest), status, std::move(outcome), flaky}}};
}

TEST(Baseline, OnlyAPassOfTheSameCaseIsAFix) {
  const Results passed = one_test(Status::Pass, {});
  const Results failed = one_test(Status::NewFailure, fail(Kind::Crash, "boom"));
  const Results skipped = one_test(Status::Skipped, oracles::skipped("too large"));
  const auto change = [](const Results& before, const Results& now) {
    const std::vector<Change> changes = compare_tests(before, now);
    return changes.empty() ? "none" : name(changes.at(0).kind);
  };
  EXPECT_EQ(change(failed, passed), "fixed");
  EXPECT_EQ(change(failed, one_test(Status::Pass, {}, "2")), "not-replayed");
  EXPECT_EQ(change(one_test(Status::NewFailure, fail(Kind::Crash, "boom"), "1", true), passed), "not-replayed");
  EXPECT_EQ(change(failed, skipped), "not-replayed");
  EXPECT_EQ(change(failed, {}), "not-replayed");
  EXPECT_EQ(change(failed, {.shards = {3 - shard_of("a", 2)}, .shard_count = 2}), "none");
  EXPECT_EQ(change(failed, failed), "none");
  EXPECT_EQ(change(failed, one_test(Status::NewFailure, fail(Kind::Crash, "bang"))), "fails-differently");
  EXPECT_EQ(change(passed, failed), "broke");
  EXPECT_EQ(change(skipped, failed), "appeared");
  EXPECT_EQ(change(passed, skipped), "no-longer-decided");
}

TEST(Merge, RefusesWhatIsNotOneRun) {
  Results first = one_test(Status::Pass, {});
  first.shard_count = 2;
  Results second = first;
  EXPECT_THAT(merge(std::vector{first, second}).error().message, HasSubstr("given twice"));
  second.shards = {2};
  second.versions["toy"] = "Toy 3";
  EXPECT_THAT(merge(std::vector{first, second}).error().message, HasSubstr("'Toy 2' and 'Toy 3'"));
  second.versions.clear();
  second.missing = {{"toy", "install it"}};
  EXPECT_FALSE(merge(std::vector{first, second}).value().green());
  first.versions = {{"toy:opt=0", "Toy 2"}};
  EXPECT_FALSE(merge(std::vector{first, second}).value().green());
}

TEST(Shortfalls, AnUndecidedConfigurationIsNotHiddenByOthers) {
  Results results = one_test(Status::Pass, {});
  results.tests.push_back({"b", "toy"});
  results.tests.push_back({"a", "toy:opt=0", "1", Status::Undecided, oracles::undecided("too new")});
  EXPECT_THAT(shortfalls(results, {50, 50}), ElementsAre("toy:opt=0 decided 0 of 1 tests, under 50%: too new (1)"));
}

TEST(Junit, ToolsTextStaysText) {
  const std::string xml =
      junit_xml(one_test(Status::NewFailure, fail(Kind::Crash, "\"<a>&\x1b\xff\uFFFF", "]]></failure>")));
  pugi::xml_document document;
  ASSERT_TRUE(document.load_string(xml.c_str()));
  const pugi::xml_node failure = document.select_node("//failure").node();
  EXPECT_STREQ(failure.attribute("message").value(), ": \"<a>& \uFFFD\uFFFD");
  EXPECT_THAT(failure.text().get(), HasSubstr("]]></failure>\nTo replay: ravel conform"));
  EXPECT_EQ(document.child("testsuites").attribute("failures").as_int(), 1);
  EXPECT_THAT(junit_xml({}), HasSubstr("<error message=\"the run did not finish\""));
}

} // namespace
} // namespace ravel::harness::conformance
