#include "oracles/llvm/evaluator/compare.h"

#include "oracles/llvm/evaluator/audit.h"
#include "oracles/llvm/evaluator/tally.h"
#include "oracles/llvm/toolchain/module.h"
#include "support/text.h"

#include <llvm/IR/Module.h>

#include <map>

namespace ravel::llvm_ir {
namespace {

using oracles::Kind;
using oracles::Outcome;

/// An unnamed function goes by its number.
std::map<std::string, const llvm::Function*> definitions(const llvm::Module& module) {
  std::map<std::string, const llvm::Function*> found;
  for (const llvm::Function& function : module)
    if (!function.isDeclaration())
      found[function.hasName() ? function.getName().str() : operand_name(function).substr(1)] = &function;
  return found;
}

Result<std::map<std::string, const llvm::Function*>> chosen_functions(const llvm::Module& module,
                                                                      const Comparison& comparison) {
  auto chosen = definitions(module);
  if (!comparison.function.empty() && !chosen.contains(comparison.function))
    return error("function=: the file does not define @{}", comparison.function);
  std::erase_if(chosen, [&](const auto& entry) {
    if (!comparison.function.empty())
      return entry.first != comparison.function;
    return comparison.reach == Reach::Module && entry.second->isDiscardableIfUnused();
  });
  if (!comparison.arguments.empty() && chosen.size() != 1)
    return error("args= needs function=, since the file has {} functions to compare", chosen.size());
  return chosen;
}

std::string type_text(const llvm::Function& function) {
  std::string text;
  llvm::raw_string_ostream(text) << *function.getFunctionType();
  return text;
}

} // namespace

Result<> admit(const oracles::Artifact& module, const Comparison& comparison) {
  // IR that is too new for the linked library is no fault of the user's.
  const auto parsed = parse(module);
  if (!parsed)
    return {};
  RAVEL_LET(functions, chosen_functions((*parsed)->module(), comparison));
  for (const auto& [name, function] : functions)
    RAVEL_TRY(Trials::create(*function, comparison.arguments));
  return {};
}

Outcome compare_functions(const oracles::Artifact& before, const oracles::Artifact& after,
                          const Comparison& comparison) {
  const auto original = parse(before);
  const auto changed = parse(after);
  if (!original || !changed)
    return original ? changed.error() : original.error();
  if (lost_lifetime_markers(before.bytes(), (*original)->module()))
    return oracles::undecided("a lifetime marker is not for a whole `alloca`");
  const auto functions = chosen_functions((*original)->module(), comparison);
  if (!functions || functions->empty())
    return oracles::undecided(functions ? "the file has no function to compare" : functions.error().message);
  const auto twins = definitions((*changed)->module());

  Outcome verdict;
  Tally total;
  Blocks blocks;
  std::vector<std::string> lines;
  const auto doubt = [&](const std::string& name, const Outcome& reason) {
    lines.push_back(fmt::format("@{}: {} {}", name, reason.message, first_line(reason.detail)));
    if (verdict.passed())
      verdict = reason;
  };
  for (const auto& [name, function] : *functions) {
    const auto trials = Trials::create(*function, comparison.arguments);
    const auto twin = twins.find(name);
    if (comparison.reach == Reach::Module && function->isDiscardableIfUnused()) {
      doubt(name, oracles::undecided("these passes may change what an internal function does"));
    } else if (twin == twins.end() || type_text(*twin->second) != type_text(*function)) {
      return oracles::fail(Kind::InvalidOutput, fmt::format("@{} is gone, or its type has changed", name));
    } else if (!trials || !trials->possible()) {
      doubt(name, oracles::undecided("the evaluator has no values of a parameter's type", type_text(*function)));
    } else {
      const Outline outline = outline_of(*function);
      Tally tally = compare_function({*function, *twin->second, name, outline, *trials, comparison});
      blocks.insert(outline.blocks.begin(), outline.blocks.end());
      if (tally.outcome.failed())
        return std::move(tally.outcome);
      total.add(tally);
      if (!tally.outcome.passed())
        doubt(name, tally.outcome);
      else if (tally.used == 0)
        doubt(name, oracles::undecided("no input is usable: " + tally.left_out->message, tally.left_out->detail));
      else if (tally.lacks_effect)
        doubt(name, oracles::undecided("no usable input reaches an effect that the IR settles; set function= and args=",
                                       tally.left_out ? "one is left out: " + tally.left_out->message : ""));
    }
  }
  const std::string counts =
      fmt::format("{} inputs agree; left out: {} on which the original is undefined, {} on which it does not end",
                  total.used, total.undefined, total.endless);
  if (verdict.passed()) {
    const auto run = std::ranges::count_if(blocks, [&](const auto* block) { return total.blocks.contains(block); });
    return {.message = counts,
            .facts = {.coverage = {{static_cast<uint32_t>(run), static_cast<uint32_t>(blocks.size())}}}};
  }
  lines.push_back(counts);
  verdict.detail = join(lines, "\n");
  return verdict;
}

} // namespace ravel::llvm_ir
