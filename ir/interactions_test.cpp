#include "ir/case_testing.h"
#include "ir/print.h"

#include <gmock/gmock.h>

namespace ravel::ir {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// The body starts in a block that has `%me`, the constants `%0` to `%3`, and `%odd`.
Case with_body(std::string_view lines, std::string_view body, std::string_view first_block = "^entry:") {
  return testing::parse(fmt::format(R"({}
    func @main -> i32 {{
    {}
      %me: i32 = lane_id 0
      %0: i32 = const 0
      %1: i32 = const 1
      %2: i32 = const 2
      %3: i32 = const 3
      %true: i1 = const 1
      %odd: i1 = trunc %me
      {}
    }})",
                                    lines, first_block, body));
}

std::vector<uint64_t> results(const Case& subject) {
  std::vector<uint64_t> values;
  for (const Trace& trace : testing::traces(subject))
    values.push_back(trace.back().value);
  return values;
}

std::string refusal(const Case& subject) {
  const auto finished = run(subject);
  return finished ? "valid" : to_violation(finished.error()).message;
}

constexpr std::string_view one_wave = "group_size 4 1 1\nwave_size 4";
constexpr std::string_view maximal_wave = "group_size 4 1 1\nwave_size 4\nreconvergence maximal";

TEST(WaveOps, GiveWhatTheManualSays) {
  // The second wave is partial.
  const auto of = [](std::string_view op) {
    const bool flag = op.starts_with("vote") || op == "elect";
    return results(
        with_body("group_size 6 1 1\nwave_size 4", fmt::format("%r: {} = {}\n{}", flag ? "i1" : "i32", op,
                                                               flag ? "%w: i32 = zext %r\nreturn %w" : "return %r")));
  };
  EXPECT_THAT(of("wave_lane"), ElementsAre(0, 1, 2, 3, 0, 1));
  EXPECT_THAT(of("ballot %odd"), ElementsAre(10, 10, 10, 10, 2, 2));
  EXPECT_THAT(of("vote_any %odd"), ElementsAre(1, 1, 1, 1, 1, 1));
  EXPECT_THAT(of("vote_all %odd"), ElementsAre(0, 0, 0, 0, 0, 0));
  EXPECT_THAT(of("vote_equal %3"), ElementsAre(1, 1, 1, 1, 1, 1));
  EXPECT_THAT(of("elect"), ElementsAre(1, 0, 0, 0, 1, 0));
  EXPECT_THAT(of("first_lane %me"), ElementsAre(0, 0, 0, 0, 4, 4));
  EXPECT_THAT(of("read_lane %me, %1"), ElementsAre(1, 1, 1, 1, 5, 5));
  EXPECT_THAT(of("shuffle_lane %me, %me"), ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_THAT(of("shuffle_xor %me, 1"), ElementsAre(1, 0, 3, 2, 5, 4));
  EXPECT_THAT(of("wave_reduce %me, add"), ElementsAre(6, 6, 6, 6, 9, 9));
  EXPECT_THAT(of("wave_scan %me, xor"), ElementsAre(0, 1, 3, 0, 4, 1));
  EXPECT_THAT(of("wave_prefix %me, smin"), ElementsAre(0x7fffffff, 0, 0, 0, 0x7fffffff, 4));
  EXPECT_THAT(of("wave_echo %me, waterfall"), ElementsAre(0, 1, 2, 3, 4, 5));
}

TEST(WaveOps, ShuffleWithinHalfOfAWideWave) {
  const auto values =
      results(with_body("group_size 64 1 1\nwave_size 64", "%r: i32 = shuffle_lane %me, %3\nreturn %r"));
  EXPECT_EQ(values[31], 3);
  EXPECT_EQ(values[32], 35);
}

TEST(WaveOps, MayNotReadAnAbsentOrAVaryingLane) {
  EXPECT_THAT(refusal(with_body("group_size 3 1 1\nwave_size 4", "%r: i32 = shuffle_xor %me, 1\nreturn %r")),
              HasSubstr("lane 2 reads a lane that does not meet it"));
  EXPECT_THAT(refusal(with_body(one_wave, "%r: i32 = read_lane %me, %me\nreturn %r")), HasSubstr("names another lane"));
}

constexpr std::string_view counting_loop = R"(
    br ^loop(%0)
  ^loop(%i: i32) merge ^done continue ^latch:
    %stop: i1 = eq %i, %me
    cond_br %stop, ^leave, ^latch
  ^latch:
    %next: i32 = add %i, %1
    br ^loop(%next)
  ^leave:
    {}
    br ^done
  ^done:
    {}
    return %r)";

TEST(Reconvergence, JoinsLanesAfterALoopThatTheyLeftAtDifferentTimes) {
  const std::string body = fmt::format(counting_loop, "", "%r: i32 = wave_reduce %i, add");
  for (const std::string_view rule : {"", "\nreconvergence merges", "\nreconvergence maximal"})
    EXPECT_THAT(results(with_body(fmt::format("{}{}", one_wave, rule), body)), ElementsAre(6, 6, 6, 6)) << rule;
}

TEST(Reconvergence, PlacesABreakInsideTheLoopOnlyByDeclarations) {
  const std::string body = fmt::format(counting_loop, "%r: i32 = ballot %true", "");
  EXPECT_THAT(results(with_body(one_wave, body)), ElementsAre(15, 15, 15, 15));
  EXPECT_THAT(results(with_body(maximal_wave, body)), ElementsAre(1, 2, 4, 8));
  EXPECT_THAT(refusal(with_body(fmt::format("{}\nreconvergence merges", one_wave), body)),
              HasSubstr("where the group is not together"));
}

TEST(Reconvergence, RefusesAnExactOpUnderDivergence) {
  constexpr std::string_view body =
      "cond_br %odd, ^then, ^end(%0)\n^then:\n%b: i32 = ballot %true\nbr ^end(%b)\n^end(%r: i32):\nreturn %r";
  EXPECT_THAT(refusal(with_body(one_wave, body)),
              HasSubstr("lane 1 comes to an exact wave op without the rest of its wave"));
  EXPECT_THAT(results(with_body(maximal_wave, body, "^entry merge ^end:")), ElementsAre(0, 10, 0, 10));
}

TEST(Reconvergence, DoesNotJoinLanesInDifferentIterationsOfOneCycle) {
  // Every lane runs ^after twice, but the two loops share their header.
  EXPECT_THAT(refusal(with_body(one_wave, R"(
      br ^header(%0, %0)
    ^header(%i: i32, %round: i32):
      %next: i32 = add %i, %1
      %more: i1 = ult %i, %me
      cond_br %more, ^header(%next, %round), ^after
    ^after:
      %r: i32 = ballot %true
      %again: i1 = eq %round, %0
      cond_br %again, ^header(%0, %1), ^done
    ^done:
      return %r)")),
              HasSubstr("without the rest of its wave"));
}

TEST(Reconvergence, JoinsAfterAnIrreducibleCycleAndNotInIt) {
  constexpr std::string_view body = R"(
      cond_br %odd, ^a(%0), ^b(%0)
    ^a(%i: i32):
      br ^b(%i)
    ^b(%j: i32):
      {}
      %again: i1 = eq %j, %0
      cond_br %again, ^a(%1), ^done
    ^done:
      {}
      return %r)";
  EXPECT_THAT(results(with_body(one_wave, fmt::format(body, "", "%r: i32 = ballot %odd"))),
              ElementsAre(10, 10, 10, 10));
  EXPECT_THAT(refusal(with_body(one_wave, fmt::format(body, "%r: i32 = ballot %odd", ""))),
              HasSubstr("without the rest of its wave"));
}

TEST(Reconvergence, ByMergesNeedsAMergeBlockThatAllLanesReachInOneIteration) {
  const std::string lines = fmt::format("{}\nreconvergence merges", one_wave);
  EXPECT_THAT(refusal(with_body(lines, "cond_br %odd, ^next, ^next\n^next:\n%r: i32 = ballot %true\nreturn %r")),
              HasSubstr("not together"));
  EXPECT_THAT(refusal(with_body(lines, R"(
      br ^loop(%0)
    ^loop(%i: i32) merge ^never continue ^latch:
      br ^body
    ^body merge ^last:
      %stop: i1 = eq %i, %me
      cond_br %stop, ^last, ^latch
    ^latch:
      %next: i32 = add %i, %1
      br ^loop(%next)
    ^last:
      %r: i32 = ballot %true
      return %r
    ^never:
      unreachable)")),
              HasSubstr("not together"));
}

TEST(Reconvergence, LeavesTheDefaultOfASwitchOpen) {
  constexpr std::string_view body = "switch %me, ^{}, 1: ^{}\n^meets:\n%b: i32 = ballot %true\nbr ^end(%b)\n^idle:\nbr "
                                    "^end(%0)\n^end(%r: i32):\nreturn %r";
  EXPECT_THAT(results(with_body(maximal_wave, fmt::format(body, "idle", "meets"), "^entry merge ^end:")),
              ElementsAre(0, 2, 0, 0));
  EXPECT_THAT(refusal(with_body(maximal_wave, fmt::format(body, "meets", "idle"), "^entry merge ^end:")),
              HasSubstr("leaves open which lanes"));
}

constexpr std::string_view sharing = "group_size 4 1 1\ngroup_count 2 1 1\nshared 4 i32";

TEST(SharedMemory, NeedsABarrierBetweenAWriteAndAnotherLanesRead) {
  constexpr std::string_view body =
      "shared_store %me, %me\n{}\n%other: i32 = not %me\n%r: i32 = shared_load %other\nreturn %r";
  EXPECT_THAT(results(with_body(sharing, fmt::format(body, "barrier"))), ElementsAre(3, 2, 1, 0, 3, 2, 1, 0));
  EXPECT_THAT(refusal(with_body(sharing, fmt::format(body, ""))), HasSubstr("nothing has written"));
  EXPECT_THAT(refusal(with_body(sharing, "shared_store %me, %0\nbarrier\n" + fmt::format(body, ""))),
              HasSubstr("races"));
  EXPECT_THAT(refusal(with_body(sharing, "cond_br %odd, ^a, ^b\n^a:\nbarrier\nbr ^b\n^b:\nreturn %0")),
              HasSubstr("where the group is not together"));
}

TEST(SharedMemory, TakesOnlyAtomicsWhoseOrderCannotShow) {
  const auto with_atomics = [](std::string_view atomics, std::string_view word) {
    return with_body(
        sharing,
        fmt::format("shared_store %me, %0\nbarrier\n{}\nbarrier\n%r: i32 = shared_load {}\nreturn %r", atomics, word));
  };
  EXPECT_EQ(results(with_atomics("atomic %0, %me, add\natomic %0, %1, add", "%0"))[0], 10);
  // The word goes from 0 to 6, and (6 * 6) ^ (6 >> 3) is 36.
  EXPECT_EQ(results(with_atomics("atomic_chain %0, %me, %1, add", "%1"))[0], 36);
  for (const char* racing :
       {"atomic %0, %me, add\natomic %0, %me, xor", "atomic %0, %me, add\n%x: i32 = shared_load %0\nemit %x",
        "atomic_chain %0, %me, %me, add", "atomic_chain %0, %me, %1, add\natomic %0, %me, add",
        "%x: i32 = atomic_fetch %0, %me, add"})
    EXPECT_THAT(refusal(with_atomics(racing, "%0")), HasSubstr("races")) << racing;
}

TEST(Interactions, AWaveSizeAloneNeedsWaves) {
  EXPECT_EQ(exceeded_limit(with_body(one_wave, "return %0"), {}), "the target has no waves");
}

TEST(Interactions, AreVerifiedAndPrinted) {
  const auto message = [](std::string_view lines, std::string_view body) -> std::string {
    try {
      with_body(lines, fmt::format("{}\nreturn %0", body));
    } catch (const std::invalid_argument& refused) {
      return refused.what();
    }
    return "valid";
  };
  EXPECT_THAT(message("", "%e: i1 = elect"), HasSubstr("'elect' needs a 'wave_size' line"));
  EXPECT_THAT(message("wave_size 12", ""), HasSubstr("2:1: the wave size must be a power of two"));
  EXPECT_THAT(message("", "shared_store %0, %0"), HasSubstr("needs a 'shared' line"));
  EXPECT_THAT(message("shared 4 i64", "shared_store %0, %0"), HasSubstr("shared memory holds i64, not i32"));
  EXPECT_THAT(message(one_wave, "%r: i32 = wave_reduce %me, mul"), HasSubstr("one of add, and"));
  EXPECT_THAT(message(one_wave, "%r: i32 = wave_echo %me, any_and"), HasSubstr("an idiom for an i1"));
  EXPECT_THAT(message(one_wave, "%r: i32 = shuffle_xor %me, 4"), HasSubstr("out of range"));
  EXPECT_THAT(message("", "barrier\nyield %0, ^next\n^next:"), HasSubstr("cannot yield"));

  const Case subject =
      with_body(fmt::format("{}\nshared 2 i64 global", maximal_wave), "%r: i32 = wave_scan %me, umax\nreturn %r");
  EXPECT_EQ(parse_case(print(subject)).value(), subject);
}

} // namespace
} // namespace ravel::ir
