#include "oracles/amdgpu/reproducer.h"

#include "oracles/amdgpu/evidence/assembly.h"
#include "oracles/amdgpu/evidence/pass_dumps.h"
#include "oracles/amdgpu/loader/loader.h"
#include "oracles/llvm/reproducing/tidy.h"
#include "oracles/llvm/reproducing/verifying.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/reproducing/launch_text.h"
#include "oracles/reproducing/script.h"
#include "support/text.h"

namespace ravel::amdgpu {
namespace {

using oracles::Contrast;
using oracles::Format;
using oracles::Outcome;
using oracles::Reproducer;
using oracles::tool_line;

/// A difference has this much context, so that a small kernel is shown whole.
constexpr uint32_t context_lines = 25;
/// Of a listing that is longer than this, only the code round the first few sites of the story is shown.
constexpr size_t max_whole_bytes = 5000;
constexpr size_t max_shown_sites = 3;

/// The lines of a script up to the backend, and the file that they leave for it.
struct Front {
  std::vector<std::string> lines;
  std::string output = "%s";
};

Front front_of(const Compilation& compilation, const Outcome& failure) {
  const Options& options = compilation.options;
  const auto opt = [&](const llvm_ir::Passes& passes, std::string_view from, std::string_view to) {
    return fmt::format("{}{} < {} > {}", patience(failure), tool_line(compilation.toolchain.command(passes)), from, to);
  };
  Front front;
  if (compilation.is_split)
    front.lines = {"split-file %s %t.parts", opt(options.pre_link_passes(), "%t.parts/kernel.ll", "%t.kernel.ll"),
                   opt(options.pre_link_passes(), "%t.parts/callees.ll", "%t.callees.ll"),
                   tool_line(compilation.toolchain.command("llvm-link")) +
                       " -S %t.kernel.ll %t.callees.ll > %t.linked.ll"};
  else if (options.is_lto())
    front.lines = {opt(options.pre_link_passes(), "%s", "%t.linked.ll")};
  if (options.pipeline != Pipeline::Backend) {
    front.output = "%t.optimized.ll";
    front.lines.push_back(opt(options.last_passes(), options.is_lto() ? "%t.linked.ll" : "%s", front.output));
  }
  return front;
}

std::optional<LoadedCode> load(const Compilation& compilation, const std::string& object, const std::string& kernel) {
  auto loaded = load_kernel(object, kernel, *compilation.options.chip);
  if (!loaded)
    return std::nullopt;
  Decoder& decoder = compilation.machine.decoder(loaded->target());
  return LoadedCode{*std::move(loaded), decoder};
}

/// The contrasts with only their `code_lines`, sorted so that the one most like `code` comes first. Those with no code,
/// or with the same code, are dropped.
std::vector<Contrast> nearest_first(const std::string& code, std::vector<Contrast> contrasts) {
  std::multimap<size_t, Contrast> by_distance;
  for (Contrast& contrast : contrasts) {
    contrast.text = code_lines(contrast.text);
    if (!contrast.text.empty() && contrast.text != code)
      by_distance.emplace(distance(code, contrast.text), std::move(contrast));
  }
  contrasts.clear();
  for (auto& entry : by_distance)
    contrasts.push_back(std::move(entry.second));
  return contrasts;
}

std::vector<oracles::Exhibit> assembly_exhibits(const std::string& code, std::span<const Site> sites,
                                                std::span<const Contrast> right) {
  sites = sites.first(std::min(sites.size(), max_shown_sites));
  const std::string whole = right.empty() ? code : unified_diff(code, right[0].text, context_lines);
  const bool is_long = whole.size() > max_whole_bytes && !sites.empty();
  std::vector<oracles::Exhibit> exhibits;
  if (is_long || right.empty())
    exhibits.push_back({.title = "The assembly", .listing = is_long ? code_round(code, sites) : code});
  if (!right.empty())
    exhibits.push_back({.title = "The assembly, against the nearest right one",
                        .prose = fmt::format(
                            "Lines with `-` are in the wrong code. Lines with `+` are in the right code, from `{}`.{}",
                            right[0].change, is_long ? " Only the differences near those instructions are shown." : ""),
                        .listing = is_long ? hunks_round(unified_diff(code, right[0].text, 2), code, sites) : whole,
                        .language = "diff",
                        .folded = is_long});
  return exhibits;
}

} // namespace

oracles::OrOutcome<Evidence> gather_evidence(const Compilation& compilation,
                                             const oracles::Circumstances& circumstances) {
  const Reference& reference = compilation.reference;
  const Outcome& failure = circumstances.failure;
  RAVEL_LET(input, compilation.backend_input());
  const std::string module = input->bytes();
  llvm_ir::Codegen codegen = compilation.options.codegen;
  codegen.verify_passes = false;
  RAVEL_LET(object, generate_code(compilation.toolchain, llvm_ir::module_artifact(module), codegen));
  codegen.output = llvm_ir::Codegen::Output::Assembly;
  RAVEL_LET(assembly, generate_code(compilation.toolchain, llvm_ir::module_artifact(module), codegen));
  const std::string code = code_lines(assembly);

  PassDumps dumps(compilation.toolchain, codegen, module);
  std::vector<Contrast> contrasts = circumstances.contrasts;
  const auto is_right = [&](const std::string& other) { return reference.execute(other, false).passed(); };
  if (auto skipped = failure.exact_blame ? dumps.skipping(failure.blame, is_right) : std::nullopt)
    contrasts.push_back(*std::move(skipped));
  contrasts = nearest_first(code, std::move(contrasts));

  Story story;
  const Outcome shown = reference.execute(object, false);
  const auto trial = shown.failed() ? reference.failing_trial(object) : std::nullopt;
  if (const auto wrong = trial ? load(compilation, object, trial->kernel) : std::nullopt) {
    std::vector<LoadedCode> right;
    for (const Contrast& contrast : contrasts)
      if (auto loaded = is_right(contrast.bytes) ? load(compilation, contrast.bytes, trial->kernel) : std::nullopt)
        right.push_back(*std::move(loaded));
    story = tell_story(*wrong, *trial, shown.lane.value_or(0), right);
  }

  std::vector<std::string> listings(contrasts.size());
  std::ranges::transform(contrasts, listings.begin(), &Contrast::text);
  Evidence evidence{std::move(story.exhibits), rejecting_checks(code, story.sites, listings), code};
  std::ranges::move(assembly_exhibits(code, story.sites, contrasts), std::back_inserter(evidence.exhibits));
  if (dumps.has_bisected())
    evidence.exhibits.push_back(
        {.title = "The blame",
         .prose = fmt::format("Bisection found `{}`, so it may only expose a fault in a later pass.", failure.blame)});
  auto dump = dumps.changes_of(failure.blame);
  if (!dump)
    dump = dumps.after_selection();
  if (dump)
    evidence.exhibits.push_back(*std::move(dump));
  return evidence;
}

Reproducer make_reproducer(const Compilation& compilation, const oracles::Circumstances& circumstances) {
  const Outcome& failure = circumstances.failure;
  const bool runs = shows_in_running(failure);
  const Evidence evidence = runs && failure.failed() && circumstances.thorough && compilation.reference.failing_trial
                                ? gather_evidence(compilation, circumstances).value_or(Evidence{})
                                : Evidence{};
  const Front front = front_of(compilation, failure);
  llvm_ir::Codegen codegen = compilation.options.codegen;
  codegen.output = llvm_ir::Codegen::Output::Assembly;
  const std::string llc =
      fmt::format("{}{}", patience(failure), tool_line(llc_command(compilation.toolchain, codegen)));

  std::vector<std::vector<std::string>> endings;
  if (!evidence.checks.empty())
    endings.push_back({fmt::format("{} -asm-verbose=false < {} | FileCheck %s", llc, front.output)});
  endings.push_back({fmt::format("{} < {}{}", llc, front.output, runs ? "" : " > %t.s")});
  // Some failures show only when the instructions are encoded into an object file.
  if (!runs)
    endings.push_back({fmt::format("{} -filetype=obj < {} > %t.o", llc, front.output)});
  if (failure.kind == oracles::Kind::InvalidOutput)
    endings.push_back(verifying_lines(compilation.toolchain, codegen, failure.blame, front.output));

  const std::string body =
      fmt::format("\n{}{}{}", runs ? as_comments(compilation.reference.describe(), Format::LlvmText) + '\n' : "",
                  evidence.checks.empty() ? "" : evidence.checks + '\n', without_bom(compilation.module));
  std::vector<Reproducer> choices;
  for (const std::vector<std::string>& ending : endings) {
    std::vector lines = front.lines;
    lines.insert(lines.end(), ending.begin(), ending.end());
    Reproducer& made = choices.emplace_back(scripted(Format::LlvmText, lines, body));
    made.tool_folders = compilation.toolchain.tool_folders();
    made.validity = llvm_ir::validity_in_words(compilation.defined);
    if (runs)
      made.validity += " The actual values are from an emulator of the ISA, and not from a GPU.";
    made.exhibits = evidence.exhibits;
  }
  return first_that_fails(std::move(choices), circumstances);
}

std::vector<oracles::Standalone> lean_kernels(const ir::Case& subject, Format format,
                                              const std::function<std::string(pipeline::PlainOutput*)>& emit,
                                              oracles::Settings settings) {
  std::vector<oracles::Standalone> kernels;
  settings["launch"] = oracles::launch_text(subject.launch);
  const auto offer = [&](const std::string& text, const oracles::Words& output) {
    settings["args"] = oracles::buffers_text(std::array{pipeline::input_buffer(subject), output});
    kernels.push_back({{format, text}, settings});
  };
  pipeline::PlainOutput output(subject.launch.lanes());
  const std::string plain = emit(&output);
  for (const uint32_t filling : oracles::output_fillings)
    offer(plain, oracles::Words(output.words(), filling));
  offer(emit(nullptr), oracles::Words(pipeline::trace_buffer_words(subject.launch)));
  return kernels;
}

} // namespace ravel::amdgpu
