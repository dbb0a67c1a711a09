#include "oracles/llvm/cfg/reproducer.h"

#include "oracles/llvm/reproducing/tidy.h"
#include "oracles/reproducing/script.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::llvm_ir {
namespace {

using oracles::Format;
using oracles::Reproducer;
using oracles::tool_line;

/// A script, with the comments that it reads.
struct Check {
  std::vector<std::string> lines;
  std::string comments;
};

std::string filter(const Toolchain& toolchain, const PassTest& test) {
  if (!test.command.empty())
    return tool_line({"sh", "-c", test.command});
  std::vector<std::string> beside;
  beside.reserve(test.plugins.size());
  for (const std::string& library : test.plugins)
    beside.push_back("./" + Path(library).filename().string());
  return tool_line(toolchain.with_plugins(beside).command(test.passes));
}

/// The lines that leave the tool's output in `%t.out.ll`.
std::vector<std::string> compiling(const Toolchain& toolchain, const PassTest& test, std::string_view patience = {}) {
  return test.script ? test.script->lines
                     : std::vector{fmt::format("{}{} < %s > %t.out.ll", patience, filter(toolchain, test))};
}

std::vector<std::string> followed(std::vector<std::string> lines, std::string line) {
  lines.push_back(std::move(line));
  return lines;
}

/// The checks that need no run of the output. LLVM's verifier is not enough, since it accepts an output that only lacks
/// what the pass has promised.
std::vector<Check> checks_in_compiling(const Toolchain& toolchain, const PassTest& test,
                                       const oracles::Outcome& failure) {
  const std::vector<std::string> compile = compiling(toolchain, test, patience(failure));
  const std::string opt = tool_line(toolchain.command("opt"));
  std::vector<Check> checks{Check{compile}};
  if (failure.kind != oracles::Kind::InvalidOutput)
    return checks;
  if (test.script ? test.script->output.has_value() : !test.command.empty())
    checks[0].lines.push_back(opt + " -passes=verify -disable-output %t.out.ll");
  if (failure.message.contains("irreducible"))
    checks.push_back({followed(compile, opt + " -passes='print<cycles>' -disable-output %t.out.ll 2>&1 | FileCheck %s"),
                      "; No cycle may be left with two entries.\n; CHECK-NOT: entries({{[^)]+ [^)]+}})\n"});
  if (failure.message.contains("switch"))
    checks.push_back({followed(compile, "FileCheck %s < %t.out.ll"), "; CHECK-NOT: switch i{{[0-9]+}}\n"});
  return checks;
}

/// The checks that run the output. Poison may become any value, and `lli` may by chance pick the right one. So two
/// constants are tried in its place.
std::vector<Check> checks_in_running(const Toolchain& toolchain, const PassTest& test,
                                     const oracles::Outcome& failure) {
  const std::string lli = tool_line(toolchain.command("lli"));
  const bool may_not_end = failure.is_fault() && failure.kind != oracles::Kind::WrongResult;
  std::vector<Check> checks;
  for (const std::string_view constant : {"", "0", "-1"}) {
    Check& check = checks.emplace_back();
    check.lines = compiling(toolchain, test);
    if (test.passes.target)
      check.lines.emplace_back(R"(sed -i '/^target /d; s/"target-/"unused-/g' %t.out.ll)");
    if (!constant.empty()) {
      check.lines.push_back(
          fmt::format(R"(sed -i -E '/= phi i[0-9]+ /s/\[ (poison|undef),/[ {},/g' %t.out.ll)", constant));
      check.comments = "; Any constant may stand for poison. This one keeps the result from being right by chance.\n";
    }
    check.lines.push_back(fmt::format("{}{} %t.out.ll", may_not_end ? "timeout 2 " : "", lli));
    if (test.main == PassTest::Main::Prints) {
      check.lines.back() += " > %t.actual";
      check.lines.insert(check.lines.end(), {lli + " %s > %t.expected", "diff %t.expected %t.actual"});
    }
  }
  return checks;
}

} // namespace

Reproducer pass_reproducer(const Toolchain& toolchain, const PassTest& test,
                           const oracles::Circumstances& circumstances) {
  const oracles::Outcome& failure = circumstances.failure;
  PassTest unverified = test;
  unverified.passes.verify_each = false;
  const std::string show = fmt::format("{}{} < %s{}", filter(toolchain, unverified),
                                       test.command.empty() && !shows_in_running(failure) ? " -disable-verify" : "",
                                       test.main == PassTest::Main::None ? "" : " | sed '/^define.*@main(/,$d'");

  const oracles::ToolScript script = test.script.value_or(oracles::ToolScript{.showing = {show}});

  std::vector<Reproducer> choices;
  for (const Check& check : shows_in_running(failure) && test.main != PassTest::Main::None
                                ? checks_in_running(toolchain, test, failure)
                                : checks_in_compiling(toolchain, test, failure)) {
    Reproducer& made = choices.emplace_back(
        oracles::scripted(Format::LlvmText, check.lines,
                          fmt::format("{}\n{}{}", check.comments, without_bom(test.module), script.comments)));
    if (failure.kind != oracles::Kind::Crash && !script.needs_own_files)
      made.showing_command = oracles::as_command(script.showing, Format::LlvmText);
    made.tool_folders = script.tool_folders;
    std::ranges::copy(toolchain.tool_folders(), std::back_inserter(made.tool_folders));
    made.companions = test.plugins;
    made.runs_elsewhere = script.needs_own_files || (test.main == PassTest::Main::Prints && !circumstances.from_case);
    made.validity = validity_in_words(test.defined);
  }
  return first_that_fails(std::move(choices), circumstances);
}

} // namespace ravel::llvm_ir
