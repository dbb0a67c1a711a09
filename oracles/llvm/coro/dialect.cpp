#include "oracles/llvm/coro/dialect.h"

#include "oracles/llvm/toolchain/module.h"
#include "support/text.h"

namespace ravel::coro {
namespace {

oracles::OrUnavailable<void> try_dialect(const llvm_ir::Toolchain& toolchain, llvm_ir::CoroutineDialect dialect) {
  const std::string module =
      fmt::format(R"(declare {0} @llvm.coro.end(ptr, i1{1})
define void @f() presplitcoroutine {{
  call void @f() {3}
  call {0} @llvm.coro.end(ptr null, i1 false{1}{2})
  ret void
}})",
                  dialect.end_returns_void ? "void" : "i1", dialect.end_takes_token ? ", token" : "",
                  dialect.end_takes_token ? " none" : "", dialect.has_elide_safe ? "coro_elide_safe" : "");
  return toolchain.admit(*llvm_ir::module_artifact(module), "a coroutine");
}

} // namespace

oracles::OrUnavailable<llvm_ir::CoroutineDialect> find_dialect(const llvm_ir::Toolchain& toolchain) {
  constexpr llvm_ir::CoroutineDialect dialects[] = {
      {}, {.end_returns_void = false}, {.end_returns_void = false, .has_elide_safe = false}, {false, false, false}};
  oracles::OrUnavailable<void> tried;
  for (const llvm_ir::CoroutineDialect& dialect : dialects) {
    tried = try_dialect(toolchain, dialect);
    if (tried)
      return dialect;
    if (tried.error().broken)
      return std::unexpected(tried.error());
  }
  return error("needs the coroutines of LLVM 15 or later, which {} lacks: {}", toolchain.version(),
               first_line(tried.error().message));
}

} // namespace ravel::coro
