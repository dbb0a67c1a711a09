#include "oracles/triage/classify.h"
#include "oracles/triage/known_file.h"
#include "oracles/triage/signature.h"

#include <gmock/gmock.h>

#include <algorithm>

namespace ravel::triage {
namespace {

using namespace oracles;
using ::testing::ElementsAre;

bool has(const ir::Case& subject, ir::Op op) { return traits_of(subject).ops.contains(op); }

/// A case that does each op in turn.
std::string doing(std::initializer_list<const char*> ops) {
  std::string text = "ravel 1\noracle toy\nfunc @main -> i32 {\n^a:\n%v0: i32 = const 3\n";
  int n = 0;
  for (const char* op : ops) {
    text += fmt::format("%v{}: i32 = {} %v{}, %v0\n", n + 1, op, n);
    ++n;
  }
  return text + fmt::format("return %v{}\n}}\n", n);
}

template <ir::Op From>
bool respell(ir::Case& subject) {
  const bool had = has(subject, From);
  for (ir::Instruction& instruction :
       subject.program.functions[ir::entry_function].blocks[ir::entry_block].instructions)
    instruction.op = instruction.op == From ? ir::Op::Add : instruction.op;
  return had;
}

/// A compiler that fails on the first op in `bugs` that a case has.
class Classify : public ::testing::Test, public Oracle {
protected:
  std::string version() const override { return "Toy"; }
  OrOutcome<Plan> plan(const Request& request) override {
    const auto run = [this, &request](const Artifact&) {
      const auto met =
          std::ranges::find_if(bugs, [&](const auto& bug) { return has(request.input.subject, bug.first); });
      return met == bugs.end() ? pass() : met->second;
    };
    return Plan{{}, {"fold", Owner::Target, run}};
  }

  static Outcome wrong() { return fail(Kind::WrongResult, "1 is not 2"); }
  static Outcome crash(std::string frame) {
    Outcome outcome = fail(Kind::Crash, "Segmentation fault" + (frame.empty() ? "" : " in " + frame));
    outcome.facts.frame = std::move(frame);
    return outcome;
  }

  void know(const std::string& id, const char* op, std::string_view keys) {
    files_[id + ".rvl"] = doing({op});
    text_ += fmt::format("[[issue]]\nid = '{0}'\nsummary = ''\nversions = ''\noracles = ['toy']\nblame = 'fold'\n"
                         "reproducer = '{0}.rvl'\n{1}\n",
                         id, keys);
  }

  /// The id of the issue that claims the case's failure, or `new`.
  std::string verdict_on(std::initializer_list<const char*> ops) {
    const KnownList list = parse_known_list(text_, "known.toml").value();
    LiveIssues live(list.issues, {"toy"}, {"Toy", "2.0"}, {&info_, 1},
                    [&](const Path& file) { return files_.at(file); });
    const Checker checker = [&](const std::vector<Attempt>& attempts) {
      std::vector<Cured> answers;
      answers.reserve(attempts.size());
      for (const Attempt& attempt : attempts)
        answers.push_back(check_cured(*this, info_, {Input::from_file(attempt.input).value()}, attempt.cures,
                                      Blame::Find, attempt.cures.empty()));
      return answers;
    };
    const Attempt attempt{{"toy"}, {.bytes = doing(ops)}};
    last = classify(live, {attempt, checker({attempt})[0].outcome}, checker).value();
    return last.known != nullptr ? last.known->issue->id : "new";
  }

  std::vector<std::pair<ir::Op, Outcome>> bugs;
  Classification last;

private:
  OracleInfo info_{.name = "toy", .cures = {{"no-mul", respell<ir::Op::Mul>}, {"no-xor", respell<ir::Op::Xor>}}};
  std::string text_ = "format = 2\n";
  std::map<Path, std::string> files_{{"twin.rvl", doing({"add"})}};
};

TEST_F(Classify, WrongCodeIsKnownOnlyIfTheCuredCasePasses) {
  bugs = {{ir::Op::Mul, wrong()}, {ir::Op::Xor, wrong()}, {ir::Op::Shl, wrong()}};
  know("product", "mul", "kinds = ['wrong-result']\ncure = 'no-mul'");
  know("parity", "xor", "kinds = ['wrong-result']\ncure = 'no-xor'");
  EXPECT_EQ(verdict_on({"sub", "mul"}), "product");
  EXPECT_EQ(verdict_on({"xor", "sub"}), "parity");
  EXPECT_NE(verdict_on({"xor", "mul"}), "new");
  // A new bug beside the trigger of a known one is reduced with every cure, so that it stays new.
  EXPECT_EQ(verdict_on({"mul", "shl"}), "new");
  EXPECT_THAT(last.resembles, ElementsAre("parity", "product"));
  EXPECT_THAT(last.rest.attempt.cures, ElementsAre("no-mul", "no-xor"));
  EXPECT_FALSE(last.reduction_may_tell);
}

TEST_F(Classify, ACureThatEndsInAKnownCrashProvesNothing) {
  bugs = {{ir::Op::Mul, wrong()}, {ir::Op::Sub, crash("f")}};
  know("product", "mul", "kinds = ['wrong-result']\ncure = 'no-mul'");
  know("difference", "sub", "kinds = ['crash']");
  EXPECT_EQ(verdict_on({"mul", "sub"}), "new");
  EXPECT_TRUE(last.reduction_may_tell);
}

TEST_F(Classify, AnIssueWhoseCureOrTwinFailsClaimsNothing) {
  bugs = {{ir::Op::Const, wrong()}};
  know("product", "mul", "kinds = ['wrong-result']\ncure = 'no-mul'");
  know("crash", "mul", "kinds = ['crash']\nmessage = 'Segm'\nby_message = true\ntwin = 'twin.rvl'");
  EXPECT_EQ(verdict_on({"mul"}), "new");
  bugs = {{ir::Op::Const, crash("")}};
  EXPECT_EQ(verdict_on({"mul"}), "new");
  bugs = {{ir::Op::Mul, crash("")}};
  EXPECT_EQ(verdict_on({"sub", "mul"}), "crash");
}

TEST_F(Classify, ACrashIsKnownByItsFrame) {
  bugs = {{ir::Op::Mul, crash("f")}, {ir::Op::Sub, crash("f")}, {ir::Op::Xor, crash("g")}, {ir::Op::Shl, crash("")}};
  know("product", "mul", "kinds = ['crash']\nmessage = 'Segm'\nby_message = true");
  EXPECT_EQ(verdict_on({"sub"}), "product");
  EXPECT_EQ(verdict_on({"xor"}), "new");
  EXPECT_EQ(verdict_on({"shl"}), "new");
  // Nor may a reduction move to another frame, even one that the message lacks.
  Outcome elsewhere = crash("");
  elsewhere.facts.frame = "program+0x10";
  EXPECT_FALSE(fails_alike(elsewhere, crash("")));
}

TEST_F(Classify, WithNoCureAndNoTellingMessageOnlyTheSameCaseIsKnown) {
  know("product", "mul", "kinds = ['wrong-result', 'crash', 'hang']\nops = ['mul']");
  Outcome timeout = crash("");
  timeout.kind = oracles::Kind::Hang;
  timeout.timed_out = true;
  for (const Outcome& failure : {wrong(), crash(""), timeout}) {
    bugs = {{ir::Op::Mul, failure}};
    EXPECT_EQ(verdict_on({"mul"}), "product");
    EXPECT_EQ(verdict_on({"mul", "sub"}), "new");
    EXPECT_THAT(last.resembles, ElementsAre("product"));
    EXPECT_TRUE(last.reduction_may_tell);
  }
}

TEST_F(Classify, AnIssueClaimsNothingInAnotherProjectOrAfterItsFix) {
  bugs = {{ir::Op::Mul, wrong()}};
  know("elsewhere", "mul", "kinds = ['wrong-result']\ncure = 'no-mul'\nproject = 'Other'");
  know("fixed", "mul", "kinds = ['wrong-result']\ncure = 'no-mul'\nfixed_in = 'Toy 2'");
  EXPECT_EQ(verdict_on({"mul"}), "new");
  EXPECT_THAT(last.resembles, ElementsAre("fixed"));
  know("later", "mul", "kinds = ['wrong-result']\ncure = 'no-mul'\nfixed_in = 'Toy 2.1'");
  EXPECT_EQ(verdict_on({"mul"}), "later");
}

} // namespace
} // namespace ravel::triage
