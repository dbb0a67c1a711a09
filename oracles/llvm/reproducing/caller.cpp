#include "oracles/llvm/reproducing/caller.h"

#include "oracles/llvm/toolchain/module.h"
#include "support/text.h"

#include <llvm/IR/Module.h>

namespace ravel::llvm_ir {
namespace {

/// The name of a type, as in `i32`. It is empty unless `printf` takes the type as it is.
std::string printable_type(const llvm::Type* type) {
  return type->isIntegerTy(32) ? "i32" : type->isIntegerTy(64) ? "i64" : "";
}

bool has_plain_name(const llvm::Value& value) {
  return value.hasName() && llvm::all_of(value.getName(), [](char c) { return std::isalnum(c) != 0 || c == '_'; });
}

bool runs_on_host(const llvm::Module& module) {
  return !module.getNamedValue("main") && !module.getNamedValue("printf") && !module.getNamedValue("format") &&
         llvm::all_of(module, [](const llvm::Function& function) {
           return function.isDeclaration() ? function.isIntrinsic() && !function.isTargetIntrinsic()
                                           : function.getCallingConv() == llvm::CallingConv::C;
         });
}

} // namespace

std::optional<std::string> printing_caller(const oracles::Artifact& module, const std::string& function,
                                           std::span<const std::string> arguments) {
  const auto parsed = parse(module);
  const llvm::Function* callee = parsed ? (*parsed)->module().getFunction(function) : nullptr;
  if (!callee || !has_plain_name(*callee) || callee->arg_size() != arguments.size() ||
      !runs_on_host(*callee->getParent()))
    return std::nullopt;
  std::vector<std::string> passed;
  for (const llvm::Argument& parameter : callee->args()) {
    const std::string& value = arguments[parameter.getArgNo()];
    if (!parameter.getType()->isIntegerTy() || value.find_first_not_of("-0123456789") != std::string::npos)
      return std::nullopt;
    passed.push_back(fmt::format("i{} {}", parameter.getType()->getIntegerBitWidth(), value));
  }

  std::vector<std::string> labels;
  std::string printed;
  const auto print = [&](const std::string& name, const std::string& type) {
    labels.push_back(fmt::format("{} = {}", name, type == "i64" ? "%lld" : "%d"));
    printed += fmt::format(", {} %{}", type, name);
  };
  const std::string result = printable_type(callee->getReturnType());
  if (result.empty() && !callee->getReturnType()->isVoidTy())
    return std::nullopt;
  std::string body =
      fmt::format("  {}call {} @{}({})\n", result.empty() ? "" : "%result = ", result.empty() ? "void" : result,
                  function, join(passed, ", "));
  if (!result.empty())
    print("result", result);
  for (const llvm::GlobalVariable& variable : callee->getParent()->globals())
    if (const std::string type = printable_type(variable.getValueType());
        !type.empty() && has_plain_name(variable) && !variable.hasLocalLinkage() && variable.getAddressSpace() == 0) {
      body += fmt::format("  %{0} = load {1}, ptr @{0}\n", variable.getName().str(), type);
      print(variable.getName().str(), type);
    }

  const std::string format = labels.empty() ? "returned" : join(labels, ", ");
  return fmt::format(R"(
define i32 @main() noinline optnone {{
{}  call i32 (ptr, ...) @printf(ptr @format{})
  ret i32 0
}}

@format = private constant [{} x i8] c"{}\0A\00"
declare i32 @printf(ptr, ...)
)",
                     body, printed, format.size() + 2, format);
}

} // namespace ravel::llvm_ir
