#include "oracles/amdgpu/evidence/pass_dumps.h"

#include "oracles/amdgpu/evidence/assembly.h"
#include "oracles/llvm/toolchain/pass_names.h"
#include "support/files.h"
#include "support/text.h"

namespace ravel::amdgpu {
namespace {

using llvm_ir::Codegen;

constexpr size_t max_shown_runs = 3;
/// A difference has this much context, so that a small function is shown whole.
constexpr uint32_t context_lines = 40;

/// The dumps in llc's error output. Each is what follows a banner, up to the next banner.
std::vector<std::string_view> dumps_in(std::string_view errors) {
  constexpr std::string_view banner = "*** IR Dump ";
  std::vector<std::string_view> dumps;
  for (size_t at = errors.find(banner); at != std::string_view::npos;) {
    const size_t start = std::min(errors.find('\n', at), errors.size() - 1) + 1;
    at = errors.find(banner, start);
    dumps.push_back(
        errors.substr(start, (at == std::string_view::npos ? errors.size() : errors.rfind('\n', at) + 1) - start));
  }
  return dumps;
}

} // namespace

Finished PassDumps::llc(std::vector<std::string> flags, Codegen::Output output) const {
  Codegen codegen = codegen_;
  codegen.output = output;
  std::ranges::move(flags, std::back_inserter(codegen.flags));
  Command command{llc_command(toolchain_, codegen), module_};
  command.words[0] = Path(toolchain_.tool_folders().front()) / "llc";
  return toolchain_.launch(std::move(command)).value_or(Finished{.code = 1});
}

std::optional<oracles::Contrast> PassDumps::skipping(const std::string& pass,
                                                     const std::function<bool(const std::string&)>& is_right) {
  // Each line is as in `BISECT: running pass (12) SI Fold Operands on function (f)`.
  std::vector<size_t> runs;
  size_t count = 0;
  for (const std::string& line : split(llc({"-opt-bisect-limit=-1"}).errors, '\n'))
    if (const size_t name = line.find(") ") + 2; line.starts_with("BISECT")) {
      ++count;
      if (llvm_ir::pass_name(line.substr(name, line.find(" on ") - name)) == pass)
        runs.push_back(count);
    }
  for (size_t run = runs.size(); run-- > 0;) {
    const std::string flag = fmt::format("-opt-bisect-limit={}", runs[run] - 1);
    if (const Finished object = llc({flag}, Codegen::Output::Object); object.succeeded() && is_right(object.output)) {
      guilty_run_ = run;
      return oracles::Contrast{fmt::format("{}, which skips {} and the optional passes after it", flag, pass),
                               llc({flag}).output, object.output};
    }
  }
  return std::nullopt;
}

std::optional<oracles::Exhibit> PassDumps::changes_of(const std::string& pass) const {
  const std::vector<std::string> flags{"-print-before=" + pass, "-print-after=" + pass};
  const std::string errors = llc(flags).errors;
  const std::vector<std::string_view> dumps = dumps_in(errors);
  std::string listing;
  for (size_t run = 0, shown = 0; (2 * run) + 1 < dumps.size() && shown < max_shown_runs; ++run)
    if (guilty_run_.value_or(run) == run && trim(dumps[2 * run]) != trim(dumps[(2 * run) + 1])) {
      listing += unified_diff(dumps[2 * run], dumps[(2 * run) + 1], context_lines);
      ++shown;
    }
  if (listing.empty())
    return std::nullopt;
  return oracles::Exhibit{
      .title = fmt::format("The {} before and after {}", errors.contains("# Machine code") ? "MIR" : "IR", pass),
      .prose = fmt::format("From `{}`, for {}.", join(flags, " "),
                           guilty_run_ ? "the run of the pass that makes the code wrong"
                                       : "the first runs of the pass that change anything"),
      .listing = std::move(listing),
      .language = "diff",
      .folded = true};
}

std::optional<oracles::Exhibit> PassDumps::after_selection() const {
  const std::string flag = "-print-after=finalize-isel";
  const std::string errors = llc({flag}).errors;
  if (dumps_in(errors).empty())
    return std::nullopt;
  return oracles::Exhibit{.title = "The MIR after instruction selection",
                          .prose = fmt::format("From `{}`.", flag),
                          .listing = errors,
                          .folded = true};
}

} // namespace ravel::amdgpu
