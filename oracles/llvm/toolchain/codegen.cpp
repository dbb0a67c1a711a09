#include "oracles/llvm/toolchain/codegen.h"

#include "oracles/llvm/toolchain/codegen_linked.h"
#include "support/text.h"

namespace ravel::llvm_ir {

std::vector<std::string> llc_command(const Toolchain& toolchain, const Codegen& codegen) {
  std::vector<std::string> words = toolchain.command("llc");
  words.push_back(fmt::format("-O{}", codegen.level));
  for (const auto& [flag, value] : {std::pair("-mtriple=", codegen.target.triple),
                                    {"-mcpu=", codegen.target.cpu},
                                    {"-mattr=", codegen.target.features}})
    if (!value.empty())
      words.push_back(flag + value);
  words.insert(words.end(), codegen.flags.begin(), codegen.flags.end());
  if (codegen.output == Codegen::Output::Object)
    words.emplace_back("-filetype=obj");
  return words;
}

Result<> admit(const Toolchain& toolchain, const Codegen& codegen) {
  if (toolchain.linked())
    return in_process::admit(codegen);
  RAVEL_LET(finished, run_command({llc_command(toolchain, codegen)}));
  // llc only warns of a processor or feature that it does not know.
  if (!finished.succeeded() || finished.errors.contains("is not a recognized"))
    return error("{}", first_line(finished.errors));
  return {};
}

oracles::OrOutcome<std::string> generate_code(const Toolchain& toolchain, oracles::ArtifactPtr module,
                                              const Codegen& codegen) {
  if (toolchain.linked()) {
    RAVEL_LET(parsed, parse(*module));
    RAVEL_LET(compiled, in_process::compile(*parsed, codegen));
    return std::move(compiled.output);
  }
  RAVEL_LET(finished, run_tool({llc_command(toolchain, codegen), std::string(without_bom(module->bytes()))}));
  return std::move(finished.output);
}

} // namespace ravel::llvm_ir
