#include "oracles/reproducing/reducer_command.h"

#include "pipeline/spirv/validator/environment.h"
#include "support/text.h"

#include <set>

namespace ravel::oracles {
namespace {

std::string llvm_reduce(const ReducerOptions& options) {
  const Release& release = options.release;
  if (const Path folder = options.tools.path("llvm"); !folder.empty())
    return folder / "llvm-reduce";
  // A user's own test names no release. The linked one's reducer can read whatever Ravel has read.
  if (release.project != "LLVM" || release.number.empty())
    return Path(RAVEL_LINKED_LLVM_TOOLS) / "llvm-reduce";
  // Debian adds a release's number to the names of its programs.
  return "llvm-reduce-" + release.number.substr(0, release.number.find('.'));
}

/// Those passes of a reducer that only remove code. Releases differ in their passes, and refuse one that they lack.
Result<std::string> removing_passes(const std::string& tool) {
  static const std::set<std::string> wanted{"functions",
                                            "basic-blocks",
                                            "unreachable-basic-blocks",
                                            "simplify-cfg",
                                            "simplify-conditionals-true",
                                            "simplify-conditionals-false",
                                            "simplify-unconditional-branch",
                                            "global-variables",
                                            "metadata",
                                            "arguments",
                                            "instructions",
                                            "simplify-instructions",
                                            "operands-zero",
                                            "operands-skip"};
  RAVEL_LET(finished, run_command({{tool, "--print-delta-passes"}}));
  std::vector<std::string> passes;
  for (const std::string& line : split(finished.errors + finished.output, '\n'))
    if (const std::string name = line.substr(0, line.find_first_of(" :")); wanted.contains(name))
      passes.push_back(name);
  return "--delta-passes=" + join(passes, ",");
}

} // namespace

Error reducer_failure(const std::string& tool, const Finished& finished) {
  const std::string said = finished.errors + finished.output;
  if (said.contains("Initial binary is invalid"))
    return {fmt::format("{} takes only modules that SPIRV-Tools calls valid, and this is not one", tool)};
  return {fmt::format("{} failed: {}", tool, trim(said))};
}

Result<std::optional<ReducerCommand>> reducer_command(const InputFile& file, const ReducerOptions& options) {
  std::string input = options.folder / fmt::format("input{}", extension(file.format));
  RAVEL_TRY(write_file(input, file.bytes));
  if (file.format == Format::LlvmText || file.format == Format::LlvmBitcode) {
    const Path output = options.folder / fmt::format("output{}", extension(file.format));
    std::vector<std::string> words{llvm_reduce(options),
                                   "--test=" + options.test.string(),
                                   fmt::format("-j={}", options.jobs),
                                   "-o",
                                   output,
                                   input};
    if (options.only_removes) {
      RAVEL_LET(passes, removing_passes(words[0]));
      words.push_back(std::move(passes));
    }
    return ReducerCommand{std::move(words), output, file.format};
  }
  if (file.format != Format::Spirv && file.format != Format::SpirvText)
    return std::nullopt;
  const Path tools = options.tools.path("spirv-tools");
  if (file.format == Format::SpirvText) {
    const std::string text = std::exchange(input, input + ".spv");
    const std::string tool = tools / "spirv-as";
    RAVEL_LET(finished, run_command({{tool, "--preserve-numeric-ids", "--target-env",
                                      spirv::environment_of_text(file.bytes), "-o", input, text}}));
    if (!finished.succeeded())
      return std::unexpected(reducer_failure(tool, finished));
  }
  const Path output = options.folder / "output.spv";
  return ReducerCommand{{tools / "spirv-reduce", "--step-limit=100000", "--temp-file-prefix=" + input, input, "-o",
                         output, "--", options.test},
                        output,
                        Format::Spirv};
}

} // namespace ravel::oracles
