#include "oracles/opencl/reproducer.h"

#include "oracles/amdgpu/evidence/assembly.h"
#include "oracles/amdgpu/reproducer.h"
#include "oracles/llvm/reproducing/verifying.h"
#include "oracles/llvm/toolchain/module.h"
#include "oracles/opencl/builtins.h"
#include "oracles/opencl/host.h"
#include "support/replace.h"

namespace ravel::opencl {
namespace {

using oracles::Format;
using oracles::Outcome;
using oracles::Reproducer;
using Lines = std::vector<std::string>;

constexpr std::string_view builtin_tag = "builtin";

/// The definitions of only those overloads that the source calls. Clang emits no others, and its debug information
/// gives the line of each.
std::string called_builtins(const Compilation& compilation, const std::string& source) {
  std::string all = builtins_for(source);
  Lines words = compilation.options.words;
  words.emplace_back("-gline-tables-only");
  const auto module = compilation.build.clang.compile({all + source}, words, Clang::Output::Unoptimized);
  if (!module)
    return all;
  Lines functions = split(*module, '\n');
  std::erase_if(functions, [](const std::string& line) { return !line.contains("!DISubprogram("); });
  const std::string places = join(functions, "\n");
  std::string called;
  for (size_t number = 0; const std::string& line : split(all, '\n'))
    if (places.contains(fmt::format(" line: {},", ++number)) || line.starts_with('#'))
      called += line + '\n';
  return called;
}

/// The evidence comes from running the backend outside Clang, so it holds only if that makes exactly Clang's code.
amdgpu::Evidence gather_evidence(Compilation& compilation, const Unit& unit,
                                 const oracles::Circumstances& circumstances) {
  const std::string code = amdgpu::code_lines(compilation.compile(unit, Clang::Output::Assembly).value_or(""));
  const auto module = compilation.compile(unit, Clang::Output::Optimized);
  if (code.empty() || !module)
    return {};
  const auto backend_input = [&]() -> oracles::OrOutcome<oracles::ArtifactPtr> {
    return llvm_ir::module_artifact(*module);
  };
  auto evidence = amdgpu::gather_evidence({.toolchain = compilation.build.toolchain,
                                           .options = compilation.options.backend,
                                           .reference = compilation.reference,
                                           .machine = compilation.build.machine,
                                           .module = *module,
                                           .backend_input = backend_input},
                                          circumstances);
  if (!evidence || evidence->code != code)
    return {{{.title = "The assembly", .listing = code}}};
  evidence->checks = replace_all('\n' + evidence->checks, "\n;", "\n//").substr(1);
  return *std::move(evidence);
}

/// Describes the launch. The reference names parameters as LLVM IR does, so they are renamed for the source.
std::string launch_in_words(const Compilation& compilation) {
  std::string text = compilation.reference.describe();
  if (compilation.is_case())
    text = replace_all(replace_all(text, "%input", "inputs"), "%trace", "outputs");
  std::erase(text, '%');
  return text;
}

void add_host(Reproducer& reproducer, oracles::Attachment host, const Options& options) {
  reproducer.exhibits.insert(
      reproducer.exhibits.begin(),
      {.title = "To confirm it on a GPU",
       .prose = fmt::format("The attached `{}` builds `{}` with the machine's OpenCL driver at `{}`, runs the launch, "
                            "and prints the first wrong word. It exits with 1 if there is one. It takes the first GPU, "
                            "or the device that its argument names. The driver has its own LLVM and device library, "
                            "and this was seen for `{}`.",
                            host.file_name, reproducer.file_name, options.level, options.backend.codegen.target.cpu),
       .listing = host_command(options),
       .language = "sh"});
  reproducer.attachments.push_back(std::move(host));
}

std::string validity(const Compilation& compilation, const Outcome& failure, bool runs) {
  if (!runs)
    return "It is OpenCL C, and no input excuses a crash or invalid IR.";
  if (failure.blame == "clang")
    return "The source is standard OpenCL C. Its IR gives the expected values when it is read again or by another "
           "Clang. The actual values are from an interpreter of this front end's IR, before any pass.";
  return fmt::format(
      "Clang's unoptimised IR for the source was interpreted on these values. It met no poison, undefined value, bad "
      "access or race, and gave the expected result{}. The actual values are from an emulator of the ISA, and not from "
      "a GPU.",
      compilation.is_case() ? ", as did an interpreter of the program that the source was written from" : "");
}

/// The ways to end the script, the best first.
std::vector<Lines> endings(const Compilation& compilation, const Outcome& failure, bool has_builtins, bool has_checks) {
  const auto clang = [&](Clang::Output output, std::string_view rest) {
    Lines words{"clang"};
    words.insert(words.end(), compilation.options.words.begin(), compilation.options.words.end());
    std::ranges::move(words_for(output), std::back_inserter(words));
    return fmt::format("{}{}{} %s {}", patience(failure), oracles::tool_line(words),
                       has_builtins ? " -include %t.h" : "", rest);
  };
  using enum Clang::Output;
  if (shows_in_running(failure)) {
    std::vector<Lines> choices;
    if (has_checks)
      choices.push_back({clang(Assembly, "-fno-verbose-asm -o - | FileCheck %s")});
    choices.push_back({clang(failure.blame == "clang" ? Unoptimized : Assembly, "-o -")});
    return choices;
  }
  std::vector<Lines> choices{{clang(Object, "-o %t.o")}};
  if (failure.kind == oracles::Kind::InvalidOutput) {
    choices.push_back({clang(Object, "-fverify-intermediate-code -o %t.o")});
    Lines& outside = choices.emplace_back(
        verifying_lines(compilation.build.toolchain, compilation.options.backend.codegen, failure.blame, "%t.ll"));
    outside.insert(outside.begin(), clang(Optimized, "-o %t.ll"));
  }
  return choices;
}

} // namespace

Reproducer make_reproducer(Compilation& compilation, const std::string& source,
                           const oracles::Circumstances& circumstances) {
  const Outcome& failure = circumstances.failure;
  const bool runs = shows_in_running(failure);
  const bool thorough = circumstances.thorough && !failure.timed_out;
  const Unit unit = compilation.unit(source);
  const amdgpu::Evidence evidence = runs && thorough && failure.failed() && failure.blame != "clang"
                                        ? gather_evidence(compilation, unit, circumstances)
                                        : amdgpu::Evidence{};
  // What a user's file must leave in its buffers is known only once Clang has read it.
  const bool has_launch = runs && (thorough || compilation.is_case());
  const std::string builtins = thorough ? called_builtins(compilation, source) : builtins_for(source);

  std::string body = '\n' + std::string(without_bom(source));
  if (has_launch)
    body += '\n' + as_comments(launch_in_words(compilation), Format::OpenCl);
  if (!evidence.checks.empty())
    body += '\n' + evidence.checks;
  if (!builtins.empty())
    body += "\n// These stand in for the device library:\n" + as_comments(builtins, Format::OpenCl, builtin_tag);

  std::vector<Reproducer> choices;
  for (Lines& lines : endings(compilation, failure, !builtins.empty(), !evidence.checks.empty())) {
    if (!builtins.empty())
      lines.insert(lines.begin(), lines_tagged(Format::OpenCl, builtin_tag) + " > %t.h");
    choices.push_back(scripted(Format::OpenCl, lines, body));
    choices.back().tool_folders = compilation.build.toolchain.tool_folders();
  }
  Reproducer reproducer = first_that_fails(std::move(choices), circumstances);
  reproducer.validity = validity(compilation, failure, runs);
  reproducer.exhibits = evidence.exhibits;
  if (!has_launch)
    return reproducer;
  const std::string object = thorough ? compilation.compile(unit, Clang::Output::Object).value_or("") : "";
  if (const auto sample = compilation.reference.sample(object))
    if (auto host = host_program(*sample, compilation.options))
      add_host(reproducer, *std::move(host), compilation.options);
  return reproducer;
}

} // namespace ravel::opencl
