#include "oracles/spirv/tools/leaner.h"

#include "oracles/reproducing/launch_text.h"
#include "oracles/reproducing/script.h"
#include "support/text.h"

#include <regex>

namespace ravel::spirv {
namespace {

using oracles::Format;
using oracles::Standalone;

/// Gives a name to the id that a pattern finds, unless something has that name.
std::string named(std::string text, const std::string& pattern, const std::string& name) {
  std::smatch found;
  if (!std::regex_search(text, found, std::regex(pattern)) || std::regex_search(text, std::regex("%" + name + R"(\b)")))
    return text;
  // A pointer type's name ends in the name of its structure, so it is renamed too.
  const std::string id = found.str(1);
  if (id.starts_with('_'))
    text = std::regex_replace(text, std::regex("_" + id + R"(\b)"), "_" + name);
  return std::regex_replace(text, std::regex("%" + id + R"(\b)"), "%" + name);
}

/// Puts the instructions in one column again.
std::string aligned(std::string_view text) {
  constexpr size_t result_columns = 12;
  std::string lines;
  for (const std::string& line : split(text, '\n')) {
    const size_t equals = line.starts_with('%') ? line.find(" = ") : std::string::npos;
    if (equals != std::string::npos)
      lines += fmt::format("{:>{}}{}\n", line.substr(0, equals), result_columns, line.substr(equals));
    else if (!line.starts_with(';'))
      lines += fmt::format("{:{}}{}\n", "", result_columns + 3, line);
    else if (line.starts_with("; Version"))
      lines += line + '\n';
  }
  return lines;
}

} // namespace

std::vector<Standalone> lean_modules(const oracles::Request& request, EmitOptions options, const StagesFor& stages,
                                     std::span<const oracles::Input> variations) {
  enum class Stores : uint8_t { None, Plain, Trace };
  std::vector<Standalone> forms;
  for (const Stores stores : {Stores::None, Stores::Plain, Stores::Trace}) {
    pipeline::PlainOutput output(request.input.subject.launch.lanes());
    options.plain = stores == Stores::Trace ? nullptr : &output;
    options.silent = stores == Stores::None;
    const auto module = transform(stages(options), request.input);
    if (!module)
      continue;
    const oracles::InputFile file{Format::Spirv, (*module)->bytes()};
    if (variations.empty())
      forms.push_back({file, request.settings});
    for (const uint32_t filling : std::span(oracles::output_fillings).first(stores == Stores::Plain ? 2 : 1))
      for (const oracles::Input& variation : variations)
        forms.push_back({file, with_run(request.settings, stores == Stores::Trace
                                                              ? run_of(variation.subject)
                                                              : run_of(variation.subject, output.words(), filling))});
  }
  return forms;
}

std::vector<Standalone> tidier(const oracles::Request& request) {
  auto text = request.input.format == Format::Spirv ? disassemble(request.input.bytes) : error("it is text");
  if (!text)
    return {};
  const std::pair<const char*, const char*> roles[] = {{R"(OpEntryPoint GLCompute %(\d+))", "main"},
                                                       {R"(%(\d+) = OpExtInstImport)", "glsl"},
                                                       {R"(OpDecorate %(\d+) Binding 0\b)", "input"},
                                                       {R"(OpDecorate %(\d+) Binding 1\b)", "output"},
                                                       {R"(OpDecorate %(_struct_\d+) (Buffer)?Block)", "buffer"}};
  for (const auto& [pattern, name] : roles)
    *text = named(*text, pattern, name);
  return {{{Format::SpirvText, aligned(*text)}, request.settings}};
}

Result<std::string> reproducer_text(const oracles::Input& input, std::string_view module) {
  return input.format == Format::SpirvText ? without_comments(input.bytes, input.format) : disassemble(module, false);
}

std::string assembling_line(std::string_view module) {
  return fmt::format("spirv-as --preserve-numeric-ids --target-env {} %s -o %t.spv", universal_environment(module));
}

std::string validity_in_words(std::string_view environment, bool defined) {
  return fmt::format("`spirv-val --target-env {}` accepts the input, and so does an independent validator of the rules "
                     "for structured control flow.{}",
                     environment,
                     defined ? " An evaluator that was written from the specification runs it to its end on these "
                               "buffers: no undefined value steers it or is stored in a buffer, every access is in "
                               "bounds, and none races. The "
                               "expected values are that run's."
                             : "");
}

} // namespace ravel::spirv
