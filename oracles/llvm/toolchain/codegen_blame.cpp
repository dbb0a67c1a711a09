#include "oracles/llvm/toolchain/codegen_blame.h"

#include "oracles/activity.h"
#include "oracles/first_wrong_pass.h"
#include "oracles/llvm/toolchain/codegen_linked.h"
#include "oracles/llvm/toolchain/pass_names.h"
#include "oracles/llvm/toolchain/printed_modules.h"
#include "oracles/open_meeting.h"
#include "support/text.h"

#include <algorithm>
#include <set>

namespace ravel::llvm_ir {
namespace {

using oracles::ArtifactPtr;
using oracles::OrOutcome;
using oracles::Outcome;
using oracles::PassSeries;

/// The text between two markers, searching back from the end. It is empty if there is none.
std::string_view last_between(std::string_view text, std::string_view open, std::string_view close) {
  const size_t start = text.rfind(open);
  if (start == std::string_view::npos)
    return {};
  text.remove_prefix(start + open.size());
  return text.substr(0, text.find(close));
}

/// A pass in a banner such as `*** IR Dump After Machine code sinking (machine-sink) ***`.
struct Banner {
  std::string_view description;
  std::string_view argument;
};

std::vector<Banner> banners_in(std::string_view text) {
  constexpr std::string_view opening = "*** IR Dump After ";
  std::vector<Banner> banners;
  for (size_t at = 0; (at = text.find(opening)) != std::string_view::npos;) {
    text.remove_prefix(at + opening.size());
    const std::string_view title = text.substr(0, text.find(" ***"));
    banners.push_back({title.substr(0, title.rfind(" (")), last_between(title, "(", ")")});
  }
  return banners;
}

class Search {
public:
  Search(const Toolchain& toolchain, const std::string& module, const Codegen& codegen, const CodegenJudges& judges)
      : toolchain_(toolchain), module_(module), codegen_(codegen), judges_(judges) {}

  PassSeries ir_passes() const { return toolchain_.linked() ? linked_ir_passes() : dumped_ir_passes(); }
  PassSeries optional_passes() const {
    return toolchain_.linked() ? linked_optional_passes() : bisected_optional_passes();
  }

  /// Ravel's name for a pass that this build reports. Descriptions change between releases, so llc is asked which
  /// argument has this description.
  std::string name_of(std::string_view reported) const {
    if (toolchain_.linked() || !reported.contains(' '))
      return pass_name(reported);
    if (listing_.empty())
      listing_ = llc({"-print-after-all"}, "define void @f() {\n  ret void\n}\n").errors;
    const std::vector<Banner> banners = banners_in(listing_);
    const auto banner = std::ranges::find(banners, reported, &Banner::description);
    return pass_name(banner == banners.end() || banner->argument.empty() ? reported : banner->argument);
  }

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

  PassSeries linked_ir_passes() const {
    std::vector<std::string> passes = compile({.passes = 0}).value_or(Partial{}).compiled.passes;
    const auto opaque = std::ranges::find(passes, judges_.opaque_pass);
    passes.erase(opaque == passes.end() ? passes.begin() : opaque, passes.end());
    return {std::move(passes), [this](size_t count) {
              const auto partial = compile({.passes = count});
              return partial ? evaluate(*module_artifact(partial->module)) : partial.error();
            }};
  }

  /// A run that skips all the optional passes also lists them, and is the first run that is judged.
  PassSeries linked_optional_passes() const {
    in_process::Compiled bare = compile({.optional_passes = 0}).value_or(Partial{}).compiled;
    return {std::move(bare.optional_passes), [this, output = std::move(bare.output)](size_t count) {
              if (count == 0)
                return execute(output);
              const auto partial = compile({.optional_passes = count});
              return partial ? execute(partial->compiled.output) : oracles::undecided(partial.error().message);
            }};
  }

  Finished llc(std::initializer_list<std::string> flags, std::string module) const {
    Command command{llc_command(toolchain_, codegen_), std::move(module)};
    command.words.insert(command.words.end(), flags);
    return toolchain_.launch(std::move(command)).value_or(Finished{.code = 1});
  }

  PassSeries dumped_ir_passes() const {
    const std::string errors =
        llc({"-print-after-all", "-print-module-scope", "-stop-before=" + judges_.opaque_pass}, module_).errors;
    std::vector<std::string> passes;
    std::vector<std::string> dumps;
    for (const auto& [before, text] : printed_modules(errors).modules) {
      // A region pass prints only its region, so its work first shows in the dump of the pass after it.
      const std::vector<Banner> banners = banners_in(before);
      if (!banners.empty() && (dumps.empty() || trim(text) != dumps.back())) {
        passes.push_back(pass_name(banners[banners.size() - std::min<size_t>(banners.size(), 2)].argument));
        dumps.emplace_back(trim(text));
      }
    }
    return {std::move(passes),
            [this, dumps = std::move(dumps)](size_t count) { return evaluate(*module_artifact(dumps[count - 1])); }};
  }

  /// `-opt-bisect-limit` counts IR passes too, so the series starts after the first instruction selection.
  PassSeries bisected_optional_passes() const {
    std::vector<std::string> passes;
    for (const std::string& line : split(llc({"-opt-bisect-limit=-1"}, module_).errors, '\n'))
      if (line.starts_with("BISECT"))
        passes.emplace_back(last_between(line.substr(0, line.find(" on ")), ") ", "\n"));
    const auto selection = std::ranges::find_if(passes, [](const std::string& pass) {
      return pass.ends_with("isel") || pass.contains("Instruction Selection") || pass.contains("InstructionSelect");
    });
    const size_t kept = selection == passes.end() ? passes.size() : selection - passes.begin() + 1;
    // The limit also skips those passes in later functions, which says nothing of a machine pass.
    const std::set<std::string> early(passes.begin(), passes.begin() + static_cast<ptrdiff_t>(kept));
    passes.erase(passes.begin(), passes.begin() + static_cast<ptrdiff_t>(kept));
    for (std::string& pass : passes)
      pass = early.contains(pass) ? "" : name_of(pass);
    return {std::move(passes), [this, kept](size_t count) {
              const Finished finished = llc({fmt::format("-opt-bisect-limit={}", kept + count)}, module_);
              return finished.succeeded() ? execute(finished.output) : oracles::undecided("llc failed");
            }};
  }

  const Toolchain& toolchain_;
  const std::string& module_;
  const Codegen& codegen_;
  const CodegenJudges& judges_;
  /// What llc prints after each pass of an empty function, which is kept once it has been needed.
  mutable std::string listing_;
};

} // namespace

std::optional<Outcome> narrow_codegen(const Toolchain& toolchain, const std::string& module, const Codegen& codegen,
                                      const Outcome& failure, const CodegenJudges& judges) {
  const Search search(toolchain, module, codegen, judges);
  // A tool that is stopped for running too long says which pass it was in. That is used, since each step of a bisection
  // would take as long again.
  if (failure.timed_out && !running_pass(failure.detail).empty()) {
    Outcome hang = failure;
    hang.blame = search.name_of(running_pass(failure.detail));
    return hang;
  }
  if (const PassSeries series = search.ir_passes(); !series.passes.empty()) {
    Outcome last = series.judge(series.passes.size());
    if (last.failed())
      return first_wrong_pass(series, std::move(last)).failure;
    if (leaves_meeting_open(last, failure))
      return last;
  }

  if (failure.kind == oracles::Kind::Crash ||
      (failure.kind == oracles::Kind::InvalidOutput && !judges.judges_validity)) {
    Outcome crash = failure;
    crash.blame = search.name_of(running_pass(failure.detail));
    if (crash.blame == "machineverifier" && failure.detail.contains("# After "))
      crash.blame = search.name_of(last_between(failure.detail, "# After ", "\n"));
    return crash.blame.empty() ? std::nullopt : std::optional(std::move(crash));
  }
  if (auto cause = judges.blame_selection ? judges.blame_selection() : std::nullopt)
    return cause;
  const PassSeries series = search.optional_passes();
  if (series.passes.empty() || !series.judge(0).passed() || !series.judge(series.passes.size()).failed())
    return std::nullopt;
  // The failure stays as the whole pipeline shows it, since that is what the reproducer runs.
  const Outcome found = first_wrong_pass(series, failure).failure;
  if (found.blame.empty())
    return std::nullopt;
  Outcome narrowed = failure;
  narrowed.blame = found.blame;
  narrowed.exact_blame = found.exact_blame;
  return narrowed;
}

} // namespace ravel::llvm_ir
