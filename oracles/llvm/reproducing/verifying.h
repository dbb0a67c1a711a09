#pragma once

#include "oracles/llvm/toolchain/codegen.h"
#include "oracles/reproducing/script.h"
#include "support/text.h"

namespace ravel::llvm_ir {

/// The lines of a script that fail if a pass of the backend leaves invalid IR. llc does not verify IR between its
/// passes, but it does when it reads that back.
inline std::vector<std::string> verifying_lines(const Toolchain& toolchain, Codegen codegen, const std::string& pass,
                                                std::string_view file) {
  codegen.output = Codegen::Output::Assembly;
  const std::string llc = oracles::tool_line(llc_command(toolchain, codegen));
  return {fmt::format("{} -stop-after={} < {} > %t.mir", llc, oracles::literal(shell_quote(pass)), file),
          llc + " -run-pass=none %t.mir -o %t.read.mir"};
}

} // namespace ravel::llvm_ir
