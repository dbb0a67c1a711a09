#include "oracles/llvm/toolchain/codegen_blame.h"

#include "oracles/activity.h"
#include "oracles/llvm/toolchain/codegen_linked.h"
#include "support/text.h"

#include <algorithm>

namespace ravel::llvm_ir {
namespace {

using oracles::ArtifactPtr;
using oracles::OrOutcome;
using oracles::Outcome;

/// A series of passes, and a way to judge the program as it stands after the first `count` of them.
struct Series {
  std::vector<std::string> passes;
  std::function<Outcome(size_t count)> judge;
};

/// The failure at a pass before which the program was not wrong. The program must be wrong after them all.
Outcome bisect(const Series& series, Outcome failure) {
  size_t right = 0;
  size_t wrong = series.passes.size();
  bool proven = true;
  while (wrong - right > 1) {
    const size_t middle = (right + wrong) / 2;
    if (Outcome outcome = series.judge(middle); outcome.failed()) {
      wrong = middle;
      failure = std::move(outcome);
    } else {
      right = middle;
      proven = outcome.passed();
    }
  }
  // The backend still uses the name that `opt` has dropped.
  failure.blame = series.passes[wrong - 1] == "lowerswitch" ? "lower-switch" : series.passes[wrong - 1];
  failure.exact_blame = proven;
  return failure;
}

/// The text between two markers, searching back from the end. Empty if there is none.
std::string_view last_between(std::string_view text, std::string_view open, std::string_view close) {
  const size_t start = text.rfind(open);
  if (start == std::string_view::npos)
    return {};
  text.remove_prefix(start + open.size());
  return text.substr(0, text.find(close));
}

class Search {
public:
  Search(const Toolchain& toolchain, const std::string& module, const Codegen& codegen, const CodegenJudges& judges)
      : toolchain_(toolchain), module_(module), codegen_(codegen), judges_(judges) {}

  Series ir_passes() const { return toolchain_.linked() ? linked_ir_passes() : dumped_ir_passes(); }
  Series optional_passes() const { return toolchain_.linked() ? linked_optional_passes() : bisected_optional_passes(); }

private:
  Outcome evaluate(const oracles::Artifact& snapshot) const {
    const oracles::Activity activity(oracles::Owner::Ravel, "evaluate");
    const Outcome verified = toolchain_.verify(snapshot);
    return verified.passed() ? judges_.evaluate(snapshot) : verified;
  }

  Outcome execute(const std::string& output) const {
    const oracles::Activity activity(oracles::Owner::Ravel, "execute");
    return judges_.execute(output);
  }

  struct Partial {
    std::shared_ptr<Parsed> module;
    in_process::Compiled compiled;
  };
  OrOutcome<Partial> compile(const in_process::PassLimits& limits) const {
    RAVEL_LET(parsed, parse(*module_artifact(module_)));
    RAVEL_LET(compiled, in_process::compile(*parsed, codegen_, limits));
    return Partial{std::move(parsed), std::move(compiled)};
  }

  Series linked_ir_passes() const {
    std::vector<std::string> passes = compile({.passes = 0}).value_or(Partial{}).compiled.passes;
    const auto opaque = std::ranges::find(passes, judges_.opaque_pass);
    passes.erase(opaque == passes.end() ? passes.begin() : opaque, passes.end());
    return {std::move(passes), [this](size_t count) {
              const auto partial = compile({.passes = count});
              return partial ? evaluate(*module_artifact(partial->module)) : partial.error();
            }};
  }

  /// A run that skips them all lists them too, and is the first that is judged.
  Series linked_optional_passes() const {
    in_process::Compiled bare = compile({.optional_passes = 0}).value_or(Partial{}).compiled;
    return {std::move(bare.optional_passes), [this, output = std::move(bare.output)](size_t count) {
              if (count == 0)
                return execute(output);
              const auto partial = compile({.optional_passes = count});
              return partial ? execute(partial->compiled.output) : oracles::undecided(partial.error().message);
            }};
  }

  Finished llc(std::initializer_list<std::string> flags) const {
    Command command{llc_command(toolchain_, codegen_), module_};
    command.words.insert(command.words.end(), flags);
    return run_command(command).value_or(Finished{.code = 1});
  }

  Series dumped_ir_passes() const {
    const std::string errors =
        llc({"-print-after-all", "-print-module-scope", "-stop-before=" + judges_.opaque_pass}).errors;
    constexpr std::string_view banner = "*** IR Dump After ";
    std::vector<std::string> passes;
    std::vector<std::string> dumps;
    std::string_view unshown;
    std::string_view rest = std::string_view(errors).substr(0, errors.find("PLEASE submit"));
    for (size_t at = rest.find(banner); at != std::string_view::npos; at = rest.find(banner)) {
      rest.remove_prefix(at + banner.size());
      const std::string_view pass = last_between(rest.substr(0, rest.find(" ***")), "(", ")");
      std::string_view dump = rest.substr(0, rest.find(banner));
      const size_t start = dump.find("; ModuleID");
      // A region pass prints only its region, so its work first shows in the next dump.
      if (start == std::string_view::npos) {
        unshown = pass;
        continue;
      }
      dump = trim(dump.substr(start));
      if (dumps.empty() || dump != dumps.back()) {
        passes.emplace_back(unshown.empty() ? pass : unshown);
        dumps.emplace_back(dump);
      }
      unshown = {};
    }
    // What llc printed as it died may follow the last dump, which then does not parse.
    if (!dumps.empty() && !parse(*module_artifact(dumps.back()))) {
      std::string& last = dumps.back();
      last.erase(
          std::min(last.find('\n', std::max(last.rfind("\nattributes #") + 1, last.rfind("\n!") + 1)), last.size()));
    }
    return {std::move(passes),
            [this, dumps = std::move(dumps)](size_t count) { return evaluate(*module_artifact(dumps[count - 1])); }};
  }

  /// `-opt-bisect-limit` counts IR passes too, so the series starts after the first instruction selection.
  Series bisected_optional_passes() const {
    std::vector<std::string> passes;
    for (const std::string& line : split(llc({"-opt-bisect-limit=-1"}).errors, '\n'))
      if (line.starts_with("BISECT"))
        passes.emplace_back(last_between(line.substr(0, line.find(" on ")), ") ", "\n"));
    const auto selection = std::ranges::find_if(passes, [](const std::string& pass) {
      return pass.ends_with("isel") || pass.contains("Instruction Selection") || pass.contains("InstructionSelect");
    });
    const size_t kept = selection == passes.end() ? passes.size() : selection - passes.begin() + 1;
    passes.erase(passes.begin(), passes.begin() + static_cast<ptrdiff_t>(kept));
    std::ranges::transform(passes, passes.begin(), in_process::pass_argument);
    return {std::move(passes), [this, kept](size_t count) {
              const Finished finished = llc({fmt::format("-opt-bisect-limit={}", kept + count)});
              return finished.succeeded() ? execute(finished.output) : oracles::undecided("llc failed");
            }};
  }

  const Toolchain& toolchain_;
  const std::string& module_;
  const Codegen& codegen_;
  const CodegenJudges& judges_;
};

} // namespace

std::optional<Outcome> narrow_codegen(const Toolchain& toolchain, const std::string& module, const Codegen& codegen,
                                      const Outcome& failure, const CodegenJudges& judges) {
  const Search search(toolchain, module, codegen, judges);
  if (const Series series = search.ir_passes(); !series.passes.empty())
    if (Outcome last = series.judge(series.passes.size()); last.failed())
      return bisect(series, std::move(last));

  if (failure.kind == oracles::Kind::Crash ||
      (failure.kind == oracles::Kind::InvalidOutput && !judges.judges_validity)) {
    Outcome crash = failure;
    crash.blame = in_process::pass_argument(last_between(failure.detail, "Running pass '", "'"));
    if (crash.blame == "machineverifier" && failure.detail.contains("# After "))
      crash.blame = in_process::pass_argument(last_between(failure.detail, "# After ", "\n"));
    return crash.blame.empty() ? std::nullopt : std::optional(std::move(crash));
  }
  if (auto cause = judges.blame_selection ? judges.blame_selection() : std::nullopt)
    return cause;
  const Series series = search.optional_passes();
  if (series.passes.empty() || !series.judge(0).passed() || !series.judge(series.passes.size()).failed())
    return std::nullopt;
  // The failure stays as the whole pipeline shows it, since that is what the reproducer runs.
  const Outcome found = bisect(series, failure);
  Outcome narrowed = failure;
  narrowed.blame = found.blame;
  narrowed.exact_blame = found.exact_blame;
  return narrowed;
}

} // namespace ravel::llvm_ir
